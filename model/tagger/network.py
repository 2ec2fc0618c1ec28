"""The tagger's network: one linear layer over the encoder's word vectors."""

from torch import Tensor, nn

from model.neural.network import Network
from model.neural.pieces import Inputs
from schemas.card import TaggerCard


class TaggerNetwork(Network):
    def __init__(self, card: TaggerCard) -> None:
        super().__init__(card.encoder)
        self.tags = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.encoder.width, len(card.tags)))

    def example_inputs(self, words: Inputs) -> Inputs:
        return {name: array for name, array in words.items() if name != "word_mask"}

    def forward(
        self, piece_ids: Tensor, piece_shapes: Tensor, piece_mask: Tensor, word_pieces: Tensor
    ) -> tuple[Tensor]:
        """Returns the log-probability of each tag, as (sentences, words, tags)."""
        words = self.encoder(piece_ids, piece_shapes, piece_mask, word_pieces)
        return (self.tags(words).log_softmax(-1),)
