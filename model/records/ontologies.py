"""Loads what `--ontology` names: shipped ontologies, YAML files and trained folders."""

import difflib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import fsspec
import yaml

from model import store
from schemas.card import RecordsCard
from schemas.document import standard_type
from schemas.errors import RelweaveError, explain
from schemas.ontology import Concept, JobOntology, Ontology, OntologyPart, Property
from schemas.settings import NONE

_SHIPPED = {path.stem: str(path) for path in sorted((store.SHIPPED / "ontologies").glob("*.yaml"))}
_USUAL_KEYS = ("name", "title")


class _Loader(yaml.SafeLoader):
    """Keeps `No` and `007` as they are written, and refuses a repeated key."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [each for each in resolvers if each[0].endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise ValueError(f"line {key.start_mark.line + 1} repeats the key {key.value!r}")
            seen.add(str(key.value))
        return node


def load_ontology(names: Sequence[str], relations: Collection[str] | None = None) -> JobOntology:
    """`relations` are the scoring model's labels, which a user's own file is checked against."""
    parts: list[OntologyPart] = []
    for name in dict.fromkeys(name for name in names if name != NONE):
        part = _load_part(name)
        if twice := part.concepts.keys() & {each for other in parts for each in other.concepts}:
            raise RelweaveError(f"The ontology {name} defines {min(twice)!r} a second time")
        if relations is not None and name not in _SHIPPED:
            _check_relations(name, part, relations)
        parts.append(part)
    return JobOntology(parts=parts)


def _load_part(name: str) -> OntologyPart:
    try:
        filesystem, path = fsspec.url_to_fs(_SHIPPED.get(name, name))
        if filesystem.isfile(path):
            with filesystem.open(path, "rb") as file:
                content = yaml.load(file, _Loader)
            return OntologyPart(concepts=Ontology.model_validate(content).concepts)
        is_folder = filesystem.isdir(path)
    except (OSError, ImportError, ValueError, RecursionError, yaml.YAMLError) as error:
        advice = ". Put a pattern in single quotes" * ("escape character" in str(error))
        raise RelweaveError(f"The ontology {name}: {explain(error)}{advice}") from error
    if not is_folder:
        raise RelweaveError(
            f"There is no ontology {name!r}. Give a YAML file, a folder from train, or one of "
            + ", ".join(_SHIPPED)
        )
    folder = name if "://" in name else path
    card = store.card_of(store.model_folder(folder), RecordsCard)
    return OntologyPart(concepts=card.ontology.concepts, folder=folder)


def _check_relations(name: str, ontology: Ontology, known: Collection[str]) -> None:
    for concept_name, concept in ontology.concepts.items():
        for property_name, spec in concept.properties.items():
            for key in ("relation", "inverse_relation"):
                if (label := getattr(spec, key)) and label not in known:
                    nearest = difflib.get_close_matches(label, known, n=1) or known
                    raise RelweaveError(
                        f"The ontology {name}: concepts.{concept_name}.properties.{property_name}."
                        f"{key}: the model has no relation {label!r}. Use {' or '.join(nearest)}"
                    )


def idle_rules(ontology: JobOntology, types: Collection[str], *, is_scored: bool) -> Iterator[str]:
    """Yields what can find nothing in this job. `types` are the annotator's, if they are known."""
    shipped = load_ontology(list(_SHIPPED)).concepts
    for name, concept in ontology.concepts.items():
        for key, spec in concept.properties.items() if shipped.get(name) != concept else ():
            if spec.relations and not is_scored:
                yield f"{name}.{key} needs a relation, but no model scores any"
            for type_ in spec.entity:
                if types and standard_type(type_) not in map(standard_type, types):
                    yield f"{name}.{key}: the annotator finds no {type_}, only {', '.join(types)}"


def ontology_for(ontology: JobOntology, named: Iterable[tuple[str, str]]) -> JobOntology:
    """Keeps the concepts that given values name, and adds the concepts and properties it lacks."""
    wanted: dict[str, dict[str, Property]] = {}
    for concept, name in named:
        wanted.setdefault(concept, {})[name] = Property(multiple=True)
    declared = {name: concept for name, concept in ontology.concepts.items() if name in wanted}
    concepts: dict[str, Concept] = {}
    undeclared: dict[str, Property] = {}
    for concept, properties in wanted.items():
        key = next((name for name in properties if name.lower() in _USUAL_KEYS), None)
        known = declared[concept].properties if concept in declared else {}
        known = known or ({key: Property()} if key else {})
        added = {name: spec for name, spec in properties.items() if name not in known}
        concepts[concept] = Concept(properties=known | added)
        undeclared |= added
    parts = [
        OntologyPart(concepts={name: concepts.pop(name) for name in kept}, folder=part.folder)
        for part in ontology.parts
        if (kept := [name for name in part.concepts if name in concepts])
    ]
    parts += [OntologyPart(concepts=concepts)] if concepts else []
    lists = {
        n for each in declared.values() for n, spec in each.properties.items() if spec.multiple
    }
    return JobOntology(parts=parts, undeclared=[name for name in undeclared if name not in lists])
