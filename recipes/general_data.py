"""Writes the counter-examples that `general` trains on beside KnowledgeNet.

    python -m recipes.general_data DATA OUTPUT

KnowledgeNet labels a sentence only for the relations that it was picked for, so it has few
sentences in which a person and a place are simply unrelated. Three files supply them:

- composed.jsonl: sentences composed from model-written phrases, with names from Re-DocRED.
- unrelated.jsonl: Re-DocRED's sentences, labelled only for relations that they cannot state.
- everyday.jsonl: mail, reviews and news from the treebanks, labelled only for relations that no
  word of theirs hints at.
"""

import json
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import yaml

from model.annotator.english import PRONOUNS
from recipes.annotator_data import TRAIN_DOCUMENTS, redocred
from schemas.settings import Settings
from transforms.corpus import read_corpus

COMPOSED, UNRELATED, EVERYDAY = 4000, 900, 1500

_PHRASES = Path(__file__).with_name("general_phrases.yaml")
_MEMBERSHIP = "P108 P463 P54 P102 P241 P39 P488 P112 P527 P361 P264 P6 P35 P118 P69 P127"
_WHEREABOUTS = "P551 P19 P20 P27 P937"
# The Wikidata properties under which Re-DocRED might hold a fact of each relation.
_PROPERTIES = {
    "ceo": "P488 P112 P108 P127",
    "child_of": "P22 P25 P40",
    "date_founded": "P571 P580",
    "date_of_birth": "P569",
    "date_of_death": "P570",
    "educated_at": "P69",
    "employee_or_member_of": _MEMBERSHIP,
    "founded_by": "P112 P527",
    "headquarters": "P159 P740 P276 P131 P17",
    "nationality": "P27 P172",
    "place_of_birth": "P19",
    "place_of_residence": _WHEREABOUTS,
    "political_affiliation": "P102 P463",
    "spouse": "P26",
    "subsidiary_of": "P749 P355 P127 P361 P527",
}
_MONTHS = "January February March April May June July August September October November December"
_NATIONALITIES = (
    "American British French German Italian Spanish Polish Swedish Danish Dutch Greek Turkish "
    "Russian Chinese Japanese Korean Indian Brazilian Mexican Canadian Australian Irish Czech "
    "Hungarian Egyptian Nigerian Kenyan Chilean Finnish Portuguese Romanian Serbian Thai Swiss"
)
_COUNTRIES = "France Germany Italy Canada Brazil Japan India Kenya Chile Poland Sweden Australia"
_BRANDS = (
    "Apex Birch Cobalt Delta Ember Falcon Granite Harbor Iris Juniper Keystone Lantern Meridian "
    "Nova Onyx Pioneer Quartz Ridge Summit Tidal Union Vertex Willow Zenith Northwind Bluefield "
    "Solara Veltro Kintaro Brightway Corvex Altimo Redstone Halcyon Pinnacle Atlas Beacon Cedar"
)
_TRADES = (
    "Group Holdings Bank Motors Energy Foods Media Software Partners Capital Airlines Logistics "
    "Industries Technologies Pharma Steel Studios Networks Robotics Analytics Inc. Ltd Corporation"
)
_LEANINGS = "Liberal Conservative Green Socialist Democratic Republican National Progressive Reform"


class Names:
    def __init__(self, documents: list[dict[str, Any]], choose: random.Random) -> None:
        self._choose = choose
        typed = defaultdict(set)
        for document in documents:
            places = {
                fact["t"] for fact in document["labels"] if fact["r"] in ("P19", "P20", "P159")
            }
            for number, (mention, *_) in enumerate(document["vertexSet"]):
                is_plain = re.fullmatch(r"[A-Z]\w+( \w+){0,3}", mention["name"])
                if is_plain and (mention["type"] != "LOC" or number in places):
                    typed[mention["type"]].add(mention["name"])
        self._typed = {type_: sorted(names) for type_, names in typed.items()}

    def draw(self, kind: str) -> str:
        choose = self._choose

        def one(words: str) -> str:
            return choose.choice(words.split())

        year, month, day = choose.randint(1850, 2025), one(_MONTHS), choose.randint(1, 28)
        place, person = choose.choice(self._typed["LOC"]), choose.choice(self._typed["PER"])
        brand = choose.choice([one(_BRANDS), one(_BRANDS), person.split()[-1]])
        company = choose.choice([f"{brand} {one(_TRADES)}"] * 4 + [one(_BRANDS)])
        choices = {
            "person": [person],
            "place": [place] * 6 + [one(_COUNTRIES)],
            "country": [one(_COUNTRIES)],
            "nationality": [one(_NATIONALITIES)],
            "company": [company],
            "org": [company, choose.choice(self._typed["ORG"])],
            "school": [f"the University of {place}", f"{place} University", f"{brand} College"],
            "party": [f"{one(_LEANINGS)} Party", f"{one(_LEANINGS)} {one('Union Alliance Party')}"],
            "year": [str(year)],
            "date": [str(year), f"{month} {year}"],
            "day": [f"{day} {month} {year}", f"{month} {day}, {year}"],
        }
        return choose.choice(choices[kind])


@dataclass
class Draft:
    """A sentence being written. A clause's facts hold for every mention of its subject."""

    text: str = ""
    spans: list[tuple[int, int]] = field(default_factory=list)
    subjects: list[int] = field(default_factory=list)
    facts: list[tuple[str, int]] = field(default_factory=list)
    relations: list[dict[str, Any]] = field(default_factory=list)
    unlabelled: set[str] = field(default_factory=set)

    def mention(self, name: str) -> int:
        self.spans.append((len(self.text), len(self.text) + len(name)))
        self.text += name
        return len(self.spans) - 1

    def end_clause(self) -> None:
        for fact, other in self.facts:
            for subject in self.subjects:
                ends = {">": [(subject, other)], "<": [(other, subject)]}
                for head, tail in ends.get(fact[0], ends[">"] + ends["<"]):
                    self.relations.append({"subject": head, "object": tail, "label": fact[1:]})
        self.subjects, self.facts = [], []

    def record(self) -> dict[str, Any]:
        text = self.text[0].upper() + self.text[1:] + "." * (self.text[-1] not in ".?")
        return {
            "text": text,
            "entities": [{"id": n, "start": a, "end": b} for n, (a, b) in enumerate(self.spans)],
            "relations": self.relations,
            "labelled_for": sorted(_PROPERTIES.keys() - self.unlabelled),
        }


class Composer:
    def __init__(self, documents: list[dict[str, Any]], choose: random.Random) -> None:
        self._phrases = yaml.safe_load(_PHRASES.read_bytes())
        self._names, self._choose = Names(documents, choose), choose
        words = (word for each in documents for sentence in each["sents"] for word in sentence)
        self._filler = [word for word in words if _is_filler(word)]
        self._rare_words = sorted(set(self._filler))

    def sentence(self) -> dict[str, Any]:
        draft, style = Draft(), self._choose.random()
        if style < 0.1:
            self._write(draft, self._pick(self._phrases["unrelated"]))
            return draft.record()
        if style < 0.22:
            self._write(draft, self._pick(self._phrases["openers"]) + " ")
        elif style < 0.29:
            draft.text += self._run_on() + " "
        self._write_clause(draft, pronouns=True)
        if style > 0.85:
            draft.text += self._choose.choice([", but ", ", and ", ", while ", "; ", " after "])
            self._write_clause(draft, pronouns=False)
        return draft.record()

    def _run_on(self) -> str:
        """Words with no full stop, in order or not, which must not hide the fact that follows."""
        choose = self._choose
        length = round(3 * 40 ** choose.random())
        start = choose.randrange(len(self._filler) - length)
        words = self._filler[start : start + length]
        if choose.random() < 0.6:
            jumble = [*self._rare_words, *map(str, range(1000))]
            words = choose.sample(jumble, choose.randint(1, 8)) * length
        return " ".join(words[:length])

    def _write_clause(self, draft: Draft, *, pronouns: bool) -> None:
        chance = self._choose.random
        kind = "person" if chance() < 0.65 else "company"
        phrases = self._phrases[kind]
        genders = [("he", "his"), ("she", "her")]
        forms = self._choose.choice(genders) if kind == "person" else ("it", "its")
        predicates = [self._predicate(phrases) for _ in range(1 + (chance() < 0.3))]
        joint = " and "
        if pronouns and chance() < 0.15:
            draft.subjects.append(draft.mention(forms[0]))
        elif chance() < 0.15 and re.match(r"\w+ed\b[^@]*$", predicates[0]):
            del predicates[1:]
            draft.subjects.append(draft.mention(self._names.draw(kind)))
            draft.text += " and "
            draft.subjects.append(draft.mention(self._names.draw(kind)))
        else:
            self._write_subject(draft, kind, forms)
            joint = self._pick(self._phrases["joints"])
        self._write(draft, " " + joint.join(predicates), forms)
        draft.end_clause()

    def _write_subject(self, draft: Draft, kind: str, forms: tuple[str, str]) -> None:
        phrases, style = self._phrases[kind], self._choose.random()
        if style < 0.1:
            self._write(draft, self._pick(phrases["titles"]) + " ")
        draft.subjects.append(draft.mention(self._names.draw(kind)))
        if style > 0.85:
            self._write(draft, f", {self._pick(phrases['appositives'])},")
        elif style > 0.78:
            draft.text += ", "
            draft.subjects.append(draft.mention("who" if kind == "person" else "which"))
            self._write(draft, f" {self._predicate(phrases)},", forms)
        elif style > 0.75 and kind == "person":
            self._write(draft, " " + self._pick(phrases["brackets"]))

    def _predicate(self, phrases: dict[str, Any]) -> str:
        phrase = self._pick(phrases["predicates"])
        plain, slash, past = phrase.partition("/")
        if not slash and phrase.startswith(("is ", "was ")) and self._choose.random() < 0.08:
            verb, rest = phrase.split(" ", 1)
            denial = self._pick(self._phrases["denials_of_being"]).replace("IS", verb)
            return _without_facts(f"{denial} {rest}")
        if not slash:
            return phrase
        if self._choose.random() > (0.3 if re.search("[<>=]", phrase) else 0.08):
            return past
        rest = past.split(" ", plain.count(" ") + 1)[-1]
        denial = self._pick(self._phrases["denials"])
        return _without_facts(denial.replace("PLAIN", f"{plain} {rest}").replace("PAST", past))

    def _pick(self, phrases: list[str]) -> str:
        # A phrase with many alternatives stands for many phrases.
        weights = [(1 + phrase.count("|")) ** 0.5 for phrase in phrases]
        (phrase,) = self._choose.choices(phrases, weights)
        return re.sub(r"\[(.*?)\]", lambda match: self._choose.choice(match[1].split("|")), phrase)

    def _write(self, draft: Draft, phrase: str, forms: tuple[str, str] = ("", "")) -> None:
        for part in re.split(r"(\{.*?\}| ~\w+|@his|@he)", phrase):
            if part in ("@he", "@his"):
                draft.subjects.append(draft.mention(forms[part == "@his"]))
            elif part.startswith(" ~"):
                draft.unlabelled.add(part[2:])
            elif part.startswith("{"):
                self._write_slot(draft, *part[1:-1].split())
            else:
                draft.text += part

    def _write_slot(self, draft: Draft, kind: str, *facts: str) -> None:
        if kind in self._phrases["words"]:
            draft.text += self._choose.choice(self._phrases["words"][kind])
            return
        lists = [[""]] * 8 + [["", " and "]] * 2 + [["", ", ", " and "]]
        for separator in self._choose.choice(lists) if kind.endswith("*") else [""]:
            draft.text += separator
            other = draft.mention(self._names.draw(kind.rstrip("*")))
            draft.facts += [(fact, other) for fact in facts]


def _without_facts(phrase: str) -> str:
    return re.sub(r" [<>=~]\w+", "", phrase)


def _is_filler(word: str) -> bool:
    return word.isalpha() and word.islower() and word not in PRONOUNS["PRON"]


def unrelated_sentences(documents: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A sentence cannot state a relation if none of its entities is such a fact's object."""
    for document in documents:
        for number, words in enumerate(document["sents"]):
            present = {
                entity
                for entity, mentions in enumerate(document["vertexSet"])
                if any(mention["sent_id"] == number for mention in mentions)
            }
            # The subject may be a pronoun here, and Re-DocRED marks none.
            held = {fact["r"] for fact in document["labels"] if fact["t"] in present}
            absent = [label for label, each in _PROPERTIES.items() if held.isdisjoint(each.split())]
            if len(present) >= 2 and len(words) <= 40:
                text = re.sub(r" (?=[,.;:)]|'s\b)|(?<=\() ", "", " ".join(words))
                yield {"text": text, "labelled_for": absent}


def everyday_sentences(treebanks: list[str]) -> Iterator[dict[str, Any]]:
    """Takes a sentence to lack each relation for which it has no cue word."""
    cues = yaml.safe_load(_PHRASES.read_bytes())["cues"]
    for document in read_corpus(treebanks, Settings()):
        for sentence in document.sentences or []:
            text = document.text[sentence.start : sentence.end]
            names = sum(tag == "PROPN" for tag, _ in groupby(sentence.upos))
            pronouns = sum(word.lower() in PRONOUNS["PRON"] for word in sentence.words)
            if 2 * names + pronouns >= 3 and len(sentence.words) <= 40:
                cued = {
                    label
                    for labels, pattern in cues.items()
                    if re.search(rf"\b(?:{'|'.join(pattern.split())})", text, re.IGNORECASE)
                    for label in labels.split()
                }
                yield {"text": text, "labelled_for": sorted(_PROPERTIES.keys() - cued)}


def write_lines(path: Path, records: Iterable[dict[str, Any]]) -> None:
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.write_text("".join(lines), encoding="utf-8")


def main(data: Path, output: Path) -> None:
    choose = random.Random(0)
    documents = redocred(data)[TRAIN_DOCUMENTS]
    composer = Composer(documents, choose)
    output.mkdir(parents=True, exist_ok=True)
    write_lines(output / "composed.jsonl", (composer.sentence() for _ in range(COMPOSED)))
    unrelated = choose.sample(list(unrelated_sentences(documents)), UNRELATED)
    write_lines(output / "unrelated.jsonl", unrelated)
    treebanks = [f"{data}/ud-english-ewt/en_ewt-ud-train.conllu.gz", f"{data}/gum/train.conllu.gz"]
    everyday = choose.sample(list(everyday_sentences(treebanks)), EVERYDAY)
    write_lines(output / "everyday.jsonl", everyday)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
