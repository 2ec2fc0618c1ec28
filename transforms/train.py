"""Runs a training job: labelled files in, a model folder out."""

import json
import logging

from schemas.card import CARD_FILE, Provenance
from transforms.storage import Folder
from transforms.training_job import TrainingJob, unpacked_training

_LOG = logging.getLogger(__name__)


def train(job: TrainingJob) -> dict[str, float]:
    """Trains, or resumes the same job, and writes the model folder. Returns the dev scores."""
    job = unpacked_training(job)
    # Each method imports libraries that take seconds, and that the others do not need.
    if job.network:
        from transforms.train_network import train_network

        return train_network(job, job.network)
    if job.kernel:
        from transforms.train_kernel import train_kernel

        return train_kernel(job, job.kernel)
    from transforms.train_records import train_records

    return train_records(job)


def train_once(job: TrainingJob) -> str:
    """Returns the model's URL. What the same job has finished is not trained again."""
    fingerprint = job.provenance.fingerprint
    if fingerprint and written_provenance(job).fingerprint == fingerprint:
        _LOG.info("%s is already trained on these files with these options", job.output)
    else:
        train(job)
    return job.output


def written_provenance(job: TrainingJob) -> Provenance:
    """Reads the card where it is, since a cached copy may be that of an earlier model."""
    try:
        card = json.loads(Folder(job.output).get(CARD_FILE))
    except FileNotFoundError:
        return Provenance()
    return Provenance.model_validate(card.get("provenance", {}))
