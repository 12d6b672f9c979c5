PYTHON ?= python3
BIN := .venv/bin
LAYERS := envs oracle analysis agents scripts conf
TYPED ?= build/typed

.PHONY: run test lint verify bench comparison install

run: install
	$(BIN)/python scripts/train.py game=blackjack

test: install
	$(BIN)/pytest -n 2

# mypy cannot follow the package-dir mapping, so it reads a copy laid out as installed.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TYPED) && mkdir -p $(TYPED)
	cp -R core $(TYPED)/ludometer && cp -R $(LAYERS) $(TYPED)/ludometer/
	MYPYPATH=$(TYPED) $(BIN)/mypy -p ludometer

verify: install
	$(BIN)/pytest -m slow

bench: install
	$(BIN)/pip install -q -c constraints.txt -e ".[bench]"
	for benchmark in benchmarks/*.py; do $(BIN)/python $$benchmark || exit 1; done

comparison: install
	$(BIN)/python docs/make_comparison.py

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e ".[dev]"
	touch $@
