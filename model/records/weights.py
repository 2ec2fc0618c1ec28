"""Stores chains and regressions: their arrays as tensors, and their names as one JSON header."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from model.records.chain import Chain
from model.records.relevance import Regression
from schemas.errors import RelweaveError, explain

_KINDS = {"chain": Chain, "regression": Regression}


def serialize(parts: Mapping[str, Chain | Regression]) -> bytes:
    arrays: dict[str, np.ndarray] = {}
    header = {}
    for name, part in parts.items():
        fields = {field: getattr(part, field) for field in part.__dataclass_fields__}
        own = {field: each for field, each in fields.items() if isinstance(each, np.ndarray)}
        arrays |= {f"{name}.{field}": np.ascontiguousarray(each) for field, each in own.items()}
        header[name] = {"kind": type(part).__name__.lower()} | fields | dict.fromkeys(own)
    return bytes(save(arrays, {"relweave": json.dumps({"parts": header})}))


def load_parts(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "numpy") as file:
            return {
                name: _KINDS[fields.pop("kind")](
                    **{
                        field: file.get_tensor(f"{name}.{field}") if each is None else each
                        for field, each in fields.items()
                    }
                )
                for name, fields in json.loads(file.metadata()["relweave"])["parts"].items()
            }
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise RelweaveError(f"{path} is damaged: {explain(error)}") from error
