"""The fast path on a CPU: a model is compiled to int8 once, and then runs without PyTorch."""
