"""Composes labelled pages of many layouts, from real listings and Faker's addresses."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random

import fsspec
import yaml
from faker import Faker

from model.records.kinds import PATTERNS
from model.records.strings import collapsed
from model.records.training import LabelledPage
from model.records.tree import LogicalTree
from model.records.values import Record, Value
from transforms.readers import read_source
from transforms.readers.source import Source

PHRASES = yaml.safe_load(Path(__file__).with_name("layout_phrases.yaml").read_text("utf-8"))

_WRITTEN = Path(__file__).with_name("written_pages.jsonl")
_PROPERTIES = ["address", "phone", "email", "hours", "price"]
# A value in the markup: its record's number, its property and its text.
_MARK = re.compile(r"⟦(\d+) (\w+)\|(.*?)⟧", re.DOTALL)
_BREAK = re.compile(r"(?:<[^>]*>)+|\\?\n[ \t>]*")


class Texts:
    """What the values and the prose of composed pages say."""

    def __init__(self, pages: Sequence[LabelledPage], random: Random) -> None:
        self._random = random
        self._real = defaultdict(list)
        for page in pages:
            for value in (value for record in page.records for value in record.values):
                text = page.tree.text[slice(*trimmed(page.tree, value)[:2])].rstrip(".")
                if text and (value.property != "description" or not hides_a_value(text)):
                    self._real[value.property].append(text[:300])
        self._fakers = [Faker(locale) for locale in PHRASES["locales"]]
        for faker in self._fakers:
            faker.seed_instance(random.random())

    def new_page(self) -> None:
        self._faker = self._random.choice(self._fakers)
        self._address_form = self._random.choice(["real", "street", "town", "whole", "written"])

    def of(self, name: str) -> str:
        random, faker = self._random, self._faker
        if name == "address":
            return self._address()
        if name in ("description", "directions") or random.random() < 0.6:
            return random.choice(self._real[name])
        made = {"phone": faker.phone_number, "email": faker.email, "name": faker.company}
        is_made = name in made and (name not in PHRASES or random.random() < 0.3)
        return made[name]() if is_made else self.phrase(name)

    def phrase(self, name: str) -> str:
        """Fills a phrase's `#` with digits, and its `{slots}` with phrases or Faker's words."""

        def filled(slot: re.Match[str]) -> str:
            return self.phrase(slot[1]) if slot[1] in PHRASES else str(self._faker.format(slot[1]))

        text = self._faker.numerify(str(self._random.choice(PHRASES[name])))
        return re.sub(r"\{(\w+)\}", filled, text)

    def _address(self) -> str:
        faker = self._faker
        match self._address_form:
            case "real":
                return self._random.choice(self._real["address"])
            case "street":
                return faker.street_address()
            case "town":
                return f"{faker.street_address()}\n{self.phrase('town')}"
            case "whole":
                return faker.address()
        return self.phrase("address")


def trimmed(tree: LogicalTree, value: Value) -> Value:
    """Wikivoyage's "Open 9-5" and "Rooms from $80" are "9-5" and "$80" to `listings`."""
    if value.property == "price":
        amount = PATTERNS["price"].search(tree.text, value.start, value.end)
        return Value(*amount.span(), "price") if amount else value._replace(end=value.start)
    opening = re.match("[Oo]pen:? ", tree.text[value.start : value.end])
    is_hours = opening and value.property == "hours"
    return value._replace(start=value.start + len(opening[0])) if is_hours else value


def hides_a_value(text: str) -> bool:
    """Whether unlabelled text has what looks like an address or hours, which would mislead."""
    return any(PATTERNS[kind].search(text) for kind in ("address", "hours", "phone"))


def composed_pages(real: Sequence[LabelledPage], count: int, seed: int) -> Iterator[LabelledPage]:
    random = Random(seed)
    texts = Texts(real, random)
    for _ in range(count):
        texts.new_page()
        yield _read("html", _Page(texts, random).markup())


def written_pages(real: Sequence[LabelledPage], copies: int, seed: int) -> Iterator[LabelledPage]:
    """Yields the model-written pages, and copies of them with other names and details."""
    random = Random(seed)
    texts = Texts(real, random)
    pages = [json.loads(line) for line in _WRITTEN.read_text("utf-8").splitlines()]
    own = defaultdict(list)
    for _, name, text in (mark for page in pages for mark in _MARK.findall(page["page"])):
        own[name].append(html.unescape(_BREAK.sub("\n", text)))

    def exchanged(mark: re.Match[str], format_: str) -> str:
        number, name, text = mark.groups()
        if random.random() < 0.25:
            return mark[0]
        other = random.choice(own[name]) if random.random() < 0.4 else texts.of(name)
        other = html.escape(other) if format_ == "html" else re.sub(r"[|*_<>\[\]`\\]", "", other)
        joiner = found[0] if (found := _BREAK.search(text)) else ", "
        return f"⟦{number} {name}|{joiner.join(filter(None, map(collapsed, other.splitlines())))}⟧"

    for copy in range(copies):
        for page in pages:
            texts.new_page()
            varied = _MARK.sub(partial(exchanged, format_=page["format"]), page["page"])
            yield _read(page["format"], varied if copy else page["page"])


def _read(format_: str, marked: str) -> LabelledPage:
    """Reads a page as the job would, and then finds its marked values in turn."""
    source = Source("memory://page", "page", 0, format_)
    fsspec.filesystem("memory").pipe("page", _MARK.sub(r"\3", marked).encode())
    (document,) = read_source(source)
    values, position = defaultdict(list), 0
    for record, name, written in _MARK.findall(marked):
        words = html.unescape(_BREAK.sub(" ", written)).split()
        if found := re.compile(r"\s+".join(map(re.escape, words))).search(document.text, position):
            values[record].append(Value(*found.span(), name))
            position = found.end()
    records = [Record("Listing", each) for each in values.values()]
    return LabelledPage("page", LogicalTree(document.text, document.blocks), records)


class _Page:
    """One layout, drawn at random, and a few lists of entries in it."""

    def __init__(self, texts: Texts, random: Random) -> None:
        self._texts, self._random = texts, random
        self._numbers = iter(range(1000))
        choose = random.choice
        self._template = choose(PHRASES["entry"])
        self._is_wrapped = self._template.startswith(("<li", "<div", "<p>{name}<br", "<table"))
        self._name_form = choose(["{}", "<b>{}</b>"])
        self._order = [name for name in _PROPERTIES if name == "address" or self._chance(0.7)]
        if self._chance(0.4):
            random.shuffle(self._order)
        self._missing = choose([0, 0.15, 0.4])
        self._nameless = choose([0, 0, 0, 0, 0.25, 0.25, 1]) * (
            self._is_wrapped or not self._missing
        )
        self._repeats = choose([0, 0, 0.3])
        self._labels = {name: choose(PHRASES["labels"][name]) for name in _PROPERTIES}
        if self._chance(0.5):
            self._labels = dict.fromkeys(_PROPERTIES, "")
        self._separator = choose(PHRASES["separator"])
        self._address_break = choose([", ", ", ", " ", "<br>", "<br>"])
        self._splits_paragraphs = self._chance(0.7)
        self._disorder = choose([0, 0.1, 0.5]) * (self._is_wrapped or not self._nameless)
        self._asides = choose([0, 0.2, 0.5])

    def markup(self) -> str:
        random, texts = self._random, self._texts
        parts = [f"<h1>{html.escape(texts.phrase('heading'))}</h1>", self._prose(), self._stray()]
        layout = random.choices([self._entries, self._table], [5, 1])[0]
        for _ in range(random.choice([1, 1, 2, 3])):
            if self._chance(0.7):
                parts += [f"<h2>{html.escape(texts.phrase('heading'))}</h2>", self._prose()]
            parts += [layout(random.randint(1, 6)), self._stray() * self._is_wrapped]
        return "".join(parts)

    def _entries(self, count: int) -> str:
        entries = "".join(self._entry() for _ in range(count))
        container = {"<li": "ul", "<dt": "dl"}.get(self._template[:3], "div")
        return f"<{container}>{entries}</{container}>" if self._chance(0.8) else entries

    def _entry(self) -> str:
        number, texts = next(self._numbers), self._texts
        name = "" if self._chance(self._nameless) else self._value(number, "name")
        fields = []
        order = [each for each in self._order if not self._chance(self._missing)]
        if name and self._chance(self._disorder):
            order += self._random.sample(_PROPERTIES, self._random.randint(0, 2))
            self._random.shuffle(order)
        for each in order:
            repeats = (
                self._random.randint(2, 5) if each == "phone" and self._chance(self._repeats) else 1
            )
            fields += [self._labels[each] + self._value(number, each) for _ in range(repeats)]
            if each == "address" and self._chance(self._asides):
                fields[-1] += f" ({html.escape(texts.of('directions'))})"
            fields += [html.escape(texts.phrase("aside"))] * self._chance(self._asides / 2)
        if self._chance(self._asides):
            fields.insert(0, html.escape(texts.phrase("aside")))
        early = fields.pop() if "{early}" in self._template and fields else ""
        half = len(fields) // 2
        slots = {
            "name": name and self._name_form.format(name),
            "early": early,
            "prose": html.escape(texts.of("description")) * self._chance(0.7),
            "subheading": texts.phrase("subheading"),
            "lead": texts.phrase("lead"),
        }
        for part, chosen in (("all", fields), ("first", fields[:half]), ("rest", fields[half:])):
            slots[f"{part}_line"] = self._separator.join(chosen)
            slots[f"{part}_br"] = "<br>".join(chosen)
            for tag in ("p", "li", "dd"):
                slots[f"{part}_{tag}"] = "".join(f"<{tag}>{each}</{tag}>" for each in chosen)
            if self._splits_paragraphs:
                slots[f"{part}_p"] = slots[f"{part}_p"].replace("<br>", "</p><p>")
            slots[f"{part}_rows"] = "".join(f"<tr><td>-<td>{each}" for each in chosen)
        return self._template.format(**slots)

    def _table(self, count: int) -> str:
        names = ["name", *self._order]
        if self._chance(0.2):
            self._random.shuffle(names)
        rows = [[name.title() * self._chance(0.9) for name in names]]
        for number in (next(self._numbers) for _ in range(count)):
            gaps = {name: self._nameless if name == "name" else self._missing for name in names}
            rows.append(["" if self._chance(gaps[n]) else self._value(number, n) for n in names])
        cells = zip(*rows, strict=True) if self._chance(0.4) else rows
        return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in cells) + "</table>"

    def _value(self, number: int, name: str) -> str:
        lines = (collapsed(line) for line in html.escape(self._texts.of(name)).split("\n"))
        return f"⟦{number} {name}|{self._address_break.join(filter(None, lines))}⟧"

    def _prose(self) -> str:
        return f"<p>{html.escape(self._texts.of('description'))}</p>" * self._chance(0.6)

    def _stray(self) -> str:
        """A value of the page's own, which is in no entry."""
        value = self._value(next(self._numbers), self._random.choice(_PROPERTIES))
        form = self._random.choice(["<p>{}.</p>", "<p>{}</p>", "{}<br>"])
        return form.format(f"{self._texts.phrase('stray')} {value}") * self._chance(0.3)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
