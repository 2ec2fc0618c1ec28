import json

import pytest
import tokenizers
import transformers

from pipelines import train
from tests.pipelines.toy_corpus import examples


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """Random encoders of two families, with a word-piece and a byte-level tokenizer."""
    texts = [record["text"] for record in examples()] * 2
    word_piece = tokenizers.BertWordPieceTokenizer()
    word_piece.train_from_iterator(texts, show_progress=False)
    byte_level = tokenizers.ByteLevelBPETokenizer()
    byte_level.train_from_iterator(
        texts, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"], show_progress=False
    )
    merges = [tuple(pair) for pair in json.loads(byte_level.to_str())["model"]["merges"]]
    families = {
        "bert": transformers.BertTokenizer(vocab=word_piece.get_vocab()),
        "roberta": transformers.RobertaTokenizer(vocab=byte_level.get_vocab(), merges=merges),
    }
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    folders = {}
    for family, tokenizer in families.items():
        transformers.set_seed(0)
        config = transformers.AutoConfig.for_model(
            family,
            vocab_size=len(tokenizer),
            intermediate_size=64,
            max_position_embeddings=40,
            **sizes,
        )
        folders[family] = tmp_path_factory.mktemp(family)
        transformers.AutoModel.from_config(config).save_pretrained(folders[family])
        tokenizer.save_pretrained(folders[family])
    return folders


@pytest.fixture
def fit(encoders, tmp_path):
    def fit_model(*arguments, output="model", family="bert", epochs=12):
        options = ["--encoder", encoders[family], "--epochs", epochs, "--batch_pieces", 64]
        options += ["--learning_rate", 5e-3, "--output", tmp_path / output]
        assert train.main(list(map(str, [*options, *arguments]))) == 0
        return tmp_path / output

    return fit_model
