PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

demo: .venv/installed .venv/compiled
	$(BIN)/redraft demo

test: .venv/installed .venv/compiled
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,gym,language-model]"
	touch $@

# Numba's cache notices a change to a function's own file, but not to the files that it calls into.
.venv/compiled: $(shell find src -name '*.py') | .venv/installed
	find src -name '*.nb[ic]' -delete
	touch $@
