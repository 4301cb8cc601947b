PYTHON ?= python3
BIN := .venv/bin
SCORECARD ?= ../shared/scorecard
SOURCE := pyproject.toml constraints.txt $(shell find src build_hooks -name '*.py' -o -name '*.pyx' -o -name '*.pxd')
QUERY := SELECT ?spell ?school { ?s a vocab:Spell; vocab:name ?spell; vocab:school/vocab:name ?school } ORDER BY ?spell
PYTEST := $(BIN)/pytest -n auto --dist worksteal
# PIP_COMPILE spares the build's own tools, which run once, from being compiled to bytecode.
INSTALL := PIP_COMPILE=0 $(BIN)/pip install --compile --quiet --disable-pip-version-check -c constraints.txt -e

.PHONY: demo test test-all lint schemas bench scorecard

demo: .venv/product
	$(BIN)/squashage build examples/catalogue -o out/catalogue.ttl
	$(BIN)/squashage query out/catalogue.ttl '$(QUERY)'

test: .venv/test
	$(PYTEST) $(ARGS)

test-all: .venv/test-all
	$(PYTEST) --full $(ARGS)

lint: .venv/test-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

schemas: .venv/product
	$(BIN)/python build_hooks/json_schemas.py

bench: .venv/test
	$(BIN)/python benchmarks/run.py $(ARGS)

scorecard: .venv/product
	mkdir -p out/scorecard
	tar -xf $(SCORECARD)/dumps.tar.xz -C out/scorecard
	tar -xf $(SCORECARD)/databases.tar.xz -C out/scorecard
	$(BIN)/python $(SCORECARD)/score.py $(BIN)/squashage out/scorecard/dumps $(SCORECARD)/truth $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Installing compiles the engine, so it is done again when the source changes.
.venv/product: $(SOURCE) | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/test: $(SOURCE) | $(BIN)/pip
	$(INSTALL) '.[test]'
	touch .venv/product $@

.venv/test-all: $(SOURCE) | $(BIN)/pip
	$(INSTALL) '.[test-all]'
	touch .venv/product .venv/test $@
