PYTHON ?= python3
BIN := .venv/bin
# The folder of public data that docs/models.md describes.
DATA ?= data
WORK := build/data
CLUSTERS := build/clusters

.PHONY: demo test test-flink test-deploy lint install models builtin relevance tagger coreference \
	general semeval ablation curve accuracy records-accuracy bench records-bench scale-bench \
	general-large ehealth kernels-bench kernels-tuning

demo: install
	$(BIN)/python -m pipelines.extract --runner DirectRunner
	@echo "Before those, run: source .venv/bin/activate"

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Beam's servers listen on all interfaces, so the cluster gets a network that has only loopback.
# It gets its own processes too, which all end with the tests.
test-flink: install $(CLUSTERS)/job-server.jar $(CLUSTERS)/flink
	rm -rf $(CLUSTERS)/dist $(CLUSTERS)/workers
	$(BIN)/uv build --quiet --out-dir $(CLUSTERS)/dist
	$(BIN)/uv venv --quiet --python $(BIN)/python $(CLUSTERS)/workers
	$(BIN)/uv pip freeze --quiet --python $(BIN)/python --exclude-editable > $(CLUSTERS)/versions.txt
	$(BIN)/uv pip install --quiet --python $(CLUSTERS)/workers -c $(CLUSTERS)/versions.txt \
		$(CLUSTERS)/dist/*.whl
	RELWEAVE_CACHE=$(CLUSTERS)/cache $(BIN)/python -m pipelines.prefetch
	unshare --map-root-user --net --pid --fork --kill-child --mount-proc \
		sh -c 'ip link set lo up && $(BIN)/pytest -m flink tests/clusters/test_flink.py $(PYTEST_FLAGS)'

$(CLUSTERS)/job-server.jar: tests/clusters/pom.xml
	mvn --batch-mode --quiet --file $< package

$(CLUSTERS)/flink: | install
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target $@ apache-flink-libraries==1.20.3

# Installs from a wheel and from git, and submits to a stand-in for Dataflow.
# Only this target installs the gcp extra, with which every start of Beam takes seconds longer.
test-deploy: install
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[gcp]'
	$(BIN)/pytest -m deploy tests/clusters

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev,s3]'
	touch $@

# Each of these rewrites a shipped model, from public data.
models: builtin general-large general semeval ehealth relevance tagger coreference

ANNOTATOR_FILES = $(DATA)/ud-english-ewt/en_ewt-ud-train.conllu.gz $(WORK)/annotator/train
TRAIN_ANNOTATOR = $(BIN)/python -m pipelines.train --method annotator --input $(ANNOTATOR_FILES) \
	--dev $(WORK)/annotator/dev --licence 'CC BY-SA 4.0'

builtin: install
	$(BIN)/python -m recipes.annotator_data $(DATA) $(WORK)/annotator
	$(TRAIN_ANNOTATOR) --output $(WORK)/annotator/wide
	$(BIN)/python -m recipes.narrow $(WORK)/annotator/wide 0.45 $(WORK)/annotator/narrow \
		$(ANNOTATOR_FILES)
	$(TRAIN_ANNOTATOR) --output $(WORK)/annotator/mended --start_from $(WORK)/annotator/narrow \
		--epochs 3 --learning_rate 1.2e-3
	$(BIN)/python -m recipes.typed_sentences $(DATA) $(WORK)/annotator/made.jsonl
	$(TRAIN_ANNOTATOR) --output model/shipped/builtin --start_from $(WORK)/annotator/mended \
		--input $(ANNOTATOR_FILES) $(WORK)/annotator/made.jsonl --epochs 1 --learning_rate 6e-4

relevance: install
	$(BIN)/python -m recipes.relevance_weights $(DATA)

tagger: install
	$(BIN)/python -m recipes.tagger_weights $(DATA)

coreference: install
	$(BIN)/python -m recipes.coreference_weights $(DATA)

TRAIN_GENERAL = $(BIN)/python -m pipelines.train --input $(WORK)/general/train \
	--dev $(WORK)/general/dev.jsonl --batch_pieces 768 --licence 'CC BY-SA 4.0'

general: install
	$(BIN)/python -m recipes.general_data $(DATA) $(WORK)/general
	$(TRAIN_GENERAL) --output $(WORK)/general/wide --layers 4 --adapter_rank 48 \
		--epochs 5 --learning_rate 1.2e-3
	$(BIN)/python -m recipes.narrow $(WORK)/general/wide 0.5 $(WORK)/general/narrow \
		$(WORK)/general/train
	$(TRAIN_GENERAL) --output $(WORK)/general/mended --start_from $(WORK)/general/narrow \
		--epochs 3 --learning_rate 8e-4 --seed 1
	$(TRAIN_GENERAL) --output $(WORK)/general/settled --start_from $(WORK)/general/mended \
		--epochs 4 --learning_rate 8e-4 --seed 2
	$(TRAIN_GENERAL) --output $(WORK)/general/pupil --start_from $(WORK)/general/settled \
		--epochs 3 --learning_rate 8e-4 --seed 4
	$(BIN)/python -m recipes.unlabelled_sentences $(DATA) $(WORK)/general $(WORK)/unlabelled.jsonl
	$(BIN)/python -m recipes.distil general-large $(WORK)/general/pupil model/shipped/general 6 \
		$(WORK)/general/dev.jsonl $(WORK)/general/train $(WORK)/unlabelled.jsonl

semeval: install
	$(BIN)/python -m recipes.semeval_data $(DATA) $(WORK)/semeval
	$(BIN)/python -m pipelines.train --output model/shipped/semeval --licence 'CC BY 3.0' \
		--input $(WORK)/semeval/train.txt --dev $(WORK)/semeval/dev.txt --format semeval \
		--encoder FacebookAI/roberta-large --entity_markers --without tags --frozen_layers 8 \
		--adapter_rank 8 --learning_rate 8e-4 --epochs 4 --batch_pieces 448

general-large: install
	$(BIN)/python -m recipes.general_data $(DATA) $(WORK)/general
	$(TRAIN_GENERAL) --output model/shipped/general-large --encoder FacebookAI/roberta-base \
		--adapter_rank 8 --epochs 2 --batch_pieces 640 --threshold 0.6

ehealth: install
	$(BIN)/python -m pipelines.train --method joint --output model/shipped/ehealth --licence MIT \
		--input $(DATA)/ehealth-kd-2021/training --dev $(DATA)/ehealth-kd-2021/develop \
		--language es --layers 10 --frozen_layers 2 --epochs 8

kernels-bench: install
	$(BIN)/python -m benchmarks.kernels.methods $(DATA)
	$(BIN)/python -m benchmarks.kernels.compilation $(DATA)

kernels-tuning: install
	$(BIN)/python -m benchmarks.kernels.tuning $(DATA)

ablation curve: install
	$(BIN)/python -m benchmarks.edt_studies $@ $(DATA) build/studies

accuracy: install
	$(BIN)/python -m recipes.annotator_data $(DATA) $(WORK)/annotator
	$(BIN)/python -m benchmarks.accuracy $(DATA) $(WORK)/annotator $(if $(CASES),--cases $(CASES))
	$(BIN)/python -m benchmarks.true_facts $(DATA)
	$(BIN)/python -m benchmarks.true_facts $(DATA) --model general-large
	$(BIN)/python -m benchmarks.ehealth $(DATA)

records-accuracy: install
	$(BIN)/python -m benchmarks.records_accuracy $(DATA)
	$(BIN)/python -m benchmarks.coreference $(DATA)

records-bench: install
	$(BIN)/python -m benchmarks.records_speed

bench: install
	$(BIN)/python -m benchmarks.speed $(DATA) $(SPACY_PYTHON)
	$(BIN)/python -m benchmarks.report $(DATA)/knowledgenet/unlabelled.jsonl.gz

scale-bench: install
	$(BIN)/python -m benchmarks.scale $(DATA)/knowledgenet/unlabelled.jsonl.gz
