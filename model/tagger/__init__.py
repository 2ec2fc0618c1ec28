"""The shipped tagger of businesses, addresses and opening hours, which have no fixed form."""
