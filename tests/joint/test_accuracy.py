import pytest

from schemas.errors import RelweaveError

TEXT = "aa bb cc dd ee\nff gg\n"
GOLD = """T1\tX 0 2;3 5\taa bb
T2\tY 6 8\tcc
T3\tX 9 11\tdd
T4\tX 12 14\tee
R1\tr Arg1:T2 Arg2:T3
*\tsame-as T3 T4
"""


@pytest.fixture
def judged(write, scores):
    def judge(notes, scenario, text=TEXT):
        write("gold.ann", GOLD)
        write("answer.ann", notes)
        files = "--input", write("gold.txt", TEXT), "--predictions", write("answer.txt", text)
        return scores(*files, "--metric", f"ehealth-{scenario}")

    return judge


@pytest.mark.parametrize("scenario", [1, 2, 3])
def test_gold_is_right(judged, scenario):
    assert judged(GOLD.replace("0 2;3 5", "0 5"), scenario)["f1"] == 1


def test_each_kind_of_phrase(judged):
    notes = "T1\tX 3 5\tbb\nT2\tX 6 8\tcc\nT3\tX 9 11\tdd\nT4\tY 0 2\taa\nT5\tX 15 17\tff\n"
    report = judged(notes, 2)
    # The second line has no gold annotation, so its phrase is not judged.
    kinds = ("correct", "incorrect", "partial", "spurious", "missing")
    assert report["counts"] == {f"phrases_{kind}": 1 for kind in kinds}
    assert report["precision"] == report["recall"] == report["f1"] == 1.5 / 4


@pytest.mark.parametrize(
    ("links", "correct", "spurious"),
    [
        ("R1\tsame-as Arg1:T4 Arg2:T3", 1, 0),
        ("R1\tr Arg1:T2 Arg2:T4", 1, 0),
        ("R1\tr Arg1:T2 Arg2:T4\nR2\tr Arg1:T2 Arg2:T3", 1, 1),
        ("R1\tr Arg1:T3 Arg2:T2", 0, 1),
        ("R1\tq Arg1:T2 Arg2:T3", 0, 1),
    ],
)
def test_same_as_is_symmetric_and_joins_its_phrases(judged, links, correct, spurious):
    counts = judged(GOLD.partition("R1")[0] + links, 3)["counts"]
    assert list(counts.values()) == [correct, spurious, 2 - correct]


def test_lines_are_aligned_by_their_text(judged):
    assert judged("T1\tY 12 14\tcc\n", 2, "ff gg\naa bb cc dd ee")["counts"]["phrases_correct"] == 1
    with pytest.raises(RelweaveError, match="No line of the gold text"):
        judged("", 1, "another text")
