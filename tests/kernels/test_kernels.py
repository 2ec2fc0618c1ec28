from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.kernels import functions, recurrences
from model.kernels.examples import MAX_DEPTH, Argument, Example, parse_of
from model.kernels.gram import compare
from model.kernels.linear import features
from model.kernels.methods import kernel_of
from model.kernels.nodes import Node, pack
from model.kernels.phrases import phrase_tree, pruned
from model.kernels.views import VIEWS
from model.kernels.word_classes import word_vectors
from schemas.card import EncoderSpec
from schemas.kernels import KERNEL_METHODS, KernelOptions, Pruning, Term
from tests.kernels import enumeration

ENUMERATIONS = {
    recurrences.BAG: enumeration.bag,
    recurrences.PATH: enumeration.path,
    recurrences.SUBTREES: enumeration.subtrees,
    recurrences.CONVOLUTION: enumeration.convolution,
    recurrences.SUBSEQUENCES: enumeration.subsequences,
}
VARIANTS = [
    *((method, {}) for method in KERNEL_METHODS),
    *(("tree-kernel", {"subtrees": each}) for each in ("contiguous", "sparse")),
    *(("dependency-kernel", {"variant": f"K{n}"}) for n in range(5)),
    *(("composite-kernel", {"pruning": each}) for each in get_args(Pruning)),
    *(("composite-kernel", {"combination": each}) for each in ("linear", "polynomial")),
    ("subsequence-kernel", {"max_length": 4}),
]


@st.composite
def examples(draw, longest=6):
    """Any tree, crossing arcs and several roots included, and any two spans, nested ones too."""
    length = draw(st.integers(2, longest))
    order = draw(st.permutations(range(1, length + 1)))
    heads = {
        word: draw(st.sampled_from([*order[:n], *order[:n], 0])) for n, word in enumerate(order)
    }

    def column(*values):
        return draw(st.lists(st.sampled_from(values), min_size=length, max_size=length))

    def argument():
        start = draw(st.integers(0, length - 1))
        stop = min(start + draw(st.sampled_from([1, 1, 2])), length)
        return Argument(start, stop, draw(st.sampled_from("AAB")))

    return Example(
        column("cat", "dog", "in"),
        column("NOUN", "NOUN", "VERB"),
        [heads[word] for word in sorted(heads)],
        column("amod", "obl", "case", "nsubj"),
        argument(),
        argument(),
    )


def raw(recurrence, x, y, **options):
    left, right = pack([x]), pack([y])
    same = [[a == b and a is not None for b in (None, *right.words)] for a in (None, *left.words)]
    term, columns = Term(view="path", **options), np.array([[0, 1]])
    return compare(recurrence, left, right, np.array(same, np.float32), term, columns).item()


@pytest.mark.parametrize(("method", "options"), VARIANTS)
@settings(max_examples=20)
@given(st.lists(examples(), min_size=1, max_size=4))
def test_a_kernel_equals_the_enumeration_of_its_patterns(method, options, found):
    options = KernelOptions(word_classes=0, **options)
    kernel = kernel_of(method, options)
    expected = 0
    for term in kernel.terms:
        nodes_of, recurrence = VIEWS[term.view]
        seen = [nodes_of(parse_of(each), term) for each in found]
        values = np.array([[ENUMERATIONS[recurrence](x, y, term) for y in seen] for x in seen])
        expected += term.weight * (values if term.degree == 1 else (values + 1.0) ** term.degree)
    if kernel.degree > 1:
        expected = ((expected + 1) / 2) ** kernel.degree
    matrix = functions.gram_matrix(method, found, list(found), options, normalise=False)
    np.testing.assert_allclose(matrix, expected, rtol=1e-9)


def nodes(children):
    return st.builds(Node, st.sampled_from("aab"), st.sampled_from("xy"), st.just(()), children)


trees = nodes(st.lists(nodes(st.lists(nodes(st.just(())), max_size=3)), min_size=2, max_size=5))


@given(trees, trees, st.booleans(), st.floats(0.1, 1))
def test_subtrees_of_wide_trees_equal_their_enumeration(x, y, sparse, decay):
    expected = enumeration.subtrees([x], [y], Term(view="shallow", sparse=sparse, decay=decay))
    assert raw(recurrences.SUBTREES, [x], [y], sparse=sparse, decay=decay) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("method", KERNEL_METHODS)
@settings(max_examples=15)
@given(st.lists(examples(9), min_size=2, max_size=12))
def test_a_kernel_with_word_classes_is_symmetric_and_positive_semi_definite(method, found):
    matrix = functions.gram_matrix(method, found, list(found))
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-5)
    np.testing.assert_allclose(matrix, functions.gram_matrix(method, found, found), atol=1e-5)
    assert np.linalg.eigvalsh(matrix).min() > -1e-5


@settings(max_examples=15)
@given(st.lists(examples(9), min_size=1, max_size=6))
def test_the_linear_models_features_give_its_kernel(found):
    rows = features(kernel_of("features", KernelOptions()), found, word_vectors(EncoderSpec()))
    rows = rows[:, np.unique(rows.indices)].toarray()
    np.testing.assert_allclose(rows @ rows.T, functions.feature_kernel(found, found), atol=1e-5)


@pytest.mark.parametrize("decay", [0.3, 0.5, 1.0])
def test_the_worked_polynomial_of_equation_6(decay):
    def scientist(name, place):
        at = Node(("Prep", None), "at", children=[Node(("Entity", "affiliation"), place)])
        return [
            Node(("Person", "member"), name),
            Node(("Verb", None), "be"),
            Node(("PNP", None), "scientist", children=[at]),
        ]

    def kernel(x, y):
        return raw(recurrences.SUBTREES, [x], [y], sparse=True, decay=decay)

    one, two = scientist("John Smith", "Hardcom"), scientist("James Brown", "University")
    square = decay**2
    expected = square + 2 * square**2 + square**3
    expected += (square + square**2 + 2 * square**3) * kernel(one[2], two[2])
    found = kernel(Node("Sentence", children=one), Node("Sentence", children=two))
    assert found == pytest.approx(expected)


def test_the_worked_path_kernel_is_18():
    def path(noun, noun_tag, place):
        def arc(direction):
            return Node(direction, tags=("arc",))

        his, in_ = Node(None, "his", ("PRP", "PERSON")), Node(None, "in", ("IN",))
        words = Node(None, noun, (noun_tag, "Noun")), Node(None, place, ("NNP", "Noun", "LOCATION"))
        return [his, arc("up"), words[0], arc("down"), in_, arc("down"), words[1]]

    one, two = path("actions", "NNS", "Brcko"), path("arrival", "NN", "Beijing")
    assert raw(recurrences.PATH, one, two) == 18
    assert raw(recurrences.PATH, one, two[:5]) == 0


def sentence(text, subject, object_):
    words, upos, heads, deprels = zip(*(each.split("/") for each in text.split()), strict=True)
    spans = (Argument(words.index(each), words.index(each) + 1, "X") for each in (subject, object_))
    return Example(words, upos, list(map(int, heads)), deprels, *spans)


LEAK = sentence(
    "then/ADV/4/advmod old/ADJ/3/amod pipes/NOUN/4/nsubj leak/VERB/0/root into/ADP/7/case "
    "the/DET/7/det river/NOUN/4/obl daily/ADV/4/advmod here/ADV/4/advmod",
    "pipes",
    "river",
)


@pytest.mark.parametrize(
    ("pruning", "expected"),
    [
        ("MCT", "S(then BNP(old E1-X(pipes)) VP(leak PP(into BNP(the E2-X(river))) daily here))"),
        ("PT", "S(BNP(E1-X(pipes)) VP(leak PP(into BNP(the E2-X(river)))))"),
        ("CT", "S(BNP(E1-X(pipes)) leak into BNP(the E2-X(river)))"),
        ("CPT", "S(BNP(old E1-X(pipes)) VP(leak PP(into BNP(the E2-X(river))) daily))"),
        ("CCT", "S(BNP(old E1-X(pipes)) leak into BNP(the E2-X(river)) daily)"),
        ("FPT", "S(E1-X(pipes) VP(leak PP(into BNP(the E2-X(river)))))"),
        ("FCPT", "S(BNP(old E1-X(pipes)) VP(leak PP(into BNP(the E2-X(river))) daily))"),
    ],
)
def test_the_seven_prunings(pruning, expected):
    def drawn(phrase):
        inner = " ".join(map(drawn, phrase.children))
        return f"{phrase.label}({inner})" if inner else LEAK.words[phrase.first]

    assert drawn(pruned(parse_of(LEAK), pruning)) == expected


@given(examples(12), st.sampled_from(get_args(Pruning)))
def test_a_phrase_tree_has_each_word_once_and_a_pruning_keeps_both_mentions(example, pruning):
    parse = parse_of(example)
    assert sorted(phrase_tree(parse).words()) == list(range(len(parse.tokens)))
    assert {parse.subject, parse.object} <= set(pruned(parse, pruning).words())


@pytest.mark.parametrize("method", KERNEL_METHODS)
def test_a_kernel_tells_subject_from_object(method):
    turned = LEAK._replace(subject=LEAK.object, object=LEAK.subject)
    own, other = functions.gram_matrix(method, [LEAK], [LEAK, turned])[0]
    assert other < 0.9 * own


def test_word_classes_bring_like_words_together():
    others = [
        LEAK._replace(words=[{"river": word}.get(each, each) for each in LEAK.words])
        for word in ("stream", "senator")
    ]
    like, unlike = functions.path_kernel([LEAK], others)[0]
    assert like > unlike
    like, unlike = functions.path_kernel([LEAK], others, KernelOptions(word_classes=0))[0]
    assert like == unlike


@pytest.mark.parametrize("method", KERNEL_METHODS)
@pytest.mark.parametrize("heads", [range(600), [0, *[1] * 599]], ids=["deep", "wide"])
def test_a_huge_tree_gives_finite_values(method, heads):
    columns = ["of"] * 600, ["NOUN"] * 600, list(heads), ["nmod"] * 600
    huge = Example(*columns, Argument(0, 1), Argument(599, 600))
    assert len(parse_of(huge).branches()[1]) <= MAX_DEPTH + 1
    assert np.isfinite(functions.gram_matrix(method, [huge, LEAK], [huge, LEAK])).all()


def test_more_rows_than_a_block_and_none():
    many = [LEAK._replace(object=Argument(n % 9, n % 9 + 1)) for n in range(300)]
    matrix = functions.tree_kernel(many, many)
    np.testing.assert_allclose(matrix, np.tile(matrix[:9, :9], (34, 34))[:300, :300], atol=1e-6)
    assert functions.tree_kernel([], many).shape == (0, 300)
    assert functions.tree_kernel(many, []).shape == (300, 0)
