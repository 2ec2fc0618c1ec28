"""The options of the kernel methods, made from `KernelOptions`."""

import argparse
from typing import Any

from pipelines.options import choices_of
from schemas.kernels import KernelOptions

_OWN = {name: field for name, field in KernelOptions.model_fields.items() if field.description}
_SPECIAL: dict[str, dict[str, Any]] = {
    "two_stage": {"action": "store_const", "const": True},
    "kernels": {"nargs": "+", "action": "extend", "metavar": "NAME=WEIGHT"},
}


def add_kernel_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("kernel methods (docs/kernels.md has each one's defaults)")
    for name, field in _OWN.items():
        kind = _SPECIAL.get(name, {"choices": choices_of(field)})
        group.add_argument(f"--{name}", help=field.description, **kind)


def given_kernel_options(arguments: argparse.Namespace) -> dict[str, Any]:
    given = {name: value for name in _OWN if (value := getattr(arguments, name)) is not None}
    if "kernels" in given:
        parts = (each.partition("=") for each in given["kernels"])
        given["kernels"] = {name: weight or 1 for name, _, weight in parts}
    return given
