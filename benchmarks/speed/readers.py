"""Each reader on one core."""

import html
import json
import textwrap
from collections.abc import Callable
from pathlib import Path

import docx
import pandas as pd
from reportlab.pdfgen.canvas import Canvas

from benchmarks.speed import corpora
from benchmarks.speed.processes import timed
from schemas.settings import Settings
from transforms.corpus import read_corpus

_LINES_A_PAGE = 50


def run(data: Path, folder: Path) -> None:
    texts = [" ".join(filter(str.isprintable, each.split())) for each in corpora.knowledgenet(data)]
    inputs = {
        "conllu": data / "ud-english-ewt/en_ewt-ud-dev.conllu.gz",
        "semeval": data / "semeval2010/TRAIN_FILE.TXT",
        "html": data / "records/wikivoyage/dev",
    }
    for name, write in _WRITERS.items():
        inputs[name] = folder / f"texts.{name}"
        write(inputs[name], texts)
    for name, path in inputs.items():
        settings = Settings(format=name if name in ("semeval", "tacred") else None)
        documents, seconds = timed(read_corpus, [str(path)], settings)
        words = corpora.count_words(document.text for document in documents)
        print(f"  {name:12}{words / seconds:12,.0f} words/s")


def _paragraphs(path: Path, texts: list[str]) -> None:
    path.write_text("\n\n".join(texts), encoding="utf-8")


def _xml(path: Path, texts: list[str]) -> None:
    items = "".join(f"<p>{html.escape(text)}</p>" for text in texts)
    path.write_text(f"<texts>{items}</texts>", encoding="utf-8")


def _tacred(path: Path, texts: list[str]) -> None:
    pair = {"subj_start": 0, "subj_end": 0, "obj_start": 1, "obj_end": 1, "relation": "no_relation"}
    lines = (line.split() for text in texts for line in textwrap.wrap(text, 150))
    rows = [{"id": str(n), "token": each, **pair} for n, each in enumerate(lines) if len(each) > 1]
    path.write_text(json.dumps(rows))


def _docx(path: Path, texts: list[str]) -> None:
    document = docx.Document()
    for text in texts:
        document.add_paragraph(text)
    document.save(str(path))


def _pdf(path: Path, texts: list[str]) -> None:
    canvas, lines = Canvas(str(path)), [line for text in texts for line in textwrap.wrap(text, 85)]
    for number, line in enumerate(lines):
        canvas.drawString(50, 790 - 14 * (number % _LINES_A_PAGE), line)
        if (number + 1) % _LINES_A_PAGE == 0:
            canvas.showPage()
    canvas.save()


_WRITERS: dict[str, Callable[[Path, list[str]], object]] = {
    "txt": _paragraphs,
    "md": _paragraphs,
    "jsonl": corpora.write_texts,
    "csv": lambda path, texts: pd.DataFrame({"text": texts}).to_csv(path, index=False),
    "parquet": lambda path, texts: pd.DataFrame({"text": texts}).to_parquet(path),
    "tacred": _tacred,
    "xml": _xml,
    "docx": _docx,
    "pdf": _pdf,
}
