PYTHON ?= python3
HERMES := hermes-agent[anthropic,acp,homeassistant]==0.19.0
BIN := .venv/bin

.PHONY: demo test unit lint screenshots docs benchmark

demo: .venv/app
	$(BIN)/warm-tui --demo

test: unit .venv-hermes/bin/hermes
	$(BIN)/python -m pytest -m packaging
	$(BIN)/python -m tests.support.isolated $(BIN)/python -m pytest -n auto -m hermes

unit: .venv/dev
	$(BIN)/python -m pytest -n auto -m "not hermes and not packaging"

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict warm_tui
	$(BIN)/lint-imports

screenshots: .venv/dev
	$(BIN)/python -m pytest -q tests/tui/test_screenshots.py tests/tui/test_snapshots.py --snapshot-update

docs: .venv/dev
	$(BIN)/python -m tests.support.references

benchmark: .venv/dev .venv-hermes/bin/hermes
	PATH="$(CURDIR)/.venv-hermes/bin:$$PATH" $(BIN)/python -m benchmarks.reading
	$(BIN)/python -m benchmarks.plugin

.venv/app: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/dev: .venv/app
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@

# Hermes 0.19 needs Python 3.11 to 3.13. Where it cannot be installed its tests skip, but in CI they fail.
.venv-hermes/bin/hermes:
	$(PYTHON) -m venv .venv-hermes
	-.venv-hermes/bin/python -m pip install --quiet "$(HERMES)"
