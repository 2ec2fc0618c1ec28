"""Each stage in this process, with models loaded, on KnowledgeNet's documents."""

from pathlib import Path

from benchmarks.speed import corpora
from benchmarks.speed.processes import timed
from pipelines.frames import extract
from schemas.settings import Settings
from transforms.annotate import annotate
from transforms.corpus import read_corpus
from transforms.group import group_records
from transforms.job import job_ontology
from transforms.score import score
from transforms.shards import parquet_bytes
from transforms.train import train
from transforms.training_job import plan_training

_DOCUMENTS = 400


def run(data: Path, folder: Path) -> None:
    texts, settings = corpora.knowledgenet(data)[-_DOCUMENTS:], Settings()
    path, ontology = corpora.write_texts(folder / "texts.jsonl", texts), job_ontology(settings)
    extract("Ada Roth was born in Bern, and she lives there.")
    seconds = {}
    documents, seconds["read"] = timed(read_corpus, [str(path)], settings)
    (tables, _), seconds["annotate"] = timed(annotate, documents, settings)
    (scored, _), seconds["score"] = timed(score, tables, settings)
    grouped, seconds["group"] = timed(group_records, tables | scored, ontology, settings)
    _, seconds["write"] = timed(list, map(parquet_bytes, (tables | grouped).values()))
    for name, each in seconds.items():
        rate, share = corpora.count_words(texts) / each, each / sum(seconds.values())
        print(f"  {name:12}{rate:12,.0f} words/s{share:6.0%}")

    labelled = data / "knowledgenet/fold2.jsonl"
    _, training = timed(train, plan_training([str(labelled)], str(folder / "model"), epochs=1))
    rate = corpora.count_words(corpora.texts_of(labelled)) / training
    print(f"  {'train':12}{rate:12,.0f} words/s, for one epoch with its parsing")
