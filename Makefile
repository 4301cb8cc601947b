PYTHON ?= python3
BIN := .venv/bin
QUERY := SELECT ?spell ?school { ?s a vocab:Spell; vocab:name ?spell; vocab:school/vocab:name ?school } ORDER BY ?spell

.PHONY: demo test lint bench

demo: .venv/product
	$(BIN)/squashage build examples/catalogue -o out/catalogue.ttl
	$(BIN)/squashage query out/catalogue.ttl '$(QUERY)'

test: .venv/tools
	$(BIN)/pytest -n auto $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/tools
	$(BIN)/python benchmarks/run.py $(ARGS)

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

.venv/tools: .venv/product
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[test]'
	touch $@
