"""The built-in annotator's network: tags, arcs and mentions from one encoder pass."""

import torch
from torch import Tensor, nn

from model.neural.network import HIDDEN, Network
from schemas.card import AnnotatorCard

_ARC_WIDTH = 256
_MAX_OFFSET = 24


class AnnotatorNetwork(Network):
    def __init__(self, card: AnnotatorCard) -> None:
        super().__init__(card.encoder)
        width = self.encoder.width
        self.dropout = nn.Dropout(0.15)
        self.upos = nn.Linear(width, len(card.upos))
        # Outside, then the beginning of each type, then the inside of each type.
        self.mention_tags = nn.Linear(width, 1 + 2 * len(card.mention_types))
        self.as_dependent = nn.Sequential(
            nn.Linear(width, _ARC_WIDTH), nn.GELU(), self.dropout, nn.Linear(_ARC_WIDTH, _ARC_WIDTH)
        )
        self.as_head = nn.Sequential(nn.Linear(width, _ARC_WIDTH), nn.GELU(), self.dropout)
        self.offset_bias = nn.Embedding(2 * _MAX_OFFSET + 1, 1)
        nn.init.zeros_(self.offset_bias.weight)
        self.deprels = nn.Sequential(
            nn.Linear(width + _ARC_WIDTH, _ARC_WIDTH),
            nn.GELU(),
            nn.Linear(_ARC_WIDTH, len(card.deprels)),
        )

    def heads(self, words: Tensor, word_mask: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Returns UPOS, arc, relation and mention scores, each (sentences, words, choices).

        The arcs are biaffine (Dozat and Manning 2017). A word's choices are the words of its
        sentence, and choosing itself makes it the root.
        """
        words = self.dropout(words)
        heads = self.as_head(words)
        position = torch.arange(words.shape[1], device=words.device)
        offset = (position - position[:, None]).clamp(-_MAX_OFFSET, _MAX_OFFSET) + _MAX_OFFSET
        arcs = self.as_dependent(words) @ heads.transpose(1, 2) * _ARC_WIDTH**-0.25
        arcs = (arcs + self.offset_bias(offset)[..., 0]).masked_fill(~word_mask[:, None], HIDDEN)
        likely_head = arcs.detach().softmax(-1) @ heads
        deprels = self.deprels(torch.cat([words, likely_head], -1))
        return self.upos(words), arcs, deprels, self.mention_tags(words).log_softmax(-1)
