"""The build's checks can fail, even on a warm cache. Each test builds a one-page book."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from _ext.execution import OutputCache
from support import ROOT

PROSE = "# A page\n\nSee [the theorem](page.ipynb#cell-id=thm-true)."
THEOREM = ":::{prf:theorem} True\n:label: thm-true\n:nonumber:\n\nIt is.\n:::"
CHECK = """
with the_text_says("a bit leaks 0.693 nats"):
    assert abs(lib.maximal_leakage([[1, 0], [0, 1]]) - 0.693) < 0.001
"""
CODE = """
import lib
from lib.display import explore, figure, the_text_says
def draw(top):
    return figure(ylim=(0, 1 / top))[0]
explore(draw, alt="Axes.", top=[1, 2, 3, 4])
"""


def write_page(book, prose=PROSE, code=CODE):
    cells = [
        nbformat.v4.new_markdown_cell(prose),
        nbformat.v4.new_markdown_cell(THEOREM, id="thm-true"),
        nbformat.v4.new_code_cell(code),
        nbformat.v4.new_code_cell(CHECK, metadata={"tags": ["check"]}),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    page = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(page, book / "book/page.ipynb")


def build(book, repository=""):
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    done = subprocess.run(
        [*command, "build", ".", "--warningiserror", "--keep-going"],
        cwd=book,
        env=os.environ | {"PYTHONPATH": str(book), "BOOK_REPOSITORY": repository},
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = tmp_path_factory.mktemp("built")
    for folder in "lib", "book/_ext", "book/_static":
        shutil.copytree(ROOT / folder, book / folder)
    shutil.copy(ROOT / "_config.yml", book)
    (book / "_toc.yml").write_text("format: jb-book\nroot: book/page\n")
    write_page(book)
    status, log = build(book)
    assert status == 0 and "ran page.ipynb" in log, log
    return book


@pytest.fixture
def book(built, tmp_path):
    return shutil.copytree(built, tmp_path / "warm")


def read(book, file):
    return (book / "_build/html" / file).read_text(encoding="utf-8")


def test_checks_are_left_out_and_no_link_names_a_repository(built):
    for text in read(built, "book/page.html"), read(built, "_sources/book/page.ipynb"):
        assert "It is." in text and "0.693" not in text
        assert not re.search(r"github\.(com|io)|colab\.research|mybinder", text)


def test_the_repositorys_address_gives_buttons_and_links(book):
    status, log = build(book, "https://github.com/Someone/fork.git")
    assert status == 0, log
    page, download = read(book, "book/page.html"), read(book, "_sources/book/page.ipynb")
    assert '"https://github.com/Someone/fork/blob/main/book/page.ipynb"' in page
    assert "colab.research.google.com/github/Someone/fork/blob/portable/book/page.ipynb" in page
    assert "mybinder.org/v2/gh/Someone/fork/main?urlpath=lab/tree/book/page.ipynb" in page
    assert "(https://someone.github.io/fork/book/page.html#thm-true)" in download
    assert "@ https://someone.github.io/fork/what-your-data-gives-away.zip" in download


def test_a_change_of_prose_style_or_extension_is_published_without_running_again(book):
    for file, comment in ("_static/base.css", "/* new */"), ("_ext/pages.py", "# new"):
        with (book / "book" / file).open("a", encoding="utf-8") as opened:
            opened.write(comment)
    write_page(book, prose=PROSE + "\nA new sentence.")
    status, log = build(book)
    assert status == 0 and "ran page.ipynb" not in log
    assert "A new sentence." in read(book, "book/page.html")
    assert read(book, "_static/base.css").endswith("/* new */")
    assert len(list((book / "_build/html/_frames").iterdir())) == 4


def test_a_changed_log_makes_the_outputs_stale(tmp_path):
    (tmp_path / "book/logs").mkdir(parents=True)
    write_page(tmp_path)
    page, log = tmp_path / "book/page.ipynb", tmp_path / "book/logs/trials.csv"
    cache = OutputCache(tmp_path / "outputs", tmp_path / "lib")
    log.write_text("old")
    cache._entry(page).touch()
    assert cache.holds(page)
    log.write_text("new")
    assert not cache.holds(page)


def test_a_broken_formula_fails_the_build_and_a_real_chapters_test(book):
    measures = book / "lib/leakage/_measures.py"
    source = measures.read_text(encoding="utf-8")
    measures.write_text(source.replace("np.log(", "np.log2("), encoding="utf-8")
    status, log = build(book)
    assert status != 0 and "a bit leaks 0.693 nats" in log

    shutil.copy(ROOT / "conftest.py", book)
    chapter = shutil.copy(ROOT / "book/2-leakage/08-guessing-game.ipynb", book)
    command = [sys.executable, "-m", "pytest", "-x", "--nbval-lax", "--nbval-current-env", chapter]
    environment = os.environ | {"PYTHONPATH": str(book), "BOOK_STRICT": ""}
    done = subprocess.run(command, cwd=book, env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and "while checking the text" in done.stdout


def test_an_exception_at_one_slider_position_fails(book):
    write_page(book, code=CODE.replace("[1, 2, 3, 4]", "[1, 0, 3, 4]"))
    status, log = build(book)
    assert status != 0 and "ZeroDivisionError" in log


def test_broken_links_fail_every_time(book):
    broken = ["page.ipynb#cell-id=thm-ture", "page.ipynb#thm-true", "gone.ipynb"]
    write_page(book, prose=PROSE + "".join(f" [here]({target})" for target in broken))
    for _ in range(2):
        status, log = build(book)
        assert status != 0 and all(word in log for word in ("thm-ture", "to #thm-true", "gone"))
