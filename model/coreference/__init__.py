"""Joins pronouns and short names to the names that they stand for."""

from model.coreference.resolution import Referent, referents
from model.coreference.text import MENTION_COLUMNS, SENTENCE_COLUMNS

__all__ = ["MENTION_COLUMNS", "SENTENCE_COLUMNS", "Referent", "referents"]
