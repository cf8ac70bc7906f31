PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
WEKA_JAR ?= /usr/share/java/weka.jar
WEKA_EXAMPLES ?= /usr/share/doc/weka/examples
# DATA_DIR: a folder of the UCI sets as ARFF files; without it they come from OpenML.
# PEERS_DIR: a folder of the Weka and scikit-activeml baselines (see docs/performance.md).
DATA = $(if $(DATA_DIR),--data-dir "$(DATA_DIR)")
PEERS = --peers "$(or $(PEERS_DIR),$(error set PEERS_DIR))" --weka-jar "$(WEKA_JAR)"

.PHONY: run test uci reference conformance bench scale install-check floors

run: $(VENV)/.run
	$(BIN)/agqbench run configs/quick.yaml
	$(BIN)/agqbench report results/quick --feature agq

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --dist loadfile

uci: $(VENV)/.run
	$(BIN)/agqbench run configs/uci.yaml $(DATA)
	$(BIN)/agqbench report results/uci-2009
	$(BIN)/agqbench report results/uci-2010

reference: $(VENV)/.dev
	for config in synthetic uci controls readings experts cold-start; do \
		$(BIN)/agqbench run configs/$$config.yaml $(DATA) || exit; \
	done
	$(BIN)/agqbench report results
	$(BIN)/python -m scripts.reference results

conformance: $(VENV)/.run
	$(BIN)/python -m scripts.conformance $(PEERS) "$(WEKA_EXAMPLES)" $(if $(DATA_DIR),"$(DATA_DIR)")

bench: $(VENV)/.dev
	$(BIN)/python -m scripts.bench_peers $(PEERS) --data-dir "$(or $(DATA_DIR),$(error set DATA_DIR))"

scale: $(VENV)/.dev
	$(BIN)/python -m scripts.bench_scale

install-check: $(VENV)/.dev
	PYTHON="$(abspath $(BIN))/python" scripts/check_install.sh

floors:
	PYTHON="$(PYTHON)" scripts/check_floors.sh

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.run
