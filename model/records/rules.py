"""Finds a concept's values by its ontology's rules.

A label beats what a model tags, that beats a pattern, and a pattern beats a guess from the layout.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence

from model.records.businesses import with_names_parted
from model.records.kinds import PATTERNS
from model.records.labelled import labelled_values
from model.records.labels import IGNORED, Labels, label_form
from model.records.names import settle_names
from model.records.strings import Terms
from model.records.tree import LogicalTree
from model.records.values import LABELLED, MATCHED, UNTAGGED, Value, clear_of, plain
from model.tagger.tagging import KINDS as TAGGED_KINDS
from schemas.document import STRUCK, standard_type
from schemas.ontology import FREE_KINDS, Concept

# The offsets of a document's mentions, for each standard type.
Entities = Mapping[str, Sequence[tuple[int, int]]]

_BLANKS = frozenset({"", "-", "–", "—", "n/a", "na", "none", "unknown", "?"})
# What a tagged value must hold.
_LEAST = {"phone": re.compile(r"(?:\d\D{0,3}){6}"), "price": re.compile(r"\d")}
_LEAST |= dict.fromkeys(("address", "hours"), re.compile(r"\w\W*\s\W*\w|\d\w*\W\d"))
_EDGES = " ,;:|·•–—-(/"
_POSTCODE_END = re.compile(r"[ -](?=[A-Z]?\d)[A-Z\d]{2,5}")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")


class Rules:
    def __init__(self, concept: Concept, *, is_learned: bool = False) -> None:
        self._specs = specs = concept.properties
        self._key = concept.key
        self._under = Terms(concept.under) if concept.under else None
        self._terms = {name: Terms(spec.terms) for name, spec in specs.items() if spec.terms}
        self._ignored = {name: _BLANKS | set(map(plain, specs[name].ignore)) for name in specs}
        title = next((name for name, spec in specs.items() if spec.is_title), None)
        # A learned finder knows the names better than a guess does.
        self._guessed = None if is_learned else title
        labels = {label: IGNORED for name in specs if name != title for label in specs[name].ignore}
        if not (is_learned or concept.has_relations):
            labels |= {name: name for name in specs}
        labels |= {label: name for name, spec in specs.items() for label in spec.labels}
        self._labels = Labels(labels, title)
        self._is_business = title is not None and specs[title].kind == "business"
        self._has_rules = bool(labels) or any(
            spec.kind or spec.pattern or spec.terms or spec.entity for spec in specs.values()
        )

    def find(
        self, tree: LogicalTree, entities: Entities, tagged: list[Value], learned: list[Value]
    ) -> list[Value]:
        """Returns distinct values in text order.

        `tagged` are the shipped tagger's, by kind, and `learned` are those of a trained finder.
        """
        found = [value for value in learned if value.property in self._specs]
        tagged = list(with_names_parted(tree, tagged)) if self._is_business else tagged
        if self._has_rules:
            struck = [Value(b.start, b.end, "") for b in tree.blocks if b.header == STRUCK]
            matched = sorted(clear_of(struck, self._matched(tree, entities, tagged)))
            labelled, ignored = labelled_values(tree, self._labels, self._specs, matched)
            found = labelled + clear_of(labelled, found)
            found += self._unambiguous(clear_of(found + ignored, matched))
            found = self._kept(tree, _without_references(tree, found, self._key))
        if name := self._guessed:
            known = [each for each in tagged if each.property == "business"]
            known = clear_of((each for each in found if each.score == LABELLED), known)
            businesses = known if self._is_business else None
            named = settle_names(tree, found, self._specs, name, self._may_be_name, businesses)
            found = self._kept(tree, named)
        return sorted({value[:3]: value for value in reversed(found)}.values())

    def _may_be_name(self, text: str) -> bool:
        is_ignored = plain(text) in self._ignored[self._guessed or ""]
        return not (is_ignored or self._labels.is_label(text))

    def depth(self, tree: LogicalTree, value: Value) -> int:
        """How far down the last heading or element is that `under` names; 0 for none."""
        context = _context(tree, value) if self._under else []
        levels = (level for level, name in context if self._under and any(self._under.spans(name)))
        return max(levels, default=0)

    def _kept(self, tree: LogicalTree, values: Iterable[Value]) -> list[Value]:
        return [
            value
            for value in values
            if plain(tree.text[value.start : value.end]) not in self._ignored[value.property]
            and (self._under is None or self.depth(tree, value))
        ]

    def _matched(
        self, tree: LogicalTree, entities: Entities, tagged: list[Value]
    ) -> Iterator[Value]:
        for name, spec in self._specs.items():
            spans = [span for each in spec.entity for span in entities.get(standard_type(each), ())]
            if spec.pattern:
                spans += tree.matches(spec.pattern)
            if name in self._terms:
                spans += filter(tree.is_in_one_block, self._terms[name].spans(tree.text))
            found = [Value(*span, name, MATCHED) for span in spans]
            if spec.kind in PATTERNS and not spec.pattern:
                found += self._of_kind(tree, name, spec.kind, tagged)
            ignored = set(map(label_form, spec.ignore))
            yield from (v for v in found if not (ignored and _follows(tree.text, v.start, ignored)))

    def _of_kind(self, tree: LogicalTree, name: str, kind: str, tagged: list[Value]) -> list[Value]:
        """The tagger knows which number or amount is the entry's own, and a pattern its extent."""
        matches = [Value(*span, name, MATCHED) for span in tree.matches(PATTERNS[kind])]
        if kind not in FREE_KINDS and not (self._is_business and kind in TAGGED_KINDS):
            return matches
        spans = (_tidied(tree, value) for value in tagged if value.property == kind)
        own = [
            Value(*span, name, MATCHED) for span in spans if _LEAST[kind].search(tree.text, *span)
        ]
        untagged = clear_of(own, matches)
        if kind not in FREE_KINDS:
            own = [*set(matches).difference(untagged), *clear_of(matches, own)]
        elif kind == "address":
            own = [_with_whole_street(value, matches) for value in own]
        return own + [value._replace(score=UNTAGGED) for value in untagged]

    def _unambiguous(self, matched: list[Value]) -> list[Value]:
        """With no label, a kind's match is for its first property, and is no part of a URL."""
        firsts = {spec.kind: name for name, spec in reversed(self._specs.items())}
        links = [each for each in matched if self._specs[each.property].kind in ("email", "url")]
        clear = {*links, *clear_of(links, matched)}
        return [
            value
            for value in matched
            for spec in [self._specs[value.property]]
            if spec.pattern
            or not spec.kind
            or (firsts[spec.kind] == value.property and value in clear)
        ]


def _tidied(tree: LogicalTree, tagged: Value) -> tuple[int, int]:
    """An address stays in its cell or list, and keeps the second half of its postcode."""
    start, end = tagged[:2]
    if tagged.property == "address":
        end = min(end, tree.blocks[tree.nearest(tree.line_at(start), "cell", "list") or 0].end)
        rest = _POSTCODE_END.fullmatch(tree.text, end, tree.blocks[tree.line_at(end - 1)].end)
        end = rest.end() if rest else end
    return start, start + len(tree.text[start:end].rstrip(_EDGES))


def _with_whole_street(address: Value, streets: list[Value]) -> Value:
    """The tagger may stop short of the last word of "4 Pilot Street"."""
    place = bisect_left(streets, (address.end,))
    return address._replace(end=max(address.end, streets[place - 1].end)) if place else address


def _context(tree: LogicalTree, value: Value) -> Iterator[tuple[int, str]]:
    """Yields the level of each heading and named element above a value, and its words."""
    line = tree.line_at(value.start)
    for node in tree.ancestors(line):
        block = tree.blocks[node]
        if block.kind == "section" and tree.nearest(line, "heading") != node + 1:
            yield tree.levels[node], tree.text_of(node + 1)
        elif block.header and block.kind != "cell":
            yield tree.levels[node] + 1, _CAMEL_HUMP.sub(" ", block.header)


def _without_references(tree: LogicalTree, values: list[Value], key: str) -> list[Value]:
    """Below a heading that holds a key, another key in the middle of a line only refers to one."""
    keys = {value: tree.line_at(value.start) for value in values if value.property == key}
    headed = {
        tree.nearest(line, "section") for line in keys.values() if tree.nearest(line, "heading")
    }
    references = {
        value
        for value, line in keys.items()
        if value.score != LABELLED
        and tree.nearest(line, "section") in headed
        and not tree.nearest(line, "heading")
        for start in [max(tree.blocks[line].start, value.start - 20)]
        if any(map(str.isalpha, tree.text[start : value.start]))
    }
    return [value for value in values if value not in references]


def _follows(text: str, start: int, labels: set[str]) -> bool:
    words = re.findall(r"\w+", text[max(start - 40, 0) : start])[-3:]
    return any(label_form("".join(words[first:])) in labels for first in range(len(words)))
