"""The learned value finder: one chain tags tokens with properties, and one gives the concepts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model.records.chain import Chain, Sequences, column_of, fit_chain
from model.records.tags import best_tags, tags_of, values_of
from model.records.tokens import describe_lines, describe_tokens
from model.records.tree import LogicalTree
from model.records.values import Value, ValuesByConcept

_NEIGHBOURS = 3


class ValueFinder(NamedTuple):
    properties: Chain
    concepts: Chain

    def find(self, tree: LogicalTree) -> ValuesByConcept:
        starts, ends, tokens = describe_tokens(tree)
        chain, scores = self.properties, self.properties.scores(tokens)
        values = values_of(chain.labels, scores, chain.transitions, starts, ends, tokens.lengths)
        chain, described = self.concepts, _describe_values(tree, values)
        concepts, _ = best_tags(chain.scores(described), described.lengths, chain.transitions)
        found: ValuesByConcept = {concept: [] for concept in chain.labels}
        for value, concept in zip(values, concepts, strict=True):
            found[self.concepts.labels[concept]].append(value)
        return found


def fit_finder(documents: Sequence[tuple[LogicalTree, ValuesByConcept]]) -> ValueFinder:
    ordered = [
        (tree, sorted((value, concept) for concept in gold for value in gold[concept]))
        for tree, gold in documents
    ]
    properties = fit_chain(
        (tokens.sequences, tags_of([value for value, _ in gold], tokens.starts, tokens.ends))
        for tree, gold in ordered
        for tokens in [describe_tokens(tree)]
    )
    concepts = fit_chain(
        (_describe_values(tree, [value for value, _ in gold]), [concept for _, concept in gold])
        for tree, gold in ordered
        if gold
    )
    return ValueFinder(properties, concepts)


def _describe_values(tree: LogicalTree, values: Sequence[Value]) -> Sequences:
    lines = [tree.line_at(value.start) for value in values]
    edge = ["<edge>"] * _NEIGHBOURS
    properties = [*edge, *(value.property for value in values), *edge]
    words = [tree.text[value.start : value.end].lower().split() or [""] for value in values]
    columns = describe_lines(tree, lines) | {
        f"property{shift - _NEIGHBOURS:+}": column_of(properties[shift : shift + len(values)])
        for shift in range(2 * _NEIGHBOURS + 1)
    }
    columns |= {"first": column_of([each[0] for each in words])}
    columns |= {"last": column_of([each[-1] for each in words])}
    return Sequences(columns, np.array([len(values)]))
