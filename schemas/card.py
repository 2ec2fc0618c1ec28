"""The card that makes a model folder self-describing, and the options that train one."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from schemas.kernels import Kernel, KernelMethod, KernelOptions
from schemas.ontology import Ontology

CARD_FILE = "card.json"
WEIGHTS_FILE = "weights.safetensors"
MODEL_FORMAT = 3

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"

# What an EDT network can do without. The paper's ablation has the first two, and it has no tags.
EdtPart = Literal["graph_attention", "distance_attention", "tags"]


class EncoderSpec(BaseModel):
    """A Hugging Face encoder, and how it was adapted."""

    model_config = ConfigDict(frozen=True)

    name: str = DEFAULT_ENCODER
    revision: str | None = DEFAULT_REVISION
    adapter_rank: int | None = Field(16, gt=0, description="None: every weight was trained")
    layers: int | None = Field(None, gt=0, description="Only this many are kept, from the bottom")
    frozen_layers: int = Field(0, ge=0, description="This many at the bottom were not trained")
    neurons: tuple[str, ...] = Field(
        (), repr=False, description="Of each feed-forward block, those kept, as bits in hexadecimal"
    )


class TrainingOptions(BaseModel):
    model_config = ConfigDict(frozen=True)

    epochs: int = Field(gt=0)
    learning_rate: float = Field(gt=0)
    batch_pieces: int = Field(gt=0)
    seed: int = Field(0, ge=0)
    unlabelled_weight: float = Field(0.0, ge=0, le=1)
    entity_markers: bool = False
    without: tuple[EdtPart, ...] = ()


class Provenance(BaseModel):
    """Where a model came from, and how good it was on its dev data."""

    data: list[str] = []
    licence: str = "unspecified"
    command: str = ""
    training: TrainingOptions | KernelOptions | None = None
    scores: dict[str, float] = {}
    fingerprint: str = ""  # Of the files, options and code that trained it.

    def with_scores(self, dev: dict[str, float]) -> "Provenance":
        scores = {f"dev_{name}": round(score, 4) for name, score in dev.items()}
        return self.model_copy(update={"scores": scores})


class _Card(BaseModel):
    format_version: int = MODEL_FORMAT
    language: str = "en"
    provenance: Provenance = Provenance()


class NeuralCard(_Card):
    encoder: EncoderSpec


class AnnotatorCard(NeuralCard):
    method: Literal["annotator"] = "annotator"
    upos: list[str]
    deprels: list[str]
    mention_types: list[str]


class ArgumentTypes(BaseModel):
    """The mention types that a relation takes."""

    subject: list[str]
    object: list[str]


class Calibration(BaseModel):
    """A score is the sigmoid of `slope * margin + intercept`."""

    slope: float = Field(gt=0)
    intercept: float


class RelationCard(_Card):
    labels: list[str]
    # A label with no entry takes any mentions, and so does a type that the model never met.
    argument_types: dict[str, ArgumentTypes] = {}
    known_types: list[str] = []
    one_label_a_pair: bool = False
    only_english: bool = False  # It met no other language, so it is given none.
    skips_questions: bool = False  # In its training data, what a question asks is no fact.
    calibration: Calibration | None = None
    threshold: float = Field(0.5, ge=0, le=1)

    def takes(self, label: str, role: str, type_: str) -> bool:
        """Whether a mention of a standard type can be a label's subject or object."""
        arguments = self.argument_types.get(label)
        return not arguments or type_ in getattr(arguments, role) or type_ not in self.known_types


class EdtCard(RelationCard, NeuralCard):
    method: Literal["edt"] = "edt"
    entity_markers: bool = False
    without: tuple[EdtPart, ...] = ()
    # The network reads these tags of words and types of mentions. Others are unknown to it.
    word_tags: list[str] = []
    mention_tags: list[str] = []


class JointCard(RelationCard, NeuralCard):
    method: Literal["joint"] = "joint"
    mention_types: list[str]


class KernelCard(RelationCard):
    method: KernelMethod
    kernel: Kernel
    encoder: EncoderSpec | None = None  # Gives the word classes.
    two_stage: bool = False


class TaggerCard(NeuralCard):
    method: Literal["tagger"] = "tagger"
    tags: list[str]


class RecordsCard(_Card):
    method: Literal["records"] = "records"
    ontology: Ontology


Card = Annotated[
    AnnotatorCard | EdtCard | JointCard | KernelCard | TaggerCard | RecordsCard,
    Field(discriminator="method"),
]
