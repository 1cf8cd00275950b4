PYTHON ?= python3
BIN := .venv/bin
export PATH := $(abspath $(BIN)):$(PATH)
# The ROS wheels mark a process as prepared; one of another environment must prepare itself.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

PAGE := $(shell find web -type f -not -path 'web/node_modules/*')
COMPILED := $(shell grep -rl --include='*.py' 'geometry.compiled' src)

.PHONY: run test lint bench

# make run ARGS="source:=virtual character:=hero.glb"
run: .venv/installed .venv/compiled
	@exec $(BIN)/handpuppet launch live $(ARGS)

test: .venv/dev .venv/compiled
	$(BIN)/pytest $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	cd web && npm run check

bench: .venv/dev .venv/compiled .venv/peers/installed
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: setup.py constraints.txt $(PAGE) | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

.venv/dev: setup.py constraints.txt $(PAGE) | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	cd web && npm ci
	@touch $@ .venv/installed

# numba's cache does not notice a change in a function that a kernel calls from another file.
.venv/compiled: $(COMPILED) | $(BIN)/python
	@find src -name '*.nb[ci]' -delete
	@touch $@

.venv/peers/installed: benchmarks/peers.txt | $(BIN)/python
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/pip install --quiet -r $<
	@touch $@
