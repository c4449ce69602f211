PYTHON ?= python3
# Empty this to take the newest version of everything.
PINS ?= -r requirements.txt
BIN := .venv/bin
READY := .venv/.ready
BUILD := $(BIN)/jupyter-book build . --warningiserror --keep-going

.PHONY: book lab figures quick test readers lint pdf bench guide-logs clean

book: $(READY)
	$(BUILD)

lab: $(READY)
	$(BIN)/jupyter lab book/welcome.ipynb

# Put the numbers right in every caption, and in every link to a figure.
figures: $(READY)
	cd book && ../$(BIN)/python -c 'import sys, _ext.figures as f; f.renumber(sys.argv[1:])' *.ipynb */*.ipynb */*.md

# lib's tests and doctests, without the site, the chapters or the slow simulations.
quick: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 8 -m "not slow" lib tests \
		--ignore=tests/browser --ignore=tests/notebooks --ignore=tests/site

# The browser tests read the built site. A notebook's cells share a kernel, hence loadfile.
test: book
	$(BIN)/pytest -n auto --maxprocesses 8 --dist loadfile

# Install and run the site's downloads in new environments, one for each worker. Needs Python 3.11 and 3.13.
readers: book
	$(BIN)/pytest tests/readers -n 2 --dist loadgroup

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

pdf: $(READY)
	@{ command -v xelatex && command -v latexmk; } >/dev/null || { echo "The PDF needs XeLaTeX and latexmk: see CONTRIBUTING.md"; exit 1; }
	$(BUILD) --builder latex
	cd _build/latex && latexmk -g -xelatex -silent -halt-on-error book.tex || { grep -A8 '^!' book.log; exit 1; }
	! grep -i 'reference.*undefined' _build/latex/book.log
	! grep 'Overfull .vbox.*output is active' _build/latex/book.log # something ran off its page
	cp _build/latex/book.pdf _build/book.pdf

bench: book .venv-bench/.ready
	PYTHONPATH=tests .venv-bench/bin/python -m benchmarks $(ONLY)

# Have Inspect, lm-evaluation-harness and Optuna write book/guide/logs again.
guide-logs: .venv-guide/.ready
	PYTHONPATH="$(CURDIR)/tests" .venv-guide/bin/python -m guide_logs $(ONLY)

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("The book needs Python 3.11 or newer: try make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(PINS) -e ".[dev]"
	touch $@

# The peers get an environment of their own, so that the book never comes to depend on them.
# They go in second, since PyTorch needs an older mpmath than the pinned one.
.venv-bench/.ready: requirements.txt pyproject.toml tests/benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet -r requirements.txt -e .
	.venv-bench/bin/python -m pip install --quiet -r tests/benchmarks/requirements.txt
	touch $@

.venv-guide/.ready: tests/guide_logs/requirements.txt
	$(PYTHON) -m venv .venv-guide
	.venv-guide/bin/python -m pip install --quiet -r tests/guide_logs/requirements.txt
	touch $@
