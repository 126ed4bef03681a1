# Each target makes the environment in .venv first.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: compiled demo test test-all test-libraries test-wine lint verify benchmark

demo: .venv/.installed
	$(BIN)/mlcourse demo --out demo

test: compiled
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal -m "not exhaustive" $(ARGS)

test-all: compiled
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal $(ARGS)

# PyTorch gets an environment of its own. Point pip at a CPU build first, or it fetches several GB.
test-libraries:
	$(PYTHON) -m venv build/libraries
	build/libraries/bin/python -m pip install --quiet --editable '.[dev]' torch==2.13.0
	OPENBLAS_NUM_THREADS=1 build/libraries/bin/pytest tests/authoring/test_libraries.py $(ARGS)

# Windows Python under Wine. tests/wine/setup.sh lists the programs that this needs.
WINE_FOLDER ?= build/wine
test-wine: .venv/.installed-dev
	tests/wine/setup.sh $(WINE_FOLDER)
	MLCOURSE_WINE=$(WINE_FOLDER) $(BIN)/pytest tests/wine $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

verify: .venv/.installed
	$(BIN)/mlcourse verify $(ARGS)

benchmark: .venv/.installed
	$(BIN)/python -m benchmarks.speed $(ARGS)

# The tests start hundreds of processes, and the confined ones cannot save bytecode.
compiled: .venv/.installed-dev
	$(BIN)/python -m compileall -q autograder

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/.installed
