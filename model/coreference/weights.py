"""The shipped weights, and the table of first names that goes with them."""

import json
from functools import cache
from typing import NamedTuple

from model.store import SHIPPED

WEIGHTS_PATH = SHIPPED / "coreference.json"


class Weights(NamedTuple):
    # For each kind of pronoun, the weight of each feature.
    features: dict[str, dict[str, float]]
    # Male, female, or human for a name that both bear.
    first_names: dict[str, str]
    threshold: float


@cache
def shipped_weights() -> Weights:
    card = json.loads(WEIGHTS_PATH.read_bytes())
    names = {name: gender for gender, all_ in card["first_names"].items() for name in all_.split()}
    return Weights(card["weights"], names, card["threshold"])
