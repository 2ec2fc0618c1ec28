"""Each method's options, with their defaults, and the terms that its kernel adds up."""

from collections.abc import Callable
from typing import Any

from schemas.errors import RelweaveError
from schemas.kernels import Kernel, KernelMethod, KernelOptions, Term, View

_TERM_OPTIONS = {"word_classes", "decay", "max_length", "pruning"}
_SHARED: dict[str, Any] = {"two_stage": False, "seed": 0}
# The best on SemEval's dev split, by `make kernels-tuning`.
DEFAULTS: dict[KernelMethod, dict[str, Any]] = {
    "features": {"cost": 3, "word_classes": 4},
    "tree-kernel": {"cost": 10, "word_classes": 16, "decay": 0.4, "subtrees": "contiguous"},
    "dependency-kernel": {"cost": 3, "word_classes": 64, "decay": 0.4, "variant": "K3"},
    "path-kernel": {"cost": 10, "word_classes": 4},
    "subsequence-kernel": {"cost": 10, "word_classes": 4, "decay": 0.1, "max_length": 2},
    "composite-kernel": {
        "cost": 10,
        "word_classes": 4,
        "decay": 0.1,
        "pruning": "FPT",
        "combination": "polynomial",
        "alpha": 0.23,
    },
    "kernel-sum": {"cost": 10, "degree": 2, "kernels": {"features": 3, "tree-kernel": 1}},
}


def with_defaults(method: KernelMethod, options: KernelOptions) -> KernelOptions:
    """Refuses an option that would change nothing."""
    given = options.model_dump(exclude_none=True)
    defaults = _SHARED | DEFAULTS[method]
    parts = (defaults | given)["kernels"] if method == "kernel-sum" else {}
    if "kernel-sum" in parts:
        raise RelweaveError("--kernels takes the other methods, not kernel-sum itself")
    if idle := given.keys() - defaults.keys() - {name for n in parts for name in DEFAULTS[n]}:
        raise RelweaveError(f"--{min(idle)} has no part in --method {method}")
    return KernelOptions.model_validate(defaults | given)


def kernel_of(method: KernelMethod, options: KernelOptions) -> Kernel:
    options = with_defaults(method, options)
    if method != "kernel-sum":
        return Kernel(terms=_TERMS[method](options))
    assert options.kernels and options.degree
    terms = []
    for part, weight in options.kernels.items():
        own = KernelOptions(**DEFAULTS[part] | options.model_dump(exclude_none=True))
        inner = _TERMS[part](own)
        # Each method's value for an example with itself becomes its share of the weights.
        whole = sum(each.weight * (2**each.degree if each.degree > 1 else 1) for each in inner)
        share = weight / sum(options.kernels.values()) / whole
        terms += [each.model_copy(update={"weight": each.weight * share}) for each in inner]
    return Kernel(terms=terms, degree=options.degree)


def _term(view: View, options: KernelOptions, **own: Any) -> Term:
    shared = options.model_dump(include=_TERM_OPTIONS, exclude_none=True)
    return Term(view=view, **shared, **own)


def _features(options: KernelOptions) -> list[Term]:
    weights: dict[View, float] = {
        "entities": 0.35,
        "between_words": 0.25,
        "path_words": 0.3,
        "outer_words": 0.1,
    }
    return [_term(view, options, weight=weight) for view, weight in weights.items()]


def _dependency(options: KernelOptions) -> list[Term]:
    sparse, contiguous = (_term("dependency", options, sparse=each) for each in (True, False))
    bag = _term("subtree_words", options)
    variants = [sparse], [contiguous], [bag], [sparse, bag], [contiguous, bag]
    return variants[int(str(options.variant).removeprefix("K"))]


def _composite(options: KernelOptions) -> list[Term]:
    """Eq. 16."""
    assert options.alpha is not None
    degree = 2 if options.combination == "polynomial" else 1
    return [
        _term("entities", options, weight=options.alpha, degree=degree),
        _term("phrases", options, weight=1 - options.alpha),
    ]


_TERMS: dict[KernelMethod, Callable[[KernelOptions], list[Term]]] = {
    "features": _features,
    "tree-kernel": lambda options: [_term("shallow", options, sparse=options.subtrees == "sparse")],
    "dependency-kernel": _dependency,
    "path-kernel": lambda options: [_term("path", options)],
    "subsequence-kernel": lambda options: [_term("subsequence", options)],
    "composite-kernel": _composite,
}
