PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark pins

demo: .venv/.installed
	$(BIN)/gnnlab demo --out out/demo

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 3 --dist loadgroup

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

benchmark: .venv/.installed-dev
	$(BIN)/python -m benchmarks.peers 03-gcn

# The versions that autograder.zip installs.
pins: .venv/.installed-dev
	$(BIN)/uv pip compile pyproject.toml --quiet --extra otter --python-version 3.12 \
		--python-platform linux --no-header --no-annotate --upgrade \
		--output-file autograder/gnnlab/peers/container/requirements.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.installed
