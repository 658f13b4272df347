"""What `voxfold corpus freeze` and `voxfold corpus validate` do, from the user's files to theirs."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from voxfold.console.blocks import Block, Grid, print_blocks
from voxfold.console.progress import showing_progress
from voxfold.console.terminal import printable
from voxfold.console.user_files import write_file
from voxfold.research.corpora.listing import read_listing, read_meanings
from voxfold.research.corpora.manifest import Corpus, freeze, manifest_bytes, thaw
from voxfold_analysis.message_json import to_json
from voxfold_api.v1.verdict_pb2 import ClassificationOptions, FitModelRequest
from voxfold_classification.corpus.selection import SHORTEST_S, Exclusion, Label, Rules
from voxfold_phonation.errors import InputError

MOST_PROBLEMS = 50
MAX_SHORTEST_S = 60


@dataclass(frozen=True)
class Reading:
    """How to read a list of recordings."""

    media: Path | None
    label: str | None
    meanings: Sequence[str]
    ignored: Sequence[str]
    shortest_s: float | None

    def corpus(self, source: Path) -> Corpus:
        with showing_progress("Reading the corpus"):
            if source.suffix.lower() != ".json":
                rules = self._rules()
                corpus = freeze(read_listing(source, rules, label=self.label, media=self.media), rules)
            elif self.label or self.meanings or self.ignored or self.shortest_s is not None:
                raise InputError("A manifest's labels and rules are frozen. To change them, freeze the list again.")
            else:
                corpus = thaw(source, self.media or source.parent)
        more = [f"And {len(corpus.problems) - MOST_PROBLEMS} more."] if len(corpus.problems) > MOST_PROBLEMS else []
        for line in [*corpus.remarks, *corpus.problems[:MOST_PROBLEMS], *more]:
            print(printable(line), file=sys.stderr)
        return corpus

    def _rules(self) -> Rules:
        shortest_s = SHORTEST_S if self.shortest_s is None else self.shortest_s
        if not 0 <= shortest_s <= MAX_SHORTEST_S:
            raise InputError(f"--shortest is in seconds, from 0 to {MAX_SHORTEST_S}.")
        return Rules(shortest_s, [Exclusion(name) for name in self.ignored], read_meanings(self.meanings))


def freeze_corpus(source: Path, reading: Reading, out: Path, *, as_json: bool) -> bool:
    """Says whether every row could be used."""
    if out.suffix.lower() != ".json":
        raise InputError("--out names the manifest's file, which ends in .json.")
    corpus = reading.corpus(source)
    write_file(out, manifest_bytes(corpus.manifest))
    if as_json:
        print(to_json(corpus.manifest))
    else:
        print_blocks([*_contents(corpus), f"Wrote corpus {corpus.manifest.id} to {out}."])
    return not corpus.problems


def validate_corpus(
    source: Path,
    reading: Reading,
    out: Path,
    options: ClassificationOptions | None,
    refit: FitModelRequest | None,
    *,
    rule: str,
    seed: int,
    as_json: bool,
) -> bool:
    """Says whether every row could be used and analysed, and the model fitted if one was asked for."""
    from voxfold.research.corpora.cases import cases_csv, screen_cases
    from voxfold.research.corpora.refitting import refitted_model
    from voxfold.research.corpora.report import report_html, summary_blocks
    from voxfold.research.corpora.validation import validate
    from voxfold_analysis.model_file import check_name, write_model
    from voxfold_api.v1.recording_pb2 import AnalysisSettings

    if refit:
        check_name(refit.name)
    if source.resolve() == (out / "cases.csv").resolve():
        raise InputError("The report's cases.csv would overwrite the list of recordings. Choose another --out.")
    corpus = reading.corpus(source)
    if not corpus.selected:
        raise InputError(f"No interval was selected. {_contents(corpus)[-1]}")
    write_file(out / "manifest.json", manifest_bytes(corpus.manifest))
    options = options or ClassificationOptions()
    cases = screen_cases(corpus, AnalysisSettings(classification=options))
    write_file(out / "cases.csv", cases_csv(cases))
    with showing_progress("Making the report"):
        report = validate(corpus.manifest, cases, options, rule=rule, seed=seed)
    model = refitted_model(refit, cases, report, options) if refit else None
    with showing_progress("Drawing the report"):
        page = report_html(report, cases)
    # Protobuf's maps come in any order, and a rerun should give the same bytes.
    ordered = json.dumps(json.loads(to_json(report)), indent=1, sort_keys=True)
    files = {"report.html": page, "report.json": f"{ordered}\n".encode()}
    advice = []
    if model:
        files[model_name := f"{report.refitted.id}.json"] = write_model(model)
        advice.append(f"To use the model in a suite, run: voxfold model activate {out / model_name} --data DIR")
        advice.append("It then replaces all of the site's own model. To keep a part of that, give it as --model.")
        if model.HasField("detector") and options.diplophonia_threshold:
            advice.append(f"Use it with the threshold of diplophonia {options.diplophonia_threshold:g}.")
    for name, content in files.items():
        write_file(out / name, content)
    if as_json:
        print(to_json(report))
    else:
        print_blocks(
            [*summary_blocks(report), f"Wrote into {out}: {', '.join(files)}, cases.csv, manifest.json", *advice]
        )
    return not (corpus.problems or any(case.trouble for case in cases) or (refit and not model))


def _contents(corpus: Corpus) -> list[Block]:
    intervals, rows = corpus.manifest.intervals, []
    for label in Label:
        selected = [each for each in corpus.selected if each.label == label]
        if count := sum(each.label == label for each in intervals):
            rows.append(
                (label, str(len(selected)), str(len({each.speaker for each in selected})), str(count - len(selected)))
            )
    reasons = Counter(reason for each in intervals for reason in each.exclusions)
    excluded = ", ".join(f"{reason} {count}" for reason, count in reasons.most_common()) or "none"
    return [Grid(("Label", "Selected", "Speakers", "Excluded"), rows), f"Reasons for exclusion: {excluded}."]
