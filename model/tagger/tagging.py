"""Tags the names, addresses, phone numbers, hours and prices of a page's entries."""

from functools import cache, partial
from itertools import pairwise

import numpy as np
import pyarrow as pa

from model import store
from model.neural.loading import load_runtime
from model.neural.runtime import Runtime
from model.records.tags import GOES_ON, values_of
from model.records.tree import LogicalTree
from model.records.values import Value
from model.tagger.stream import stream_of
from schemas.card import TaggerCard
from schemas.ontology import FREE_KINDS

FOLDER = store.SHIPPED / "tagger"
KINDS = (*FREE_KINDS, "phone", "price")

# The encoder reads such a stretch in overlapping windows.
_STRETCH_WORDS, _OVERLAP = 1_000, 0.25
_NEVER = -1e4


class Tagger:
    def __init__(self, card: TaggerCard, runtime: Runtime) -> None:
        self._tags, self._runtime = card.tags, runtime
        is_barred = [[b[:1] == GOES_ON and a[1:] != b[1:] for b in card.tags] for a in card.tags]
        self._transitions = _NEVER * np.array(is_barred, dtype=np.float32)

    def tag(self, tree: LogicalTree) -> list[Value]:
        """Each value's property is its kind."""
        stream = stream_of(tree, tree.lines)
        if not stream.words:
            return []
        bounds = [*range(0, len(stream.words), _STRETCH_WORDS), len(stream.words)]
        pieces = self._runtime.split(pa.array([stream.words[a:b] for a, b in pairwise(bounds)]))
        scores = np.zeros((len(stream.words), len(self._tags)), dtype=np.float32)
        results = self._runtime.run_batches(pieces, partial(pieces.inputs, overlap=_OVERLAP))
        for batch, inputs, (tags,) in results:
            scores[pieces.words_in(batch)] = tags[inputs["word_mask"]]
        # No value runs through a word that is surely outside all, so paths can be cut there.
        is_text = stream.is_text
        scores = scores[is_text]
        cuts = np.flatnonzero(scores[:, self._tags.index("")] > np.log(0.99))
        lengths = np.diff(np.unique([0, *cuts, len(scores)]))
        spans = stream.starts[is_text], stream.ends[is_text]
        return values_of(self._tags, scores, self._transitions, *spans, lengths)


@cache
def load_tagger() -> Tagger:
    """The records stage runs on workers that have no GPU."""
    runtime = load_runtime(FOLDER, device="cpu", precision="auto")
    return Tagger(store.card_of(FOLDER, TaggerCard), runtime)
