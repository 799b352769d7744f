PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/installed
	HF_EVALUATE_OFFLINE=1 $(BIN)/python examples/generate_and_score.py
	$(BIN)/python -m paradox_hit.serving >/dev/null
	echo "I don't want your nautanki" | $(BIN)/paradox-hit tag

test: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

.venv/installed: setup.cfg setup.py constraints.txt $(wildcard modeling_hit/kernels/*.[ch])
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
