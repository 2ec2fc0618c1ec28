"""The stages as PTransforms. Their elements are references to shards; the rows stay in Parquet."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.ml.inference.base import ModelHandler, RunInference

from model.edt.loading import load_scorer
from transforms.annotate import annotate_shard
from transforms.commit import commit
from transforms.given import assign_values
from transforms.group import group_shard
from transforms.job import PROGRESS, Job
from transforms.plan import ReadTask
from transforms.read import count_lines, number_lines, read_shards
from transforms.score import score_shard
from transforms.shards import Shard
from transforms.shipping import unpacked
from transforms.survey import survey_shards


def _reported(shard: Shard, stage: str) -> Shard:
    done = {"stage": stage, "documents": shard.documents}
    PROGRESS.info("%(stage)s: %(documents)d documents", done, extra=done)
    return shard


def _on_worker(element: Any, work: Callable[[Any, Job], Any], job: Job) -> Any:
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


class RelationHandler(ModelHandler):
    """An example is a whole shard, so that the scorer can sort its sentences by length."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def load_model(self) -> Callable[[Shard], Shard]:
        job = unpacked(self._job)
        if not job.workers.processes:  # Else each process of the pool loads its own copy.
            load_scorer(job.settings)
        return lambda shard: job.workers.call(score_shard, shard, job)

    def run_inference(
        self,
        batch: Sequence[Shard],
        model: Callable[[Shard], Shard],
        inference_args: dict[str, Any] | None = None,
    ) -> Iterable[Shard]:
        return [model(shard) for shard in batch]

    def batch_elements_kwargs(self) -> dict[str, int]:
        return {"min_batch_size": 1, "max_batch_size": 1}

    def get_num_bytes(self, batch: Sequence[Shard]) -> int:
        return 0  # The default would pickle each batch to measure it.


class Score(_Stage):
    """Writes `relations`. The shuffles keep it from fusing with the stages that need no GPU."""

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        return (
            shards
            | "Spread" >> beam.Reshuffle()
            | "Infer" >> RunInference(RelationHandler(self._job))
            | "Report" >> beam.Map(_reported, "score")
        )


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
