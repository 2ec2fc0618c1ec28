"""The files of a compiled model."""

VOCABULARY_FILE, HEADS_FILE = "vocabulary.json", "heads.onnx"
FAILURE_FILE = "failure.txt"
# An encoder is one graph or, if it has BERT's architecture, arrays and a graph for each product.
ENCODER_FILE = "encoder.onnx"
ARRAYS_FILE, EMBEDDINGS_FILE = "arrays.npz", "embeddings.npy"
LINEAR_PARTS = ("attention", "mixing", "widening", "narrowing")


def product_file(name: str) -> str:
    return f"product.{name}.onnx"
