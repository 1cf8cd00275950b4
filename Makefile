PYTHON ?= python3
BIN := .venv/bin
export PATH := $(abspath $(BIN)):$(PATH)
# The ROS wheels mark a process as prepared; one of another environment must prepare itself.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE
# Containers often set it, and every start would then compile the whole package again.
unexport PYTHONDONTWRITEBYTECODE

JAZZY := .venv/jazzy
COLCON := colcon-core==0.21.3 colcon-ros==0.5.0 colcon-bash==0.5.0
SITE = $$($(1)/bin/python -c 'import site; print(site.getsitepackages()[0])')

PAGE := $(shell find web -type f -not -path 'web/node_modules/*')
COMPILED := $(shell grep -rl --include='*.py' 'geometry.compiled' src)

.PHONY: run test test-all test-jazzy test-windows test-windows-short lint generate bench

# make run ARGS="source:=virtual character:=hero.glb"
run: .venv/installed .venv/compiled
	@exec $(BIN)/handpuppet launch live $(ARGS)

test: .venv/warm
	$(BIN)/pytest -n 2 --dist worksteal --usual $(ARGS)

test-all: .venv/warm
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

test-jazzy: $(JAZZY)/installed .venv/compiled
	PATH=$(abspath $(JAZZY))/bin:$$PATH $(JAZZY)/bin/python -m pytest -o testpaths=tests/graph $(ARGS)

# It needs Wine, micromamba and binutils.
test-windows test-windows-short: .venv/dev
	$(BIN)/pip install --quiet -c constraints.txt uv
	tests/platforms/wine.sh install .venv/windows
	tests/platforms/wine.sh $(if $(findstring short,$@),short,test) .venv/windows $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports --no-cache
	cd web && npm run check

generate: .venv/dev
	$(BIN)/python -m tools.generate

bench: .venv/warm .venv/peers/installed
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: setup.py constraints.txt $(PAGE) | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

.venv/dev: setup.py constraints.txt $(PAGE) | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile -c constraints.txt -e '.[dev]'
	cd web && npm ci
	@touch $@ .venv/installed

# numba's cache does not notice a change in a function that a kernel calls from another file.
.venv/compiled: $(COMPILED) | $(BIN)/python
	@find src -name '*.nb[ci]' -delete
	@touch $@

.venv/warm: .venv/dev .venv/compiled
	$(BIN)/python -m tests.support.warm
	@touch $@

# Jazzy's wheels and colcon, in front of the main environment, whose other packages it borrows.
$(JAZZY)/installed: setup.py constraints.txt | .venv/dev
	$(PYTHON) -m venv --clear --without-pip $(JAZZY)
	grep -v '^ros-' constraints.txt > $(JAZZY)/constraints.txt
	$(BIN)/pip --python $(JAZZY) install --quiet --no-compile -c $(JAZZY)/constraints.txt \
		'ros-rclpy[fastrtps]==7.1.6' ros-common-interfaces==5.3.6 $(COLCON)
	printf '%s\n' "$(CURDIR)/src" "$(call SITE,.venv)" > "$(call SITE,$(JAZZY))/borrowed.pth"
	cp $$(grep -ls hand_puppet_nodes.cli.main $(BIN)/*) $(JAZZY)/bin
	sed -i '1,2s|/$(BIN)/python|/$(JAZZY)/bin/python|' $$(grep -ls hand_puppet_nodes $(JAZZY)/bin/*)
	@touch $@

# Current Blender as a module, whose Rigify makes rigs for the tests. It needs Python 3.11.
.venv/blender/installed: | $(BIN)/python
	$(PYTHON) -m venv .venv/blender
	.venv/blender/bin/pip install --quiet --no-compile bpy==5.0.1
	@touch $@

# pymomentum needs Python 3.12, and its solver runs without the torch that it asks for.
.venv/peers/installed: benchmarks/peers.txt | $(BIN)/python
	micromamba create -qy -p $(abspath .venv/peers) -c conda-forge python=3.12 pip
	.venv/peers/bin/pip install --quiet -r $<
	.venv/peers/bin/pip install --quiet --no-deps pymomentum-cpu==0.1.114.post0
	@touch $@
