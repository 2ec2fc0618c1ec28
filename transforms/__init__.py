"""One PTransform a stage, each a thin wrapper of a plain function."""
