"""The options of the kernel methods, and the kernel that they come to in a model's card."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

KernelMethod = Literal[
    "features",
    "tree-kernel",
    "dependency-kernel",
    "path-kernel",
    "subsequence-kernel",
    "composite-kernel",
    "kernel-sum",
]
KERNEL_METHODS: tuple[KernelMethod, ...] = get_args(KernelMethod)
# Zhang et al. 2006: minimum complete, path-enclosed and chunking trees; with context; flattened.
Pruning = Literal["MCT", "PT", "CT", "CPT", "CCT", "FPT", "FCPT"]
View = Literal[
    "shallow",
    "dependency",
    "subtree_words",
    "path",
    "subsequence",
    "phrases",
    "entities",
    "between_words",
    "path_words",
    "outer_words",
]


class KernelOptions(BaseModel):
    """What is left at None is the method's default. Each description names its methods."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    cost: float | None = Field(None, gt=0, description="the SVM's C")
    two_stage: bool | None = Field(None, description="detect related pairs, then label them")
    word_classes: float | None = Field(
        None, ge=0, le=100, description="what like word vectors count for; 0 needs no encoder"
    )
    decay: float | None = Field(None, gt=0, le=1, description="λ: what larger patterns count for")
    subtrees: Literal["contiguous", "sparse"] | None = Field(None, description="tree-kernel")
    variant: Literal["K0", "K1", "K2", "K3", "K4"] | None = Field(
        None, description="dependency-kernel: sparse, contiguous, bag of words, K0+K2 or K1+K2"
    )
    max_length: int | None = Field(
        None, ge=1, le=10, description="subsequence-kernel: the most words in a pattern"
    )
    pruning: Pruning | None = Field(None, description="composite-kernel")
    combination: Literal["linear", "polynomial"] | None = Field(
        None, description="composite-kernel"
    )
    alpha: float | None = Field(
        None, ge=0, le=1, description="composite-kernel: the entity kernel's share"
    )
    kernels: dict[KernelMethod, PositiveFloat] | None = Field(
        None, min_length=1, description="kernel-sum: the methods to add, each as NAME=WEIGHT"
    )
    degree: int | None = Field(None, ge=1, le=10, description="kernel-sum: its polynomial's degree")
    seed: int | None = Field(None, ge=0)


class Term(BaseModel):
    """Compares one view of two examples. With a degree over 1 it is (K + 1) to that power."""

    model_config = ConfigDict(frozen=True)

    view: View
    weight: float = 1.0
    degree: int = 1
    word_classes: float = 0.0
    decay: float = 1.0
    sparse: bool = False
    max_length: int = 4
    pruning: Pruning = "PT"


class Kernel(BaseModel):
    """The weighted sum of its terms. With a degree over 1 it is ((sum + 1) / 2) to that power."""

    model_config = ConfigDict(frozen=True)

    terms: tuple[Term, ...]
    degree: int = 1

    @property
    def has_word_classes(self) -> bool:
        return any(term.word_classes for term in self.terms)
