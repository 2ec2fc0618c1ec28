"""Concepts, their properties, and how the values of each are found."""

import difflib
import re
from typing import Annotated, Any, Literal, Self

import pyarrow as pa
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import InitErrorDetails

from schemas.tables import INSTANCES, column

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _listed(names: Any) -> Any:
    if isinstance(names, str) and "," in names:
        raise ValueError(f"write several as a list, [{names}], and one with a comma as ['{names}']")
    return [names] if isinstance(names, str) else names


Names = Annotated[list[Name], BeforeValidator(_listed)]
Kind = Literal["title", "business", "address", "phone", "email", "url", "price", "date", "hours"]
# These have no fixed form, so a shipped tagger finds them.
FREE_KINDS = ("business", "address", "hours")


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        keys = list(cls.model_fields)
        if not isinstance(given, dict | None):
            raise ValueError(f"expected keys and their values, such as `{keys[0]}: ...`")
        for key in given or {}:
            if key not in keys:
                nearest = difflib.get_close_matches(str(key).lower(), keys, n=1) or keys
                cause = ValueError(f"there is no such key. Use {' or '.join(nearest)}")
                fault = InitErrorDetails(
                    type="value_error", loc=(str(key),), input=given, ctx={"error": cause}
                )
                raise ValidationError.from_exception_data(cls.__name__, [fault])
        return given or {}


class Property(_Strict):
    kind: Kind | None = None
    labels: Names = []
    pattern: re.Pattern[str] | None = None
    terms: Names = []
    entity: Names = []
    relation: Name | None = None
    inverse_relation: Name | None = None
    ignore: Names = []

    multiple: bool = False
    required: bool = False
    # Found without a label, a weak value may join a record, but is not enough to make one.
    weak: bool = False

    @field_validator("kind", mode="before")
    @classmethod
    def _any_spelling(cls, kind: Any) -> Any:
        return kind.lower().replace("-", "") if isinstance(kind, str) else kind

    @field_validator("pattern", mode="before")
    @classmethod
    def _compiles(cls, pattern: Any) -> Any:
        try:
            return re.compile(pattern) if isinstance(pattern, str) else pattern
        except (re.error, OverflowError) as error:
            raise ValueError(f"not a regular expression: {error}") from error

    @property
    def relations(self) -> list[str]:
        return [label for label in (self.relation, self.inverse_relation) if label]

    @property
    def is_title(self) -> bool:
        return self.kind in ("title", "business")


class Concept(_Strict):
    properties: dict[Name, Property] = Field(min_length=1)
    under: Names = []

    @field_validator("properties")
    @classmethod
    def _free_names(cls, properties: dict[str, Property]) -> dict[str, Property]:
        if taken := properties.keys() & set(INSTANCES.names):
            raise ValueError(f"{min(taken)!r} is already a column of the instances table")
        return properties

    @model_validator(mode="after")
    def _key_is_no_relation(self) -> Self:
        if self.properties[self.key].relations:
            raise ValueError(
                f"the first property, {self.key!r}, names the record and cannot be a relation: "
                "put `name: {}` before it"
            )
        return self

    @property
    def key(self) -> str:
        """The first property names the instance."""
        return next(iter(self.properties))

    @property
    def has_relations(self) -> bool:
        return any(spec.relations for spec in self.properties.values())


class Ontology(_Strict):
    concepts: dict[Name, Concept] = Field(min_length=1)

    @property
    def needs_tagger(self) -> bool:
        specs = (spec for concept in self.concepts.values() for spec in concept.properties.values())
        return any(spec.kind in FREE_KINDS for spec in specs)


class OntologyPart(Ontology):
    # The model folder, if `train` learned these concepts.
    folder: str | None = None


class JobOntology(BaseModel):
    """All the ontologies of one job."""

    model_config = ConfigDict(frozen=True)

    parts: list[OntologyPart] = []
    # Properties that only `--values` names. Each is a list only if some record needs one.
    undeclared: list[str] = []

    @property
    def concepts(self) -> dict[str, Concept]:
        return {name: concept for part in self.parts for name, concept in part.concepts.items()}

    def instances_schema(self) -> pa.Schema:
        """A property's column holds lists if any concept allows it several values."""
        multiple: dict[str, bool] = {}
        for concept in self.concepts.values():
            for name, spec in concept.properties.items():
                multiple[name] = multiple.get(name, False) or spec.multiple
        properties = [
            column(name, pa.list_(pa.string()) if several else pa.string(), "A property")
            for name, several in multiple.items()
        ]
        return pa.schema([*INSTANCES, *properties])
