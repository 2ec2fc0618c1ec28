"""Chooses and opens the relation model that the settings name."""

from pathlib import Path

from model import store
from model.edt.scorer import EdtScorer
from model.joint.scorer import JointScorer
from model.neural.loading import load_runtime
from model.relations.scorer import PairScorer
from schemas.card import EdtCard, JointCard, KernelCard, RelationCard
from schemas.errors import RelweaveError
from schemas.settings import NONE, Settings


def scorer_folder(settings: Settings) -> Path | None:
    """Returns the model's folder, or None if no relations are to be scored."""
    name = settings.model or ("general" if settings.is_english else NONE)
    if name == NONE or settings.stop_after:
        return None
    folder = store.model_folder(name)
    card = store.card_of(folder, RelationCard)
    if isinstance(card, JointCard):
        if settings.annotator not in ("auto", NONE):
            raise RelweaveError(f"The model {name} finds its own mentions: give no --annotator")
    elif settings.annotator == NONE:
        raise RelweaveError(f"The model {name} needs trees, which --annotator none does not give")
    elif card.language != settings.language_code:
        raise RelweaveError(
            f"The model {name} was trained on {card.language!r}, but --language is "
            f"{settings.language!r}"
        )
    return folder


def scorer_card(settings: Settings) -> RelationCard | None:
    folder = scorer_folder(settings)
    return store.card_of(folder, RelationCard) if folder else None


def load_scorer(settings: Settings) -> PairScorer | JointScorer | None:
    folder = scorer_folder(settings)
    if folder is None:
        return None
    card = store.card_of(folder, RelationCard)
    if settings.threshold is not None:
        card = card.model_copy(update={"threshold": settings.threshold})
    if isinstance(card, KernelCard):
        from model.kernels.scorer import load_kernel_scorer

        return load_kernel_scorer(folder, card)
    runtime = load_runtime(folder, device=settings.device, precision=settings.precision)
    if isinstance(card, JointCard):
        return JointScorer(card, runtime, settings.mentions)
    assert isinstance(card, EdtCard)
    return EdtScorer(card, runtime)
