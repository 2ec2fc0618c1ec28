"""The three scores of the eHealth-KD 2021 challenge."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from model.joint.standoff import Link, Standoff

SAME_AS = "same-as"
_SCORED = {1: ("phrases", "relations"), 2: ("phrases",), 3: ("relations",)}

# The keys are those of `match_lines`.
Tally = Counter[str]


class _Phrase(NamedTuple):
    spans: tuple[tuple[int, int], ...]  # One a word, from the start of the line.
    label: str
    id: str


class _Line(NamedTuple):
    text: str
    phrases: list[_Phrase]
    links: list[Link]


def match_lines(gold: Iterable[Standoff], predicted: Iterable[Standoff]) -> Tally:
    """Counts phrases and relations that are correct, spurious and missing, in lines of one text.

    Phrases can also be incorrect (the right words, another label) or partial (overlapping words,
    the right label). A line with no gold annotation is not judged.
    """
    answers = defaultdict[str, deque[_Line]](deque)
    for line in _lines(predicted):
        answers[line.text].append(line)
    tally = Tally()
    for line in _lines(gold):
        answer = answers[line.text].popleft() if answers[line.text] else None
        tally["lines"] += bool(line.phrases)
        tally["lines_unanswered"] += bool(line.phrases) and answer is None
        if line.phrases:
            answer = answer or _Line(line.text, [], [])
            _match_links(line, answer.links, _match_phrases(line, answer, tally), tally)
    return tally


def scenario_scores(tally: Tally, scenario: int) -> dict[str, float]:
    def total(*kinds: str) -> int:
        return sum(tally[f"{part}_{kind}"] for part in _SCORED[scenario] for kind in kinds)

    correct = total("correct") + total("partial") / 2
    matched = total("correct", "partial", "incorrect")
    predicted, gold = matched + total("spurious"), matched + total("missing")
    return {
        "precision": correct / max(predicted, 1),
        "recall": correct / max(gold, 1),
        "f1": 2 * correct / max(predicted + gold, 1),
        "correct": correct,
        "predicted": predicted,
        "gold": gold,
    }


def scenario_counts(tally: Tally, scenario: int) -> dict[str, int]:
    kinds = {"phrases": ("incorrect", "partial"), "relations": ()}
    return {
        f"{part}_{kind}": tally[f"{part}_{kind}"]
        for part in _SCORED[scenario]
        for kind in ("correct", *kinds[part], "spurious", "missing")
    }


def _lines(documents: Iterable[Standoff]) -> Iterator[_Line]:
    """A relation between two lines belongs to neither."""
    word = re.compile(r"\S+")
    for document in documents:
        written = list(re.finditer(r"\S(?:[^\r\n]*\S)?", document.text))
        starts, lines = [each.start() for each in written], [_Line(e[0], [], []) for e in written]
        places = {}
        for mention in document.mentions:
            found = [
                e.span() for span in mention.spans for e in word.finditer(document.text, *span)
            ]
            if found:
                place = places[mention.id] = bisect_right(starts, found[0][0]) - 1
                spans = tuple((start - starts[place], end - starts[place]) for start, end in found)
                lines[place].phrases.append(_Phrase(spans, mention.type, mention.id))
        for link in document.links:
            if link.subject in places and places[link.subject] == places.get(link.object):
                lines[places[link.subject]].links.append(link)
        for line in lines:
            line.phrases.sort(key=lambda phrase: tuple(zip(*phrase.spans, strict=True)))
        yield from lines


def _overlap(one: _Phrase, other: _Phrase) -> bool:
    return any(a < d and c < b for a, b in one.spans for c, d in other.spans)


_RULES: dict[str, Callable[[_Phrase, _Phrase], bool]] = {
    "correct": lambda one, other: one[:2] == other[:2],
    "incorrect": lambda one, other: one.spans == other.spans,
    "partial": lambda one, other: one.label == other.label and _overlap(one, other),
}


def _match_phrases(gold: _Line, answer: _Line, tally: Tally) -> dict[str, str]:
    """Returns the gold id of each predicted phrase that is correct or partial."""
    missing, spurious, partners = list(gold.phrases), list(answer.phrases), {}
    for kind, fits in _RULES.items():
        for phrase in list(spurious):
            if match := next((each for each in missing if fits(phrase, each)), None):
                missing.remove(match)
                spurious.remove(phrase)
                tally[f"phrases_{kind}"] += 1
                if kind != "incorrect":
                    partners[phrase.id] = match.id
    tally.update(phrases_spurious=len(spurious), phrases_missing=len(missing))
    return partners


def _match_links(gold: _Line, links: list[Link], partners: dict[str, str], tally: Tally) -> None:
    same = DisjointSet(phrase.id for phrase in gold.phrases)
    for link in gold.links:
        if link.label == SAME_AS:
            same.merge(link.subject, link.object)

    def joined(link: Link) -> Link:
        return Link(same[link.subject], same[link.object], link.label)

    missing, correct = list(gold.links), 0
    for subject, object_, label in links:
        if subject in partners and object_ in partners:
            link = Link(partners[subject], partners[object_], label)
            turned = Link(link.object, link.subject, label) if label == SAME_AS else link
            matches = [each for each in missing if each in (link, turned)]
            matches += [each for each in missing if joined(each) == joined(link)]
            if matches:
                missing.remove(matches[0])
                correct += 1
    tally.update(relations_correct=correct, relations_missing=len(missing))
    tally.update(relations_spurious=len(links) - correct)
