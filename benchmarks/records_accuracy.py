"""Prints the accuracy of grouping and of `listings`.

python -m benchmarks.records_accuracy DATA
"""

import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.exhaustive import best_objective, objective
from model.metrics import Counts, compare
from model.records.accuracy import record_counts
from model.records.evidence import Evidence
from model.records.extractor import Extractor
from model.records.grouping import slots_of, weighted_pairs
from model.records.loading import load_extractor
from model.records.ontologies import load_ontology
from model.records.reattachment import reattach
from model.records.relevance import shipped_relevance
from model.records.strings import collapsed
from model.records.training import LabelledPage, concepts_of, fit_relevance
from model.records.values import Record, Value
from recipes.layouts import composed_pages
from recipes.relevance_weights import SETS, fit_shared_relevance, labelled, made_pages
from schemas.settings import Settings
from transforms.labels import read_labelled

Grouper = Callable[[LabelledPage], list[Record]]

_KEYS = ("name", "month", "institution")
_ORGANIZATIONS = ("institution", "department", "laboratory")
_LISTING = ("name", "address", "phone", "email", "hours", "price")
_MOST_SEARCHED = 9


def after_key(values: Sequence[Value]) -> Iterator[Hashable]:
    last = None
    for value in values:
        last = value if value.property in _KEYS else last
        yield last or value


def by_position(values: Sequence[Value]) -> Iterator[Hashable]:
    seen = Counter[str]()
    for value in values:
        seen[value.property] += 1
        yield seen[value.property]


def after_address(values: Sequence[Value]) -> Iterator[Hashable]:
    number, was_organization = 0, True
    for value in values:
        number += value.property in _ORGANIZATIONS and not was_organization
        was_organization = value.property in _ORGANIZATIONS
        yield number


def by_rule(
    rule: Callable[[Sequence[Value]], Iterator[Hashable]], page: LabelledPage
) -> list[Record]:
    groups = defaultdict(list)
    for concept, values in page.values.items():
        for value, group in zip(values, rule(values), strict=True):
            groups[concept, group].append(value)
    return [Record(concept, values) for (concept, _), values in groups.items()]


def by_model(extractor: Extractor, page: LabelledPage) -> list[Record]:
    found = extractor.group(page.tree, page.values)
    return [Record(each.concept, list(each.values)) for each in found if each.is_record]


def pairwise_f1(pages: Sequence[LabelledPage], group: Grouper) -> float:
    counts = (record_counts(page.records, group(page))["pairwise"].values() for page in pages)
    return sum((each for by_concept in counts for each in by_concept), Counts()).f1


def show_grouping(data: Path) -> None:
    train = {name: labelled(data, name, "train") for name in SETS}
    composed = made_pages(train["wikivoyage"])
    print("Pairwise F1 on dev, with the values given")
    for name, pages in train.items():
        concepts, dev = concepts_of(pages), labelled(data, name, "dev")
        others = [each for other, each in train.items() if other != name]
        weights = {
            "trained": fit_relevance(pages, concepts),
            "shipped": shipped_relevance(),
            "shipped without this set": fit_shared_relevance(others, composed),
        }
        groupers = {
            how: partial(by_model, Extractor(concepts, one)) for how, one in weights.items()
        }
        rules = (after_key, by_position, after_address)
        groupers |= {rule.__name__: partial(by_rule, rule) for rule in rules}
        print(
            f"  {name}:", *(f"{how} {pairwise_f1(dev, one):.3f};" for how, one in groupers.items())
        )


def show_search(pages: Sequence[LabelledPage]) -> None:
    concepts, reached = concepts_of(pages), []
    for page in pages:
        for name, values in page.values.items():
            if 1 < len(values) <= _MOST_SEARCHED:
                a, b, weights = weighted_pairs(
                    values, concepts[name], page.tree, shipped_relevance()
                )
                links = dict(zip(zip(a.tolist(), b.tolist(), strict=True), weights, strict=True))
                slots = slots_of(values, concepts[name])
                groups = reattach(slots, a, b, weights)
                reached.append(objective(groups, links) > best_objective(slots, links) - 1e-4)
    print(f"Greedy reattachment equals exhaustive search in {sum(reached)} of {len(reached)} cases")


def show_listings(title: str, pages: Sequence[LabelledPage], *, fully_labelled: bool) -> None:
    """Counts (name, value) pairs of texts. Unless all is labelled, only labelled lines count."""
    extractor = load_extractor(load_ontology(["listings"]).parts[0])
    counts = dict.fromkeys(_LISTING, Counts())
    for _, tree, records in pages:
        lines = {tree.line_at(value.start) for record in records for value in record.values}
        found = [
            list(each.values) for each in extractor.extract(tree, Evidence()) if each.is_record
        ]
        sides = [
            {
                (
                    value.property,
                    *(collapsed(tree.text[slice(*each[:2])]).rstrip(".") for each in (name, value)),
                )
                for values in side
                for name in values
                for value in values
                if name.property == "name"
                and (fully_labelled or tree.line_at(value.start) in lines)
            }
            for side in ([record.values for record in records], found)
        ]
        for name in counts:
            counts[name] += compare(*([pair for pair in side if pair[0] == name] for side in sides))
    print(title)
    for name, each in counts.items():
        print(f"  (name, {name}): P {each.precision:.3f} R {each.recall:.3f} F1 {each.f1:.3f}")


def stripped_wikivoyage(folder: Path) -> list[LabelledPage]:
    with tempfile.TemporaryDirectory() as bare:
        for page in (folder / "dev").iterdir():
            markup = re.sub(r'<a href="tel:[^>]*>(.*?)</a>', r"\1", page.read_text("utf-8"))
            Path(bare, page.name).write_text(re.sub(r"</?span\b[^>]*>", "", markup), "utf-8")
        return read_labelled([bare], [str(folder / "dev.jsonl")], Settings())[1]


def main(data: Path) -> None:
    show_grouping(data)
    wikivoyage = stripped_wikivoyage(data / "records" / "wikivoyage")
    show_search(
        [*composed_pages(wikivoyage, 1_000, seed=1), *labelled(data, "affiliations", "dev")]
    )
    show_listings("Wikivoyage dev, without spans and tel: links", wikivoyage, fully_labelled=False)
    for part in ("dev", "test"):
        folder = Path(__file__).with_name("listing_pages") / part
        pages = read_labelled([str(folder)], [], Settings())[1]
        show_listings(f"Pages of other layouts, {part}", pages, fully_labelled=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
