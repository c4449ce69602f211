"""A table between two paragraphs, as text or as HTML."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple


class Page(NamedTuple):
    above: Sequence[str]
    table: Sequence[Sequence[str]] = ()  # the headings, and then the rows
    below: Sequence[str] = ()

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.table, strict=True)]
        lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in self.table]
        return "\n".join([*self.above, *lines, *self.below])

    def html(self) -> str:
        body = _paragraph(self.above)
        if self.table:
            rows = "".join(_html_row("td", cells) for cells in self.table[1:])
            head = f"<thead>{_html_row('th', self.table[0])}</thead>"
            body += f'<table class="dataframe">{head}<tbody>{rows}</tbody></table>'
        body += _paragraph(self.below)
        # These classes stop MathJax from typesetting a name that has dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto">{body}</div>'


def printable(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _paragraph(lines: Sequence[str]) -> str:
    """A line that begins in lower case goes on from the last, and a browser can wrap it."""
    joined = re.sub("<br>(?=[a-z])", " ", "<br>".join(map(html.escape, lines)))
    return f"<p>{joined}</p>" if lines else ""


def _html_row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"
