"""Fills the cache with the default models, compiled, and their encoder, as for a worker's image."""

from collections.abc import Sequence

from model import store
from model.neural.loading import compile_model
from pipelines import options
from schemas.card import NeuralCard

_USUAL = ("builtin", "general", "tagger")


def main(argv: Sequence[str] | None = None) -> int:
    parser = options.new_parser("prefetch", __doc__)
    parser.add_argument("--model", nargs="+", default=[], help="these too, such as semeval")
    for name in (*_USUAL, *options.parse_all(parser, argv).model):
        folder = store.model_folder(name)
        card = store.read_card(folder)
        if encoder := getattr(card, "encoder", None):
            store.fetch_encoder(encoder)
        if isinstance(card, NeuralCard):
            compile_model(folder)
    print(f"The models are in {store.cache_folder()}")
    return 0


if __name__ == "__main__":
    options.run_command(main)
