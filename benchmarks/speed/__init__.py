"""Speed and memory beside the peers, all from one run: `python -m benchmarks.speed`."""
