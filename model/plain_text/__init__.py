"""The structure that plain text shows by its indents, markers and line breaks."""
