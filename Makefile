PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# One more process than two cores, since many tests wait for a server.
PARALLEL ?= --numprocesses=3 --dist=loadgroup --no-loadscope-reorder

.PHONY: run test quick core check benchmark bundles catalogs lock

run: .venv/installed
	@exec $(BIN)/galley serve $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest $(PARALLEL) $(ARGS)

quick: .venv/installed-dev
	$(BIN)/pytest $(PARALLEL) -q -m "not (browser or corpus or server or slow)" $(ARGS)

# The builder's quick tests and a server, in a copy that lacks the paddle plug-in.
core: .venv/installed-dev
	tools/without_paddle.sh $(PARALLEL) tests/builder tests/plugins tests/test_catalogs.py $(ARGS)

check: .venv/installed-dev frontend/node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	frontend/node_modules/.bin/eslint .
	cd frontend && npm run --silent check

benchmark: .venv/installed-dev
	@test -n "$(REPO)" || { echo "Give a mirror of PaddlePaddle/docs: make benchmark REPO=paddle-docs.git"; exit 2; }
	$(BIN)/python -m benchmarks.speed --repo "$(REPO)" $(ARGS)

# After a change of wording. The new entries are then translated in the .po files.
catalogs: .venv/installed
	$(BIN)/python -m tools.catalogs

# Only for those who change frontend/: its bundles are committed.
bundles: frontend/node_modules/installed
	cd frontend && npm run build

frontend/node_modules/installed: frontend/package-lock.json
	cd frontend && npm ci --silent --no-audit --no-fund
	@touch $@

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install --quiet .
	build/lock/bin/pip freeze --exclude galley | sed -E "s/^((landlock|pyseccomp)==.*)/\1; sys_platform == 'linux'/" > requirements.txt
	build/lock/bin/pip install --quiet '.[dev]'
	build/lock/bin/pip freeze --exclude galley | grep -vxFf <(cut -d';' -f1 requirements.txt) > requirements-dev.txt
lock: SHELL := bash

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --requirement requirements.txt
	$(INSTALL) --no-deps --editable .
	$(BIN)/python -m compileall -q builder webapp
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(INSTALL) --requirement requirements-dev.txt
	@touch $@
