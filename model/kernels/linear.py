"""The features behind a sum of bags, so that a linear model can do without support examples."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from model.kernels.examples import Example, Parse, parse_of
from model.kernels.nodes import WORD, pack
from model.kernels.views import BAG_SLOTS, VIEWS
from model.kernels.word_classes import WordVectors
from schemas.kernels import Kernel, Term

_HASHER = FeatureHasher(2**22, input_type="string", alternate_sign=False)
_BLOCK = 2_000


def features(
    kernel: Kernel, examples: Sequence[Example], vectors: WordVectors | None
) -> sparse.csr_array:
    """Returns rows whose products are the kernel, but for the odd collision of two names."""
    blocks = []
    for start in range(0, len(examples), _BLOCK):
        parses = list(map(parse_of, examples[start : start + _BLOCK]))
        blocks.append(sparse.hstack([_bag(term, parses, vectors) for term in kernel.terms], "csr"))
    return sparse.vstack(blocks, "csr")


def _bag(term: Term, parses: list[Parse], vectors: WordVectors | None) -> sparse.csr_array:
    bags = [VIEWS[term.view][0](parse, term) for parse in parses]
    names = (
        [
            f"{node.match} {place} {value}"
            for node in bag
            for place, value in enumerate((node.word, *node.tags))
            if value is not None
        ]
        for bag in bags
    )
    columns = [_HASHER.transform(names)]
    if vectors and term.word_classes:
        packed = pack(bags)
        slots = [row * BAG_SLOTS + node.match for row, bag in enumerate(bags) for node in bag]  # type: ignore[operator]
        counts = sparse.csr_array(
            (np.ones(len(slots)), (slots, packed.nodes[:, WORD])),
            shape=(len(bags) * BAG_SLOTS, len(packed.words) + 1),
        )
        summed = counts @ vectors(packed.words) * term.word_classes**0.5
        columns.append(sparse.csr_array(summed.reshape(len(bags), -1)))
    return normalize(sparse.hstack(columns, "csr")) * term.weight**0.5
