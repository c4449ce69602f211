"""What stands in for widgets when a notebook is saved and opened again."""

import html
from dataclasses import dataclass

# A widget dies with its kernel, and JupyterLab then prints an error as bare text in its place.
_DEAD = ".jp-OutputArea:has(.run-again):not(:has(.widget-vbox))"
_STYLE = f"{_DEAD} .lm-Panel.jp-OutputArea-output {{display:none}} "
_STYLE += f"{_DEAD} .run-again {{display:block !important}}"


@dataclass(frozen=True, repr=False)
class Lasting:
    """Ordinary output, which is saved, to show beside widgets, which are not."""

    page: str
    text: str
    without_widgets: str = "Run this cell to bring back its controls."

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        advice = html.escape(self.without_widgets)
        line = f'<p class="run-again mathjax_ignore" style="display:none"><em>{advice}</em></p>'
        return f"{self.page}<style>{_STYLE}</style>{line}"
