"""Kinds of text that tools like this one get wrong, through the shipped models."""

import pandas as pd
import pytest

from model.annotator.segmentation import CUT_SENTENCE_WORDS
from model.edt.pairs import MAX_PAIRS_A_SENTENCE
from pipelines.frames import extract


def facts(tables):
    return set(map(tuple, tables["relations"][["subject", "relation", "object"]].values))


def entity(text, part, **more):
    return {"start": text.index(part), "end": text.index(part) + len(part), **more}


def test_offsets_count_code_points():
    tables = extract("Zoë 🚀 joined Acme.")
    mention = tables["mentions"].set_index("text").loc["Acme"]
    assert (mention.start, mention.end) == (13, 17)
    assert tables["documents"].text[0][13:17] == "Acme"


@pytest.mark.parametrize("symbol", ["🎉", "★", "👩‍🔬", "|", "→"])
def test_a_symbol_beside_a_name_is_no_part_of_it(symbol):
    text = f"{symbol} Nils Berg {symbol} founded Arcwell Systems {symbol} in Oslo."
    assert list(extract(text)["mentions"].text) == ["Nils Berg", "Arcwell Systems", "Oslo"]


def test_a_repeated_name_points_to_the_mention_that_states_the_fact():
    relations = extract("Mara left Lumen. Later Mara founded Orbit.")["relations"]
    founded = relations[relations.relation == "founded_by"]
    assert founded[["subject", "object_start", "object_end"]].values.tolist() == [["Orbit", 23, 27]]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_wrapped_sentence_gives_the_same_facts(newline):
    text = "Nils Berg was born in Malmo and founded Arcwell Systems."
    wrapped = extract(text.replace(" ", newline) + newline)["relations"]
    plain = extract(text)["relations"]
    assert len(plain) >= 2
    for name in ("subject", "object"):
        wrapped[name] = wrapped[name].str.replace(newline, " ")
    columns = ["subject", "relation", "object", "score"]
    pd.testing.assert_frame_equal(wrapped[columns], plain[columns])


def test_only_given_entities_are_paired():
    text = "Nils Berg founded Arcwell Systems in 1999."
    entities = [entity(text, "Nils Berg", id="p"), entity(text, "Arcwell Systems", id="o")]
    tables = extract([{"text": text, "entities": entities}])
    assert tables["pairs"][["subject_id", "object_id"]].values.tolist() == [["p", "o"], ["o", "p"]]
    assert ("Arcwell Systems", "founded_by", "Nils Berg") in facts(tables)
    assert "1999" not in set(tables["relations"].object)


@pytest.mark.parametrize("part", ["Oslo", "Osl", "lo-bas", "yard. It"])
def test_a_given_entity_keeps_its_offsets_inside_a_word_or_across_a_full_stop(part):
    text = "Arcwell is an Oslo-based yard. It grew."
    tables = extract([{"text": text, "entities": [entity(text, "Arcwell"), entity(text, part)]}])
    assert list(tables["mentions"].text) == ["Arcwell", part]
    assert len(tables["pairs"]) == 2
    assert 0 in tables["pairs"].object_distances[0]


def test_gold_relations_are_stored_but_never_steer_a_prediction():
    text = "Nils Berg phoned Ada Roth."
    record = {"text": text, "entities": [entity(text, "Nils Berg"), entity(text, "Ada Roth")]}
    tables = extract(
        [record | {"relations": [{"subject": "e1", "object": "e2", "label": "spouse"}]}]
    )
    assert list(tables["pairs"].label.fillna("")) == ["spouse", ""]
    assert facts(tables) == set()


@pytest.mark.parametrize("length", [197, 199, 395, 600])
@pytest.mark.parametrize("filler", ["the rain kept falling on the quiet road and", "word"])
def test_a_fact_after_many_words_with_no_full_stop(length, filler):
    text = " ".join((filler.split() * length)[:length]) + " Nils Berg founded Arcwell Systems"
    tables = extract(text)
    assert ("Arcwell Systems", "founded_by", "Nils Berg") in facts(tables)
    assert list(tables["sentences"].words.explode()) == text.split()


def test_text_with_no_punctuation_is_cut_into_bounded_pieces():
    sentences = extract("north depot 12 " * 20_000)["sentences"]
    assert sentences.words.map(len).max() <= CUT_SENTENCE_WORDS
    assert sentences.words.map(len).sum() == 60_000


@pytest.mark.parametrize("count", [60, 300])
def test_a_list_of_names_is_bounded_and_what_is_left_out_is_counted(write, run, capsys, count):
    first = "Anna Boris Carla David Elena Felix Greta Hugo Irene Jonas Karin Lukas Maria Nils Olga"
    last = "Adams Berg Costa Duval Evans Frank Gomez Hall Ito Jones Klein Lopez Meyer Novak Olsen"
    last += " Park Quinn Rossi Smith Tanaka"
    names = [f"{a} {b}" for a in first.split() for b in last.split()][:count]
    tables = run("--input", write("a.txt", f"The guests were {', '.join(names)}."))
    assert list(tables["mentions"].text) == names
    assert tables["pairs"].groupby("sentence_index").size().max() <= MAX_PAIRS_A_SENTENCE
    left_out = count * (count - 1) - len(tables["pairs"])
    assert f"{left_out:,} distant pairs were left out" in capsys.readouterr().out


def test_empty_documents_and_blank_lines_keep_their_rows():
    texts = ["", "A title\n\nIts text.", " \n"]
    tables = extract(texts)
    assert list(tables["documents"].text) == texts
    assert tables["sentences"].words.map(list).tolist() == [["A", "title"], ["Its", "text", "."]]


def test_a_document_that_cannot_be_annotated_leaves_its_neighbours():
    blank = {"id": "bad", "text": "a  b", "entities": [{"start": 1, "end": 2}]}
    tables = extract(["One.", blank, "Three."])
    assert list(tables["documents"].text) == ["One.", "Three."]
    assert tables["rejects"][["doc_id", "stage"]].values.tolist() == [["bad", "annotate"]]


def test_one_record_is_one_document():
    assert list(extract({"text": "Hi."})["documents"].text) == ["Hi."]


def test_a_data_frames_other_columns_are_carried():
    frame = pd.DataFrame({"id": [7, 8], "text": ["Hi.", None], "year": [1999, 2000]})
    tables = extract(frame)
    assert tables["documents"][["doc_id", "year"]].values.tolist() == [["7", 1999]]
    assert list(tables["rejects"].doc_id) == ["8"]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_text_in_one_letter_case_gives_the_same_facts(case):
    texts = [
        "Maria Lindqvist was born in Stockholm.",
        "Daniel Moore works for Siemens and lives in Munich.",
        "Helen Park graduated from the University of Toronto.",
    ]
    usual, recased = (
        {tuple(map(case, fact)) for fact in found[["subject", "relation", "object"]].values}
        for found in (extract(each)["relations"] for each in (texts, list(map(case, texts))))
    )
    assert len(usual) == 4
    assert recased == usual


@pytest.mark.parametrize("acronym", ["WHO", "US"])
def test_an_acronym_that_is_spelt_like_a_pronoun_is_a_name(acronym):
    texts = [f"The {acronym} is large.", f"Nothing came from the {acronym} today."]
    mentions = extract(texts, model="none", ontology="none")["mentions"]
    assert (mentions[mentions.type != "PRONOUN"].text == acronym).sum() == 2


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Is Tidal Works based in Bristol?", []),
        ("Was Ada Roth born in Bern?", []),
        ("HAS TOM LEE MARRIED EVA LIND?", []),
        ("Does Tom Lee work for Alto Systems?", []),
        ("Did you know that Ada Roth was born in Bern?", ["place_of_birth"]),
        ("Has Ada Roth, who was born in Bern, resigned?", ["place_of_birth"]),
        ("Why was Ada Roth born in Bern?", ["place_of_birth"]),
        ("Will Smith was born in Philadelphia.", ["place_of_birth"]),
    ],
)
def test_what_a_question_asks_is_no_fact_but_what_it_takes_for_granted_is(text, facts):
    assert sorted(set(extract(text)["relations"].relation)) == facts
