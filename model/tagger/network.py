"""The tagger's network: one linear layer over the encoder's word vectors."""

from torch import Tensor, nn

from model.neural.network import Network
from schemas.card import TaggerCard


class TaggerNetwork(Network):
    def __init__(self, card: TaggerCard) -> None:
        super().__init__(card.encoder)
        self.tags = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.encoder.width, len(card.tags)))

    def heads(self, words: Tensor, word_mask: Tensor) -> tuple[Tensor]:
        """Returns the log-probability of each tag, as (sentences, words, tags)."""
        return (self.tags(words).log_softmax(-1),)
