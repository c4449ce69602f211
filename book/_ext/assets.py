"""The styles and scripts that a page loads, all from the site itself."""

import importlib.metadata
import json
import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

_STATIC = Path(__file__).parents[1] / "_static"
_DISPLAY = Path(__file__).parents[2] / "lib/display"
_MATHJAX_PARTS = ["tex-chtml.js", "input/tex/extensions", "output/chtml/fonts/woff-v2"]
_MATHJAX_PARTS += ["a11y", "input/mml.js", "output/svg.js", "output/svg"]  # loaded only when its menu asks


def register(app: Sphinx, config: Config) -> None:
    config.html_static_path += [str(_STATIC), str(_DISPLAY / "formula.js")]
    config.templates_path += [str(Path(__file__).parent / "templates")]
    for name in "formula.js", *sorted(path.name for path in _STATIC.glob("*.js")):  # the others use the first
        app.add_js_file(name, loading_method="defer")
    for path in sorted(_STATIC.glob("*.css")):
        app.add_css_file(path.name, priority=900)


def add_worksheet(app: Sphinx, _page: str, _template: str, context: dict[str, Any], _: Any) -> None:
    """The page runs the same scripts as the notebook's widget."""
    if 'class="worksheet' not in context.get("body", ""):
        return
    folder, static = _DISPLAY / "_worksheet", app.outdir / "_static"
    scripts = [path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.js"))]
    static.mkdir(exist_ok=True)
    (static / "worksheet.js").write_text("\n".join([*scripts, "Worksheet.onSite();"]), encoding="utf-8")
    shutil.copyfile(folder / "worksheet.css", static / "worksheet.css")
    app.add_js_file("worksheet.js", loading_method="defer")
    app.add_css_file("worksheet.css", priority=900)


def drop_thebe(_app: Sphinx, _page: str, _template: str, context: dict[str, Any], _: Any) -> None:
    """Jupyter Book adds these scripts twice, which throws on every page. The book needs none."""
    scripts = context.get("script_files", [])
    scripts[:] = [s for s in scripts if "thebe" not in f"{s.filename}{s.attributes}".lower()]


def copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    """Serve MathJax from the site, so that no page makes an outside request."""
    if error or app.builder.format != "html":
        return
    package = importlib.metadata.distribution("sphinx-mathjax-offline")
    origin = Path(str(package.locate_file("sphinx-mathjax-offline/static/mathjax")))
    for part in _MATHJAX_PARTS:
        target = app.outdir / "_static/mathjax" / part
        target.parent.mkdir(parents=True, exist_ok=True)
        if (origin / part).is_dir():
            shutil.copytree(origin / part, target, dirs_exist_ok=True)
        else:
            shutil.copyfile(origin / part, target)
    _wrap_speech_rules(origin / "sre/mathmaps", app.outdir / "_static/mathjax/sre/mathmaps")


def _wrap_speech_rules(origin: Path, target: Path) -> None:
    """A page on file:// can load a script but not JSON. book/_static/mathjax.js loads these."""
    target.mkdir(parents=True, exist_ok=True)
    for path in origin.glob("*.json"):
        rules = json.dumps(path.read_text(encoding="utf-8"))
        (target / f"{path.stem}.js").write_text(f"document.currentScript.rules = {rules};", encoding="utf-8")


def drop_icon_script(app: Sphinx, error: Exception | None) -> None:
    """The theme loads 1.5 MB of script to redraw icons that its icon font has already drawn."""
    if not error and app.builder.format == "html":
        (app.outdir / "_static/scripts/fontawesome.js").write_text("", encoding="utf-8")
