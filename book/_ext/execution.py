"""Run notebooks for the book's build, and keep their outputs until something changes."""

import base64
import hashlib
import importlib.metadata
import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

FRAMES = "_frames"
_EMBEDDED_FRAME = re.compile(r"data:image/webp;base64,([\w+/=]+)")
_CELL_SECONDS = 600
_EXTENSION = Path(__file__).parent / "kernel/without_a_kernel.py"
_FIRST_CELL = f"%load_ext {_EXTENSION.stem}"
_LAST_CELL = f"import {_EXTENSION.stem}; {_EXTENSION.stem}.print_checkers(globals().get('exercises', {{}}))"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def _kernel_environment() -> dict[str, str]:
    """One thread for each kernel, because the build runs a kernel on every core."""
    paths = filter(None, [str(_EXTENSION.parent), os.environ.get("PYTHONPATH")])
    return {"OMP_NUM_THREADS": "1", **os.environ, "BOOK_STRICT": "1", "PYTHONPATH": os.pathsep.join(paths)}


class OutputCache:
    """Outputs, filed under a digest of the notebook's code, the logs beside it, `lib` and the installed packages.

    Jupyter Book's own cache looks at the notebook alone, and would publish a broken `lib`.
    """

    def __init__(self, folder: Path, library: Path) -> None:
        self.folder = folder
        (folder / FRAMES).mkdir(parents=True, exist_ok=True)
        files = sorted([*library.rglob("*.py"), *library.rglob("*.csv")]) + [_EXTENSION]
        sources = [_digest(path.read_bytes()) for path in files]
        packages = sorted({f"{p.name} {p.version}" for p in importlib.metadata.distributions()})
        self._environment = sources + packages

    def _entry(self, notebook: Path) -> Path:
        cells = nbformat.read(notebook, as_version=4).cells
        code = [cell.source for cell in cells if cell.cell_type == "code"]
        files = sorted(path for path in notebook.parent.glob("logs/**/*") if path.is_file())
        logs = [[path.relative_to(notebook.parent).as_posix(), _digest(path.read_bytes())] for path in files]
        key = _digest(json.dumps([code, self._environment + logs]).encode())
        return self.folder / f"{notebook.stem}.{key}.json"

    def holds(self, notebook: Path) -> bool:
        return self._entry(notebook).exists()

    def results(self, notebook: Path) -> tuple[list[list[dict[str, Any]]], dict[str, Any]]:
        """The outputs of each code cell, and each exercise's checker. Frames are paths inside the cache's folder."""
        _, *outputs, checkers = json.loads(self._entry(notebook).read_text(encoding="utf-8"))
        return outputs, json.loads("".join(output["text"] for output in checkers))

    def run(self, notebook: Path) -> None:
        """Execute a notebook and store its outputs. If a cell raises, nothing is stored."""
        entry = self._entry(notebook)
        content = nbformat.read(notebook, as_version=4)
        content.cells = [new_code_cell(_FIRST_CELL), *content.cells, new_code_cell(_LAST_CELL)]
        client = NotebookClient(
            content,
            timeout=_CELL_SECONDS,
            resources={"metadata": {"path": str(notebook.parent)}},
        )
        with tempfile.TemporaryDirectory() as sockets:
            if os.name == "posix":  # ports would be open to other users, and kernels race for them
                manager = client.create_kernel_manager()
                manager.transport, manager.ip = "ipc", f"{sockets}/kernel"
            done = client.execute(env=_kernel_environment())
        outputs = json.dumps([cell.outputs for cell in done.cells if cell.cell_type == "code"])
        for outdated in self.folder.glob(f"{notebook.stem}.*.json"):
            outdated.unlink()
        unfinished = entry.with_suffix(".part")
        unfinished.write_text(_EMBEDDED_FRAME.sub(self._store_frame, outputs), encoding="utf-8")
        unfinished.replace(entry)

    def _store_frame(self, embedded: re.Match[str]) -> str:
        content = base64.b64decode(embedded[1])
        name = f"{FRAMES}/{_digest(content)}.webp"  # named by content, so never stale in a browser
        (self.folder / name).write_bytes(content)
        return name
