"""The errors that a user can cause and mend."""

import difflib
from collections.abc import Iterable

from pydantic import ValidationError


class RelweaveError(Exception):
    """A fault in options, models or folders. The commands print it without a traceback."""


class BadInput(ValueError):
    """A fault in one document or file. It becomes a row of `rejects`, and the job goes on."""


def unknown_option(name: str, known: Iterable[str]) -> RelweaveError:
    nearest = difflib.get_close_matches(name, known, n=1)
    return RelweaveError(
        f"There is no option {name}." + "".join(f" Did you mean {each}?" for each in nearest)
    )


def explain(error: BaseException) -> str:
    """Says in one line what went wrong, naming the key if validation failed."""
    if isinstance(error, ValidationError):
        faults = [
            ".".join(map(str, fault["loc"])) + ": " * bool(fault["loc"]) + fault["msg"]
            for fault in error.errors()[:3]
        ]
        return "; ".join(faults).replace("Value error, ", "")
    return " ".join(str(error).split()) or type(error).__name__
