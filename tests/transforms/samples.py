"""One small clean file of each format, and seeded damage to it."""

import io
import json
import re
import zipfile

import docx
from reportlab import platypus

FACT = "Zoë Müller was born in Bern."
OTHER = "Alto Systems, a café chain, is based in Basel."
HOTELS = [["Name", "Phone"], ["Café Royal", "+44 1632 960118"], ["Hotel Sun", "+44 1632 960119"]]
RECORDS = [
    {
        "id": 101,
        "text": FACT,
        "entities": [{"id": 1, "start": 0, "end": 10}, {"id": 2, "start": 23, "end": 27}],
        "relations": [{"subject": 1, "object": 2, "label": "place_of_birth"}],
    },
    {"id": 102, "text": OTHER},
]
TACRED = {"id": "t1", "relation": "per:origin", "token": ["Zoë", "is", "Swiss", "."]}
TACRED |= {"subj_start": 0, "subj_end": 0, "obj_start": 2, "obj_end": 2}
TACRED |= {"stanford_head": [3, 3, 0, 3]}
CONLLU = """1 Zoë _ PROPN _ _ 2 nsubj _ NER=B-PER
2 lives _ VERB _ _ 0 root _ _
3-4 im _ _ _ _ _ _ _ _
3 in _ ADP _ _ 5 case _ _
4 dem _ DET _ _ 5 det _ _
5 Bern _ PROPN _ _ 2 obl _ Entity=(e1-place)|SpaceAfter=No
6 . _ PUNCT _ _ 2 punct _ _
"""


def rows(row, separator=""):
    return separator.join(row.format(*each) for each in HOTELS)


# A name's stem is its `--format` where the extension does not tell. `a.ann` goes with `a.txt`.
TEXTS = {
    "news.txt": f"TOWN NEWS\n\n{FACT} {OTHER}\n\n1. Hotels\n" + rows("  - {}: {}\n"),
    "a.csv": f'id,text\n101,{FACT}\n102,"{OTHER}"\n',
    "a.tsv": f"id\ttext\n101\t{FACT}\n102\t{OTHER}\n",
    "a.jsonl": "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in RECORDS),
    "a.json": json.dumps(RECORDS, ensure_ascii=False, indent=1),
    "tacred.json": json.dumps([TACRED], ensure_ascii=False, indent=1),
    "a.conllu": "# newdoc id = d1\n# text = Zoë lives im Bern.\n" + CONLLU.replace(" ", "\t"),
    "semeval.txt": '1\t"A <e1>café</e1> caused a <e2>fire</e2>."\nCause-Effect(e1,e2)\nComment:\n',
    "a.ann": "T1\tPER 0 3;4 10\tZoë Müller\nT2\tLOC 23 27\tBern\n"
    "R1\tborn Arg1:T1 Arg2:T2\n*\tEquiv T1 T2\n",
    "a.html": f"<h1>Hotels</h1>\n<ul><li><b>{FACT}</b></ul>\n<table>\n"
    + rows("<tr><td rowspan=1>{}<td colspan=2>{}\n"),
    "a.md": f"# Hotels\n\n- {FACT}\n\n" + rows("| {} | {} |\n").replace("\n", "\n|-|-|\n", 1),
    "a.xml": f"<hotels>\n<p>{FACT}</p>\n"
    + rows('<hotel name="{}"><tel>{}</tel></hotel>\n')
    + "</hotels>",
}


def word_file(change=bytes):
    document, whole, changed = docx.Document(), io.BytesIO(), io.BytesIO()
    document.add_heading("Hotels", 1)
    document.add_paragraph(FACT, "List Bullet")
    table = document.add_table(len(HOTELS), 2)
    for row, texts in zip(table.rows, HOTELS, strict=True):
        row.cells[0].text, row.cells[1].text = texts
    table.cell(1, 0).merge(table.cell(2, 0))
    document.save(whole)
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            head, tag, body = old.read(name).partition(b"<w:body>")
            new.writestr(name, head + tag + (body and change(body)))
    return changed.getvalue()


def pdf_file():
    file = io.BytesIO()
    parts = [
        platypus.Paragraph(FACT),
        platypus.Table(HOTELS, style=[("GRID", (0, 0), (-1, -1), 1, "black")]),
    ]
    platypus.SimpleDocTemplate(file, pageCompression=0, invariant=1).build(parts)
    return file.getvalue()


ODD = [b"", b"-1", b"0", b"99999999999999999999", b"1e999", b"null", b"[]", b"{}", b"true", b"_"]
ODD += [b"\n", b"\r", b"\t", b'"', b"<", b"&", b" ", b"\x00", b"\xff", b"\\ud800", b"\xc2\xb2"]
ODD += ["\u2028".encode(), "\ufeff".encode(), "😀".encode(), "İ".encode(), "\u0301".encode()]


def damaged(content, choose):
    """Replaces, repeats, drops or moves a few of the file's tokens."""
    tokens = re.findall(rb"\w+|[\xc0-\xff][\x80-\xbf]*|.", content, re.DOTALL)
    numbers = [place for place, token in enumerate(tokens) if token.isdigit()]
    for _ in range(choose.randint(1, 3)):
        at, other = choose.randrange(len(tokens)), choose.randrange(len(tokens))
        stop = at + choose.randint(1, 12)
        match choose.randrange(5):
            case 0 if numbers and (at := choose.choice(numbers)) < len(tokens):
                tokens[at] = choose.choice([*ODD[:10], b"%d" % choose.randrange(40)])
            case 1:
                tokens[other:other] = tokens[at:stop]
            case 2:
                tokens[at:stop] = [b""]
            case _:
                tokens[min(at, len(tokens) - 1)] = choose.choice(ODD)
    return b"".join(tokens)
