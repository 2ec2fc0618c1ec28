"""Keeps what a model is trained on out of the data that chooses and scores it."""

import logging
from collections.abc import Sequence

from schemas.document import Document
from schemas.errors import RelweaveError

_LOG = logging.getLogger(__name__)
# Of the characters. Separate corpora do share short stock phrases, such as "Thank you."
_CHANCE_SHARE = 0.01


def unseen(dev: Sequence[Document], train: Sequence[Document]) -> list[Document]:
    """Returns the dev documents whose text is not in `train`, which must be nearly all."""
    trained = {wording(each.text): each for each in train if each.text.strip()}
    twins = [(each, trained[wording(each.text)]) for each in dev if wording(each.text) in trained]
    if twins:
        first, second = (f"{each.doc_id} of {each.source.rpartition('/')[2]}" for each in twins[0])
        message = (
            f"--dev and --input overlap in {len(twins):,} of {len(dev):,} documents: "
            f"{first} has the text of {second}"
        )
        repeated = sum(len(each.text) for each, _ in twins)
        if repeated > _CHANCE_SHARE * sum(len(each.text) for each in dev):
            raise RelweaveError(f"{message}. Take them out of one or the other")
        _LOG.warning("%s. They are left out of --dev", message)
    return [each for each in dev if wording(each.text) not in trained]


def wording(text: str) -> str:
    return "".join(text.casefold().split())
