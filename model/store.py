"""Finds model folders: shipped, local, at a URL or on the Hugging Face hub."""

import hashlib
import json
import os
import re
import shutil
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import fsspec
import platformdirs
from pydantic import TypeAdapter

from schemas.card import CARD_FILE, MODEL_FORMAT, WEIGHTS_FILE, Card, EncoderSpec, NeuralCard
from schemas.errors import RelweaveError, explain

SHIPPED = Path(__file__).parent / "shipped"
_USES = {
    "annotator": "an annotator: give it to --annotator",
    "tagger": "the tagger that ontologies use by themselves",
    "records": "a records model: give it to --ontology",
}
_RELATIONS_USE = "a relation model: give it to --model"
_CARD: TypeAdapter[Card] = TypeAdapter(Card)

Kind = TypeVar("Kind")


def cache_folder() -> Path:
    return Path(os.environ.get("RELWEAVE_CACHE") or platformdirs.user_cache_dir("relweave"))


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{CARD_FILE}"))


def model_folder(name: str) -> Path:
    """Returns a local folder with the model's card and weights, fetching them if need be."""
    shipped = shipped_names()
    if name in shipped:
        return SHIPPED / name
    if Path(name).is_dir():
        return Path(name).resolve()
    if "://" in name or re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        try:
            return _fetch(name)
        except Exception as error:  # Each store and the hub have errors of their own.
            raise RelweaveError(
                f"There is no folder {name}, and it cannot be fetched: {explain(error)}"
            ) from error
    raise RelweaveError(
        f"There is no model {name!r}. Give a folder, or one of {', '.join(shipped)}"
    )


@cache
def _fetch(name: str) -> Path:
    filesystem, path = fsspec.url_to_fs(name if "://" in name else f"hf://{name}")
    files = {file: f"{path}/{file}" for file in (CARD_FILE, WEIGHTS_FILE)}
    version = json.dumps([name, *map(filesystem.ukey, files.values())])
    folder = cache_folder() / "models" / hashlib.sha256(version.encode()).hexdigest()[:24]
    folder.mkdir(parents=True, exist_ok=True)
    for file, remote in files.items():
        if not (folder / file).exists():
            partial = folder / f"{file}.{uuid.uuid4().hex}"
            filesystem.get_file(remote, str(partial))
            partial.replace(folder / file)
    return folder


def encoder_folder(spec: EncoderSpec) -> Path:
    """Where a worker keeps an encoder that came with a job. It takes the place of the hub."""
    identity = json.dumps([spec.name, spec.revision]).encode()
    return cache_folder() / "encoders" / hashlib.sha256(identity).hexdigest()[:24]


def fetch_encoder(spec: EncoderSpec) -> Path:
    """Returns a local folder with the encoder's configuration, tokenizer and weights."""
    for folder in (encoder_folder(spec), Path(spec.name)):
        if folder.is_dir():
            return folder
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    partial = encoder_folder(spec).with_suffix(f".{os.getpid()}")
    try:
        for kind in (transformers.AutoTokenizer, transformers.AutoModel):
            kind.from_pretrained(spec.name, revision=spec.revision).save_pretrained(partial)
    except (OSError, ValueError) as error:
        raise RelweaveError(f"Cannot get the encoder {spec.name}: {explain(error)}") from error
    with suppress(OSError):  # Another process was first.
        partial.rename(encoder_folder(spec))
    shutil.rmtree(partial, ignore_errors=True)
    return encoder_folder(spec)


def read_card(folder: Path) -> Card:
    for file in (CARD_FILE, WEIGHTS_FILE):
        if not (folder / file).is_file():
            raise RelweaveError(f"{folder} is not a finished model folder: it has no {file}")
    try:
        card: Card = _CARD.validate_json((folder / CARD_FILE).read_bytes())
    except ValueError as error:
        raise RelweaveError(f"{folder / CARD_FILE}: {explain(error)}") from error
    if card.format_version > MODEL_FORMAT:
        raise RelweaveError(f"{folder} was written by a newer Relweave: upgrade to use it")
    return card


def card_of(folder: Path, kind: type[Kind]) -> Kind:
    """Reads a card that has to be of one kind."""
    card = read_card(folder)
    if not isinstance(card, kind):
        raise RelweaveError(f"{folder} holds {_USES.get(card.method, _RELATIONS_USE)}")
    return card


def check_output(url: str) -> None:
    """Fails now, rather than after hours, and never overwrites another tool's weights."""
    try:
        filesystem, path = fsspec.url_to_fs(url)
        filesystem.makedirs(path, exist_ok=True)
    except FileExistsError as error:
        raise RelweaveError(f"{url} is a file: choose another --output") from error
    except (OSError, ValueError, ImportError) as error:
        raise RelweaveError(f"Cannot use the folder {url}: {explain(error)}") from error
    if filesystem.exists(f"{path}/{CARD_FILE}"):
        read_card(model_folder(url))
    elif filesystem.exists(f"{path}/{WEIGHTS_FILE}"):
        raise RelweaveError(f"{url} holds a {WEIGHTS_FILE} with no card: choose another --output")


def save_model(url: str, card: Card, weights: bytes) -> None:
    """Writes the card last, since it marks the folder as finished."""
    filesystem, path = fsspec.url_to_fs(url)
    filesystem.makedirs(path, exist_ok=True)
    if filesystem.exists(f"{path}/{CARD_FILE}"):
        filesystem.rm_file(f"{path}/{CARD_FILE}")
    filesystem.pipe_file(f"{path}/{WEIGHTS_FILE}", weights)
    filesystem.pipe_file(f"{path}/{CARD_FILE}", card.model_dump_json(indent=2).encode() + b"\n")
    _fetch.cache_clear()  # This process may have fetched the model that was there before.


def digest(folder: Path) -> str:
    """Identifies a model by its weights and its encoder. The files are read once a change."""
    weights = folder / WEIGHTS_FILE
    card = read_card(folder)
    encoder = card.encoder.model_dump_json() if isinstance(card, NeuralCard) else ""
    return _digest(weights, weights.stat().st_mtime_ns, encoder)


@cache
def _digest(weights: Path, _changed_at: int, encoder: str) -> str:
    with weights.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(encoder.encode())).hexdigest()[:24]
