"""Finds many strings in a text at once, whatever white space lies between their words."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from ahocorasick_rs import AhoCorasick

_LONG_SPACE = re.compile(r"^\s+|\s{2,}")


class Strings:
    def __init__(self, strings: Iterable[str]) -> None:
        self.strings = list(dict.fromkeys(filter(None, map(collapsed, strings))))
        self._automaton = AhoCorasick(self.strings)

    def places(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Yields every match, overlapping ones too, with its offsets in the text as it is."""
        runs = [match.span() for match in _LONG_SPACE.finditer(text)]
        removed = list(accumulate((end - start - (start > 0) for start, end in runs), initial=0))
        after = [end - lost for (_, end), lost in zip(runs, removed[1:], strict=True)]

        def restored(offset: int) -> int:
            return offset + removed[bisect_right(after, offset)]

        matches = self._automaton.find_matches_as_indexes(collapsed(text), overlapping=True)
        for number, start, end in matches:
            yield self.strings[number], restored(start), restored(end - 1) + 1


class Terms:
    """Matches whole words, the longest first. A term in capitals, such as IT, keeps its case."""

    def __init__(self, terms: Sequence[str]) -> None:
        self._strings = Strings(map(_folded, terms))
        self._any_case = {collapsed(_folded(term)) for term in terms if not _keeps_case(term)}
        self._exact = {collapsed(term) for term in terms}

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        reach = 0
        found = sorted(self._strings.places(_folded(text)), key=lambda each: (each[1], -each[2]))
        for term, start, end in found:
            if (
                start >= reach
                and not (_is_inside_word(text, start) or _is_inside_word(text, end))
                and (term in self._any_case or collapsed(text[start:end]) in self._exact)
            ):
                reach = end
                yield start, end


def collapsed(text: str) -> str:
    return " ".join(text.split())


def _keeps_case(term: str) -> bool:
    return term.isupper() and len(term) <= 3


def _folded(text: str) -> str:
    """Keeps every offset: İ is the one letter whose lower case is longer."""
    return text.replace("İ", "i").replace("’", "'").lower()


def _is_inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()
