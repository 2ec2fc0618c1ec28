import re

import pytest

from model.coreference import MENTION_COLUMNS, SENTENCE_COLUMNS, Referent, referents
from schemas.document import Document, Mention
from schemas.settings import Settings
from schemas.tables import MENTIONS, SENTENCES
from transforms.corpus import annotate_corpus

# "[She>Ada Roth]" marks a mention and its referent, and "[She>]" one that must have none.
MARK = re.compile(r"\[([^>]+)>([^]]*)]")

PRONOUNS = [
    "Ada Roth was born in Bern. [She>Ada Roth] lives in Rome. [Roth>Ada Roth] founded Alto. "
    "[It>Alto] is based in Oslo.",
    "Tom Berg is a chemist. [He>Tom Berg] joined Norda in 2001. [His>Tom Berg] wife is Eva Lund. "
    "[She>Eva Lund] was born in Kiel.",
    "Ada Roth married Tom Berg in 1990. [He>Tom Berg] was born in Oslo. "
    "[She>Ada Roth] was born in Bern.",
    "Halvard Marine Ltd builds ships. [It>Halvard Marine Ltd] was founded in 1921. "
    "[Its>Halvard Marine Ltd] headquarters are in Bergen.",
    "Maria Lopez is the chief executive of Zenith Labs. [She>Maria Lopez] studied at Yale "
    "University. Zenith Labs was founded in 2010. [It>Zenith Labs] is based in Austin.",
    "Xiuying Zhao was born in Wuhan. [She>Xiuying Zhao] works for Siemens.",
    "Ada Roth lives in Bern. [She>Ada Roth] works for Alto. Eva Lund lives in Oslo. "
    "[She>Eva Lund] works for Norda.",
    "After [she>Ada Roth] left Bern, Ada Roth founded Alto.",
    "Ada Roth taught [herself>Ada Roth] Greek.",
    "Norda said that [it>Norda] would open an office in Paris.",
    "Norda is a shipping company. [They>Norda] are based in Oslo.",
    "Bern is a city in Switzerland. [It>Bern] lies on the Aare.",
    "Tom Berg was born in Oslo. His sister was a nurse. [She>] lived in Rome.",
    "Ada Roth was born in Bern. Her mother was a teacher. [She>] lived in Rome.",
    "Tom Berg was born in Oslo. [She>] lives in Rome.",
    "Ada Roth works for Alto. The hotel is old. [It>] is located in Rome.",
    "Ada Roth founded Alto. [It>] is raining in Oslo.",
    "Alto is based in Oslo. [It>] is important to book early.",
    "Ada Roth and Eva Lund founded Alto. [She>] lives in Rome.",
    "Ada Roth met Eva Lund. [She>] lives in Rome. [She>] works for Alto. [She>] likes it.",
    'Tom Berg met a pilot. Berg said, "[He>] lives in Rome."',
    "Xiuying Zhao is tall. [It>] is based in Rome.",
    "Ada Roth and Tom Berg founded Alto. [They>] live in Rome.",
    "[She>] lives in Rome, and [I>] live in Bern.",
]
RELATIVES = [
    "Ada Roth, [who>Ada Roth] lives in Rome, founded Alto, [which>Alto] is based in Oslo.",
    "Ada Roth moved to Bern, [where>Bern] she met Tom Berg, [whose>Tom Berg] father is a judge.",
    "Alto is a company [that>Alto] makes boats.",
    "Ada Roth, a chemist [who>Ada Roth] lives in Rome, won.",
    "Ada Roth hired a chemist [who>] lives in Rome.",
    "Alto is in a town [that>] lies on the Rhine.",
]
NAMES = [
    "Ada Marie Roth is a chemist. Dr. [Roth>Ada Marie Roth] lives in Rome. "
    "[Ada M. Roth>Ada Marie Roth] founded Alto. [Ada>Ada Marie Roth] was born in Bern.",
    "Ada Roth and Ben Roth founded Alto. [Roth>] lives in Rome. Ms [Roth>Ada Roth] lives in Bern. "
    "Mr. [Roth>Ben Roth] lives in Oslo.",
    "Ada Roth lives in Bern. [Roth>Ada Roth] founded Alto. Ben Roth lives in Oslo. "
    "[Roth>] was born in Kiel.",
    "Ben Roth lives in Oslo. Mrs [Roth>Roth] lives in Bern.",
    "[Roth>Roth] was born in Bern. Her son Ben Roth lives in Oslo.",
    "John Smith Jr. lives in Rome. [John Smith>John Smith] died in 1990.",
    "[John Adams>John Adams] had a son, John Quincy Adams.",
    "George H. W. Bush lived in Houston. [George W. Bush>George W. Bush] lives in Dallas.",
    "Halvard Marine Ltd builds ships. [Halvard>Halvard Marine Ltd] is based in Bergen.",
    "The World Health Organization was founded in 1948. "
    "The [WHO>World Health Organization] is based in Geneva.",
    "Henry Ford founded Ford Motor Company. [Ford>Henry Ford] was born in Michigan. "
    "[Ford>Ford Motor Company] is based in Dearborn.",
    "Ford Motor Company is based in Dearborn. [Ford>Ford] was born in Michigan.",
    "Bank of America has offices across [America>America].",
    "Apple Records is based in London. [Apple>Apple] is based in Cupertino.",
    "Boston Consulting Group hired Ada Roth. She lives in [Boston>Boston].",
]


def resolve(documents, wanted=None):
    tables = annotate_corpus(documents, Settings())
    mentions = tables["mentions"].select(MENTION_COLUMNS)
    keys = [(row["doc_id"], row["start"], row["end"]) for row in mentions.to_pylist()]
    assert set(wanted or ()) <= set(keys)
    return referents(tables["sentences"].select(SENTENCE_COLUMNS), mentions, wanted or keys)


def unmarked(marked):
    """Returns the text, and the expected referent of each marked span."""
    expected = {}
    while mark := MARK.search(marked):
        expected["d", mark.start(), mark.start() + len(mark[1])] = mark[2]
        marked = marked[: mark.start()] + mark[1] + marked[mark.end() :]
    return marked, expected


@pytest.mark.parametrize("marked", PRONOUNS + RELATIVES + NAMES)
def test_referents(marked):
    text, expected = unmarked(marked)
    found = resolve([Document("d", "d", text)], expected)
    assert {key: found[key].text if key in found else "" for key in expected} == expected


def test_all_mentions_of_an_entity_share_the_first_of_its_fullest_name():
    text = "Roth wins\n\nAda Roth won in 1990. She lives in Rome. Ada Roth left Rome in 1990."
    found = resolve([Document("d", "d", text)])
    assert {key[1]: referent[:4] for key, referent in found.items()} == {
        **dict.fromkeys([0, 11, 33, 52], (11, 19, "Ada Roth", "PERSON")),
        **dict.fromkeys([27, 74], (27, 31, "1990", "DATE")),
        **dict.fromkeys([46, 66], (46, 50, "Rome", "LOCATION")),
    }


def test_documents_are_apart_and_only_wanted_mentions_come_back():
    texts = {"b": "Ada Roth was born in Bern.", "a": "She lives in Rome.", "c": "Tom Berg left."}
    documents = [Document(doc_id, doc_id, text) for doc_id, text in texts.items()]
    found = resolve(documents, [("a", 0, 3), ("b", 0, 8)])
    assert found == {("b", 0, 8): Referent(0, 8, "Ada Roth", "PERSON", 1.0)}


def test_nothing_is_wanted():
    assert referents(SENTENCES.empty_table(), MENTIONS.empty_table(), []) == {}


@pytest.mark.parametrize(
    "types", [["ENTITY"] * 5, ["per", "per", "per", "company", "company"]], ids=["none", "own"]
)
def test_given_entities(types):
    text, spans = unmarked(
        "[Ada Roth>] was born in Bern. [She>] lives in Rome. [Roth>] founded [Alto>]. "
        "[It>] is based in Oslo."
    )
    given = [Mention(str(key), *key[1:], type_) for key, type_ in zip(spans, types, strict=True)]
    found = resolve([Document("d", "d", text, mentions=given)])
    assert [found[key].text for key in spans] == ["Ada Roth"] * 3 + ["Alto"] * 2


def test_nested_and_common_noun_mentions():
    text = "Ada Roth, a chemist, lives in Bern. Roth has a dog. Her sister is a nurse. She left."
    parts = ["Ada Roth, a chemist", "a chemist", "Roth has", "Her", "Her sister", "She"]
    starts = [text.index(part) for part in parts]
    given = [
        Mention(part, start, start + len(part.removesuffix(" has")), "person")
        for part, start in zip(parts, starts, strict=True)
    ]
    found = resolve([Document("d", "d", text, mentions=given)])
    assert {text[key[1] : key[2]]: referent.text for key, referent in found.items()} == {
        **dict.fromkeys(["Ada Roth, a chemist", "Roth", "Her"], "Ada Roth, a chemist"),
        "a chemist": "a chemist",
        "Her sister": "Her sister",
    }


def test_pronouns_of_another_language_are_left_out(read):
    rows = [
        [("Ana", "PROPN", 3, "nsubj", "B-PER"), ("Ruiz", "PROPN", 1, "flat", "I-PER")],
        [("Ella", "PRON", 2, "nsubj", "B-PER")],
        [("Ruiz", "PROPN", 2, "nsubj", "B-PER")],
    ]
    lines = ["# newdoc id = d"]
    for words in rows:
        for n, (word, upos, head, deprel, tag) in enumerate(
            [*words, ("canta", "VERB", 0, "root", "O")], 1
        ):
            lines.append(f"{n}\t{word}\t_\t{upos}\t_\t_\t{head}\t{deprel}\t_\tNER={tag}")
        lines.append("")
    found = resolve(read("es.conllu", "\n".join(lines)))
    assert {key[1]: each.text for key, each in found.items()} == {0: "Ana Ruiz", 26: "Ana Ruiz"}


def test_a_surname_that_very_many_bear_is_unclear():
    firsts = [f"{start}{end}" for start in "BDKLMNRST" for end in ("ara", "ino", "elia", "oran")]
    text = " ".join(f"{first} Roth lives in Bern." for first in firsts)
    text, expected = unmarked(f"{text} [Bara Roth>] and [Toran Roth>] left. [Roth>] lives in Rome.")
    found = resolve([Document("d", "d", text)], expected)
    assert [each.start for each in found.values()] == [0, text.index("Toran")]
