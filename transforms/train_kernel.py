"""`train` with a kernel method."""

from model import store
from model.kernels.scorer import KernelScorer
from model.kernels.training import fit_kernel
from transforms.labelled_pairs import labelled_pairs
from transforms.training_job import KernelPlan, TrainingJob


def train_kernel(job: TrainingJob, plan: KernelPlan) -> dict[str, float]:
    train, dev = labelled_pairs(job)
    card, machine = fit_kernel(train, plan.method, plan.options, plan.encoder)
    if job.settings.threshold is not None:
        card = card.model_copy(update={"threshold": job.settings.threshold})
    scores = KernelScorer(card, machine).scores(dev) if dev else {}
    described = {
        "provenance": job.provenance.with_scores(scores),
        "language": job.settings.language_code,
    }
    store.save_model(job.output, card.model_copy(update=described), machine.serialize())
    return scores
