"""Loads the ontologies that `--ontology` names into one."""

from collections.abc import Sequence

import fsspec
import yaml

from model.store import SHIPPED
from schemas.errors import RelweaveError, explain
from schemas.ontology import Concept, Ontology
from schemas.settings import NONE


def load_ontology(names: Sequence[str]) -> Ontology:
    shipped = {path.stem: str(path) for path in sorted((SHIPPED / "ontologies").glob("*.yaml"))}
    concepts: dict[str, Concept] = {}
    for name in dict.fromkeys(names):
        if name == NONE:
            continue
        try:
            filesystem, path = fsspec.url_to_fs(shipped.get(name, name))
            loaded = Ontology.model_validate(yaml.safe_load(filesystem.cat_file(path))).concepts
        except FileNotFoundError as error:
            raise RelweaveError(
                f"There is no ontology {name!r}. Give a YAML file, or one of {', '.join(shipped)}"
            ) from error
        except (OSError, ImportError, ValueError, yaml.YAMLError) as error:
            raise RelweaveError(f"The ontology {name}: {explain(error)}") from error
        if twice := loaded.keys() & concepts.keys():
            raise RelweaveError(f"The ontology {name} defines {min(twice)!r} a second time")
        concepts |= loaded
    return Ontology(concepts=concepts)
