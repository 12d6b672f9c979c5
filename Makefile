PYTHON ?= python3
BIN := .venv/bin
REQUIRE_PYTHON := import sys; (3, 11) <= sys.version_info < (3, 14) or \
	sys.exit('Python 3.11 to 3.13 is needed. Name one, as in: make run PYTHON=python3.13')
# venv would keep the interpreter of an install that failed.
NEW_VENV := rm -f $(BIN)/python* && $(PYTHON) -m venv .venv

.PHONY: run test test-medium kernels lint verify bench gpu-check comparison ur-agents pretrained calibration suite-baselines install

run: install
	$(BIN)/python scripts/train.py game=blackjack

# Many tests start Python, which would compile the source again each time.
test test-medium: export PYTHONDONTWRITEBYTECODE =

test: kernels
	$(BIN)/pytest -n 2 --dist worksteal

test-medium: kernels
	$(BIN)/pytest -n 2 --dist worksteal -m "medium and not slow"

kernels: install
	$(BIN)/python tests/support/kernels.py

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

gpu-check: install
	OMP_WAIT_POLICY=PASSIVE $(BIN)/python benchmarks/gpu/check.py

comparison: install
	$(BIN)/python docs/make_comparison.py

ur-agents: install
	$(BIN)/python docs/make_ur_agents.py

pretrained: install
	$(BIN)/ludometer train game=ur agent=td seed=21 out=outputs/pretrained/ur
	$(BIN)/ludometer train game=bang seed=21 out=outputs/pretrained/bang
	cp outputs/pretrained/ur/policy.safetensors agents/pretrained/ur/
	cp outputs/pretrained/bang/policy.safetensors agents/pretrained/bang/
	$(BIN)/ludometer evaluate game=ur policy=pretrained games=600
	$(BIN)/python benchmarks/bang_agents.py pretrained

calibration: install
	$(BIN)/python benchmarks/calibration/run.py

suite-baselines: install
	$(BIN)/python benchmarks/suite/baselines.py

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/ludometer || ($(PYTHON) -c "$(REQUIRE_PYTHON)" && $(NEW_VENV))
	$(BIN)/pip install -c constraints.txt -e ".[dev]"
	touch $@
