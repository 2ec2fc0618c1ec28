import pytest

from model import store
from pipelines.frames import extract
from schemas.errors import RelweaveError
from tests.pipelines.toy_corpus import examples

ENGLISH = "Ada Roth was born in Bern."
FOREIGN = {
    "de": "Anna Weber wurde in Berlin geboren.",
    "fr": "Marie Curie est née à Varsovie en 1867.",
    "es": "Pablo Picasso nació en Málaga y vivió en París.",
    "nl": "Philips werd in 1891 opgericht door Gerard Philips.",
    "ru": "Лев Толстой родился в Ясной Поляне. Он много лет писал там свои книги и учил "
    "крестьянских детей читать и писать.",
}


def test_foreign_documents_get_no_facts_and_a_reject_that_says_why(run, write):
    records = [{"id": code, "text": text} for code, text in (FOREIGN | {"en": ENGLISH}).items()]
    tables = run("--input", write("a.jsonl", records), status=1)
    assert set(tables["relations"].doc_id) == {"en"}
    assert len(tables["documents"]) == len(records)
    assert list(tables["rejects"].doc_id) == list(FOREIGN)
    for code, reason in zip(FOREIGN, tables["rejects"].reason, strict=True):
        assert f"{code!r}" in reason and "--language" in reason


def test_a_foreign_sentence_is_skipped_and_counted_but_its_english_neighbours_are_not(caplog):
    tables = extract(f"{ENGLISH} {FOREIGN['de']} Tom Lee founded Alto Systems.")
    assert set(tables["relations"].object) == {"Bern", "Tom Lee"}
    assert tables["rejects"].empty
    assert "other languages than English" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "José María Aznar López was born in Madrid.",
        "JEAN-LUC DE LA FONTAINE LIVES IN AIX-EN-PROVENCE.",
        "przemysław zając lives in warsaw.",
        "Giuseppe Verdi founded Casa di Riposo per Musicisti.",
    ],
)
def test_foreign_names_do_not_make_a_sentence_foreign(text):
    tables = extract(text)
    assert len(tables["relations"]) and tables["rejects"].empty


def test_short_remarks_and_addresses_are_no_foreign_documents():
    texts = [
        "What a hidden gem!",
        "im 15 btw",
        "Chez Jenny, 39, boul du Temple, +33 1 44 54 39 00.",
    ]
    assert extract(texts, ontology=["general", "listings"])["rejects"].empty


@pytest.mark.parametrize("filler", ["lorem ipsum dolor sit amet ", "xq7 zzk ", FOREIGN["fr"] + " "])
def test_a_fact_amid_much_other_text_is_found_and_its_document_is_no_reject(filler):
    tables = extract(f"{filler * 20}\n\n{ENGLISH}")
    assert "Bern" in set(tables["relations"].object) and tables["rejects"].empty


@pytest.mark.parametrize("options", [{"other_languages": "score"}, {"model": "none"}])
def test_the_check_is_only_for_a_model_of_english(options):
    tables = extract(list(FOREIGN.values()), threshold=0.001, **options)
    assert tables["rejects"].empty
    assert tables["relations"].empty == ("model" in options)


def test_a_model_reads_the_languages_that_it_was_trained_on(write, tmp_path):
    from pipelines import train

    english = [each | {"text": f"{each['text']} That is what we were told."} for each in examples()]
    german = [each | {"text": f"{each['text']} Das wurde uns so gesagt."} for each in examples()]
    for records in (english, german):
        arguments = ["--method", "features", "--word_classes", "0", "--output", str(tmp_path / "m")]
        assert train.main([*arguments, "--input", write("a.jsonl", records)]) == 0
        assert store.read_card(tmp_path / "m").only_english == (records is english)


def test_foreign_gold_stops_an_evaluation(write, scores):
    with pytest.raises(RelweaveError, match="reads only English"):
        scores("--input", write("a.jsonl", [{"text": FOREIGN["de"], "relations": []}]))
