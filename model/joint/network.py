"""The joint model's network: a table over words, and two over pairs of words."""

import torch
from torch import Tensor, nn

from model.neural.network import Network
from schemas.card import JointCard

_CELL_WIDTH = 192
_MAX_OFFSET = 16
# Nearly all cells are empty. Starting from that spares the first epochs for learning.
_EMPTY_CELL = -4.0


class JointNetwork(Network):
    def __init__(self, card: JointCard) -> None:
        super().__init__(card.encoder)
        width = self.encoder.width
        self.dropout = nn.Dropout(0.1)
        self.word_labels = nn.Linear(width, len(card.mention_types))
        # A cell has a sum and a product of its two words: a biaffine form of low rank.
        self.parts = nn.Linear(width, 4 * _CELL_WIDTH)
        self.offsets = nn.Embedding(2 * _MAX_OFFSET + 1, _CELL_WIDTH)
        self.cells = nn.Linear(_CELL_WIDTH, 2 + len(card.labels))
        with torch.no_grad():
            self.cells.bias.fill_(_EMPTY_CELL)
            self.offsets.weight.mul_(0.5)

    def heads(self, words: Tensor, word_mask: Tensor) -> tuple[Tensor, Tensor]:
        """Returns (sentences, words, mention types) and (sentences, words, words, 2 + labels).

        The second holds the two links of `tables`, and then each relation's margin.
        """
        words = self.dropout(words) * word_mask[..., None]
        row, column, row_factor, column_factor = self.parts(words).chunk(4, -1)
        position = torch.arange(words.shape[1], device=words.device)
        offset = (position - position[:, None]).clamp(-_MAX_OFFSET, _MAX_OFFSET) + _MAX_OFFSET
        cells = row[:, :, None] + column[:, None] + self.offsets(offset).to(row.dtype)
        cells = cells + row_factor[:, :, None] * column_factor[:, None]
        return self.word_labels(words), self.cells(nn.functional.gelu(cells))
