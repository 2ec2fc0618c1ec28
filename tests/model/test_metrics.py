from model.metrics import Counts, Judged, exact_counts, overlap_counts, semeval_counts
from schemas.document import GoldRelation as Fact


def test_overlap_forgives_boundaries_and_judges_only_labelled_relations():
    gold = [Fact(0, 10, 20, 30, "spouse"), Fact(0, 10, 40, 50, "spouse")]
    predicted = [
        Fact(0, 4, 25, 35, "spouse"),
        Fact(5, 10, 20, 30, "spouse"),  # The same gold fact again: neither right nor wrong.
        Fact(10, 12, 40, 50, "spouse"),  # It only touches the subject.
        Fact(0, 10, 20, 30, "ceo"),
    ]
    assert overlap_counts([Judged(gold, predicted, ["spouse"])]) == {"spouse": Counts(1, 2, 2)}
    assert exact_counts([Judged(gold, predicted, None)]) == {
        "ceo": Counts(0, 1, 0),
        "spouse": Counts(0, 3, 2),
    }


def test_semeval_merges_directions_but_counts_a_wrong_one_as_wrong():
    gold = {"1": "A(e1,e2)", "2": "A(e2,e1)", "3": "B(e1,e2)", "4": "Other", "5": "B(e1,e2)"}
    predicted = {"1": "A(e1,e2)", "2": "A(e1,e2)", "3": "C(e1,e2)", "4": "B(e1,e2)"}
    assert semeval_counts(gold, predicted) == {"A": Counts(1, 2, 2), "B": Counts(0, 1, 2)}
