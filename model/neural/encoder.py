"""The one encoder loader: any Hugging Face encoder, from word pieces to word vectors."""

from pathlib import Path

import huggingface_hub
import peft
import torch
import transformers
from torch import Tensor, nn

from model import store
from model.neural.neurons import keep_neurons
from model.neural.pieces import FIRST_TAG, Vocabulary
from schemas.card import DEFAULT_ENCODER, DEFAULT_REVISION, EncoderSpec
from schemas.errors import RelweaveError, explain

# Few training sentences are longer, and at positions past theirs the models do worse.
_MAX_WINDOW = 128


def pin_encoder(name: str, revision: str | None, **adaptation: object) -> EncoderSpec:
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
    return EncoderSpec(name=name, revision=revision, **adaptation)


class WordEncoder(nn.Module):
    def __init__(self, spec: EncoderSpec, tags: int = 0) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        huggingface_hub.logging.set_verbosity_error()
        shipped = store.encoder_folder(spec)
        name, revision = (str(shipped), None) if shipped.is_dir() else (spec.name, spec.revision)
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
            config = transformers.AutoConfig.from_pretrained(name, revision=revision)
            if spec.layers:
                if spec.layers > config.num_hidden_layers:
                    raise ValueError(f"it has only {config.num_hidden_layers} layers")
                config.num_hidden_layers = spec.layers
            if spec.frozen_layers and spec.frozen_layers >= config.num_hidden_layers:
                raise ValueError(f"all its {config.num_hidden_layers} layers would be frozen")
            self.transformer = transformers.AutoModel.from_pretrained(
                name,
                config=config,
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
        # A network's own tags follow, after a row for an unknown one.
        self.shapes = nn.Embedding(
            FIRST_TAG + bool(tags) + tags, self.transformer.get_input_embeddings().embedding_dim
        )
        nn.init.zeros_(self.shapes.weight)
        if spec.neurons:
            keep_neurons(self.transformer, spec.neurons)
        self._adapt(spec)

    def _adapt(self, spec: EncoderSpec) -> None:
        """Chooses the weights to train. Under frozen layers, shapes and tags stay zero too."""
        self._trains_input = not spec.frozen_layers
        trained: nn.Module = self.transformer
        if spec.frozen_layers:
            stack = next(each for each in trained.modules() if isinstance(each, nn.ModuleList))
            trained = stack[spec.frozen_layers :]
        parts = set(trained.modules())
        self.transformer.requires_grad_(False)
        if not spec.adapter_rank:
            trained.requires_grad_(True)
            return
        linear = [
            name
            for name, module in self.transformer.named_modules()
            if module in parts and isinstance(module, nn.Linear)
        ]
        rank = spec.adapter_rank
        adapters = peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=linear)
        peft.inject_adapter_in_model(adapters, self.transformer)
        for module in parts:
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
            piece_ids: (rows, pieces), as is `piece_mask`.
            piece_shapes: (rows, pieces, any number), each piece's shape and tags.
            word_pieces: (sentences, words, 2), positions in the flattened rows.
        """
        shapes = self.shapes(piece_shapes).sum(-2)
        embedded = self.transformer.get_input_embeddings()(piece_ids)
        embedded = embedded + (shapes if self._trains_input else shapes.detach())
        hidden = self.transformer(inputs_embeds=embedded, attention_mask=piece_mask)[0]
        hidden = hidden.flatten(0, 1)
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
