PYTHON ?= python3
BIN := .venv/bin
SCORECARD ?= ../shared/scorecard
SOURCE := $(shell find src build_hooks -name '*.py' -o -name '*.pyx' -o -name '*.pxd')
QUERY := SELECT ?spell ?school { ?s a vocab:Spell; vocab:name ?spell; vocab:school/vocab:name ?school } ORDER BY ?spell

.PHONY: demo test lint bench scorecard

demo: .venv/product
	$(BIN)/squashage build examples/catalogue -o out/catalogue.ttl
	$(BIN)/squashage query out/catalogue.ttl '$(QUERY)'

test: .venv/product .venv/tools
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/product .venv/tools
	$(BIN)/python benchmarks/run.py $(ARGS)

scorecard: .venv/product
	mkdir -p out/scorecard
	tar -xf $(SCORECARD)/dumps.tar.xz -C out/scorecard
	$(BIN)/python $(SCORECARD)/score.py $(BIN)/squashage out/scorecard/dumps $(SCORECARD)/truth $(ARGS)

# Installing compiles the engine, so it is done again when the source changes.
# PIP_COMPILE spares the build's own tools, which run once, from being compiled to bytecode.
.venv/product: pyproject.toml constraints.txt $(SOURCE)
	test -e $(BIN)/pip || $(PYTHON) -m venv .venv
	PIP_COMPILE=0 $(BIN)/pip install --compile --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

.venv/tools: pyproject.toml constraints.txt | .venv/product
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[test]'
	touch $@
