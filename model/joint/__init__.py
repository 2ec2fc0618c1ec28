"""Key phrases and their relations from one encoder pass, with no parser."""
