"""The one encoder loader: any Hugging Face encoder, from word pieces to word vectors."""

from pathlib import Path

import huggingface_hub
import peft
import torch
import transformers
from torch import Tensor, nn

from model import store
from model.neural.pieces import SHAPES, Vocabulary
from schemas.card import DEFAULT_ENCODER, DEFAULT_REVISION, EncoderSpec
from schemas.errors import RelweaveError, explain

# Few training sentences are longer, and at positions past theirs the models do worse.
_MAX_WINDOW = 128


def pin_encoder(name: str, revision: str | None, adapter_rank: int | None) -> EncoderSpec:
    """Fixes a hub encoder to one commit, or a local one to its absolute path."""
    if Path(name).is_dir():
        name, revision = str(Path(name).resolve()), None
    elif name == DEFAULT_ENCODER and revision is None:
        revision = DEFAULT_REVISION
    else:
        try:
            config = huggingface_hub.hf_hub_download(name, "config.json", revision=revision)
        except Exception as error:  # The hub client has no common base class for its errors.
            raise RelweaveError(f"Cannot get the encoder {name}: {explain(error)}") from error
        revision = Path(config).parent.name
    return EncoderSpec(name=name, revision=revision, adapter_rank=adapter_rank)


class WordEncoder(nn.Module):
    def __init__(self, spec: EncoderSpec) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        huggingface_hub.logging.set_verbosity_error()
        shipped = store.encoder_folder(spec)
        name, revision = (str(shipped), None) if shipped.is_dir() else (spec.name, spec.revision)
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
            self.transformer = transformers.AutoModel.from_pretrained(
                name,
                revision=revision,
                dtype=torch.float32,
                attn_implementation=None if torch.cuda.is_available() else "eager",
            )
        except (OSError, ValueError) as error:
            raise RelweaveError(f"Cannot load the encoder {spec.name}: {explain(error)}") from error
        if hasattr(self.transformer, "pooler"):
            self.transformer.pooler = None
        self.width: int = self.transformer.config.hidden_size
        self.vocabulary = _vocabulary(tokenizer, self.transformer.config)
        # One row for each shape of word, and as many again for pieces that continue a word.
        self.shapes = nn.Embedding(
            2 * SHAPES, self.transformer.get_input_embeddings().embedding_dim
        )
        nn.init.zeros_(self.shapes.weight)
        if spec.adapter_rank:
            rank = spec.adapter_rank
            adapters = peft.LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear")
            peft.inject_adapter_in_model(adapters, self.transformer)
            for module in self.transformer.modules():
                if isinstance(module, nn.LayerNorm):
                    module.requires_grad_(True)

    def merge_adapters(self) -> None:
        """Folds the adapters into the encoder's weights, so that they cost nothing to run."""
        for name, module in list(self.transformer.named_modules()):
            if isinstance(module, peft.tuners.lora.LoraLayer):
                module.merge()
                self.transformer.set_submodule(name, module.get_base_layer())

    def forward(
        self, piece_ids: Tensor, piece_shapes: Tensor, piece_mask: Tensor, word_pieces: Tensor
    ) -> Tensor:
        """Returns (sentences, words, width): the mean of each word's first and last piece.

        Args:
            piece_ids: (rows, pieces), as are `piece_shapes` and `piece_mask`.
            word_pieces: (sentences, words, 2), positions in the flattened rows.
        """
        embedded = self.transformer.get_input_embeddings()(piece_ids) + self.shapes(piece_shapes)
        hidden = self.transformer(inputs_embeds=embedded, attention_mask=piece_mask)[0].flatten(
            0, 1
        )
        first, last = (nn.functional.embedding(word_pieces[..., end], hidden) for end in (0, 1))
        return (first + last) * 0.5


def _vocabulary(
    tokenizer: transformers.PreTrainedTokenizerBase, config: transformers.PretrainedConfig
) -> Vocabulary:
    sample = tokenizer("a", return_special_tokens_mask=True)
    special, ids = sample["special_tokens_mask"], sample["input_ids"]
    prefix, suffix = ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]
    # RoBERTa's positions start at 2.
    positions = getattr(config, "max_position_embeddings", _MAX_WINDOW) - 2
    return Vocabulary(
        tokenizer_json=tokenizer.backend_tokenizer.to_str(),
        prefix=prefix,
        suffix=suffix,
        pad_id=tokenizer.pad_token_id or 0,
        unknown_id=tokenizer.unk_token_id or 0,
        window=min(positions, _MAX_WINDOW) - len(prefix) - len(suffix),
    )
