"""However a file was saved, the guide's recipes give the clean result or name the cause."""

import ast
import re
import warnings

import _pytest.config
import numpy as np
import pandas as pd
import pytest
from support import ROOT, cells, tags

import lib

SIZE = 120
IDS = ["NA", "null", "café", *(f"{i:05}" for i in range(3, SIZE))]
RNG = np.random.default_rng(0)
LABELS = RNG.integers(2, size=SIZE)


def table(**columns):
    return pd.DataFrame({"id": IDS} | columns)


def marks(skill):
    return RNG.binomial(20, skill, SIZE) / 2


WIDE = table(short=marks(0.7), polite=marks(0.7), stepwise=marks(0.5))
LONG = WIDE.melt("id", var_name="model", value_name="score").assign(repeat=1)
LONG = LONG[["id", "repeat", "model", "score"]]
TEST = table(**{f"x{i}": marks(0.5) for i in range(10)}, label=LABELS)
GRADES = table(v1=marks(0.5), v2=marks(0.9))
PATIENTS = table(label=LABELS, female=RNG.random(SIZE) < 0.5)
OUTPUT = table(risk=marks(0.5) + 10 * LABELS, flag=LABELS)


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def with_cell(frame, value):
    """In the last column of row 00007."""
    spoilt = frame.astype(object)
    spoilt.iloc[7, -1] = value
    return csv(spoilt)


def with_line(frame, line):
    lines = csv(frame).splitlines()
    return "\n".join([*lines[:50], line, *lines[50:]])


def with_footer(frame, name, how):
    footer = frame.select_dtypes(["number", "bool"]).agg(how).round(2).to_frame().T
    return csv(pd.concat([frame, footer.assign(id=name)]))


HARMLESS = {
    "BOM": lambda t: "\ufeff" + csv(t),
    "CRLF": lambda t: csv(t, lineterminator="\r\n"),
    "quoted": lambda t: csv(t, quoting=1),
    "spaces": lambda t: csv(t).replace(",", ", "),
    "blank lines": lambda t: "\n" + csv(t).replace("\n", "\n\n"),
    "trailing commas": lambda t: csv(t).replace("\n", ",\n"),
    "trailing commas under the header": lambda t: (
        csv(t).replace("\n", ",\n").replace(",\n", "\n", 1)
    ),
    "unnamed index": lambda t: csv(t, index=True),
    "row means": lambda t: csv(t.assign(mean=t.mean(axis=1, numeric_only=True))),
    "columns reversed": lambda t: csv(t.iloc[:, ::-1]),
    "TRUE": lambda t: csv(t).replace("True", "TRUE").replace("False", "FALSE"),
}
HEADER, TOO_LONG = "once each and separated by commas", "Expected .* fields|Length of header"
UNREADABLE = {
    "no ids": (lambda t: csv(t.drop(columns="id")), HEADER),
    "no header": (lambda t: csv(t, header=False), HEADER),
    "semicolons": (lambda t: csv(t, sep=";"), HEADER),
    "tabs": (lambda t: csv(t, sep="\t"), HEADER),
    "a name twice": (lambda t: csv(pd.concat([t, t.iloc[:, -1]], axis=1)), HEADER),
    "UTF-16": (lambda t: csv(t).encode("utf-16"), "utf-8"),
    "Windows-1252": (lambda t: csv(t).encode("cp1252"), "utf-8"),
    "a title": (lambda t: "Results\n" + csv(t), TOO_LONG),
    "semicolons and decimal commas": (
        lambda t: csv(t, sep=";", decimal=","),
        f"{TOO_LONG}|{HEADER}",
    ),
    "a cell too many": (lambda t: csv(t).replace("00007,", "00007,1,"), TOO_LONG),
    "a cell too many at first": (lambda t: csv(t).replace("NA,", "NA,1,"), TOO_LONG),
}
SPOILT = {
    "average": lambda t: with_footer(t, "Average", "mean"),
    "total": lambda t: with_footer(t, "Total", "sum"),
    "commas": lambda t: csv(t) + ("," * (t.shape[1] - 1) + "\n") * 2,
    "header again": lambda t: with_line(t, ",".join(t)),
    "line twice": lambda t: with_line(t, csv(t).splitlines()[8]),
    "blank": lambda t: with_cell(t, ""),
    "#DIV/0!": lambda t: with_cell(t, "#DIV/0!"),
    "68%": lambda t: with_cell(t, "68%"),
    "0,5": lambda t: with_cell(t, "0,5"),
}


def run(page, *markers, **names):
    """Run the page's imports and, for each marker, the one cell in view that holds it."""
    visible = [c.source for c in cells(ROOT / f"book/guide/{page}.ipynb", "code") if not tags(c)]
    imports = [n for n in ast.parse(visible[0]).body if isinstance(n, ast.Import | ast.ImportFrom)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the recipe must not rely on pytest's filters
        exec("\n".join(map(ast.unparse, imports)), names)
        for marker in markers:
            (source,) = (each for each in visible if marker in each)
            exec(source, names)
    return names


def save(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def wide(folder, content):
    save(folder / "wide.csv", content)
    names = run("rank-from-a-table", "def read", "scores = read", folder=folder, rng=RNG, size=SIZE)
    return names["board"].n, names["board"].names, names["board"].means.tolist()


def long(folder, content):
    save(folder / "long.csv", content)
    expected = dict(size=SIZE, candidates=list(WIDE)[1:])
    names = run("rank-from-a-table", "def read", "long = read", folder=folder, rng=RNG, **expected)
    return names["wide"].to_dict()


def start(folder, content):
    save(folder / "test.csv", content)
    (folder / "test-1.ledger").unlink(missing_ok=True)
    markers = "def read", '"test.csv", types', "ledger=ledger, create=True"
    names = run("start-a-holdout", *markers, folder=folder, features=list(TEST)[1:-1])
    return names["test"].to_dict()


def grades(folder, content):
    path = save(folder / "grades.csv", content)
    names = run("choose-a-metric", "def read", "grades = read", path=path, questions=IDS)
    return names["holdout"].history[0].answer, names["grades"].loc[IDS].to_dict()


def gate(folder, labels, output):
    """The gate's source, under the filters that it asks pytest for."""
    source = run("gate-in-ci", 'start = """', 'helpers = """', 'helpers += """', 'tests = """')[
        "gate"
    ]
    save(folder / "labels.csv", labels)
    save(folder / "new.csv", output)
    save(folder / "old.csv", csv(OUTPUT.assign(flag=0)))
    (ledger := folder / "test.ledger").unlink(missing_ok=True)
    lib.Holdout(LABELS, classes=[0, 1], ids=IDS, ledger=ledger, create=True)
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        patch.chdir(folder)
        for name, value in ("GATE_HOME", str(folder)), ("NEW_MODEL", "new"), ("OLD_MODEL", "old"):
            patch.setenv(name, value)
        exec(source, names := {})
        for each in names["pytestmark"].args:
            warnings.filterwarnings(*_pytest.config.parse_warning_filter(each, escape=False))
        names["test_recall_for_women_is_no_worse"]()
        read = names["read"]
        female = read("labels.csv", female=bool)["female"]
        return female.to_dict(), read("new.csv", flag=int)["flag"].loc[IDS].to_dict()


def gate_labels(folder, content):
    return gate(folder, content, csv(OUTPUT))


def gate_output(folder, content):
    return gate(folder, csv(PATIENTS), content)


OPEN = {wide: WIDE, long: LONG, start: TEST, grades: GRADES}
GATES = {gate_labels: PATIENTS, gate_output: OUTPUT}
RECIPES = OPEN | GATES


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_harmless_difference_gives_the_clean_result(recipe, tmp_path):
    clean = recipe(tmp_path, csv(RECIPES[recipe]))
    for name, saved in HARMLESS.items():
        assert recipe(tmp_path, saved(RECIPES[recipe])) == clean, name


def test_the_pages_that_share_a_reader_have_the_same_one():
    readers = {
        cell.source
        for page in ("start-a-holdout", "choose-a-metric", "rank-from-a-table")
        for cell in cells(ROOT / f"book/guide/{page}.ipynb", "code")
        if "def read(" in cell.source
    }
    assert len(readers) == 1


@pytest.mark.parametrize("recipe", [start, grades])
def test_a_file_with_no_header_does_not_have_its_first_line_quoted(recipe, tmp_path):
    with pytest.raises(ValueError, match=HEADER) as error:
        recipe(tmp_path, csv(RECIPES[recipe], header=False))
    assert not re.search(r"NA|\d\.\d", str(error.value))


@pytest.mark.parametrize("crashed", [None, np.nan])
def test_a_crashed_attempt_is_not_a_wrong_one(crashed):
    names = run("choose-a-metric", "def pass_at_k", rng=np.random.default_rng(0))
    new, holdout = names["new"], lib.Holdout(names["solutions"], ledger=":memory:")
    old = [(crashed, *tries[1:]) for tries in new]
    with pytest.raises(ValueError):
        holdout.beats(new, old, metric=names["passing"])
    assert all(entry.answer is None for entry in holdout.history)


def test_a_numeric_solution_is_not_a_wrong_answer():
    names = run("choose-a-metric", "def pass_at_k", rng=np.random.default_rng(0))
    with pytest.raises(ValueError, match="as text"):
        names["pass_at_k"](42, ("42",) * names["attempts"])


def test_a_run_that_wrote_nothing_is_missed(tmp_path):
    with pytest.raises(ValueError, match="expected .*polite"):
        long(tmp_path, csv(LONG[LONG["model"] != "polite"]))


@pytest.mark.parametrize("recipe", [wide, long])
def test_lost_examples_and_respelt_ids_are_noticed(recipe, tmp_path):
    clean = OPEN[recipe]
    one = clean["id"] == "00007"
    for changed in clean[~one], pd.concat([clean, clean[one].assign(id="7")]):
        with pytest.raises(ValueError, match=f"{SIZE} examples"):
            recipe(tmp_path, csv(changed))


def test_a_blank_feature_is_not_guessed():
    features = list(TEST)[1:-1]
    names = run("start-a-holdout", "def predict", features=features, train=TEST)
    with pytest.raises(ValueError, match="blank"):
        names["predict"](names["candidates"]["forest of 30"], TEST.assign(x9=np.nan))


def test_a_missing_prediction_is_not_clipped():
    squared = run("choose-a-metric", "def squared")["squared"]
    assert squared(0, 100) == 25 and np.isnan(squared(0, np.nan))


def test_ids_stay_as_they_were_written(tmp_path):
    assert list(start(tmp_path, csv(TEST))["label"]) == IDS


def test_true_and_false_are_one_and_zero(tmp_path):
    assert start(tmp_path, csv(TEST.astype({"label": bool}))) == start(tmp_path, csv(TEST))
    right = WIDE.set_index("id") > 6
    assert wide(tmp_path, csv(right, index=True).replace("True", "TRUE"))[2] == list(right.mean())


@pytest.mark.parametrize("recipe", OPEN)
@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_is_refused_with_its_cause(recipe, name, tmp_path):
    saved, cause = UNREADABLE[name]
    with pytest.raises((ValueError, pd.errors.ParserWarning), match=cause):
        recipe(tmp_path, saved(OPEN[recipe]))


CELL = r"'stepwise' .*'00007' \(position 7\) is "
CAUSES = {
    wide: {
        "average": "'Average'.* averages or totals",
        "total": "'Total'.* averages or totals",
        "commas": "position 120.* only commas",
        "header again": "position 49.* header is repeated",
        "line twice": "'00007'.* saved twice",
        "blank": CELL + "missing.* worst score",
        "#DIV/0!": CELL + "'#DIV/0!'.* mend that cell",
        "68%": CELL + "'68%'.* plain numbers",
        "0,5": CELL + "'0,5'.* decimal=",
    },
    long: {
        "average": "'Average'.* a total",
        "total": "'Total'.* a total",
        "commas": "duplicate entries",
        "header again": "'id', 'repeat'.* header",
        "line twice": "duplicate entries",
        "blank": "'short' .*'00007'.* missing",
    }
    | {cell: f"'short' .*'00007'.* is '{cell}'" for cell in ("#DIV/0!", "68%", "0,5")},
    start: dict.fromkeys(SPOILT, "could not convert")
    | dict.fromkeys(["average", "total", "blank"], "a blank, or .* averages or totals")
    | {"commas": "only commas", "line twice": "saved twice"},
}


@pytest.mark.parametrize("recipe", CAUSES)
@pytest.mark.parametrize("name", SPOILT)
def test_a_bad_line_or_cell_is_refused_with_its_cause(recipe, name, tmp_path):
    with pytest.raises(ValueError, match=CAUSES[recipe][name]) as error:
        recipe(tmp_path, SPOILT[name](OPEN[recipe]))
    assert "set low and high" not in str(error.value)
    assert name == "blank" or "worst score" not in str(error.value)


@pytest.mark.parametrize("name", SPOILT)
def test_no_cached_grade_is_shown(name, tmp_path):
    if name in ("average", "total", "commas"):  # their ids are not the holdout's
        assert grades(tmp_path, SPOILT[name](GRADES)) == grades(tmp_path, csv(GRADES))
        return
    with pytest.raises(ValueError, match="repeated id|failed") as error:
        grades(tmp_path, SPOILT[name](GRADES))
    assert not re.search("00007|DIV|68%|0,5", str(error.value))


@pytest.mark.parametrize("recipe", GATES)
@pytest.mark.parametrize("name", [*UNREADABLE, *SPOILT])
def test_the_gate_refuses_in_its_own_words(recipe, name, tmp_path):
    saved = SPOILT[name] if name in SPOILT else UNREADABLE[name][0]
    if (recipe, name) == (gate_output, "total"):  # its id is not the holdout's
        assert recipe(tmp_path, saved(OUTPUT)) == recipe(tmp_path, csv(OUTPUT))
        return
    with pytest.raises(pytest.fail.Exception, match="must be comma|repeated") as error:
        recipe(tmp_path, saved(GATES[recipe]))
    assert not error.value.pytrace and error.value.__suppress_context__
