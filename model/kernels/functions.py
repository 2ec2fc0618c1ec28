"""Each kernel as a plain function from two lists of examples to their Gram matrix.

Each takes the `options` of its `--method`. Unless `normalise` is false, every term is scaled so
that an example's value with itself is 1.
"""

from collections.abc import Sequence
from functools import partial

from model.kernels.examples import Example
from model.kernels.gram import Gram
from model.kernels.methods import kernel_of
from model.kernels.word_classes import word_vectors
from model.ragged import Array
from schemas.card import EncoderSpec
from schemas.kernels import KernelMethod, KernelOptions


def gram_matrix(
    method: KernelMethod,
    left: Sequence[Example],
    right: Sequence[Example],
    options: KernelOptions | None = None,
    *,
    encoder: EncoderSpec | None = None,
    normalise: bool = True,
) -> Array:
    kernel = kernel_of(method, options or KernelOptions())
    vectors = word_vectors(encoder or EncoderSpec()) if kernel.has_word_classes else None
    return Gram(kernel, right, vectors, normalise=normalise).matrix(left)


feature_kernel = partial(gram_matrix, "features")
tree_kernel = partial(gram_matrix, "tree-kernel")
dependency_kernel = partial(gram_matrix, "dependency-kernel")
path_kernel = partial(gram_matrix, "path-kernel")
subsequence_kernel = partial(gram_matrix, "subsequence-kernel")
composite_kernel = partial(gram_matrix, "composite-kernel")
kernel_sum = partial(gram_matrix, "kernel-sum")
