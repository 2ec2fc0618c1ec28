import json
from dataclasses import replace

import fsspec
from hypothesis import given
from hypothesis import strategies as st

from schemas.document import Document
from schemas.settings import Settings
from transforms.annotate import annotate_shard
from transforms.isolation import isolate
from transforms.job import plan_job
from transforms.read import read_shards
from transforms.survey import survey_shards, with_unique_ids

DEEP = "[" * 200 + "1" + "]" * 200


def documents_by_shard(source, output):
    """With one document a shard."""
    job, (task,) = plan_job([source], output, Settings())
    shards = survey_shards(read_shards(replace(task, shard_characters=1), job), job.output.steps)
    tables = [job.output.steps.read(annotate_shard(shard, job), "documents") for shard in shards]
    job.output.lease.release()
    return tables


@given(st.lists(st.sampled_from(["a", "b", "a#2", "a#3", "a#2#2"])))
def test_ids_become_unique_and_each_first_use_keeps_its_id(ids):
    unique = [each.doc_id for each in with_unique_ids([Document(id_, "s", "") for id_ in ids])]
    assert len(set(unique)) == len(ids)
    assert all(unique[ids.index(id_)] == id_ for id_ in ids)


@given(st.lists(st.booleans()))
def test_only_the_failing_documents_are_rejected(fails):
    ids = [str(number) for number in range(len(fails))]

    def work(part):
        if any(fails[part]):
            raise KeyError("odd")
        return ids[part]

    results, rejects = isolate(work, ids, ids, "score")
    assert [id_ for result in results for id_ in result] == [i for i in ids if not fails[int(i)]]
    assert rejects["doc_id"].to_pylist() == [id_ for id_ in ids if fails[int(id_)]]


def test_shards_agree_on_ids_and_on_carried_columns(write, tmp_path):
    records = [
        {"id": "x", "text": "", "n": 1, "mixed": 1, "meta": {"a": 1}, "empty": {}},
        {"id": "x", "text": "", "n": 2.5, "mixed": "one", "meta": {"b": "c"}},
        {
            "id": "x",
            "text": "",
            "late": [1],
            "mixed": [1],
            "huge": 10**30,
            "deep": json.loads(DEEP),
        },
    ]
    tables = documents_by_shard(write("a.jsonl", records), str(tmp_path / "out"))
    assert len(tables) == 3
    assert all(table.schema == tables[0].schema for table in tables)

    def column(name):
        return [table[name][0].as_py() for table in tables]

    assert column("doc_id") == ["x", "x#2", "x#3"]
    assert column("n") == [1, 2.5, None]
    assert column("mixed") == ["1", "one", "[1]"]
    assert column("meta") == [{"a": 1, "b": None}, {"a": None, "b": "c"}, None]
    assert column("late") == [None, None, [1]]
    assert column("empty") == ["{}", None, None]
    assert column("deep") == [None, None, DEEP]
    assert column("huge") == [None, None, str(10**30)]


@given(
    st.recursive(
        st.none() | st.integers(0, 9),
        lambda inner: st.lists(inner) | st.fixed_dictionaries({"a": inner, "b": st.none()}),
    )
)
def test_any_json_value_is_carried_whole(value):
    fsspec.filesystem("memory").pipe_file("/a.jsonl", json.dumps({"text": "", "x": value}).encode())
    carried = documents_by_shard("memory://a.jsonl", "memory://carried")[0]["x"][0].as_py()
    assert (json.loads(carried) if isinstance(carried, str) else carried) == value
