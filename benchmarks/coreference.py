"""Prints how many pronouns and short names of GUM dev are joined to a name, and how many rightly.

    python -m benchmarks.coreference DATA

The built-in annotator reads the raw text, and every mention that it finds is wanted.

A span belongs to the chain of the shortest gold mention with the same head word in the gold tree
(or, in "captain Ada Roth", the word that it continues).
A join is right only if the mention and its canonical name both belong to a chain, and to the same.
So a pleonastic "it" that is joined is wrong, and so is a name that is merely inside a gold mention.
A chain "has a name" if a proper noun belongs to it.

GUM leaves relative pronouns out of its chains. Such a pronoun belongs to the chain of the word
that its clause hangs from in the gold tree. A short name is a person, organization or place that
is joined to another text than its own, or whose chain has a longer name that the annotator found.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from model.coreference import Referent, lexicon, referents
from model.coreference.phrases import modified_word
from model.coreference.weights import Weights
from recipes.coreference_data import Gold, annotated, gum
from schemas.document import LOCATION, ORGANIZATION, PERSON, PRONOUN
from schemas.tables import Tables

CLASSES = {"male": "he", "female": "she", "thing": "it", "plural": "they"}
PERSONAL = (*CLASSES.values(), "I, we")
FIGURES = ("all", "with a name", "joined", "right")


class Verdict(NamedTuple):
    key: tuple[str, int, int]
    kind: str
    has_name: bool
    referent: Referent | None
    is_right: bool


def verdicts(
    tables: Tables, gold: Mapping[str, Gold], weights: Weights | None = None
) -> Iterator[Verdict]:
    rows = {
        (row["doc_id"], row["start"], row["end"]): row
        for row in tables["mentions"].to_pylist()
        if row["doc_id"] in gold
    }
    found = referents(tables["sentences"], tables["mentions"], rows, weights)
    named = {doc_id: labels.named_chains() for doc_id, labels in gold.items()}
    chains = {key: gold[key[0]].chain(*key[1:]) for key in rows}
    longest: Counter = Counter()
    for key, row in rows.items():
        if chains[key] and row["type"] != PRONOUN:
            longest[key[0], chains[key]] = max(longest[key[0], chains[key]], len(row["text"]))
    for key, row in rows.items():
        doc_id, chain, referent, form = key[0], chains[key], found.get(key), row["text"].lower()
        if row["type"] != PRONOUN:
            if referent and referent.text.lower() == form:
                referent = None
            has_name = longest[doc_id, chain] > len(form)
            if row["type"] not in (PERSON, ORGANIZATION, LOCATION) or not (referent or has_name):
                continue
            kind = f"short names: {row['type'].lower()}"
        else:
            kind = CLASSES.get(lexicon.AGREEMENT.get(form), "I, we")
            if form in lexicon.RELATIVES:
                kind, text = "relative", gold[doc_id].text
                word = modified_word(text, gold[doc_id].head(*key[1:]))
                chain = (
                    None if word is None else gold[doc_id].chain(text.starts[word], text.ends[word])
                )
            has_name = chain in named[doc_id]
        is_right = bool(referent and chain and chain == chains[doc_id, *referent[:2]])
        yield Verdict(key, kind, has_name, referent, is_right)


def report(judged: list[Verdict]) -> None:
    counts: dict[str, Counter] = defaultdict(Counter)
    for each in judged:
        figures = dict(
            zip(FIGURES, (1, each.has_name, bool(each.referent), each.is_right), strict=True)
        )
        counts[each.kind].update(figures)
        if each.kind != "relative":
            counts["personal pronouns" if each.kind in PERSONAL else "short names"].update(figures)
    print(f"{'':26}" + "".join(f"{name:>13}" for name in (*FIGURES, "precision")))
    for kind in (*PERSONAL, *sorted(counts.keys() - PERSONAL)):
        row = counts[kind]
        precision = f"{row['right'] / row['joined']:.1%}" if row["joined"] else "-"
        print(f"{kind:26}" + "".join(f"{row[name]:13d}" for name in FIGURES) + f"{precision:>13}")


if __name__ == "__main__":
    raw, gold = gum(Path(sys.argv[1], "gum/dev.conllu.gz"))
    report(list(verdicts(annotated(raw), gold)))
