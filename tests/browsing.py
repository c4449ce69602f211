"""Chromium, a static server and JupyterLab, for the browser tests and the benchmarks."""

import functools
import http.server
import json
import os
import secrets
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
NO_CHROMIUM = (
    "Chromium is not on PATH. On Debian, run `apt install chromium`. "
    "Elsewhere, install Chromium or Chrome and link it onto PATH as `chromium`."
)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


class _Silent(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """Serve a folder on loopback, and yield its address."""
    handler = functools.partial(_Silent, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def jupyterlab(folder, python=sys.executable, version="4"):
    """Run JupyterLab in a scratch folder, and yield a function that opens and runs a notebook."""
    token, runtime = secrets.token_hex(), folder / ".runtime"
    environment = os.environ | {
        "BOOK_STRICT": "",
        "JUPYTER_TOKEN": token,
        "JUPYTER_RUNTIME_DIR": str(runtime),
        "JUPYTER_CONFIG_DIR": str(folder / ".config"),
    }
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"]
    # Keep the server from looking for news, updates and extensions.
    options += ["--LabApp.news_url=None"]
    if not version.startswith("3."):  # which has no such setting, and fails on it
        options += ["--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [python, "-m", "jupyterlab", *options]
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        address = _address(runtime, server, folder / "server.log")
        yield lambda page, name: _run_all(page, f"{address}lab/tree/{name}?reset&token={token}")
    finally:
        server.terminate()
        server.wait()


def _address(runtime, server, log):
    for _ in range(900):
        assert server.poll() is None, f"JupyterLab stopped:\n{log.read_text()}"
        for file in runtime.glob("jpserver-*.json"):
            if text := file.read_text():
                return json.loads(text)["url"]
        time.sleep(0.1)
    raise TimeoutError("JupyterLab did not start")


def _run_all(page, address):
    page.goto(address)
    page.wait_for_function(
        """() => window.jupyterapp?.shell.currentWidget?.sessionContext
                 ?.session?.kernel?.status === 'idle'"""
    )
    page.evaluate("() => jupyterapp.commands.execute('notebook:run-all-cells')")
