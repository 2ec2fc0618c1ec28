"""The stages as PTransforms. Their elements are references to shards; the rows stay in Parquet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.ml.inference.base import ModelHandler, RunInference

from model.neural.devices import Gpus, Host, find_gpus, use_host
from model.relations.loading import scorer_folder
from schemas.errors import RelweaveError
from transforms.annotate import annotate_shard
from transforms.commit import commit
from transforms.given import assign_values
from transforms.group import group_shard
from transforms.hints import on_gpu_workers
from transforms.job import PROGRESS, Job
from transforms.plan import ReadTask
from transforms.read import count_lines, number_lines, read_shards
from transforms.score import score_shard, trained_recipe
from transforms.shards import Shard
from transforms.shipping import unpacked
from transforms.survey import survey_shards
from transforms.train import train_once
from transforms.training_job import TrainingJob, remove_work_folder


def _reported(shard: Shard, stage: str) -> Shard:
    done = {"stage": stage, "documents": shard.documents}
    PROGRESS.info("%(stage)s: %(documents)d documents", done, extra=done)
    return shard


def _on_worker(element: Any, work: Callable[[Any, Job], Any], job: Job) -> Any:
    if job.shipment:  # On a cluster, only scoring and training have a GPU.
        job = replace(job, settings=job.settings.on_cpu())
    return job.workers.call(work, element, unpacked(job))


class _Stage(beam.PTransform):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def _for_each(
        self, shards: beam.PCollection, stage: str, work: Callable[[Shard, Job], Shard]
    ) -> beam.PCollection:
        return (
            shards
            | "Spread" >> beam.Reshuffle()
            | stage.title() >> beam.Map(_on_worker, work, self._job)
            | "Report" >> beam.Map(_reported, stage)
        )


class ReadShards(_Stage):
    """Reads files into shards of documents."""

    def __init__(self, job: Job, tasks: Sequence[ReadTask]) -> None:
        super().__init__(job)
        self._tasks = tasks

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        job = self._job
        tasks = begin | "List" >> beam.Create(self._tasks)
        if any(task.range_of for task in self._tasks):
            tasks = (
                tasks
                | "Count lines" >> beam.Map(_on_worker, count_lines, job)
                | "Gather counts" >> beam.combiners.ToList()
                | "Number lines" >> beam.FlatMap(number_lines)
                | "Spread" >> beam.Reshuffle()
            )
        return (
            tasks
            | "Read" >> beam.FlatMap(_on_worker, read_shards, job)
            | "Report" >> beam.Map(_reported, "read")
            | "Gather" >> beam.combiners.ToList()
            | "Survey" >> beam.Map(survey_shards, job.output.steps)
            | "Assign values" >> beam.FlatMap(assign_values, job.output.steps, job.settings)
        )


class Annotate(_Stage):
    """Writes `documents`, `sentences`, `mentions` and `pairs`."""

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        return self._for_each(shards, "annotate", annotate_shard)


class Train(beam.PTransform):
    """Writes a model folder, unless the same job already has. Its one element is the folder."""

    def __init__(self, job: TrainingJob) -> None:
        super().__init__()
        self._job = job

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        job = self._job
        settings = job.settings if job.network else job.settings.on_cpu()
        start = begin | "Start" >> beam.Create([None])
        model = on_gpu_workers(start, "Fit", beam.Map(_fit, job), settings)
        # After a shuffle, no retry of the training can come to miss its files.
        return model | "Settle" >> beam.Reshuffle() | "Tidy" >> beam.Map(_tidied, job)


def _fit(_: None, job: TrainingJob) -> str:
    return train_once(job)


def _tidied(model: str, job: TrainingJob) -> str:
    remove_work_folder(job)
    return model


class RelationHandler(ModelHandler):
    """An example is a whole shard, with its recipe, so that its sentences can be sorted by length.

    What Beam loads and shares is a worker's GPUs. Every process prepares its own batches, and
    the one that holds the GPUs loads the network at the first of them.
    """

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def share_model_across_processes(self) -> bool:
        """Beam asks on the worker. It serves the other processes on the loopback interface."""
        return bool(self._job.shipment and find_gpus(self._job.settings.device))

    def load_model(self) -> Host:
        return Gpus(find_gpus(self._job.settings.device) if self._job.shipment else ())

    def run_inference(
        self,
        batch: Sequence[tuple[Shard, str]],
        model: Host,
        inference_args: dict[str, Any] | None = None,
    ) -> Iterable[Shard]:
        if self.share_model_across_processes():
            use_host(model)
        job = unpacked(self._job)
        return [job.workers.call(score_shard, shard, job, recipe) for shard, recipe in batch]

    def batch_elements_kwargs(self) -> dict[str, int]:
        return {"min_batch_size": 1, "max_batch_size": 1}

    def get_num_bytes(self, batch: Sequence[tuple[Shard, str]]) -> int:
        return 0  # The default would pickle each batch to measure it.


class Score(_Stage):
    """Writes `relations`. With `model`, the result of a `Train`, it waits for that model."""

    def __init__(self, job: Job, model: beam.PCollection | None = None) -> None:
        super().__init__(job)
        if job.is_model_new != (model is not None):
            raise RelweaveError("Give both plan_job a new_model and Score the result of Train")
        self._model = model

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        job, recipes = self._job, [self._job.recipes["score"]]
        if self._model is not None:
            trained = self._model | "Identify the model" >> beam.Map(trained_recipe, job)
            recipes = beam.pvalue.AsIter(trained)
        elif scorer_folder(job.settings) is None:
            job = replace(job, settings=job.settings.on_cpu())
        examples = shards | "Add the recipe" >> beam.Map(_with_recipe, recipes)
        infer = RunInference(RelationHandler(job))
        # A local pool has its GPUs already, and one more shuffle would hold up the progress bar.
        settings = job.settings.on_cpu() if job.workers.processes else job.settings
        scored = on_gpu_workers(examples, "Infer", infer, settings)
        return scored | "Report" >> beam.Map(_reported, "score")


def _with_recipe(shard: Shard, recipes: Iterable[str]) -> tuple[Shard, str]:
    """A runner may deliver the recipe twice."""
    return shard, next(iter(recipes))


class GroupRecords(_Stage):
    """Writes `values` and `instances`, and points each row of `relations` to its instance."""

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        return self._for_each(shards, "group", group_shard)


class Commit(_Stage):
    """Publishes the staged tables. Its one element is the manifest."""

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        return (
            shards | "Gather" >> beam.combiners.ToList() | "Publish" >> beam.Map(commit, self._job)
        )
