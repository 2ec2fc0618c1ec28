"""Makes one document's instances from its values and facts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from model.records.facts import Stated
from model.records.grouping import group_values
from model.records.relevance import Relevance
from model.records.sharing import share_values
from model.records.strings import collapsed
from model.records.tree import LogicalTree
from model.records.values import AMONG_ENTRIES, LABELLED, MATCHED, Value, clear_of, plain
from schemas.ontology import Concept


@dataclass
class Instance:
    concept: str
    # Each value, and what it says: for "Roth" that may be "Ada Roth".
    values: dict[Value, str]
    # If not, its values fit no record.
    is_record: bool = True
    # Where the fullest name of whom it is about starts, if it is about a mention.
    owner: int | None = None
    # The values that the layout placed here.
    laid_out: set[Value] = field(default_factory=set)

    def texts(self) -> dict[str, list[str]]:
        """A fact that is stated twice is one. Equal strings on a page are two."""
        distinct: dict[str, dict[object, str]] = defaultdict(dict)
        for value, text in sorted(self.values.items()):
            identity = value if self.owner is None else plain(text)
            distinct[value.property].setdefault(identity, collapsed(text))
        return {name: list(texts.values()) for name, texts in distinct.items()}


def concept_instances(
    name: str,
    concept: Concept,
    values: Sequence[Value],
    stated: Stated,
    tree: LogicalTree,
    relevance: Relevance,
) -> list[Instance]:
    """Groups values by the layout, and then joins all that is about one owner."""
    names = {
        value: (owner, text)
        for owner, said in stated.items()
        for value, text in said.items()
        if value.property == concept.key
    }
    by_text = {plain(tree.text[each.start : each.end]): known for each, known in names.items()}
    by_span = {each[:2]: known for each, known in names.items()}
    if values:
        values = sorted([*values, *clear_of(values, names)])
    instances = []
    for members, is_surplus in group_values(values, concept, tree, relevance):
        texts = {value: tree.text[value.start : value.end] for value in members}
        instance = Instance(name, texts, not is_surplus, laid_out=set(members))
        for key in (value for value in members if value.property == concept.key):
            if known := by_span.get(key[:2]) or by_text.get(plain(texts[key])):
                instance.owner, texts[key] = known
        instances.append(instance)
    share_values([each.values for each in instances], concept, tree)
    instances = [each for each in instances if each.values]
    about = [Instance(name, dict(said), owner=owner) for owner, said in stated.items()]
    return list(_joined_by_owner(instances + about, concept))


def _joined_by_owner(instances: list[Instance], concept: Concept) -> Iterator[Instance]:
    """Two entries of one name stay apart if they differ on a single-valued property."""
    single = {name for name, spec in concept.properties.items() if not spec.multiple}
    joined: dict[int, tuple[Instance, dict[str, str]]] = {}
    for instance in instances:
        claims = {
            v.property: plain(text) for v, text in instance.values.items() if v.property in single
        }
        if instance.owner is None:
            yield instance
            continue
        first, claimed = joined.setdefault(instance.owner, (instance, {}))
        if instance.laid_out and any(
            claimed.get(name, text) != text for name, text in claims.items()
        ):
            yield instance
            continue
        claimed |= claims
        first.values |= instance.values
        first.laid_out |= instance.laid_out
    for instance, _ in joined.values():
        yield from _without_contradictions(instance, single)


def _without_contradictions(instance: Instance, single: set[str]) -> Iterator[Instance]:
    """The surest value holds a single-valued property, or a fuller one: 3 May 1950 for 1950."""
    winners: dict[str, str] = {}
    ranked = sorted(instance.values.items(), key=lambda item: (-item[0].score, item[0].start))
    for value, text in ranked:
        best = winners.setdefault(value.property, text)
        if plain(best) != plain(text) and plain(best) in plain(text):
            winners[value.property] = text
    kept: dict[Value, str] = {}
    lost: dict[Value, str] = {}
    places = set()
    for value, text in ranked:
        best = winners[value.property] if value.property in single else text
        if value[:3] not in places:
            (kept if plain(text) in plain(best) else lost)[value] = best
        places.add(value[:3])
    yield replace(instance, values=kept)
    if lost:
        yield Instance(instance.concept, lost, is_record=False)


def settle_disputes(
    instances: Sequence[Instance], concepts: Mapping[str, Concept], tree: LogicalTree
) -> None:
    """A span that two concepts took goes to the nearer key, in the tree and then in the text."""
    claims = defaultdict(list)
    for instance in instances if len(concepts) > 1 else ():
        concept = concepts[instance.concept]
        values = instance.laid_out & instance.values.keys()
        key = min((value[:2] for value in values if value.property == concept.key), default=None)
        for value in (value for value in values if value.property != concept.key):
            merit: tuple[int, ...] = (_is_complete(instance, concept),)
            if key:
                common = tree.common_ancestor(tree.line_at(key[0]), tree.line_at(value.start))
                merit += (tree.levels[common], key[0] <= value.start, -abs(value.start - key[0]))
            claims[value[:2]].append((merit, key, instance, value))
    for rivals in claims.values():
        _, best_key, best, _ = max(rivals, key=lambda rival: rival[0])
        for merit, key, instance, value in rivals:
            # One name may be of two concepts.
            if instance.concept != best.concept and not (merit[0] and key and key == best_key):
                del instance.values[value]


def judged(
    instances: Iterable[Instance], concepts: Mapping[str, Concept], *, are_given: bool
) -> Iterator[Instance]:
    """Says which instances are records. Of the others, only firm or given values remain."""
    for instance in instances:
        concept = concepts[instance.concept]
        firm = {
            value: text
            for value, text in instance.values.items()
            if are_given or value not in instance.laid_out or _is_firm(value, concept)
        }
        scores = {value.score for value in instance.values}
        is_enough = firm or scores >= {AMONG_ENTRIES, MATCHED}
        if is_enough and instance.is_record and _is_complete(instance, concept):
            yield instance
        elif firm:
            yield replace(instance, values=firm, is_record=False)


def _is_firm(value: Value, concept: Concept) -> bool:
    # A weak name alone is no record, even with a label.
    is_sure = value.score == LABELLED and value.property != concept.key
    return is_sure or not concept.properties[value.property].weak


def _is_complete(instance: Instance, concept: Concept) -> bool:
    held = {value.property for value in instance.values}
    return all(name in held for name, spec in concept.properties.items() if spec.required)
