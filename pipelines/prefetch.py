"""Fills the cache with the shipped models, compiled, and their encoder, as for a worker's image."""

from collections.abc import Sequence

from model import store
from model.neural.loading import compile_model
from pipelines import options
from schemas.card import CARD_FILE, NeuralCard


def main(argv: Sequence[str] | None = None) -> int:
    options.parse_all(options.new_parser("prefetch", __doc__), argv)
    for card in sorted(store.SHIPPED.glob(f"*/{CARD_FILE}")):
        store.fetch_encoder(store.card_of(card.parent, NeuralCard).encoder)
        compile_model(card.parent)
    print(f"The shipped models are in {store.cache_folder()}")
    return 0


if __name__ == "__main__":
    options.run_command(main)
