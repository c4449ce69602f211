"""Run All survives a reader's changes. edits/ lists some for each notebook, as "old" = "new"."""

import os
import tomllib
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from support import NOTEBOOKS, cells, tags

CALM = "The text was written for other values where it says: "
WITH_CODE = [path for path in NOTEBOOKS if cells(path, "code")]


@pytest.mark.parametrize("path", WITH_CODE, ids=lambda path: path.stem)
def test_an_edited_notebook_runs_to_its_end_with_every_figure(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    editable = [cell for cell in code if "check" not in tags(cell)]
    edits = Path(__file__).parent / "edits" / f"{path.stem}.toml"
    for old, new in tomllib.loads(edits.read_text(encoding="utf-8")).items():
        assert sum(cell.source.count(old) for cell in editable) == 1, old
        for cell in editable:
            cell.source = cell.source.replace(old, new)

    client = NotebookClient(notebook, timeout=600, extra_arguments=["--log-level=ERROR"])
    client.execute(cwd=str(path.parent), env=os.environ | {"BOOK_STRICT": ""})

    assert [o.text for cell in code for o in cell.outputs if o.get("name") == "stderr"] == []
    said = "".join(o.text for cell in code if "check" in tags(cell) for o in cell.outputs)
    assert said and all(line.startswith(CALM) for line in said.splitlines())
    for cell in editable:
        if cell.source.startswith("# Figure"):
            shown = [output.get("data", {}) for output in cell.outputs]
            assert any("image/png" in d or "<img" in d.get("text/html", "") for d in shown), cell.id
