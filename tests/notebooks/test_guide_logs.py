"""On logs with a slip, the guide's recipes give the right result or name the cause."""

import gzip
import json
import re
import shutil
import traceback
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, cells, tags

import lib

GUIDE = ROOT / "book/guide"
RUNS, OPTUNA = "inspect-and-lm-eval", "optuna"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(GUIDE / "logs", tmp_path / "logs")
    monkeypatch.chdir(tmp_path)


def paste(page, names=None):
    """Run the cells in view as a script."""
    names = {} if names is None else names
    for cell in cells(GUIDE / f"{page}.ipynb", "code"):
        if not tags(cell):
            exec(cell.source, names)
    return names


def inspect_log():
    return min(Path("logs/inspect").iterdir())


def harness_log():
    return next(Path("logs/lm-eval/small").iterdir())


def unzip(path):
    plain = path.with_suffix("")
    plain.write_bytes(gzip.decompress(path.read_bytes()))
    path.unlink()
    return plain


def rewrite(path, change):
    plain = unzip(path)
    plain.write_text(change(plain.read_text()))


def test_the_logs_are_small_and_name_no_machine():
    files = [path for path in Path("logs").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 400_000
    for path in files:
        text = (unzip(path) if path.suffix == ".gz" else path).read_text()
        assert not re.search(r'["\s]/\w+/|site-packages|git_hash|"revision"', text), path


def test_plain_logs_beside_a_list_of_logs_give_the_same_tables():
    before = paste(RUNS)
    for path in list(Path("logs").rglob("*.gz")):
        unzip(path)
    Path("logs/inspect/logs.json").write_text("{}")
    after = paste(RUNS)
    assert all(before[name].equals(after[name]) for name in ("table", "harness", "unseen"))


@pytest.mark.parametrize("log", [inspect_log, harness_log])
@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (Path.unlink, "expected the runs"),
        (lambda path: [p.unlink() for p in list(Path("logs").rglob(path.name[:2] + "*"))], "no "),
        (lambda path: shutil.copy(path, str(path).replace(".json", "1.json")), "has two logs"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "cut short or damaged"),
        (lambda path: rewrite(path, lambda text: text[:-20]), "cut short or damaged"),
    ],
    ids=["missing", "empty folder", "twice", "half a gzip", "half a file"],
)
def test_a_slip_with_the_files_is_named(log, slip, cause):
    slip(log())
    with pytest.raises(ValueError, match=cause):
        paste(RUNS)


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda log: log.update(status="cancelled"), "did not finish: cancelled"),
        (lambda log: log["samples"].pop(), "cut short"),
        (lambda log: log["samples"][0].update(id=1000), "different items"),
        (lambda log: log["samples"][0].update(id="first"), "different items"),
        (lambda log: log["samples"][0].update(input="Another?"), "did the task change"),
        (lambda log: log["samples"][0].update(scores={}), "no scorer 'match'"),
        (lambda log: log["samples"][0]["scores"]["match"].update(value={"a": 1}), "one number"),
        (lambda log: log["samples"][0]["scores"]["match"].update(value="B"), "C, P, I or N"),
    ],
)
def test_a_slip_in_an_inspect_run_is_named(slip, cause):
    path = unzip(inspect_log())
    slip(log := json.loads(path.read_text()))
    path.write_text(json.dumps(log))
    with pytest.raises(ValueError, match=cause):
        paste(RUNS)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: "".join(text.splitlines(True)[:-10]), "cut short"),
        (lambda text: text.replace('"doc_hash": "', '"doc_hash": "0'), "did the task change"),
        (lambda text: text.replace("flexible-extract", "none"), "only these scores.*none"),
        (lambda text: text.replace("exact_match", "acc"), "only these scores.*acc"),
    ],
)
def test_a_slip_in_a_harness_run_is_named(change, cause):
    rewrite(harness_log(), change)
    with pytest.raises(ValueError, match=cause):
        paste(RUNS)


def test_a_bad_score_is_not_quoted():
    score_of = paste(RUNS)["score_of"]
    for value in "SECRET", {"part": "SECRET"}, ["SECRET"]:
        with pytest.raises(ValueError, match="one number") as error:
            score_of({"scores": {"match": {"value": value}}}, "match")
        assert "SECRET" not in "".join(traceback.format_exception(error.value))


def rewrite_held_out(run, change):
    def each_line(text):
        lines = change([json.loads(line) for line in text.splitlines()])
        return "\n".join(map(json.dumps, lines))

    rewrite(next(Path("logs/lm-eval", run).glob("*held_out*")), each_line)


@pytest.mark.parametrize("run", ["medium", "tuned"])
@pytest.mark.parametrize(
    "error",
    [{"exact_match": None}, *({"resps": [[r]], "exact_match": 0} for r in ("", " \n", None))],
)
def test_an_error_in_the_harness_fails_the_query(run, error):
    rewrite_held_out(run, lambda lines: [s | error if s["doc_id"] == 7 else s for s in lines])
    with pytest.raises(ValueError, match="failed"):
        paste(RUNS, names := {})
    assert [entry.kind for entry in names["holdout"].history] == ["failed"]


def test_an_item_that_both_runs_lost_is_not_dropped():
    for run in "medium", "tuned":
        rewrite_held_out(run, lambda lines: [s for s in lines if s["doc_id"] != 7])
    with pytest.raises(ValueError, match=r"\bids?\b"):
        paste(RUNS, names := {})
    assert not names["holdout"].history


@pytest.mark.parametrize("run", ["medium", "tuned"])
@pytest.mark.parametrize("errors", [1, 3, 90], ids=["one epoch", "one item", "an outage"])
def test_an_error_in_inspect_fails_the_query(run, errors):
    """Both runs are the same model, so a yes would be false."""
    names = paste(RUNS)
    log = next(
        log
        for log in map(names["load"], Path("logs/inspect").iterdir())
        if log["eval"]["model"] == "mockllm/medium"
    )
    (ask,) = (c.source for c in cells(GUIDE / f"{RUNS}.ipynb", "code") if c.id == "ask-about-runs")
    ids = list(range(1, 101))
    Path("twins").mkdir()

    def ask_with(errors):
        for name in "medium", "tuned":
            samples = sorted(log["samples"], key=lambda s: s["id"])
            if name == run:
                samples[:errors] = [s | {"error": {"message": "504"}} for s in samples[:errors]]
            twin = log | {"eval": {"model": name}, "samples": samples}
            Path(f"twins/{name}.json").write_text(json.dumps(twin))
        lines = names["read_inspect"]("twins", "match")
        names["unseen"] = names["to_table"](lines, ["medium", "tuned"])
        exec(ask, names)

    names["holdout"] = lib.Holdout(ids, ids=ids, ledger=":memory:")
    with pytest.raises(ValueError, match="failed"):
        ask_with(errors)
    ask_with(0)
    assert [entry.answer for entry in names["holdout"].history] == [None, False]


def test_only_a_finished_trial_is_a_finalist():
    path = "logs/optuna/trials.csv"
    trials = pd.read_csv(path).head(20)
    trials.loc[0, ["state", "value", "params_depth"]] = "FAIL", None, None
    trials.loc[5, ["state", "value"]] = "PRUNED", 0.99
    trials.loc[18, "value"] = 0.95
    trials.loc[19, ["state", "value"]] = "RUNNING", None
    trials.to_csv(path, index=False)
    assert paste(OPTUNA)["finalists"] == [1, 18]
    trials.assign(state="FAIL").to_csv(path, index=False)
    with pytest.raises(ValueError, match="no trial .* finished"):
        paste(OPTUNA)
