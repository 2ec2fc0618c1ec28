"""Writes the sentences that `general` trains on, each labelled for all 15 relations.

    python -m recipes.general_data DATA OUTPUT

- train/knowledgenet.jsonl: folds 2 and 3, which label a sentence for a relation or two. The other
  relations are model-labelled.
- train/real.jsonl: model-labelled sentences of Re-DocRED, EWT, GUM and Wikivoyage.
- train/written.jsonl: model-written and model-labelled sentences of news, mail and the like.
- train/composed.jsonl: sentences composed from model-written phrases, with names from Re-DocRED.
- train/doubtful.jsonl: model-labelled real sentences in which an earlier model suspected a fact.
- train/untidy.jsonl: model-written and model-labelled sentences that imply facts or nearly do.
- dev.jsonl: some of the real sentences, and the tuning half of `benchmarks/true_facts`.
"""

import random
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from model.annotator.english import PRONOUNS
from recipes.annotator_data import TRAIN_DOCUMENTS, redocred
from recipes.sentence_labels import labelled_sentences, write_lines, written_sentences

COMPOSED, DEV = 2500, 800
_RECASED_SHARE = 0.075  # Of the made sentences: all lower-case, or all capitals.

_PHRASES = Path(__file__).with_name("general_phrases.yaml")
_LABELS = Path(__file__).with_name("general_labels.tsv")
WRITTEN = Path(__file__).with_name("general_written.tsv")
_DOUBTFUL = Path(__file__).with_name("general_doubtful.tsv")
_UNTIDY = Path(__file__).with_name("general_untidy.tsv")
_TUNING = Path(__file__).parents[1] / "benchmarks/true_facts/tuning.tsv"
_RELATIONS = frozenset(
    "ceo child_of date_founded date_of_birth date_of_death educated_at employee_or_member_of "
    "founded_by headquarters nationality place_of_birth place_of_residence political_affiliation "
    "spouse subsidiary_of".split()
)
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
        self.kinds: dict[str, str] = {}  # Of the names drawn so far.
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
        name = self._choose.choice(self._choices()[kind])
        self.kinds[name] = kind
        return name

    def _choices(self) -> dict[str, list[str]]:
        choose = self._choose

        def one(words: str) -> str:
            return choose.choice(words.split())

        year, month, day = choose.randint(1850, 2025), one(_MONTHS), choose.randint(1, 28)
        place, person = choose.choice(self._typed["LOC"]), choose.choice(self._typed["PER"])
        brand = choose.choice([one(_BRANDS), one(_BRANDS), person.split()[-1]])
        company = choose.choice([f"{brand} {one(_TRADES)}"] * 4 + [one(_BRANDS)])
        return {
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
            "labelled_for": sorted(_RELATIONS - self.unlabelled),
        }


class Composer:
    def __init__(self, documents: list[dict[str, Any]], choose: random.Random) -> None:
        self._phrases = yaml.safe_load(_PHRASES.read_bytes())
        self.names, self._choose = Names(documents, choose), choose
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
            draft.subjects.append(draft.mention(self.names.draw(kind)))
            draft.text += " and "
            draft.subjects.append(draft.mention(self.names.draw(kind)))
        else:
            self._write_subject(draft, kind, forms)
            joint = self._pick(self._phrases["joints"])
        self._write(draft, " " + joint.join(predicates), forms)
        draft.end_clause()

    def _write_subject(self, draft: Draft, kind: str, forms: tuple[str, str]) -> None:
        phrases, style = self._phrases[kind], self._choose.random()
        if style < 0.1:
            self._write(draft, self._pick(phrases["titles"]) + " ")
        draft.subjects.append(draft.mention(self.names.draw(kind)))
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
            other = draft.mention(self.names.draw(kind.rstrip("*")))
            draft.facts += [(fact, other) for fact in facts]


def _without_facts(phrase: str) -> str:
    return re.sub(r" [<>=~]\w+", "", phrase)


def _is_filler(word: str) -> bool:
    return word.isalpha() and word.islower() and word not in PRONOUNS["PRON"]


def main(data: Path, output: Path) -> None:
    choose = random.Random(0)
    composer = Composer(redocred(data)[TRAIN_DOCUMENTS], choose)
    files = defaultdict(list, composed=[composer.sentence() for _ in range(COMPOSED)])
    files["written"] = list(written_sentences(WRITTEN))
    for record in files["composed"] + files["written"]:
        chance = choose.random()
        if chance < _RECASED_SHARE and record["text"].isascii():  # Else offsets could move.
            text = record["text"]
            record["text"] = text.upper() if chance < _RECASED_SHARE / 3 else text.lower()
    for corpus, record in labelled_sentences(_LABELS, data):
        files["knowledgenet" if corpus.startswith("knowledgenet") else "real"].append(record)
    files["real"] = list({each["text"]: each for each in files["real"]}.values())
    choose.shuffle(files["real"])
    dev = [files["real"].pop() for _ in range(DEV)]
    dev += [record for _, record in labelled_sentences(_TUNING, data)]
    files["doubtful"] = [record for _, record in labelled_sentences(_DOUBTFUL, data)]
    files["untidy"] = list(written_sentences(_UNTIDY))
    write_lines(output / "dev.jsonl", dev)
    for name, records in files.items():
        write_lines(output / "train" / f"{name}.jsonl", records)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
