PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint verify bench comparison ur-agents calibration install

run: install
	$(BIN)/python scripts/train.py game=blackjack

test: install
	$(BIN)/pytest -n 2 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p ludometer
	$(BIN)/lint-imports

verify: install
	$(BIN)/pip install -q -c constraints.txt -e ".[interop]"
	$(BIN)/pip install -q -c constraints.txt --no-deps moviepy tianshou
	$(BIN)/pytest -m slow

bench: install
	$(BIN)/pip install -q -c constraints.txt -e ".[bench]"
	for benchmark in benchmarks/*.py; do $(BIN)/python $$benchmark || exit 1; done

comparison: install
	$(BIN)/python docs/make_comparison.py

ur-agents: install
	$(BIN)/python docs/make_ur_agents.py

calibration: install
	$(BIN)/python benchmarks/calibration/run.py

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e ".[dev]"
	touch $@
