"""A spreadsheet with a row for each case: its label, its speaker, its measures and its tests' outcomes."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxfold.console.user_files import explaining
from voxfold_api.v1.statistics_pb2 import CaseValues, LabelledCases, TestedFeature
from voxfold_classification.statistics.cases import MAX_CASES, Flags, Values
from voxfold_media.sheet import UNKNOWN, Sheet, read_sheet, word, words
from voxfold_phonation.errors import InputError

SPEAKER = "speaker"
REPEATED_SPEAKERS = (
    "Some speakers have several cases. Folds, weights and the AUC allow for that; the intervals of shares and "
    "the p-values do not, and look surer than they are."
)
OWN_SPEAKERS = "Each case was taken to be another speaker's. If that is not so, name a column with --speaker."
# Spreadsheets translate TRUE and FALSE when they save.
POSITIVE = "1 + yes y true t positive pos present ja wahr positiv oui vrai sí verdadero vero waar verdadeiro"
NEGATIVE = "0 - no n false f negative neg absent nein falsch negativ non faux falso onwaar"
WORDS = {**dict.fromkeys(POSITIVE.split(), 1.0), **dict.fromkeys(NEGATIVE.split(), 0.0)}


@contextmanager
def opened_sheet(path: Path, expecting: Collection[str] = ()) -> Iterator[Sheet]:
    """Errors in the block are the file's."""
    with explaining(path):
        with path.open("rb") as file:
            sheet = read_sheet(file, expecting=expecting)
        if len(sheet) > MAX_CASES:
            raise InputError(f"The table has over {MAX_CASES:,} rows. Draw a sample of them.")
        sheet.refuse_summary()
        yield sheet


@dataclass(frozen=True)
class CaseTable:
    """The rows whose label says whether they have the condition."""

    sheet: Sheet
    kept: Flags
    cases: LabelledCases
    remarks: list[str]

    def measure(self, column: str) -> CaseValues:
        return self.feature(column).measure

    def feature(self, column: str) -> TestedFeature:
        """A column of outcomes is a test already, and needs no threshold."""
        found = set(words(self.sheet, column)) - UNKNOWN
        is_test = holds_outcomes(self.sheet, column) and (found <= WORDS.keys() or not found & {"0", "1"})
        values = read_outcomes(self.sheet, column) if is_test else self.sheet.numbers(column)
        return TestedFeature(measure={"name": column, "values": values[self.kept]}, threshold=0.5 if is_test else None)


@dataclass(frozen=True)
class Labels:
    """Where a table says which cases have the condition, and whose they are."""

    column: str
    positive: Sequence[str]
    negative: Sequence[str]
    speaker: str | None

    def names(self, *others: str) -> list[str]:
        return [self.column, self.speaker or SPEAKER, *others]


def case_table(sheet: Sheet, stated: Labels) -> CaseTable:
    """With `positive` alone every other label is negative; with `negative` too, the others are left out."""
    labels, remarks = words(sheet, stated.column), []
    counts = Counter(each for each in labels if each not in UNKNOWN)
    with_, without = set(map(word, stated.positive)), set(map(word, stated.negative))
    if strangers := sorted((with_ | without) - counts.keys()):
        raise InputError(f'No case has the label "{strangers[0]}". The labels are: {_listed(counts, counts)}.')
    if with_ & without:
        raise InputError("A label cannot be both --positive and --negative. Give it to one of them.")
    if with_ or without:
        with_, without = with_ or counts.keys() - without, without or counts.keys() - with_
        present = np.array([1 if each in with_ else 0 if each in without else np.nan for each in labels])
        remarks.append(f"With the condition: {_listed(with_, counts)}. Without it: {_listed(without, counts)}.")
    else:
        present = read_outcomes(sheet, stated.column, advice="; or name the label of the condition with --positive")
    kept = ~np.isnan(present)
    if not kept.all():
        remarks.append(f"Rows left out for their label: {(~kept).sum()}.")
    speakers = speakers_of(sheet, stated.speaker, kept)
    if not speakers:
        remarks.append(OWN_SPEAKERS)
    elif len(set(speakers)) < len(speakers):
        remarks.append(REPEATED_SPEAKERS)
    return CaseTable(sheet, kept, LabelledCases(present=(present[kept] == 1).tolist(), speakers=speakers), remarks)


def groups_by(sheet: Sheet, column: str, label: str) -> list[CaseValues]:
    """A measure's values for each label, in the order in which the labels appear."""
    groups: dict[str, list[float]] = {}
    for name, value in zip(words(sheet, label), sheet.numbers(column).tolist(), strict=True):
        if name not in UNKNOWN:
            groups.setdefault(name, []).append(value)
    return [CaseValues(name=name, values=values) for name, values in groups.items()]


def holds_outcomes(sheet: Sheet, column: str, coding: dict[str, float] = WORDS) -> bool:
    """Whether half of its filled cells do. A slip of the pen is then an error, and no reason to pass over a test."""
    filled = [each for each in words(sheet, column) if each not in UNKNOWN]
    return bool(filled) and 2 * sum(each in coding for each in filled) >= len(filled)


def read_outcomes(sheet: Sheet, column: str, coding: dict[str, float] = WORDS, *, advice: str = "") -> Values:
    """1, 0, or NaN for an empty cell."""
    found = words(sheet, column)
    for row, each in enumerate(found):
        if each not in coding and each not in UNKNOWN:
            raise sheet.error(
                column, row, f"is no outcome. Write 1 or 0, yes or no, or + or -, or leave it empty{advice}"
            )
    if "-" in found and len({each for each in found if coding.get(each) == 0}) > 1:
        raise sheet.error(column, found.index("-"), "may mean negative or missing. Write it as the rest, or empty it")
    return np.array([coding.get(each, np.nan) for each in found], np.float64)


def speakers_of(sheet: Sheet, column: str | None, kept: Flags) -> list[str]:
    """Empty if no column was named and none is called SPEAKER."""
    if not column and SPEAKER not in sheet:
        return []
    names = words(sheet, column := column or SPEAKER)
    if unnamed := [row for row in np.flatnonzero(kept).tolist() if not names[row]]:
        raise sheet.error(column, unnamed[0], "is empty. Name each case's speaker")
    return [name for name, keep in zip(names, kept, strict=True) if keep]


def _listed(labels: Collection[str], counts: Counter[str]) -> str:
    named = [f"{name[:40]} ({count})" for name, count in counts.most_common() if name in labels]
    return ", ".join(named[:12]) + (" and others" if len(named) > 12 else "") or "none"
