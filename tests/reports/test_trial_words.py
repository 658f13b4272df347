"""Each way of showing a result has its trials."""

import json

from matplotlib.figure import Figure
from praatio.textgrid import openTextgrid

from test_support.analysed import examination, example, page_texts, view
from voxfold.cli.screening.table import print_table
from voxfold.research.corpora.cases import Case, cases_csv
from voxfold.results import Result
from voxfold_analysis import stepping
from voxfold_api.v1.corpus_pb2 import CorpusInterval
from voxfold_reports.catalogue import views_of
from voxfold_reports.figures.span_figure import draw_spans
from voxfold_reports.files import fhir_json
from voxfold_reports.results_table import result_row
from voxfold_reports.textgrid import recording_textgrid
from voxfold_reports.trial_words import worth_listing


def test_the_rows_are_the_sounds_and_then_each_speech_files_with_cycle_measures_for_vowels_only():
    rows = views_of(examination()[0]).trials
    assert [row.file for row in rows] == [""] * 5 + ["Speech file 1", "Speech file 2"]
    assert [cell.text for cell in rows[0].measures] == ["180", "9.5", "", "", ""]
    assert [cell.text for cell in rows[2].measures] == ["180", "9.5?", "21.0", "", ""]
    assert (rows[2].label, rows[2].tremor) == ("/a/", "vibrato or tremor at 5.5 Hz, 70 cents")


def test_a_failed_analysis_has_no_rows_and_a_lone_vowel_no_list():
    recording, _ = examination()
    stepping.fail(recording, "The worker stopped.")
    assert not views_of(recording).trials
    assert len(views_of(lone := example("audio")[0]).trials) == 1
    assert not worth_listing(lone)


def test_the_terminal_joins_speech_and_brackets_what_is_not_counted(capsys):
    recording, _ = examination()
    recording.audio.spans.add(start_s=1.4, end_s=1.5, kind="SPAN_KIND_SUBHARMONIC", f1_hz=177, f2_hz=89)
    print_table([recording])
    text = " ".join(capsys.readouterr().out.split())
    for words in (
        "0.00-0.20 s speech, 2 trials 0.20-0.80 s /a/, f0 180 Hz, CPPS 9.5? dB",
        '[0.80-1.10 s other vowel] Not counted. It is no "a". [1.10-1.50 s /a/] Left out.',
        "? CPPS is doubtful. Too high.",
        "Speech file 2: 2.80-3.70 s diplophonic, 209 and 259 Hz",
        "177 Hz, with a subharmonic at 89 Hz",
        "contact quotient 0.47",
    ):
        assert words in text


def test_a_batch_says_how_many_trials_it_does_not_list(capsys):
    recording, _ = examination()
    for start_s in range(2, 22):
        recording.audio.trials.add(start_s=start_s, end_s=start_s + 1, task="TRIAL_TASK_A", counted=True)
    print_table([recording] * 2)
    assert capsys.readouterr().out.count("and 18 more trials") == 2


def test_the_report_has_every_trial_with_its_reason_and_the_speechs_diplophonia():
    text = " ".join(page_texts(view(*examination(), "report.pdf")))
    for words in ("0.20 to 0.80 /a/ 180 9.5? 21.0", 'Not counted. It is no "a".', "Too high.", "209 and 259 Hz"):
        assert words in text


def test_an_egg_alone_has_no_diagram():
    recording, store = example("audio", audio={"egg": {"channel": 1, "f0_hz": 161}})
    recording.audio.trials[0].task = "TRIAL_TASK_EGG"
    (text,) = page_texts(view(recording, store, "report.pdf"))
    assert "Spectrogram of the EGG trace" in text
    assert not any(words in text for words in ("Diagram", "CPPS"))


def test_the_figure_hatches_what_is_not_counted_and_shows_a_whole_examination():
    recording, store = examination()
    recording.audio.duration_s = 35
    draw_spans(axes := Figure().subplots(), recording, store)
    assert [len(bars.get_paths()) for bars in axes.collections if bars.get_hatch()] == [2]
    assert axes.get_xlim() == (0, 35)


def test_the_last_tier_has_each_trials_task_and_standing(tmp_path):
    recording, _ = examination()
    recording.settings.audio.trials.add(start_s=0.10001, end_s=0.2, counted=True)
    (path := tmp_path / "spans.TextGrid").write_bytes(recording_textgrid(recording))
    tier = openTextgrid(path, includeEmptyIntervals=False).tiers[-1]
    assert [tier.name, *(entry.label for entry in tier.entries)] == [
        *("trials", "speech", "speech (included)", "a"),
        *('other_vowel (not counted: It is no "a".)', "a (left out)"),
    ]


def test_fhir_notes_a_doubt_and_has_the_tremor_and_the_speechs_diplophonia():
    resources = (entry["resource"] for entry in json.loads(fhir_json(examination()[0], None))["entry"])
    found = {each["code"]["coding"][0]["code"]: each for each in resources}
    assert found["audio.measures.cpps_db"]["note"] == [{"text": "Doubtful. Too high."}]
    assert "interpretation" not in found["audio.measures.cpps_db"]
    assert found["audio.tremor.extent_cents"]["valueQuantity"]["code"] == "{cents}"
    assert found["audio.diplophonic.f2_hz"]["valueQuantity"]["value"] == 259


def test_a_result_has_typed_trials_and_a_row_with_their_counts():
    result = Result.of(*examination())
    audio, row = result.audio, result.to_row()
    assert [trial.task for trial in audio.trials if not trial.counted] == ["other_vowel", "a"]
    assert audio.measures.doubtful == audio.trials[2].measures.doubtful == {"cpps_db": "Too high."}
    assert (audio.tremor.rate_hz, audio.tremor.extent_db, audio.egg.contact_quotient) == (5.5, None, 0.47)
    assert audio.speech_files[1].spans[0].f2_hz == 259
    assert all(words in repr(result) for words in ("9.5 dB (doubtful: Too high.)", "[0.80-1.10 s other vowel]"))
    assert (row["trials"], row["counted_trials"], row["doubtful"]) == (5, 3, "cpps_db: Too high.")
    assert (row["tremor_extent_cents"], row["egg_f0_hz"]) == (70, 181)


def test_a_validation_lists_a_doubtful_value_and_does_not_compare_it():
    recording, _ = examination()
    case = Case(CorpusInterval(), None, recording, {"cpps_db": 9.5, "hnr_db": 21}, {}, "")
    assert case.comparable == {"hnr_db": 21}
    assert cases_csv([case]).decode().rstrip().endswith(result_row(recording)["doubtful"])
