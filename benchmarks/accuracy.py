"""Prints the shipped models' figures that docs/results.md gives.

python -m benchmarks.accuracy DATA ANNOTATOR_DATA [--cases SENTENCES.jsonl]
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from model.relations.language import other_languages
from pipelines.frames import extract
from recipes.sentence_labels import write_lines
from schemas.document import Document
from schemas.settings import Settings
from transforms.corpus import annotate_corpus, read_corpus
from transforms.evaluate import evaluate

PLAIN_SENTENCES = Path(__file__).with_name("plain_sentences")


def show(name: str, path: Path, metric: str, *figures: str, **options: str) -> None:
    for precision in ("auto", "fp32"):
        report = evaluate([str(path)], Settings(precision=precision, **options), metric=metric)
        shown = ", ".join(f"{figure} {report[figure]:.4f}" for figure in figures)
        print(f"{name}, {'int8' if precision == 'auto' else precision}: {shown}")


def show_recased(path: Path) -> None:
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for case in (str.lower, str.upper):
        with tempfile.TemporaryDirectory() as folder:
            recased = Path(folder, path.name)
            write_lines(recased, (each | {"text": case(each["text"])} for each in records))
            name = f"  in {case.__name__} case"
            show(name, recased, "overlap", "precision", "recall", "f1", mentions="found")


def show_languages(name: str, path: Path) -> None:
    """Each sentence is judged alone, with no help from its document."""
    documents = read_corpus([str(path)], Settings())
    texts = [each.text[one.start : one.end] for each in documents for one in each.sentences or []]
    alone = [Document(str(number), "", text) for number, text in enumerate(texts)]
    is_foreign = other_languages(annotate_corpus(alone, Settings())).sentences
    print(f"{name}: {is_foreign.sum():,} of {len(is_foreign):,} sentences are taken for foreign")


def check_semeval_scorer(examples: Path) -> None:
    for results in sorted(examples.glob("result_scores*.txt")):
        key, answers = (
            str(results).replace("result_scores", name)
            for name in ("answer_key", "proposed_answer")
        )
        official = re.findall(r"macro-averaged F1 = ([\d.]+)%", results.read_text())[-1]
        ours = evaluate([key], Settings(), metric="semeval", predictions=answers)["f1"]
        print(f"SemEval {results.name}: official scorer {official}, Relweave {100 * ours:.2f}")


def check_cases(path: Path) -> None:
    """Each line has a text, the facts to `expect`, and those to `allow`. Any other is false."""
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    relations = extract([{"id": case["id"], "text": case["text"]} for case in cases])["relations"]
    stated = set(map(tuple, relations[["doc_id", "subject", "relation", "object"]].values))
    expected, allowed = (
        {(case["id"], *fact) for case in cases for fact in case[key]} for key in ("expect", "allow")
    )
    false = stated - expected - allowed
    print(f"Cases: {len(stated & expected)} of {len(expected)} found, {len(false)} false")
    print(f"  missed: {sorted(expected - stated)}\n  false: {sorted(false)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("annotator_data", type=Path, help="what recipes.annotator_data wrote")
    parser.add_argument("--cases", type=Path)
    arguments = parser.parse_args()
    ewt = arguments.data / "ud-english-ewt/en_ewt-ud-dev.conllu.gz"
    show("EWT dev", ewt, "attachment", "uas", "las", "upos", "raw_text_uas")
    ratios = ("precision", "recall", "f1")
    for path in sorted((arguments.annotator_data / "held-out").iterdir()):
        show(f"Mentions, {path.stem}", path, "mentions", *ratios)
    show("Plain sentences", PLAIN_SENTENCES / "test.jsonl", "overlap", *ratios, mentions="found")
    show_recased(PLAIN_SENTENCES / "test.jsonl")
    fold = arguments.data / "knowledgenet/fold1.jsonl"
    show("KnowledgeNet fold 1", fold, "overlap", *ratios, mentions="found")
    show_languages("EWT dev", ewt)
    show_languages("Spanish GSD", next((arguments.data / "ud-spanish-gsd").glob("*dev.conllu.gz")))
    check_semeval_scorer(arguments.data / "semeval2010/scorer-examples")
    if arguments.cases:
        check_cases(arguments.cases)


if __name__ == "__main__":
    main()
