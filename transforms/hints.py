"""Asks a cluster for a GPU, for the steps that use one."""

import apache_beam as beam
from apache_beam.options.pipeline_options import DebugOptions, GoogleCloudOptions, PipelineOptions

from schemas.errors import RelweaveError
from schemas.settings import Settings


def check_gpu_options(options: PipelineOptions, settings: Settings) -> None:
    """Dataflow refuses a job that asks for a GPU both ways."""
    given = [
        *(options.view_as(GoogleCloudOptions).dataflow_service_options or []),
        *(options.view_as(DebugOptions).experiments or []),
    ]
    if settings.device == "cuda" and any("worker_accelerator" in each for each in given):
        raise RelweaveError(
            "--device cuda asks for a GPU for scoring and training alone, and worker_accelerator "
            "for every step. Give its value to --accelerator instead, or use --device auto"
        )


def on_gpu_workers(
    elements: beam.PCollection, label: str, step: beam.PTransform, settings: Settings
) -> beam.PCollection:
    """Fused steps share their hints, so a shuffle on each side keeps the others off the GPU."""
    spread = elements | "Spread" >> beam.Reshuffle()
    if settings.device != "cuda":
        return spread | label >> step
    check_gpu_options(elements.pipeline.options, settings)
    hinted = step.with_resource_hints(accelerator=settings.accelerator)
    return spread | label >> hinted | "Leave the GPU" >> beam.Reshuffle()
