"""Models and their maths. Nothing here knows about Beam."""
