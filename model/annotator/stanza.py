"""Stanza as an annotator, for any language that it has."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path

import filelock
import stanza
from stanza.resources.common import DEFAULT_MODEL_DIR

from model.annotator.english import with_pronouns
from model.annotator.interface import Analysis, WordSpan
from schemas.document import PRONOUN, Sentence, standard_type, word_spans
from schemas.errors import RelweaveError, explain

_SPLITTING = ("tokenize", "mwt")
_ANALYSING = ("tokenize", "pos", "lemma", "depparse", "ner")
_OPTIONAL = ("mwt", "ner")


class StanzaAnnotator:
    def __init__(self, language: str, folder: str | None, device: str) -> None:
        """Loads from `folder`, or from Stanza's own cache, which is filled from its hub."""
        root = Path(folder or DEFAULT_MODEL_DIR)
        try:
            if folder is None:
                _download(language, root)
            self._language, present = _processors(language, root)

            def pipeline(names: Sequence[str], **options: bool) -> stanza.Pipeline:
                return stanza.Pipeline(
                    self._language,
                    dir=str(root),
                    processors=[name for name in names if name in present or name not in _OPTIONAL],
                    download_method=None,
                    device=device,
                    logging_level="ERROR",
                    **options,
                )

            self._splitter = pipeline(_SPLITTING)
            self._analyser = pipeline(_ANALYSING, tokenize_pretokenized=True)
        except Exception as error:  # Stanza's errors have no common base class.
            raise RelweaveError(
                f"Cannot load Stanza's models for {language!r} from {folder or 'its hub'}: "
                f"{explain(error)[:300]}. --stanza_dir takes a folder of models."
            ) from error
        self._lock = threading.Lock()  # A Stanza pipeline has none of its own.

    def split(self, passages: Sequence[str]) -> list[list[Sentence]]:
        with self._lock:
            documents = self._splitter.bulk_process(list(passages))
        return [
            [_sentence(sentence, passage) for sentence in document.sentences]
            for document, passage in zip(documents, passages, strict=True)
        ]

    def analyse(self, sentences: Sequence[list[str]]) -> list[Analysis]:
        with self._lock:
            document = self._analyser(list(sentences))
        return [self._analysis(sentence) for sentence in document.sentences]

    def _analysis(self, sentence: stanza.models.common.doc.Sentence) -> Analysis:
        words = sentence.words
        upos = [word.upos for word in words]
        mentions = [
            WordSpan(entity.words[0].id - 1, entity.words[-1].id, standard_type(entity.type))
            for entity in sentence.ents
        ]
        if self._language == "en":
            mentions = with_pronouns(mentions, [word.text for word in words], upos)
        else:
            mentions += [
                WordSpan(position, position + 1, PRONOUN)
                for position, word in enumerate(words)
                if word.upos == "PRON" and word.parent.ner in (None, "O")
            ]
        return Analysis(upos, [word.head for word in words], [w.deprel for w in words], mentions)


def _download(language: str, root: Path) -> None:
    """Stanza's workers do not coordinate, and by default each asks the hub at every start."""
    root.mkdir(parents=True, exist_ok=True)
    done = root / f".relweave-{language}"
    with filelock.FileLock(root / ".relweave.lock"):
        if not done.exists():
            stanza.download(language, model_dir=str(root), logging_level="ERROR")
            done.touch()


def _processors(language: str, root: Path) -> tuple[str, set[str]]:
    """Returns Stanza's code for the language, and the processors of its default package."""
    resources = json.loads((root / "resources.json").read_text(encoding="utf-8"))
    if language not in resources:
        raise ValueError("resources.json does not list that language")
    language = resources[language].get("alias", language)
    return language, set(resources[language]["packages"]["default"])


def _sentence(parsed: stanza.models.common.doc.Sentence, passage: str) -> Sentence:
    sentence = Sentence([], [], [])
    for token in parsed.tokens:
        # A token's text is taken from the passage, since Stanza writes <UNK> for a long one.
        written = passage[token.start_char : token.end_char]
        words = [word.text for word in token.words] if len(token.words) > 1 else [written]
        for word, (start, end) in zip(
            words, word_spans(written, words, token.start_char), strict=True
        ):
            sentence.words.append(word)
            sentence.word_starts.append(start)
            sentence.word_ends.append(end)
    return sentence


def model_files(language: str, folder: str | None) -> tuple[Path, list[str]]:
    """Returns the folder of models that have been loaded once, and the language's files in it."""
    root = Path(folder or DEFAULT_MODEL_DIR)
    files = (root / _processors(language, root)[0]).rglob("*.pt")
    return root, ["resources.json", *sorted(file.relative_to(root).as_posix() for file in files)]
