"""Phrase trees projected from dependency trees, and the seven prunings of the survey's Table 3."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from model.kernels.examples import Parse
from schemas.kernels import Pruning

BASE = "BNP"
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")
_LABELS = {"VERB": "VP", "AUX": "VP", "ADJ": "ADJP", "ADV": "ADVP"}
# A head takes its dependents in layers, from the inside out. Others join at `_MODIFIERS`.
_MODIFIERS = 1
_LAYERS = {
    **dict.fromkeys(["det", "amod", "compound", "nummod", "flat", "nmod:poss"], 0),
    "case": 2,
    **dict.fromkeys(["cop", "aux"], 3),
    **dict.fromkeys(["nsubj", "csubj", "expl", "mark"], 4),
}
_OUTER_LABELS = "PP", "VP", "S"


class Phrase(NamedTuple):
    """With no children, this is a part of speech over the word `first`."""

    label: str
    first: int
    last: int
    children: tuple["Phrase", ...] = ()
    is_mention: bool = False

    def words(self) -> Iterator[int]:
        if not self.children:
            yield self.first
        for child in self.children:
            yield from child.words()


def phrase_tree(parse: Parse) -> Phrase:
    return _projected(parse, parse.parents.index(-1))


def pruned(parse: Parse, pruning: Pruning) -> Phrase:
    first, last = parse.ends
    if pruning in ("CPT", "CCT", "FCPT"):
        first, last = max(first - 1, 0), min(last + 1, len(parse.tokens) - 1)
    tree = phrase_tree(parse)
    # Where arcs cross, a phrase can reach around a mention that it does not hold.
    wanted = {first, last, *parse.ends}
    while not tree.is_mention and (inner := [e for e in tree.children if wanted <= {*e.words()}]):
        (tree,) = inner
    if pruning == "MCT":
        return tree
    (tree,) = _between(tree, first, last)
    if pruning in ("CT", "CCT"):
        return _spliced(tree, lambda each: each.label != BASE)
    if pruning in ("FPT", "FCPT"):
        return _spliced(tree, lambda each: len(each.children) == 1)
    return tree


def _projected(parse: Parse, head: int) -> Phrase:
    token = parse.tokens[head]
    is_nominal = bool(token.role) or token.upos in _NOMINAL
    layers: list[list[int]] = [[] for _ in range(max(_LAYERS.values()) + 1)]
    left = [each for each in reversed(parse.children[head]) if each < head]
    for side in (left, parse.children[head][len(left) :]):
        # The layer never falls on the way out from the head, so that the words keep their order.
        layer = 0 if is_nominal else _MODIFIERS
        for child in side:
            deprel = parse.tokens[child].deprel
            own = _LAYERS.get(deprel, _LAYERS.get(deprel.partition(":")[0], _MODIFIERS))
            layer = max(layer, own)
            layers[layer].append(child)

    phrase = Phrase(token.upos, head, head)
    if token.role:
        phrase = Phrase(f"E{token.role}-{token.type}", head, head, (phrase,), is_mention=True)
    labels = BASE, "NP" if is_nominal else _LABELS.get(token.upos, "XP"), *_OUTER_LABELS
    for label, members in zip(labels, layers, strict=True):
        if members or (label == BASE and is_nominal):
            inner = {each: _projected(parse, each) for each in members} | {head: phrase}
            phrase = _over(label, tuple(inner[each] for each in sorted(inner)))
    return phrase


def _over(label: str, children: tuple[Phrase, ...]) -> Phrase:
    first, last = min(each.first for each in children), max(each.last for each in children)
    return Phrase(label, first, last, children)


def _between(phrase: Phrase, first: int, last: int) -> tuple[Phrase, ...]:
    """The phrase without the words outside a span; nothing if it has none inside."""
    if first <= phrase.first and phrase.last <= last:
        return (phrase,)
    kept = tuple(part for each in phrase.children for part in _between(each, first, last))
    return (_over(phrase.label, kept),) if kept else ()


def _spliced(phrase: Phrase, is_spare: Callable[[Phrase], bool]) -> Phrase:
    """Puts the children of spare phrases in their place. Words, mentions and the root stay."""
    children: list[Phrase] = []
    for child in phrase.children:
        rest = _spliced(child, is_spare)
        goes = child.children and not child.is_mention and is_spare(child)
        children += rest.children if goes else [rest]
    return phrase._replace(children=tuple(children))
