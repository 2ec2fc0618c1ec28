"""Checks for formats that bring their own words and trees."""

from schemas.document import word_spans
from schemas.errors import BadInput


def align(tokens: list[tuple[str, list[str]]], text: str) -> list[tuple[int, int]] | None:
    """Returns each word's offsets, or None if the tokens do not spell the text.

    Each token comes with its words.
    """
    spans = []
    position = 0
    for token, words in tokens:
        start = text.find(token, position)
        if start < 0 or text[position:start].strip():
            return None
        position = start + len(token)
        spans += word_spans(token, words, start)
    return spans


def check_tree(heads: list[int]) -> None:
    """Refuses heads (from 1, root 0) that do not lead every word to the root."""
    rooted = {0}
    for start in range(1, len(heads) + 1):
        path = set()
        word = start
        while word not in rooted:
            path.add(word)
            head = heads[word - 1]
            if not 0 <= head <= len(heads):
                raise BadInput(f"word {word} has the head {head}, which is not in its sentence")
            if head in path:
                raise BadInput(f"the heads form a cycle through word {word}")
            word = head
        rooted |= path
