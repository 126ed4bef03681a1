# Each target makes the environment in .venv first.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal
STORAGE_TESTS := $(addprefix tests/,cli db lms release_1 release_2 services web)

.PHONY: compiled demo docs reference test test-slow test-browser test-orders test-postgresql test-rehearsal test-all test-libraries test-lti test-wine lint verify benchmark

demo: .venv/.installed
	$(BIN)/mlcourse demo --out demo

test: compiled
	$(PYTEST) -m "not (slow or exhaustive or browser or postgresql or platforms)" $(ARGS)

test-slow: compiled
	$(PYTEST) -m "slow and not exhaustive" $(ARGS)

test-browser: compiled build/axe/.installed
	MLCOURSE_AXE=build/axe/node_modules/axe-core/axe.min.js $(PYTEST) -m "browser and not platforms" $(ARGS)

test-orders: compiled
	$(PYTEST) -m state_machine $(ARGS)

test-postgresql: compiled
	$(PYTEST) --postgresql -m "postgresql or not (exhaustive or browser or platforms)" $(STORAGE_TESTS) $(ARGS)

test-rehearsal: compiled
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest tests/rehearsal $(ARGS)

test-all: compiled
	$(PYTEST) -m "not (postgresql or platforms)" $(ARGS)
	$(MAKE) test-postgresql test-rehearsal

# PyTorch gets an environment of its own. Point pip at a CPU build first, or it fetches several GB.
test-libraries:
	$(PYTHON) -m venv build/libraries
	build/libraries/bin/python -m pip install --quiet --editable '.[dev]' torch==2.13.0
	OPENBLAS_NUM_THREADS=1 build/libraries/bin/pytest tests/authoring/test_libraries.py $(ARGS)

# Open edX's LTI code is AGPL, so it gets an environment of its own. This needs node, npm and chromium.
test-lti: compiled build/lti/.installed
	MLCOURSE_PLATFORMS=build/lti $(PYTEST) -m platforms tests/platforms $(ARGS)

build/axe/.installed:
	npm install --silent --prefix build/axe axe-core@4.14.1
	touch $@

build/lti/.installed:
	$(PYTHON) -m venv build/lti/edx
	build/lti/edx/bin/python -m pip install --quiet --disable-pip-version-check lti-consumer-xblock==11.4.4 cryptography waitress
	npm install --silent --prefix build/lti/oidc oidc-provider@9.16.1
	touch $@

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

# The manual as a site with search, in build/manual. `.venv/bin/mkdocs serve` shows it.
docs: .venv/.installed-docs
	$(BIN)/mkdocs build

reference: .venv/.installed
	$(BIN)/python -m docs.reference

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

.venv/.installed-docs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[docs]'
	touch $@ .venv/.installed

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/.installed
