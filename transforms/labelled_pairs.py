"""The tables that a relation model trains on, with a report of their labels."""

import logging
from collections import Counter

from model.relations.coverage import coverage
from schemas.tables import Tables
from transforms.corpus import annotate_corpus, read_corpus, respelt, with_gold_relations
from transforms.gold import warn_of_no_negatives, warn_of_typos
from transforms.overlap import unseen
from transforms.training_job import TrainingJob

_LOG = logging.getLogger(__name__)
_UNUSABLE_SHOWN = 20


def labelled_pairs(job: TrainingJob) -> tuple[Tables, Tables | None]:
    """Returns the tables of `--input`, and those of `--dev`."""
    # A kernel's step asks no cluster for a GPU.
    settings = job.settings.on_cpu() if job.carrier and not job.network else job.settings
    documents = with_gold_relations(read_corpus(job.inputs, settings), "--input")
    dev = None
    if job.dev:
        held_out = with_gold_relations(read_corpus(job.dev, settings), "--dev")
        held_out = respelt(held_out, (f.label for d in documents for f in d.gold_relations or []))
        dev = annotate_corpus(unseen(held_out, documents), settings)
    train = annotate_corpus(documents, settings)
    used, unusable = coverage(train)
    log_labels(used)
    warn_of_typos(used)
    warn_of_no_negatives(train["pairs"])
    if unusable:
        shown = "".join(f"\n  {reason}" for reason in unusable[:_UNUSABLE_SHOWN])
        _LOG.warning("%s labelled relations cannot be used:%s", f"{len(unusable):,}", shown)
    if dev and (new := coverage(dev).used.keys() - used.keys()):
        _LOG.warning("--dev has labels that --input lacks: %s", ", ".join(sorted(new)))
    return train, dev


def log_labels(counts: Counter[str]) -> None:
    if counts:
        _LOG.info("Labels: %s", ", ".join(f"{name} {n:,}" for name, n in counts.most_common()))
