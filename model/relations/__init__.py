"""What all relation methods share: their labels, their scores, and the `relations` table."""
