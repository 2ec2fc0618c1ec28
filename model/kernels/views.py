"""What each kernel sees of an example. Sections are those of the survey that docs/kernels.md names.

Trained models depend on these, so add a view rather than change one.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from model.kernels import recurrences
from model.kernels.examples import Parse, Token
from model.kernels.nodes import Node
from model.kernels.phrases import Phrase, pruned
from schemas.kernels import Term, View

# A bag's nodes match by a number below this, each of which has its columns in a linear model.
BAG_SLOTS = 4
# Words that are further before or after the two mentions have decayed to nothing.
_CONTEXT = 8
_OUTER_WORDS = 2


def _word(token: Token, match: object = None) -> Node:
    return Node(match, token.word, (token.upos, token.type))


def _shallow(parse: Parse, term: Term) -> list[Node]:
    """Section 4.1: chunks, each with its type, its role and its head's text, over its modifiers."""

    def chunk(phrase: Phrase) -> Node:
        tokens = [parse.tokens[each] for each in phrase.words()]
        head = max(reversed(tokens), key=lambda token: token.role)
        others = [each for each in tokens if each is not head and each.upos != "DET"]
        children = [Node((each.type or each.upos, each.role), each.word) for each in others]
        return Node((head.type or phrase.label, head.role), head.word, children=children)

    tree = pruned(parse, "CCT")
    return [Node(parse.is_forward, children=[chunk(each) for each in tree.children or [tree]])]


def _dependency(parse: Parse, term: Term) -> list[Node]:
    """Section 4.2: the smallest subtree with both mentions. Class, type and role must match."""

    def node(word: int) -> Node:
        token = parse.tokens[word]
        match = token.type or token.upos, token.role, parse.is_forward
        children = [node(each) for each in parse.children[word]]
        return Node(match, token.word, (token.upos, token.deprel), children)

    return [node(parse.branches()[0][-1])]


def _subtree_words(parse: Parse, term: Term) -> list[Node]:
    """K2 of section 4.2: the same subtree without its structure."""
    words = [parse.branches()[0][-1]]
    for word in words:
        words += parse.children[word]
    tokens = (parse.tokens[word] for word in words)
    return [_word(token, token.role or (0, parse.is_forward)) for token in tokens]


def _path(parse: Parse, term: Term) -> list[Node]:
    """Section 4.3: words and arcs in turn. Arcs get the prepositions, which UD keeps off it."""
    up, down = parse.branches()
    nodes = [_word(parse.tokens[parse.subject])]
    for before, word in pairwise(up + down[-2::-1]):
        is_rising = parse.parents[before] == word
        lower = before if is_rising else word
        tags = "arc", parse.tokens[lower].deprel
        nodes += [Node(is_rising, _preposition(parse, lower), tags), _word(parse.tokens[word])]
    return nodes


def _preposition(parse: Parse, word: int) -> str | None:
    tokens = (parse.tokens[each] for each in reversed(parse.children[word]))
    return next((token.word for token in tokens if token.deprel in ("case", "mark")), None)


def _subsequence(parse: Parse, term: Term) -> list[Node]:
    """Section 4.4: the mentions, then the words before, between and (backwards) after them."""
    tokens, (first, last) = parse.tokens, parse.ends
    stretches = (
        tokens[max(first - _CONTEXT, 0) : first],
        tokens[first + 1 : last],
        tokens[last + 1 : last + 1 + _CONTEXT][::-1],
    )
    mentions = [_word(tokens[each], tokens[each].role) for each in (first, last)]
    return mentions + [Node(None, children=list(map(_word, each))) for each in stretches]


def _phrases(parse: Parse, term: Term) -> list[Node]:
    """Section 4.5: a phrase matches by its production."""

    def node(phrase: Phrase) -> Node:
        match = phrase.label, *(each.label for each in phrase.children)
        word = None if phrase.children else parse.tokens[phrase.first].word
        return Node(match, word, children=[node(each) for each in phrase.children])

    return [node(pruned(parse, term.pruning))]


def _entities(parse: Parse, term: Term) -> list[Node]:
    """Eq. 12."""
    return [_word(parse.tokens[parse.subject], 0), _word(parse.tokens[parse.object], 1)]


def _between_words(parse: Parse, term: Term) -> list[Node]:
    first, last = parse.ends
    slot = int(parse.is_forward)
    gap = Node(slot, tags=(min(last - first, 6),))
    return [gap, *(Node(slot, each.word) for each in parse.tokens[first + 1 : last])]


def _path_words(parse: Parse, term: Term) -> list[Node]:
    """The path's shape, and its words and prepositions on each side of its top."""
    up, down = parse.branches()
    shape = tuple(tuple(parse.tokens[each].deprel for each in side[:-1]) for side in (up, down))
    nodes = [Node(2 + parse.is_forward, tags=(shape,))]
    if len(up) > 1 < len(down):
        nodes.append(Node(2 + parse.is_forward, parse.tokens[up[-1]].word))
    for slot, side in enumerate((up, down)):
        nodes += [Node(slot, parse.tokens[each].word) for each in side[1:-1]]
        nodes += [Node(slot, _preposition(parse, n), (parse.tokens[n].deprel,)) for n in side[:-1]]
    return nodes


def _outer_words(parse: Parse, term: Term) -> list[Node]:
    tokens, (first, last) = parse.tokens, parse.ends
    sides: Iterable[Sequence[Token]] = (
        tokens[max(first - _OUTER_WORDS, 0) : first],
        tokens[last + 1 : last + 1 + _OUTER_WORDS],
    )
    slots = enumerate(sides, 2 * parse.is_forward)
    return [Node(slot, token.word) for slot, side in slots for token in side]


# Each view's nodes, and the recurrence that compares them.
VIEWS: dict[View, tuple[Callable[[Parse, Term], list[Node]], int]] = {
    "shallow": (_shallow, recurrences.SUBTREES),
    "dependency": (_dependency, recurrences.SUBTREES),
    "subtree_words": (_subtree_words, recurrences.BAG),
    "path": (_path, recurrences.PATH),
    "subsequence": (_subsequence, recurrences.SUBSEQUENCES),
    "phrases": (_phrases, recurrences.CONVOLUTION),
    "entities": (_entities, recurrences.BAG),
    "between_words": (_between_words, recurrences.BAG),
    "path_words": (_path_words, recurrences.BAG),
    "outer_words": (_outer_words, recurrences.BAG),
}
