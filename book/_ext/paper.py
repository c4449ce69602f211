"""What changes when the book is set for paper."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import texescape

from .blocks import Cell, fenced, markdown_cell, tags
from .figures import under_anchor, with_captions

ROWS_KEPT_TOGETHER = 10  # a longer table may break across pages
_IN_PLACE_OF_A_FORM = "> The site and the notebook have a form here. The code below gives the same answer."
_SMALL_TYPE = r"""\clearpage\begingroup\fontsize{8.5}{10}\selectfont
\setlength{\tabcolsep}{4pt}\setlength{\extrarowheight}{3pt}
\renewcommand{\sphinxAtStartPar}{\rightskip=0pt plus 1fil\hskip0pt\relax}
\renewcommand{\sphinxcode}[1]{\mbox{\texttt{#1}}}
\titleformat{\chapter}{\LARGE\sffamily\bfseries}{}{0pt}{}\titlespacing*{\chapter}{0pt}{-30pt}{4pt}
\titleformat{\section}{\normalsize\sffamily\bfseries}{}{0pt}{}\titlespacing*{\section}{0pt}{4pt}{0pt}"""


def on_paper(cells: Iterable[Cell], is_welcome: bool) -> Iterator[Cell]:
    """Drop folded code, say where each figure's sliders stand, and keep its caption on its page."""
    for cell, caption in with_captions(cells):
        if cell["cell_type"] == "markdown":
            yield _as_chapter(cell) if is_welcome else cell
            continue
        folded = "hide-input" in tags(cell)
        if folded and not cell["outputs"]:
            continue
        if any('class="worksheet' in _html(output) for output in cell["outputs"]):
            yield markdown_cell(cell["id"], _IN_PLACE_OF_A_FORM)
            continue
        if caption:
            anchor, cell = under_anchor(cell)
            yield _latex(f"begin-{cell['id']}", r"\begin{bookfigure}")
            yield anchor
        image = {"width": "100mm", "align": "center"}
        metadata = {"tags": ["remove-input"] if folded else [], "mystnb": {"image": image}}
        yield {**cell, "metadata": metadata}
        for number, output in enumerate(cell["outputs"]):
            if setting := output.get("metadata", {}).get("caption"):
                values = texescape.escape(setting.replace(": ", " = "), "xelatex")
                yield _latex(f"{cell['id']}-{number}", f"\\sliders{{{values}}}")
        if caption:
            yield markdown_cell(f"caption-{cell['id']}", caption)
            yield _latex(f"end-{cell['id']}", r"\end{bookfigure}")


def _latex(name: str, commands: str) -> Cell:
    return markdown_cell(name, fenced("{raw} latex", commands))


def _html(output: dict[str, Any]) -> str:
    return str(output.get("data", {}).get("text/html", ""))


def _as_chapter(cell: Cell) -> Cell:
    """The first page's title becomes the book's, so its text needs a heading one level down."""
    text = re.sub(r"^##", "###", cell["source"], flags=re.MULTILINE)
    return {**cell, "source": re.sub(r"^# .*$", r"\g<0>\n\n## Welcome", text, count=1, flags=re.MULTILINE)}


def add_parts(app: Sphinx, doctree: nodes.document) -> None:
    """Turn the captions in the table of contents into parts."""
    if app.builder.format != "latex":
        return
    for toctree in list(doctree.findall(addnodes.toctree)):
        if toctree.get("caption"):
            part = nodes.raw("", f"\\part{{{toctree['caption']}}}", format="latex")
            toctree.parent.insert(0, part)


def shrink_sheet(app: Sphinx, doctree: nodes.document) -> None:
    """Set the sheet of bounds in small type, so that it fills just two pages."""
    if app.builder.format != "latex" or app.env.docname != "book/appendices/bounds":
        return
    doctree.insert(0, nodes.raw("", _SMALL_TYPE, format="latex"))
    doctree.append(nodes.raw("", r"\clearpage\endgroup", format="latex"))


def size_tables(app: Sphinx, doctree: nodes.document) -> None:
    """Give each column room for its longest word. Left to LaTeX, wide tables leave the page."""
    if app.builder.format != "latex":
        return
    for table in doctree.findall(nodes.table):
        rows = [[cell.astext() for cell in row] for row in table.findall(nodes.row)]
        for column, texts in zip(table.findall(nodes.colspec), zip(*rows, strict=True), strict=True):
            words = re.sub(r"\\[a-z]+|[{}]", "", " ".join(texts)).split()
            column["colwidth"] = 4 + max(map(len, words), default=0) + min(max(map(len, texts)), 90) // 3
        table["classes"] = ["colwidths-given"]
        if len(rows) > ROWS_KEPT_TOGETHER:
            table["classes"].append("longtable")
