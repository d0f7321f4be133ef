PYTHON ?= python3
HERMES := hermes-agent[anthropic,acp,homeassistant]==0.19.0
BIN := .venv/bin
TESTED := constraints/tested.txt
LOWEST := constraints/lowest.txt
UNIT := -m pytest -n auto -m "not hermes and not packaging"
PYTHON_3_14 ?= python3.14
VENV_3_14 ?= .venv-3.14
VENV_LOWEST ?= .venv-lowest

.PHONY: demo test unit unit-lowest unit-3.14 lint screenshots docs benchmark

demo: .venv/app
	$(BIN)/warm-tui --demo

test: unit .venv-hermes/bin/hermes
	$(BIN)/python -m pytest -m packaging
	$(BIN)/python -m tests.support.isolated $(BIN)/python -m pytest -n auto -m hermes

unit: .venv/dev
	$(BIN)/python $(UNIT)

# The snapshots and the generated pages hold for one version of Rich, Pygments and Click only.
unit-lowest: $(VENV_LOWEST)/dev
	$(VENV_LOWEST)/bin/python $(UNIT) --ignore tests/tui/test_snapshots.py --ignore tests/tui/test_screenshots.py \
		-k "not generated_page"

unit-3.14: $(VENV_3_14)/dev
	$(VENV_3_14)/bin/python $(UNIT)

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
	$(BIN)/python -m benchmarks.waiting
	$(BIN)/python -m benchmarks.checks
	$(BIN)/python -m benchmarks.plugin

.venv/app: pyproject.toml $(TESTED)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c $(TESTED) -e .
	touch $@

.venv/dev: .venv/app
	$(BIN)/python -m pip install --quiet -c $(TESTED) -e ".[dev]"
	touch $@

$(VENV_LOWEST)/dev: pyproject.toml $(TESTED) $(LOWEST)
	$(PYTHON) -m venv $(VENV_LOWEST)
	$(VENV_LOWEST)/bin/python -m pip install --quiet -c $(TESTED) -e ".[dev]"
	$(VENV_LOWEST)/bin/python -m pip install --quiet -r $(LOWEST)
	touch $@

$(VENV_3_14)/dev: pyproject.toml $(TESTED)
	$(PYTHON_3_14) -m venv $(VENV_3_14)
	$(VENV_3_14)/bin/python -m pip install --quiet -c $(TESTED) -e ".[dev]"
	touch $@

# Hermes 0.19 needs Python 3.11 to 3.13. Where it cannot be installed its tests skip, but in CI they fail.
.venv-hermes/bin/hermes:
	$(PYTHON) -m venv .venv-hermes
	-.venv-hermes/bin/python -m pip install --quiet "$(HERMES)"
