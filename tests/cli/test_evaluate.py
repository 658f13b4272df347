import json
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from typer.testing import CliRunner

from test_support.suite import voxfold
from voxfold.cli.main import app
from voxfold_phonation.errors import InputError, SetupError

TABLE_5_7 = dict(zip(product((0, 1), repeat=3), [170, 1, 50, 2, 2, 7, 10, 36], strict=True))
CASES = [pattern for pattern, count in TABLE_5_7.items() for _ in range(count)]


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False).stdout


def as_json(*arguments):
    return json.loads(evaluate(*arguments, "--json"), parse_constant=pytest.fail)


def written(path, rows, separator=",", encoding="utf-8"):
    path.write_text("".join(separator.join(map(str, row)) + "\r\n" for row in rows), encoding)
    return path


def coded(no, yes):
    return [["annotation", "dsh", "diagram"], *([yes if outcome else no for outcome in case] for case in CASES)]


def test_measures_are_correlated_with_ratings_in_a_table_as_a_spreadsheet_saves_it(tmp_path):
    rows = [
        ["Speaker", "G", "CPPS", "flat"],
        *([f"s{n}", f"{n / 4}".replace(".", ","), 20 - n if n else "", 1] for n in range(12)),
    ]
    arguments = ("correlate", written(tmp_path / "rated.csv", rows, ";"), "--rating", "g", "--feature", "CPPS")
    cpps, flat = as_json(*arguments, "--feature", "flat", "--plot", tmp_path / "rated.png")["measures"]
    assert (cpps["cases"], cpps["unmeasured"], cpps["spearman"]["value"], "spearman" in flat) == (11, 1, -1, False)
    assert (tmp_path / "rated.png").stat().st_size > 5000
    assert "-1.00 (-1.00 to -1.00)" in evaluate(*arguments)


@pytest.fixture(scope="module")
def measures(tmp_path_factory):
    random = np.random.default_rng(0)
    rows = [["Speaker", "Label", "SQ1 (dB)", "SQ2 (dB)", "$\\nothing{$", "rater"]]
    for number in range(90):
        label = ("euphonic", "dysphonic", "diplophonic")[number % 3]
        sq1_db = random.normal((14, 7, 6)[number % 3], 2)
        sq2_db = sq1_db + random.normal((-4, -1, 1.5)[number % 3], 1.2)
        rows.append(
            [number // 2, label, sq1_db, sq2_db if number else "", random.normal(), "yes" if sq2_db > sq1_db else "no"]
        )
    return written(tmp_path_factory.mktemp("measures") / "cases.csv", rows)


def test_a_table_is_one_line_of_json_and_needs_no_slow_library():
    run = voxfold("evaluate", "table", "44", "5", "11", "65", "--json", PYTHONPROFILEIMPORTTIME="1")
    (line,) = run.stdout.splitlines()
    expected = {"value": 11.2, "low": 4.76, "high": 26.33}
    assert json.loads(line)["positive_likelihood_ratio"] == pytest.approx(expected, abs=0.005)
    assert not any(name in run.stderr for name in ("sklearn", "matplotlib", "scipy.stats", "numba"))


def test_screening_imports_no_library_of_statistics():
    check = (
        "import sys, voxfold_classification.service; print({'sklearn', 'statsmodels', 'matplotlib'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


def test_zero_is_printed_where_it_is_true_and_infinity_never():
    table = as_json("table", 0, 0, 5, 10)
    assert table["sensitivity"]["value"] == table["sensitivity"]["low"] == 0
    assert {"positive_likelihood_ratio", "positive_predictive_value"} <= table["absent"].keys() - table.keys()
    assert "No case tested positive." in evaluate("table", 0, 0, 5, 10)


def test_bad_input_is_a_message_and_no_traceback(tmp_path):
    run = voxfold("evaluate", "latent-class", tmp_path / "none.csv")
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.endswith("none.csv: No such file or directory. Check the path.\n")
    with pytest.raises(InputError, match="confidence must be"):
        evaluate("table", 1, 2, 3, 4, "--confidence", 95)


def test_planning():
    assert as_json("sample-size", "--expected", 0.8, "--least", 0.7)["normal_cases"] == 119
    assert evaluate("pilot", 8, 3, 2, 7, "--least-ratio", 1.5).startswith("30 cases with the condition and 30")


@pytest.mark.parametrize(
    ("rows", "saving", "options"),
    [
        (coded(0, 1), {}, ()),
        (coded("No", " yes"), {"separator": "\t", "encoding": "utf-16"}, ()),
        (coded("\u2212", "'+"), {"encoding": "utf-8-sig"}, ()),
        (coded("FALSCH", "WAHR"), {"separator": ";", "encoding": "cp1252"}, ()),
        (coded("0,0", "1,0"), {"separator": ";"}, ()),
        (coded(1, 2), {}, ()),
        (coded(2, 1), {}, ("--positive", 1)),
        (coded("one", "two"), {}, ("--positive", "two", "--negative", "one")),
        ([["Study of 2026"], [], *coded("FALSE", "TRUE"), ["", "", ""], ["NA", "?", ""]], {}, ()),
        ([[number or "N", *row, number % 2 if number else "Sex"] for number, row in enumerate(coded(0, 1))], {}, ()),
        ([[f"p{number}" if number else "who", *row] for number, row in enumerate(coded("neg", "pos"))], {}, ()),
        ([[*coded(0, 1)[0], "# intervals"], *([*pattern, count] for pattern, count in TABLE_5_7.items())], {}, ()),
    ],
)
def test_table_5_7_however_its_outcomes_are_written(tmp_path, rows, saving, options):
    found = as_json("latent-class", written(tmp_path / "tests.csv", rows, **saving), *options)
    assert (found["log_likelihood"], found["prevalence"]) == pytest.approx((-327.3653, 0.2075), abs=1e-4)
    assert [(test["name"], round(test["sensitivity"], 3)) for test in found["tests"]] == [
        ("annotation", 0.952),
        ("dsh", 0.837),
        ("diagram", 0.783),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (coded(0, 1)[1:], "starts with outcomes"),
        ([*coded(0, 1), [1, "maybe", 0]], 'Line 280: "maybe" in the column "dsh" is no outcome'),
        ([*coded(0, 1), [55, 98, 46]], "Line 280.*is no outcome"),
        ([*coded(0, 1), [1, "-", 0]], "may mean negative or missing"),
        ([*coded(0, 1), [1, 2, 0]], 'Line 280: "2"'),
        ([row[:2] for row in coded(0, 1)], "3 tests or more"),
    ],
)
def test_doubtful_outcomes_are_refused(tmp_path, rows, message):
    with pytest.raises(SetupError, match=message):
        evaluate("latent-class", written(tmp_path / "tests.csv", rows))


def test_a_measure_gets_its_threshold_and_the_others_a_rule_without_the_annotation(tmp_path):
    rows = [[first, (0, 5, 20, 40)[2 * dsh + number % 2], last] for number, (first, dsh, last) in enumerate(CASES)]
    file = written(tmp_path / "tests.csv", [["Annotation", "DSH (%)", "diagram"], *rows])
    options = "--measure", "dsh", "--without", "annotation"
    found = as_json("latent-class", file, *options)
    assert (found["measure"]["threshold"], found["tests"][-1]["counts"]["false_positives"]) == (12.5, 50)
    lines = evaluate("latent-class", file, *options, "--plot", tmp_path / "latent.png").splitlines()
    assert ["+", "-", "7", "1", "+"] in [line.split() for line in lines]
    assert (tmp_path / "latent.png").stat().st_size


def test_a_missing_outcome_keeps_its_case(tmp_path):
    path = written(tmp_path / "tests.csv", [*coded(0, 1), [1, "", 1]])
    text = evaluate("latent-class", path, "--plot", tmp_path / "classes.svg")
    assert "in 279 cases" in text
    assert "+ ? +" in text
    assert (tmp_path / "classes.svg").read_text().startswith("<?xml")


def test_roc_takes_the_named_groups_and_finds_the_direction(measures, tmp_path):
    options = ("--positive", "dysphonic", "--negative", "euphonic", "--plot", tmp_path / "roc.png")
    found = as_json("roc", measures, "--feature", "sq1_db", *options)
    assert found["lower_is_positive"]
    assert found["auc"]["value"] > 0.95
    assert sum(found["chosen"][0]["table"]["counts"].values()) == 60
    assert (tmp_path / "roc.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(SetupError, match=r'No case has the label "diplo". The labels are: euphonic \(30\)'):
        evaluate("roc", measures, "--feature", "sq1_db", "--positive", "diplo")


def test_groups_by_label_or_paired(measures):
    assert as_json("groups", measures, "--feature", "sq1_db")["overall_p"] < 1e-6
    assert "Signed-rank p" in evaluate("groups", measures, "--paired", "--feature", "sq1_db", "--feature", "sq2_db")


def test_a_column_s_name_is_never_typeset_and_outcomes_are_a_test(measures, tmp_path):
    features = ("--feature", "rater", "--feature", "$\\nothing{$")
    found = as_json("compare", measures, "--positive", "diplophonic", *features, "--plot", tmp_path / "all.pdf")
    rater, noise = found["features"]
    assert (found["reference"], rater["threshold"], "held_out" in rater) == ("rater", 0.5, False)
    assert noise["auc"]["high"] < rater["auc"]["value"]


def test_the_diagram_is_refitted_as_the_regression_is(measures, tmp_path):
    fit = as_json("logistic", measures, "--positive", "diplophonic", "--feature", "sq1_db", "--feature", "sq2_db")
    assert fit["weights"][0]["weight"]["high"] < 0 < fit["weights"][1]["weight"]["low"]
    assert fit["unmeasured"] == 1
    assert as_json("diagram", measures, "--refit", "--positive", "diplophonic", "--plot", tmp_path / "d.png") == fit


def test_a_row_of_totals_is_not_taken_for_a_case(tmp_path):
    rows = [["id", "before", "after"], *([n, n + 1, 2 * n] for n in range(8)), ["Total:", 36, 56]]
    with pytest.raises(SetupError, match=r'Line 10: "Total:".*may sum up'):
        evaluate("groups", written(tmp_path / "a.csv", rows), "--paired", "--feature", "before", "--feature", "after")
