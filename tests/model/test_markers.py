import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from model.edt.markers import with_markers

SPANS = st.tuples(st.integers(0, 5), st.integers(0, 5)).map(sorted)


@given(st.lists(st.tuples(SPANS, SPANS, st.integers(6, 9)), min_size=1, max_size=5))
def test_markers_enclose_any_two_mentions_and_belong_to_them(pairs):
    words = [[f"w{n}" for n in range(length)] for *_, length in pairs]
    distances = [
        pa.array(
            [
                [int(not each[role][0] <= n <= each[role][1]) for n in range(each[2])]
                for each in pairs
            ]
        )
        for role in (0, 1)
    ]
    marked, origins = with_markers(pa.array(words), distances)
    for sentence, plain, spans in zip(marked.to_pylist(), words, pairs, strict=True):
        for (first, last), marker, other in zip(spans, "@#", "#@", strict=False):
            expected = [
                *plain[:first],
                marker,
                *plain[first : last + 1],
                marker,
                *plain[last + 1 :],
            ]
            assert [word for word in sentence if word != other] == expected
    for role, marker in zip(distances, "@#", strict=True):
        is_marker = np.array(marked.flatten().to_pylist()) == marker
        assert not role.flatten().to_numpy()[origins][is_marker].any()
