import csv
import json
import shutil

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from test_support import voices
from test_support.annotated import anvil, praat_grid
from test_support.suite import voxfold_here
from voxfold.cli.main import app
from voxfold.local.options import load_model
from voxfold_analysis.model_file import model_id
from voxfold_phonation.errors import InputError, SetupError
from voxfold_phonation.synthesis import Model, Voice, synthesise

RATE_HZ = 16_000
SESSIONS = [f"Müller {number}" for number in range(4)]


def corpus(*arguments):
    return CliRunner().invoke(app, ["corpus", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Sessions of a clear, a diplophonic and a breathy vowel of 0.8 s each. The examiner speaks in the first."""
    folder = tmp_path_factory.mktemp("clinic")
    for seed, name in enumerate(SESSIONS):
        f1_hz = 150 + 20 * seed
        recipes = [{"snr_db": 40}, {"model": Model.ADDITIVE, "f2_hz": 1.29 * f1_hz}, {"snr_db": 6, "jitter_percent": 2}]
        vowels = [
            synthesise(Voice(f1_hz=f1_hz, duration_s=0.8, **each), rate_hz=RATE_HZ, seed=seed) for each in recipes
        ]
        soundfile.write(folder / f"{name}.wav", np.concatenate([vowel.samples for vowel in vowels]), RATE_HZ)
        tiers = {"Voice quality": [(0, 0.8, "1"), (0.8, 1.6, "2"), (1.6, 2.4, "3")], "Examiner": [(0.1, 0.2, name)]}
        praat_grid(folder / f"{name}.TextGrid", 2.4, tiers)
    (folder / "labels.csv").write_text("file,speaker\n" + "".join(f"{n}.wav,{n}\n" for n in SESSIONS), "utf-8")
    return folder


@pytest.fixture
def freeze(clinic, tmp_path):
    def run(table, *options, encoding="utf-8"):
        (tmp_path / "labels.csv").write_text(table, encoding)
        arguments = [tmp_path / "labels.csv", "--media", clinic, "--out", tmp_path / "frozen.json", "--json", *options]
        return corpus("freeze", *arguments)

    return run


def intervals(run):
    found = json.loads(run.stdout)["intervals"]
    return [(each.get("start_s"), each.get("end_s"), each["label"], *each.get("exclusions", [])) for each in found]


def test_a_manifest_keeps_what_is_excluded_and_no_name(freeze):
    run = freeze("file,speaker\nMüller 0.wav,Müller\n")
    assert intervals(run) == [
        (0, 0.1, "euphonic", "too_short"),
        (0.1, 0.2, "euphonic", "examiner"),
        (0.2, 0.8, "euphonic"),
        (0.8, 1.6, "diplophonic"),
        (1.6, 2.4, "dysphonic"),
    ]
    assert (run.exit_code, "ller" in run.stdout) == (0, False)
    assert intervals(freeze("file,speaker\nMüller 0.wav,a\n", "--ignore", "examiner"))[0] == (0, 0.8, "euphonic")


def test_the_manifest_is_the_same_however_the_list_was_saved_sorted_or_named(freeze):
    clean = freeze("file,speaker,start_s,end_s\nMüller 0.wav,a,0.5,2.25\nMüller 1.wav,b,,\n")
    german = (
        "Stimmen;;;;\r\n\r\nSpeaker;File;Start (s);End (s);\r\nÖz;.\\Müller 1.wav;;;\r\n7;Müller 0.wav;0,5;2,25;\r\n"
    )
    assert freeze(german, encoding="cp1252").stdout == clean.stdout
    assert freeze(german.replace(";", "\t"), encoding="utf-16").stdout == clean.stdout


def test_a_name_that_leaves_no_room_for_a_textgrids_suffix_is_read(freeze, clinic, tmp_path):
    name = f"{'a' * 250}.wav"
    shutil.copy(clinic / f"{SESSIONS[0]}.wav", tmp_path / name)
    assert intervals(freeze(f"file,speaker,label\n{name},1,healthy\n", "--media", tmp_path)) == [
        (None, None, "euphonic")
    ]


def test_a_faulty_row_is_explained_and_costs_no_other(freeze, clinic, tmp_path):
    for number, name in enumerate(("a", "copy", "b", "c")):
        shutil.copy(clinic / f"{SESSIONS[max(number - 1, 0)]}.wav", tmp_path / f"{name}.wav")
    rows = ["a.wav,1,healthy,", "copy.wav,2,healthy,", "b.wav,3,rough,", "b.wav,3,rough,", "gone.wav,4,healthy,"]
    rows += ["labels.csv,5,healthy,", "c.wav,6,healthy,900"]
    run = freeze("\n".join(["file,speaker,group,end_s", *rows]), "--media", tmp_path, "--meaning", "Rough=dysphonic")
    assert run.exit_code == 1
    assert [each for each in intervals(run) if len(each) == 3] == [(None, None, "dysphonic")]
    for told in ("Lines 2 and 3 hold the same sound. Their", "It counts once", "Line 6:", "Line 7:", "lasts 2.40 s"):
        assert told in run.stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,speaker,label\na.wav,1,1\n", 'Line 2: "1" in the column "label" is no label'),
        ("file,speaker,label\na.wav,1,diplophonic?\n", "is no label"),
        ("file,speaker,label\na.wav,,healthy\n", "Line 2.*is empty"),
        ("file,label\na.wav,healthy\n", 'no column "speaker"'),
        ("file,speaker,Start (ms)\na.wav,1,300\n", "times in seconds"),
        ("file,speaker,channel\na.wav,1,1.5\n", "whole number"),
    ],
)
def test_a_doubtful_list_is_refused(freeze, table, message):
    with pytest.raises(SetupError, match=message):
        freeze(table)


def test_anvil_labels_made_in_slow_motion_are_placed_by_the_video_tier(freeze, tmp_path):
    tiers = {"Video": [(0.8, 1.6, "4"), (1.8, 2.2, "5")], "sync": [(1, "4")], "Voice quality": [(0.5, 2.4, "2")]}
    grid = praat_grid(tmp_path / "session.TextGrid", 2.4, tiers)
    (labels := tmp_path / "4.anvil").write_bytes(anvil({"q": [(0, 80, {"A2": 1, "A3": 1}), (80, 128, {"A2": 0})]}))
    table = f"file,speaker,textgrid,video_id,video_labels,fps,playback_fps\nMüller 0.wav,a,{grid},4,{labels},4000,"
    assert intervals(freeze(table + "25")) == [(0.8, 1.3, "diplophonic"), (1.3, 1.6, "diplophonic", "video_quality")]
    assert "slow motion" in freeze(table).stderr


@pytest.mark.long
def test_one_command_gives_a_report_that_its_manifest_gives_again(clinic, tmp_path):
    first = corpus("validate", clinic / "labels.csv", "--out", tmp_path / "first", "--refit", "north")
    report = json.loads((tmp_path / "first" / "report.json").read_text(), parse_constant=pytest.fail)
    of_detector, of_dysphonia = report["remarks"].pop(), report["remarks"].pop()
    assert (first.exit_code, "10 speakers" in of_detector, "20 healthy" in of_dysphonia) == (1, True, True)
    assert (report["cases"], report["speakers"], report["exclusions"]) == (12, 4, {"examiner": 4, "too_short": 4})
    faultless = {"true_positives": 4, "false_positives": 0, "false_negatives": 0, "true_negatives": 4}
    everyone, critical, *_ = report["questions"]
    assert everyone["verdict"]["counts"] == everyone["when_judged"]["counts"] == {**faultless, "true_negatives": 8}
    assert (critical["name"], critical["verdict"]["counts"]) == ("diplophonia_critical", faultless)
    compared = {each["name"] for each in critical["comparison"]["features"]} | critical["comparison"]["absent"].keys()
    assert {"jitter_percent", "shimmer_db", "noise", "hnr_db", "dsh_percent", "diagram_probability"} <= compared
    for path in (tmp_path / "first").iterdir():
        assert "Müller" not in path.read_text("utf-8")
        assert "u00fcller" not in path.read_text("utf-8")

    (moved := tmp_path / "moved" / "deep").mkdir(parents=True)
    for number, name in enumerate(SESSIONS):
        shutil.copy(clinic / f"{name}.wav", moved / f"{number}.wav")
    rerun = (
        "validate",
        tmp_path / "first" / "manifest.json",
        "--media",
        moved.parent,
        "--out",
        tmp_path / "again",
    )
    assert json.loads(corpus(*rerun, "--json").stdout) == report
    (moved / "0.wav").unlink()
    with pytest.raises(InputError, match="1 of the manifest's 4 files are not under"):
        corpus(*rerun)
    rerun[1].write_text(rerun[1].read_text().replace("dysphonic", "euphonic", 1))
    with pytest.raises(InputError, match="changed after it was frozen"):
        corpus(*rerun)


@pytest.mark.long
def test_a_video_s_findings_are_cut_to_each_interval(tmp_path):
    recipe = ("--f1", "150", "--f2", "195", "--onset", "0.25", "--size", "128", "--fps", "1500", "--jitter", "1")
    assert voxfold_here("simulate", tmp_path / "v.mp4", *recipe).returncode == 0
    rows = "file,video,speaker,label,start_s,end_s\nv.mp4,v.mp4,a,euphonic,0,0.22\nv.mp4,v.mp4,a,diplophonic,0.28,\n"
    (tmp_path / "labels.csv").write_text(rows)
    assert corpus("validate", tmp_path / "labels.csv", "--out", tmp_path).exit_code == 0
    one, two = csv.DictReader((tmp_path / "cases.csv").read_text("utf-8-sig").splitlines())
    assert float(one["video_diplophonic_share"]) < 0.3 < 0.7 < float(two["video_diplophonic_share"])
    assert float(one["video_fpb_db"]) < float(two["video_fpb_db"])


@voices.needs_data
@pytest.mark.long
def test_a_model_refitted_to_real_voices_loads_and_names_its_corpus(tmp_path):
    speakers = {row["speaker"]: row for row in voices.labels("svd-vowels")}.values()
    rows = [row for group in ("healthy", "pathological") for row in [r for r in speakers if r["group"] == group][:24]]
    lines = [f"{voices.path(row['file'])},{row['speaker']},{row['group']}" for row in rows]
    (tmp_path / "labels.csv").write_text("\n".join(["file,speaker,group", *lines]))
    run = corpus("validate", tmp_path / "labels.csv", "--out", tmp_path, "--refit", "north", "--json")
    refitted = json.loads(run.stdout)["refitted"]
    assert refitted["card"]["cross_validated"]["recall"] > 0.7
    model = load_model(tmp_path / f"{refitted['id']}.json")
    assert (model_id(model), model.card.data) == (refitted["id"], f"Corpus {json.loads(run.stdout)['corpus_id']}.")
