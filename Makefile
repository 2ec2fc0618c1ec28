PYTHON ?= python3
BIN := .venv/bin
# The folder of public data that docs/models.md describes.
DATA ?= data
WORK := build/data

.PHONY: demo test lint install bench accuracy models builtin general relevance

demo: install
	$(BIN)/python -m pipelines.extract --runner DirectRunner

test: lint
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@

# Each of these rewrites a shipped model, from public data.
models: builtin general relevance

builtin: install
	$(BIN)/python -m recipes.annotator_data $(DATA) $(WORK)/annotator
	$(BIN)/python -m pipelines.train --method annotator --output model/shipped/builtin \
		--input $(DATA)/ud-english-ewt/en_ewt-ud-train.conllu.gz $(WORK)/annotator/train \
		--dev $(WORK)/annotator/dev --licence 'CC BY-SA 4.0'

relevance: install
	$(BIN)/python -m recipes.relevance_weights $(DATA)
