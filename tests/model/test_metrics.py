from model.metrics import Counts, Judged, Outcome, label_counts, outcomes, semeval_counts
from schemas.document import GoldRelation as Fact


def test_overlap_forgives_boundaries_and_judges_only_labelled_relations():
    gold = [Fact(0, 10, 20, 30, "spouse"), Fact(0, 10, 40, 50, "spouse")]
    predicted = [
        Fact(0, 4, 25, 35, "spouse"),
        Fact(5, 10, 20, 30, "spouse"),  # The same gold fact again: neither right nor wrong.
        Fact(10, 12, 40, 50, "spouse"),  # It only touches the subject.
        Fact(0, 10, 20, 30, "ceo"),
    ]
    scored = [(each, 0.9) for each in predicted]
    found = outcomes([Judged("d", gold, scored, ["spouse"])], exact=False)
    assert label_counts(found) == {"spouse": Counts(1, 2, 2)}
    found = list(outcomes([Judged("d", gold, scored, None)], exact=True))
    assert found[0] == Outcome("d", "spouse", "ceo", gold[0], 0.9)
    assert label_counts(found) == {
        "ceo": Counts(0, 1, 0),
        "spouse": Counts(0, 3, 2),
    }


def test_semeval_merges_directions_but_counts_a_wrong_one_as_wrong():
    gold = {"1": "A(e1,e2)", "2": "A(e2,e1)", "3": "B(e1,e2)", "4": None, "5": "B(e1,e2)"}
    predicted = {"1": "A(e1,e2)", "2": "A(e1,e2)", "3": "C(e1,e2)", "4": "B(e1,e2)"}
    found = [Outcome(id_, label, predicted.get(id_)) for id_, label in gold.items()]
    assert semeval_counts(found) == {"A": Counts(1, 2, 2), "B": Counts(0, 1, 2)}
