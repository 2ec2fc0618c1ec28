"""Chooses and opens the annotator that the settings name."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from model import store
from model.annotator.builtin import BuiltinAnnotator
from model.annotator.interface import Analysis, Annotator
from model.annotator.words import WordSplitter
from model.neural.devices import on_gpu, uses_gpu
from model.neural.loading import load_runtime
from model.relations.loading import scorer_card
from schemas.card import AnnotatorCard, JointCard
from schemas.document import Sentence
from schemas.errors import RelweaveError
from schemas.settings import NONE, Settings


def only_splits(settings: Settings) -> bool:
    return settings.annotator == NONE or isinstance(scorer_card(settings), JointCard)


def annotator_folder(settings: Settings) -> Path | None:
    """Returns the folder of a Relweave annotator; None for Stanza, or if nothing is parsed."""
    name = settings.annotator
    if only_splits(settings) or name == "stanza" or (name == "auto" and not settings.is_english):
        return None
    if name == "builtin" and not settings.is_english:
        raise RelweaveError(f"The builtin annotator reads English, not {settings.language!r}")
    folder = store.model_folder("builtin" if name == "auto" else name)
    store.card_of(folder, AnnotatorCard)
    return folder


def load_annotator(settings: Settings) -> Annotator:
    """Models stay loaded for the life of the process."""
    if only_splits(settings):
        return WordSplitter(settings.language_code)
    folder = annotator_folder(settings)
    if folder is None:
        models = settings.language_code, settings.stanza_dir
        return _GpuStanza(*models) if uses_gpu(settings.device) else _load_stanza(*models, "cpu")
    card = store.card_of(folder, AnnotatorCard)
    runtime = load_runtime(folder, device=settings.device, precision=settings.precision)
    return BuiltinAnnotator(card, runtime)


@lru_cache(maxsize=8)
def _load_stanza(language: str, folder: str | None, device: str) -> Annotator:
    from model.annotator.stanza import StanzaAnnotator

    return StanzaAnnotator(language, folder, device)


def _run_stanza(device: str, language: str, folder: str | None, method: str, texts: Any) -> Any:
    return getattr(_load_stanza(language, folder, device), method)(texts)


class _GpuStanza:
    """Stanza splits with a network too, so both steps go to the process that holds the GPU."""

    def __init__(self, language: str, folder: str | None) -> None:
        self._models = language, folder

    def split(self, passages: Sequence[str]) -> list[list[Sentence]]:
        return list(on_gpu(_run_stanza, *self._models, "split", passages))

    def analyse(self, sentences: Sequence[list[str]]) -> list[Analysis]:
        return list(on_gpu(_run_stanza, *self._models, "analyse", sentences))


class LazyAnnotator:
    """Loads its model at first use, so that input which brings every layer needs none."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def split(self, passages: Sequence[str]) -> list[list[Sentence]]:
        return load_annotator(self._settings).split(passages)

    def analyse(self, sentences: Sequence[list[str]]) -> list[Analysis]:
        return load_annotator(self._settings).analyse(sentences)
