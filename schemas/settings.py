"""The settings of a job. The commands make their options from these fields."""

import codecs
from os import PathLike, fspath
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator

NONE = "none"

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "fp32"]
MentionSource = Literal["given", "found", "both", "given-only"]


def _spelt(name: object) -> object:
    return fspath(name) if isinstance(name, PathLike) else name


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: str | None = Field(None, description="the input's format, where its name does not tell")
    text_column: str = Field("text", description="the column or key that holds the text")
    id_column: str = Field("id", description="the column or key that holds the id")
    encoding: str = Field("utf-8", description="the encoding of files that do not declare one")
    annotator: str = Field(
        "auto",
        description="auto, builtin, stanza, none, or a folder from train. auto takes the input's "
        "own trees, else builtin for English, else Stanza",
    )
    language: str = Field("en", description="the text's language code")
    other_languages: Literal["skip", "score"] = Field(
        "skip", description="whether a model of English scores sentences that are not English"
    )
    stanza_dir: str | None = Field(
        None, description="a folder of Stanza models, in place of Stanza's hub"
    )
    mentions: MentionSource = Field(
        "given",
        description="given: the input's entities where it has them, else the annotator's; found: "
        "the annotator's; both; given-only",
    )
    model: str | None = Field(
        None,
        description="general (the default for English), general-large, semeval, ehealth, none, a "
        "folder or URL from train, or a hub id",
    )
    threshold: float | None = Field(
        None, ge=0, le=1, description="a fact needs a higher score (default: the model's own)"
    )
    ontology: tuple[str, ...] = Field(
        ("general",), description="general, listings, none, YAML files, or folders from train"
    )
    values: str | None = Field(
        None, description="a JSON Lines file of another tool's values, which are only grouped"
    )
    stop_after: Literal["pairs"] | None = Field(
        None, description="write the distance columns and stop"
    )
    device: Device = Field("auto", description="auto takes a GPU where a worker has one")
    accelerator: str = Field(
        "type:nvidia-l4;count:1;install-nvidia-driver",
        min_length=1,
        description="with --device cuda on a cluster, the GPU that scoring and training ask for",
    )
    precision: Precision = Field(
        "auto", description="auto is int8 on a CPU and half precision on a GPU"
    )
    max_reject_fraction: float = Field(
        0.05, ge=0, le=1, description="with more rejects than this, the exit status is not zero"
    )

    @field_validator("ontology", mode="before")
    @classmethod
    def _one_or_several(cls, names: Any) -> Any:
        return [_spelt(each) for each in ([names] if isinstance(names, str | PathLike) else names)]

    @field_validator("annotator", "stanza_dir", "model", "values", mode="before")
    @classmethod
    def _path_or_name(cls, name: object) -> object:
        return _spelt(name)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError as error:
            raise ValueError(f"{name} is no text encoding, such as utf-8 or cp1252") from error
        return codecs.lookup(name).name

    @field_validator("format", "language")
    @classmethod
    def _lower_case(cls, name: str | None) -> str | None:
        return name and name.lower()

    def on_cpu(self) -> Self:
        return self.model_copy(update={"device": "cpu"})

    def without_model(self) -> Self:
        return self.model_copy(update={"model": NONE})

    @property
    def is_english(self) -> bool:
        return self.language.replace("_", "-").split("-")[0] in ("en", "eng", "english")

    @property
    def language_code(self) -> str:
        """The language as cards and Stanza name it: every spelling of English is `en`."""
        return "en" if self.is_english else self.language
