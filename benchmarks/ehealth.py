"""Checks the metrics and the tables on eHealth-KD 2021, and scores a joint model on develop.

python -m benchmarks.ehealth DATA [MODEL]
"""

import sys
from pathlib import Path

import numpy as np

from model.joint.accuracy import match_lines, scenario_scores
from model.joint.scorer import JointScorer
from model.joint.standoff import standoffs
from model.joint.tables import encode_phrases, word_shares
from model.joint.training import Lesson, lessons_of
from schemas.card import EncoderSpec, JointCard
from schemas.settings import Settings
from schemas.tables import Tables
from transforms.corpus import annotate_corpus, read_corpus
from transforms.evaluate import evaluate

_SCENARIOS = {1: "scenario1-main", 2: "scenario2-taskA", 3: "scenario3-taskB"}
_SURE = 20.0


class GoldScorer(JointScorer):
    """Decodes the gold data's own tables, in place of a network's."""

    def __init__(self, gold: Tables) -> None:
        types = sorted(set(gold["mentions"]["type"].to_pylist()))
        self._lessons = lessons_of(gold, types)[1]
        labels = sorted({label for each in self._lessons for *_, label in each.links})
        card = JointCard(encoder=EncoderSpec(), labels=labels, mention_types=types)
        super().__init__(card, runtime=None)

    def logits(self, sentences):
        return ((place, *self._logits(each)) for place, each in enumerate(self._lessons))

    def _logits(self, lesson: Lesson) -> list[np.ndarray]:
        card, length = self.card, lesson.length
        word_labels, links = encode_phrases(lesson.phrases, length, len(card.mention_types))
        own = word_shares(lesson.phrases, length) > 0
        relations = np.zeros((length, length, len(card.labels)), bool)
        for subject, object_, label in lesson.links:
            relations[..., card.labels.index(label)] |= np.outer(own[subject], own[object_])
        return [
            np.where(each, _SURE, -_SURE) for each in (word_labels, np.dstack([links, relations]))
        ]


def round_trip_f1(inputs: list[str]) -> float:
    settings = Settings(annotator="none", model="none")
    gold = annotate_corpus(read_corpus(inputs, settings), settings)
    found = GoldScorer(gold).tables(gold | {"mentions": gold["mentions"][:0]})
    predicted = standoffs(gold["documents"], found["found"], found["relations"])
    tally = match_lines(standoffs(gold["documents"], gold["mentions"], None), predicted)
    return scenario_scores(tally, 1)["f1"]


def main(data: str, model: str = "ehealth") -> None:
    corpus = Path(data, "ehealth-kd-2021")
    for scenario, name in _SCENARIOS.items():
        gold, answers = (
            f"{corpus}/scorer-example/{e}/{name}/output.txt" for e in ("gold", "baseline")
        )
        report = evaluate([gold], Settings(), metric=f"ehealth-{scenario}", predictions=answers)
        print(f"The baseline, scenario {scenario}: F1 {report['f1']:.5f}", report["counts"])
    for part in ("training", "develop"):
        print(f"Gold to tables and back, {part}: F1 {round_trip_f1([str(corpus / part)]):.3f}")
    parts = {"develop": ["*"], "Spanish": ["medline*", "wikinews*"], "English": ["cord*"]}
    for name, patterns in parts.items():
        inputs = [f"{corpus}/develop/{each}.txt" for each in patterns]
        reports = (
            evaluate(inputs, Settings(model=model), metric=f"ehealth-{n}") for n in _SCENARIOS
        )
        print(f"{model} on {name}: F1", ", ".join(f"{each['f1']:.3f}" for each in reports))


if __name__ == "__main__":
    main(*sys.argv[1:])
