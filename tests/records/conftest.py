import pytest

from model.records.ontologies import load_ontology
from schemas.settings import Settings
from schemas.tables import SCHEMAS
from transforms.corpus import read_corpus
from transforms.group import group_records
from transforms.read import documents_table


@pytest.fixture
def records(write):
    """Reads a file and runs the records stage on it. Returns the rows of `values` and `instances`.

    The ontology is a shipped one's name, or the YAML below `concepts:`.
    """

    def run_stage(name, content, ontology="listings"):
        if ":" in ontology:
            ontology = write("ontology.yaml", f"concepts:\n{ontology}")
        settings = Settings(model="none")
        tables = {table: schema.empty_table() for table, schema in SCHEMAS.items()}
        tables["documents"] = documents_table(read_corpus([write(name, content)], settings), {})
        found = group_records(tables, load_ontology([ontology]), settings)
        assert found["rejects"].to_pylist() == []
        (text,) = tables["documents"]["text"].to_pylist()
        values = found["values"].to_pylist()
        assert all(text[row["start"] : row["end"]] == row["text"] for row in values)
        return values, found["instances"].to_pylist()

    return run_stage


@pytest.fixture
def rows(records):
    """Returns the instances as lists of their properties, in the ontology's order."""

    def instance_rows(name, content, ontology="listings"):
        return [list(row.values())[4:] for row in records(name, content, ontology)[1]]

    return instance_rows
