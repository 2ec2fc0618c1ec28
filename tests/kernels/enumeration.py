"""The kernels as the survey defines them: by listing every pattern. Each takes lists of nodes."""

from collections import Counter
from itertools import combinations, product
from math import prod


def similarity(a, b):
    tags = sum(x == y and x is not None for x, y in zip(a.tags, b.tags, strict=False))
    return tags + (a.word is not None and a.word == b.word)


def index_pairs(x, y, length):
    return product(combinations(range(len(x)), length), combinations(range(len(y)), length))


def spread(indices):
    return indices[-1] - indices[0] + 1


def bag(x, y, term):
    return sum(similarity(a, b) for a, b in product(x, y) if a.match == b.match)


def path(x, y, term):
    """Counts the features in common, each of which takes one value from every node."""

    def expanded(nodes):
        values = (
            [
                (node.match, *each)
                for each in enumerate((node.word, *node.tags))
                if each[1] is not None
            ]
            for node in nodes
        )
        return set(product(*values))

    return len(expanded(x) & expanded(y))


def subtrees(x, y, term):
    (a,), (b,) = x, y
    if a.match != b.match:
        return 0
    total = similarity(a, b)
    for length in range(1, len(a.children) + 1):
        for i, j in index_pairs(a.children, b.children, length):
            pairs = [(a.children[p], b.children[q]) for p, q in zip(i, j, strict=True)]
            is_allowed = term.sparse or spread(i) == spread(j) == length
            if is_allowed and all(one.match == two.match for one, two in pairs):
                inner = sum(subtrees([one], [two], term) for one, two in pairs)
                total += term.decay ** (spread(i) + spread(j)) * inner
    return total


def convolution(x, y, term):
    """Eq. 13 and 14. A fragment is known by its productions, and decays with their number."""

    def rooted(node):
        if not node.children:
            return [((node.match, node.word), 1)]
        below = product(*([(None, 0), *rooted(each)] for each in node.children))
        return [
            ((node.match, *(name for name, _ in parts)), 1 + sum(size for _, size in parts))
            for parts in below
        ]

    def fragments(node):
        return sum(map(fragments, node.children), Counter(rooted(node)))

    one, two = fragments(x[0]), fragments(y[0])
    return sum(count * two[each] * term.decay ** each[1] for each, count in one.items())


def subsequences(x, y, term):
    """Eq. 9 to 11."""

    def common(stretch, length, decay):
        s, t = x[stretch].children, y[stretch].children
        return sum(
            prod(similarity(s[p], t[q]) for p, q in zip(i, j, strict=True))
            * decay ** (len(s) + len(t) - i[0] - j[0] if length else 0)
            for i, j in index_pairs(s, t, length)
        )

    if x[0].match != y[0].match:
        return 0
    most, decay = term.max_length, term.decay
    ends = similarity(x[0], y[0]) * similarity(x[1], y[1])
    ends *= decay ** (len(x[3].children) + 2 + len(y[3].children) + 2)
    between = [ends * common(3, i, 1) for i in range(most + 1)]
    return sum(between) + sum(
        between[i] * common(side, j, decay)
        for side in (2, 4)
        for i in range(most)
        for j in range(1, most - i + 1)
    )
