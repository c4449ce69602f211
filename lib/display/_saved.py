"""Widgets die with their kernel. This shows them with a stand-in, which a saved notebook keeps."""

import html

import ipywidgets
from IPython.display import display

# The stand-in gives way to a working widget. A dead one goes, and so does JupyterLab's bare error.
# A kernel that is shut down does not disconnect its widgets, so only the toolbar can tell.
_STYLE = """
body:has(.LIVE:not(.jupyter-widgets-disconnected, .jupyter-widgets-error-widget)) .SAVED,
.LIVE.jupyter-widgets-disconnected,
.jp-NotebookPanel:has([aria-label="No Kernel"]) .LIVE,
.jp-OutputArea:has(.SAVED) .lm-Panel.jp-OutputArea-output:not(:has(*)) {display: none}
.jp-NotebookPanel:has([aria-label="No Kernel"]) .SAVED {display: block !important}
"""


def show_with_stand_in(widget: ipywidgets.DOMWidget, page: str, text: str, advice: str) -> None:
    """`page` and `advice` show wherever the widget does not, and `text` where HTML does not."""
    live, saved = f"live-{widget.model_id}", f"saved-{widget.model_id}"
    style = _STYLE.replace("LIVE", live).replace("SAVED", saved)
    words = f"<p><em>{html.escape(advice)}</em></p>"
    stand_in = f'<div class="{saved} tex2jax_ignore mathjax_ignore">{page}{words}</div>'
    display({"text/html": f"<style>{style}</style>{stand_in}", "text/plain": text}, raw=True)
    display(widget.add_class(live))
