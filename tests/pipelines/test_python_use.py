import uuid
from pathlib import Path

import apache_beam as beam
import pandas as pd
import pytest
from apache_beam.testing.util import assert_that, equal_to

from model.neural import loading
from pipelines.frames import extract
from schemas.errors import RelweaveError
from transforms.elements import Extract

TEXTS = ["Ada Roth was born in Bern.", "Alto Systems is based in Basel."]
FACTS = [("Ada Roth", "place_of_birth", "Bern"), ("Alto Systems", "headquarters", "Basel")]
TRIPLE = ["subject", "relation", "object"]


@pytest.mark.parametrize(
    "given", [list, tuple, iter, pd.Series, lambda texts: pd.DataFrame({"Text": texts}, [7, 7])]
)
def test_any_collection_of_texts_gives_the_same_facts(given):
    assert list(extract(given(TEXTS))["relations"][TRIPLE].itertuples(index=False)) == FACTS


def test_models_stay_loaded():
    extract(TEXTS)
    loads = loading._load_runtime.cache_info().misses
    extract(TEXTS[::-1], threshold=0.9)
    assert loading._load_runtime.cache_info().misses == loads


def test_a_named_index_is_a_column():
    frame = pd.DataFrame({"id": [5, 6], "year": [1, 2], "text": TEXTS}).set_index(["id", "year"])
    documents = extract(frame)["documents"]
    assert documents[["doc_id", "year"]].values.tolist() == [["5", 1], ["6", 2]]


def test_an_unnamed_index_and_odd_values_are_carried_unchanged():
    key, large = uuid.UUID(int=1), 1790000000000000123
    frame = pd.DataFrame({"text": TEXTS, "key": key, "month": pd.Period("2024-01")}, ["x", "y"])
    frame["large"] = pd.array([large, None], "Int64")
    documents = extract(frame)["documents"][["index", "key", "month", "large"]]
    assert documents.values.tolist()[0] == ["x", str(key), "2024-01", large]


def test_nothing_is_left_out_silently(caplog):
    assert len(extract([TEXTS[0], None], id_column="ticket")["rejects"]) == 1
    assert "is null" in caplog.text and "lack the --id_column" in caplog.text
    with pytest.raises(RelweaveError, match="text_column"):
        extract(pd.DataFrame({"body": TEXTS}))
    with pytest.raises(RelweaveError, match="Did you mean threshold"):
        extract(TEXTS, treshold=0.9)


def test_paths_name_files_but_are_no_texts(write):
    path = Path(write("o.yaml", "concepts: {Town: {properties: {name: {terms: [Bern]}}}}"))
    assert list(extract(TEXTS, ontology=path)["instances"].name) == ["Bern"]
    with pytest.raises(RelweaveError, match=r"pipelines\.extract"):
        extract(path)


def test_the_transform_gives_the_rows_of_the_call():
    records = [{"id": 1, "text": TEXTS[0]}, {"id": 1, "text": TEXTS[1]}, {"id": 2, "text": None}]
    with beam.Pipeline("FnApiRunner") as pipeline:
        rows = pipeline | beam.Create([*records, *TEXTS]) | Extract(["relations", "rejects"])
        facts = rows["relations"] | beam.Map(
            lambda row: (len(row["doc_id"]), *map(row.get, TRIPLE))
        )
        assert_that(facts, equal_to([(n, *fact) for n in (1, 16) for fact in FACTS]), "facts")
        assert_that(rows["rejects"] | beam.Map(lambda row: row["doc_id"]), equal_to(["2"]))


def test_the_transform_takes_beams_rows():
    with beam.Pipeline("FnApiRunner") as pipeline:
        rows = pipeline | beam.Create([beam.Row(id=1, text=TEXTS[0])]) | Extract()
        assert_that(rows["relations"] | beam.Map(lambda row: row["doc_id"]), equal_to(["1"]))


@pytest.mark.parametrize("options", [{"model": "nope"}, {"tables": ["facts"]}, {"values": "v"}])
def test_the_transform_refuses_a_bad_option_before_the_job_starts(options):
    with pytest.raises(RelweaveError):
        Extract(**options)
