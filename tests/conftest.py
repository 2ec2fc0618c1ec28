import json
import os

import pandas as pd
import pytest
from hypothesis import settings

from pipelines import evaluate
from pipelines import extract as extract_command
from schemas.settings import Settings
from schemas.tables import SCHEMAS
from transforms.readers import read_source
from transforms.sources import find_sources

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _empty_cache(tmp_path_factory):
    """Models are compiled afresh, so a stale cache can neither hide a fault nor cause one."""
    with pytest.MonkeyPatch.context() as patch:
        own = tmp_path_factory.getbasetemp()
        shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
        patch.setenv("RELWEAVE_CACHE", str(shared / "cache"))
        yield


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes, or a list of records as JSON Lines. Returns the path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write_file


@pytest.fixture
def read(write):
    """Writes a file, and returns what its reader yields."""

    def read_file(name, content, **options):
        (source,) = find_sources([write(name, content)], Settings(**options))
        return list(read_source(source))

    return read_file


@pytest.fixture
def run(tmp_path):
    """Runs the extract command on DirectRunner, and opens its tables as a user would."""

    def run_job(*arguments, output="out", status=0):
        folder = tmp_path / output
        assert extract_command.main([*map(str, arguments), "--output", str(folder)]) == status
        return {name: pd.read_parquet(folder / name) for name in SCHEMAS}

    return run_job


@pytest.fixture(scope="session")
def drawn():
    """Checks a logical tree's invariants, and returns it as `kind:header(children)`."""

    def draw(text, blocks):
        children = [[] for _ in blocks]
        path = []
        assert (blocks[0].kind, blocks[0].start, blocks[0].end) == ("document", 0, len(text))
        for node, block in enumerate(blocks):
            assert block.start <= block.end
            if node:
                parent, inline = blocks[block.parent], blocks[block.parent].kind == "line"
                assert parent.start <= block.start and block.end <= parent.end
                assert not inline or block.kind in ("emphasis", "field")
                siblings = children[block.parent]
                assert inline or not siblings or blocks[siblings[-1]].end <= block.start
                del path[path.index(block.parent) + 1 :]
                siblings.append(node)
            path.append(node)
            if block.kind == "section":
                assert (blocks[node + 1].kind, blocks[node + 1].parent) == ("heading", node)
            if block.kind == "line":
                (line,) = text[block.start : block.end].splitlines()
                assert line == line.strip()

        def shown(node):
            block, inner = blocks[node], " ".join(map(shown, children[node]))
            own = text[block.start : block.end]
            if block.kind == "line":
                return f"'{own}'" + f"[{inner}]" * bool(inner)
            return f"{block.kind}{f':{block.header}' * bool(block.header)}({inner or own})"

        return " ".join(map(shown, children[0]))

    return draw


@pytest.fixture
def scores(capsys):
    def evaluate_json(*arguments):
        capsys.readouterr()
        assert evaluate.main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return evaluate_json
