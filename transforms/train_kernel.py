"""`train` with a kernel method."""

from model import store
from model.kernels.scorer import KernelScorer
from model.kernels.training import fit_kernel
from transforms.labelled_pairs import labelled_pairs
from transforms.training_job import KernelPlan, TrainingJob


def train_kernel(job: TrainingJob, plan: KernelPlan) -> dict[str, float]:
    train, dev = labelled_pairs(job)
    card, machine = fit_kernel(train, plan.method, plan.options, plan.encoder)
    scores = KernelScorer(job.described(card, {}), machine).scores(dev) if dev else {}
    store.save_model(job.output, job.described(card, scores), machine.serialize())
    return scores
