"""A reader gets the ranges in pyproject.toml, not the pins, so run the downloads at both ends."""

import html
import json
import os
import re
import shlex
import shutil
import subprocess

import nbformat
import pytest
from browsing import CHROMIUM, NO_CHROMIUM, chromium, jupyterlab
from dependencies import PROJECT, floors
from nbclient import NotebookClient
from playwright.sync_api import expect
from support import NOTEBOOKS, ROOT, SITE, cells

OLDEST_PYTHON = PROJECT["requires-python"].removeprefix(">=")
NEWEST_PYTHON = "3.13"
FLOORS = [f"{name}=={floor}" for name, floor in floors("chapters").items()]
CHAPTERS = [path for path in NOTEBOOKS if cells(path, "code")]

# Each is a Python, and what the reader has installed before finding the book.
READERS = {
    # The floor of ipywidgets is Colab's, and the last JupyterLab that can show it is 3.6.
    "floors": (OLDEST_PYTHON, [*FLOORS, "jupyterlab==3.6.8", "jupyterlab_widgets<2"]),
    # This statsmodels lacks a file that chapters read, so the install line must replace it.
    "newest": (NEWEST_PYTHON, ["jupyterlab", "statsmodels==0.14.6"]),
}


def each(*names):
    """Run a test for these readers. A group keeps to one worker, so each installs only once."""
    readers = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]
    return pytest.mark.parametrize("reader", readers, indirect=True)


class Reader:
    """A new virtual environment, and a folder to download into."""

    def __init__(self, home, python, has):
        self.venv, self.folder = home / "venv", home / "downloads"
        self.python = self.venv / "bin/python"
        self.folder.mkdir()
        subprocess.run([python, "-m", "venv", self.venv], check=True)
        self.run("pip", "install", *has)
        self.had = self.packages()

    def run(self, program, *arguments):
        command = [self.venv / "bin" / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def packages(self):
        listed = json.loads(self.run("pip", "list", "--format=json"))
        return {package["name"]: package["version"] for package in listed}

    def download(self, chapter):
        """Take what the foot of a chapter's page offers, and return the line it says to type."""
        page = (SITE / chapter.relative_to(ROOT)).with_suffix(".html")
        words = re.search('<aside id="run-it">.*?</aside>', page.read_text("utf-8"), re.S)[0]
        for link in re.findall(r'href="([^"]+)" download', words):
            shutil.copy(page.parent / link, self.folder)
        return html.unescape(re.search("<pre>(.*)</pre>", words)[1])


def find_python(version):
    """That version and no other, since some faults show on only one."""
    if program := shutil.which(f"python{version}"):
        ask = [program, "-c", "import sys; print(sys.executable)"]
        # pyenv's shim runs only a version that is selected.
        selected = os.environ | {"PYENV_VERSION": version}
        if path := subprocess.run(ask, env=selected, stdout=subprocess.PIPE, text=True).stdout:
            return path.strip()
    pytest.fail(f"These tests need python{version}, on PATH or in pyenv.", pytrace=False)


@pytest.fixture(scope="module")
def reader(request, tmp_path_factory):
    version, has = READERS[request.param]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOOK_STRICT", "")
        patch.delenv("PYTHONPATH", raising=False)
        # Most modules are never imported. The rest are compiled once, by the first kernel.
        patch.setenv("PIP_COMPILE", "0")
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        reader = Reader(tmp_path_factory.mktemp(request.param), find_python(version), has)
        (line,) = {reader.download(chapter) for chapter in CHAPTERS}
        reader.run(*shlex.split(line))
        yield reader


@each("floors")
def test_the_install_line_replaces_nothing_at_the_floors(reader):
    assert reader.had.items() - reader.packages().items() == set()


@each(*READERS)
def test_the_install_line_leaves_no_conflict(reader):
    reader.run("pip", "check")


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
@each(*READERS)
def test_a_downloaded_chapter_runs_to_its_end(reader, chapter):
    notebook = nbformat.read(reader.folder / chapter.name, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("import lib; print(lib.__file__)"))
    client = NotebookClient(notebook, timeout=600, extra_arguments=["--log-level=ERROR"])
    client.create_kernel_manager().kernel_spec.argv[0] = str(reader.python)
    client.execute(cwd=str(reader.folder))
    assert notebook.cells[-1].outputs[0].text.startswith(str(reader.venv))
    # An error in a widget's callback or in a display method is shown, and the run goes on.
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.evalue for output in outputs if output.output_type == "error"] == []


@pytest.mark.skipif(not CHROMIUM, reason=NO_CHROMIUM)
@each(*READERS)
def test_jupyterlab_still_starts_and_a_slider_redraws(reader):
    version = reader.packages()["jupyterlab"]
    with jupyterlab(reader.folder, reader.python, version) as run_all, chromium() as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 1500})
        page.set_default_timeout(90_000)
        run_all(page, "welcome.ipynb")
        picture = page.locator(".jp-OutputArea .widget-vbox img")
        before = picture.get_attribute("src")
        page.locator(".noUi-handle, .ui-slider-handle").first.press("ArrowLeft")
        expect(picture).not_to_have_attribute("src", before, timeout=90_000)
