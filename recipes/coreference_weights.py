"""Fits the shipped coreference weights, and prints their cross-validation over GUM train.

python -m recipes.coreference_weights DATA

The first names come from Faker, which only this recipe needs.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

from benchmarks.coreference import Verdict, report, verdicts
from model import ragged
from model.coreference.choices import Choice, choices, family
from model.coreference.entities import link_names
from model.coreference.lexicon import FEMALE, HUMAN, MALE, PLURAL, THING
from model.coreference.names import unaccented
from model.coreference.phrases import NOUN, PRONOUN, phrases_of
from model.coreference.text import Text, texts
from model.coreference.weights import WEIGHTS_PATH, Weights
from recipes.coreference_data import Gold, annotated, gum
from recipes.coreference_texts import composed
from schemas.document import UNTYPED
from schemas.tables import Tables

THRESHOLD = 0.8
PENALTY = 4.0
COMPOSED_WEIGHT = 0.6
FOLDS = 6
LOCALES = (
    "en en_US en_GB en_IE en_IN en_KE en_NG en_NZ de_DE de_AT fr_FR fr_BE es_ES es_MX it_IT pt_BR "
    "nl_NL sv_SE no_NO da_DK fi_FI pl_PL cs_CZ hu_HU hr_HR ro_RO tr_TR"
)


class Example(NamedTuple):
    doc_id: str
    family: str
    # The features of "none" and of each candidate, and which of these are right.
    options: list[list[str]]
    right: list[bool]
    weight: float


def first_names() -> dict[str, str]:
    """Reads Faker's lists. A name has a gender if three quarters of their votes agree."""
    votes: dict[str, Counter] = defaultdict(Counter)
    for locale in LOCALES.split():
        provider = import_module(f"faker.providers.person.{locale}").Provider
        for gender in (MALE, FEMALE):
            for name in filter(str.isalpha, getattr(provider, f"first_names_{gender}")):
                votes[unaccented(name.lower())][gender] += 4 if locale in ("en_US", "en_GB") else 1
    return {
        name: max(counts, key=counts.get)
        if max(counts.values()) >= 0.75 * counts.total()
        else HUMAN
        for name, counts in sorted(votes.items())
    }


def _choices(tables: Tables, names: Mapping[str, str]) -> Iterator[tuple[str, Text, Choice]]:
    doc_ids = tables["documents"]["doc_id"].to_pylist()
    for doc_id, text, spans in texts(tables["sentences"], tables["mentions"], doc_ids):
        phrases = phrases_of(text, spans, link_names(text, spans, names), names)
        for agreement in (MALE, FEMALE, THING, PLURAL):
            for choice in choices(text, list(phrases.values()), agreement, set(phrases)):
                yield doc_id, text, choice


def _example(doc_id: str, choice: Choice, right: list[bool], weight: float) -> Example:
    """Where no candidate is right, all the options that lead to no name do equally well."""
    phrases = [candidate.phrase for candidate, _ in choice.candidates]
    if not any(right):
        right = [True, *(phrase.kind == NOUN for phrase in phrases)]
    else:
        right = [False, *right]
    options = [choice.none, *(each.features + paired for each, paired in choice.candidates)]
    return Example(doc_id, family(choice.pronoun.sort), options, right, weight)


def gum_examples(
    tables: Tables, gold: Mapping[str, Gold], names: Mapping[str, str]
) -> Iterator[Example]:
    for doc_id, text, choice in _choices(tables, names):
        phrases = [choice.pronoun, *(candidate.phrase for candidate, _ in choice.candidates)]
        chain, *chains = (
            gold[doc_id].chain(text.starts[each.head], text.ends[each.head]) for each in phrases
        )
        yield _example(doc_id, choice, [bool(chain) and each == chain for each in chains], 1)


def composed_examples(names: Mapping[str, str]) -> Iterator[Example]:
    cases = composed(names)
    tables = annotated({str(number): case[0] for number, case in enumerate(cases)})
    # Given entities may have no type, so the texts are also learned without the tagger's.
    mentions = tables["mentions"].to_pandas().assign(type=UNTYPED, given=True)
    untyped = tables | {"mentions": pa.Table.from_pandas(mentions)}
    for doc_id, text, choice in (*_choices(tables, names), *_choices(untyped, names)):
        raw, start, meant = cases[int(doc_id)]
        if text.starts[choice.pronoun.head] >= start:
            first = raw.index(meant) if meant else 0
            right = [
                first <= text.starts[each.phrase.head] < first + len(meant or "")
                # An earlier pronoun in these texts stands for the name that opens them.
                or (each.phrase.kind == PRONOUN and bool(meant) and not first)
                for each, _ in choice.candidates
            ]
            yield _example(doc_id, choice, right, COMPOSED_WEIGHT)


def fit(examples: list[Example]) -> dict[str, dict[str, float]]:
    """Maximizes the probability of all right options together.

    A feature's weight is a part that all pronouns share plus a part for each family.
    """
    vectorizer = DictVectorizer(separator="|")
    matrix = vectorizer.fit_transform(
        {"": each, example.family: each} for example in examples for each in example.options
    )
    sizes = np.array([len(example.options) for example in examples])
    starts = ragged.offsets(sizes)[:-1]
    right = np.concatenate([example.right for example in examples])
    importance = np.array([example.weight for example in examples])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(matrix @ weights)
        total, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        slope = odds * (
            np.repeat(importance / total, sizes) - right * np.repeat(importance / good, sizes)
        )
        value = importance @ np.log(total / good) + PENALTY * weights @ weights / 2
        return value, matrix.T @ slope + PENALTY * weights

    fitted = minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B", tol=1e-6).x
    found: dict[str, Counter] = {name: Counter() for name in (HUMAN, THING, PLURAL)}
    for column, weight in zip(vectorizer.feature_names_, fitted.tolist(), strict=True):
        owner, feature = column.split("|")
        for name in [owner] if owner else found:
            found[name][feature] += weight
    return {
        name: {feature: round(weight, 3) for feature, weight in sorted(weights.items())}
        for name, weights in found.items()
    }


def cross_validate(
    examples: list[Example], tables: Tables, gold: Mapping[str, Gold], names: dict[str, str]
) -> Iterator[Verdict]:
    for fold in range(FOLDS):
        held_out = {doc_id: gold[doc_id] for doc_id in sorted(gold)[fold::FOLDS]}
        weights = fit([each for each in examples if each.doc_id not in held_out])
        yield from verdicts(tables, held_out, Weights(weights, names, THRESHOLD))


def main(data: Path) -> None:
    names = first_names()
    raw, gold = gum(data / "gum/train.conllu.gz")
    tables = annotated(raw)
    examples = [*gum_examples(tables, gold, names), *composed_examples(names)]
    card = {
        "data": ["GUM train", "model-written texts", "first names from Faker (MIT)"],
        "licence": "CC BY-SA 4.0",
        "threshold": THRESHOLD,
        "weights": fit(examples),
        "first_names": {
            gender: " ".join(name for name in names if names[name] == gender)
            for gender in (MALE, FEMALE, HUMAN)
        },
    }
    WEIGHTS_PATH.write_text(json.dumps(card, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    report(list(cross_validate(examples, tables, gold, names)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
