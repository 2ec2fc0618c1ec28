"""A cache for what is worked out from a word, since most words of a corpus recur."""

from collections.abc import Callable
from functools import lru_cache
from typing import Concatenate, ParamSpec, TypeVar

More = ParamSpec("More")
Result = TypeVar("Result")

# Together, these bound the cache's size.
_MOST_WORDS, _LONGEST_WORD = 100_000, 32


def remembering_words(
    work: Callable[Concatenate[str, More], Result],
) -> Callable[Concatenate[str, More], Result]:
    cached: Callable[..., Result] = lru_cache(_MOST_WORDS)(work)

    def recall(word: str, /, *args: More.args, **kwargs: More.kwargs) -> Result:
        return (cached if len(word) <= _LONGEST_WORD else work)(word, *args, **kwargs)

    return recall
