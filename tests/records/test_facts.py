"""The `general` ontology on prose."""

from pipelines.frames import extract


def test_facts_about_pronouns_and_surnames_join_their_names_record():
    text = (
        "Nils Berg was born in Malmo. Ada Roth was born in Bern. She lives in Rome. "
        "Berg founded Arcwell Systems. Arcwell Systems is headquartered in Oslo."
    )
    tables = extract(text)
    rows = tables["instances"].set_index("name")
    assert rows.concept.to_dict() == {
        "Nils Berg": "Person",
        "Ada Roth": "Person",
        "Arcwell Systems": "Organization",
    }
    assert list(rows.place_of_residence["Ada Roth"]) == ["Rome"]
    assert list(rows.founder_of["Nils Berg"]) == ["Arcwell Systems"]
    assert list(rows.founded_by["Arcwell Systems"]) == ["Nils Berg"]
    assert all(text[row.start : row.end] == row.text for row in tables["values"].itertuples())

    facts = tables["relations"].set_index("relation")
    assert facts.subject["place_of_residence"] == "She"
    assert facts.instance_id["place_of_residence"] == rows.instance_id["Ada Roth"]
    assert facts.object["founded_by"] == "Berg"
    assert facts.object_instance_id["founded_by"] == rows.instance_id["Nils Berg"]
    assert facts.instance_id["founded_by"] == rows.instance_id["Arcwell Systems"]


def test_an_unclear_fact_keeps_its_row_and_stays_out_of_the_records():
    texts = [
        "Ada Roth was born in Bern. Ben Roth was born in Graz. Roth lives in Rome.",
        "Nils Berg was born in Malmo. His sister was a nurse. She lives in Rome.",
    ]
    tables = extract(texts)
    unclear = tables["relations"].query("object == 'Rome'")
    assert list(unclear.subject) == ["Roth", "She"]
    assert unclear.instance_id.isna().all()
    assert list(tables["instances"].name) == ["Ada Roth", "Ben Roth", "Nils Berg"]
    assert "Rome" not in set(tables["values"].text)


def test_a_single_valued_property_keeps_the_fuller_fact_and_no_contradiction():
    text = "Ada Roth was born in 1950. Ada Roth was born on 3 May 1950. Ada Roth was born in 1962."
    tables = extract(text)
    (born,) = tables["instances"].date_of_birth
    values = tables["values"].query("property == 'date_of_birth'")
    inside = set(values.dropna(subset="instance_id").text)
    assert len(values) == 3
    assert (born, inside) in [("3 May 1950", {"1950", "3 May 1950"}), ("1962", {"1962"})]


def test_a_given_pronoun_names_no_record():
    entities = [{"start": 0, "end": 3, "type": "PERSON"}, {"start": 16, "end": 20}]
    tables = extract([{"text": "She was born in Bern.", "entities": entities}])
    assert "place_of_birth" in set(tables["relations"].relation)
    assert tables["instances"].empty
