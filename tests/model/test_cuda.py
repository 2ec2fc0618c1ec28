"""The shipped models give on a GPU what they give on a CPU in fp32. Training is in test_train."""

from importlib.resources import files

import numpy as np
import pytest
import torch
from scipy.special import expit

from model.relations.loading import load_scorer
from schemas.settings import Settings
from transforms.corpus import annotate_corpus, read_corpus

pytestmark = pytest.mark.skipif(
    not torch.cuda.is_available(), reason="there is no GPU to compare with"
)

EXAMPLE = str(files("pipelines").joinpath("example"))
REFERENCE = Settings(device="cpu", precision="fp32")


@pytest.fixture(scope="module")
def documents():
    return read_corpus([EXAMPLE], REFERENCE)


@pytest.fixture(scope="module")
def reference(documents):
    return annotate_corpus(documents, REFERENCE)


def overlap(left, right, columns):
    """The share of rows that both tables have."""
    left, right = (
        set(zip(*(np.asarray(each[name]).tolist() for name in columns), strict=True))
        for each in (left, right)
    )
    assert len(right) > 10
    return len(left & right) / len(left | right)


# Half precision has three digits, and a near tie may then fall the other way.
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("auto", 3e-2)])
def test_scores(reference, precision, tolerance):
    found, expected = (
        expit(load_scorer(settings).candidates(reference)[1])
        for settings in (Settings(device="cuda", precision=precision), REFERENCE)
    )
    assert (expected > 0.5).any()
    np.testing.assert_allclose(found, expected, atol=tolerance, equal_nan=False)


@pytest.mark.parametrize(("precision", "least"), [("fp32", 0.995), ("auto", 0.97)])
def test_trees_and_mentions(documents, reference, precision, least):
    found = annotate_corpus(documents, Settings(device="cuda", precision=precision))
    assert found["sentences"]["words"] == reference["sentences"]["words"]
    for name in ("upos", "heads", "deprels"):
        left, right = (
            np.concatenate(each["sentences"][name].to_pylist()) for each in (found, reference)
        )
        assert np.mean(left == right) >= least, name
    spans = ["doc_id", "start", "end", "type"]
    assert overlap(found["mentions"], reference["mentions"], spans) >= least


def test_the_command(run):
    flags = ["--input", EXAMPLE, "--ontology", "none", "--precision", "fp32", "--device"]
    found, expected = (run(*flags, device, output=device) for device in ("cuda", "cpu"))
    assert found["rejects"].empty
    facts = ["doc_id", "subject_start", "relation", "object_start"]
    assert overlap(found["relations"], expected["relations"], facts) >= 0.9
