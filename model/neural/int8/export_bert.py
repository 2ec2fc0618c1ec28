"""Writes the files that `PackedBert` runs."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from model.neural.encoder import WordEncoder
from model.neural.int8.graphs import int8_columns, write_product
from model.neural.int8.layout import ARRAYS_FILE, EMBEDDINGS_FILE, LINEAR_PARTS, product_file
from model.neural.int8.tiles import TILE_COLUMNS

_SAMPLE = (16, 32)


def is_bert(encoder: WordEncoder) -> bool:
    config = encoder.transformer.config
    return (
        config.model_type in ("bert", "roberta", "xlm-roberta", "camembert")
        and config.hidden_act == "gelu"
        and not config.is_decoder
        and config.hidden_size // config.num_attention_heads % TILE_COLUMNS == 0
    )


@torch.no_grad()
def export_bert(encoder: WordEncoder, folder: Path) -> None:
    config, embeddings = encoder.transformer.config, encoder.transformer.embeddings
    sizes, norms = _input_sizes(encoder), [embeddings.LayerNorm]
    arrays: dict[str, Tensor] = {}
    for number, layer in enumerate(encoder.transformer.encoder.layer):
        own, after = layer.attention.self, layer.attention.output
        own.query.weight *= own.attention_head_size**-0.5
        own.query.bias *= own.attention_head_size**-0.5
        parts = (
            [own.query, own.key, own.value],
            [after.dense],
            [layer.intermediate.dense],
            [layer.output.dense],
        )
        for part, linears in zip(LINEAR_PARTS, parts, strict=True):
            name, weight = f"{number}.{part}", torch.cat([each.weight for each in linears])
            # SmoothQuant (Xiao et al. 2023): the weights take over part of an outsized input.
            smoothing = (_root_mean_square(weight) / sizes[linears[0]]).sqrt()
            smoothing /= (smoothing * sizes[linears[0]]).median()
            columns, scales = int8_columns(weight / smoothing)
            write_product(folder / product_file(name), columns.numpy())
            arrays |= {
                f"{name}.smoothing": smoothing,
                f"{name}.weight_scales": scales,
                f"{name}.weight_sums": columns.sum(0).float(),
                f"{name}.bias": torch.cat([each.bias for each in linears]),
            }
        norms += [after.LayerNorm, layer.output.LayerNorm]

    # RoBERTa's positions start after that of its padding.
    start = getattr(embeddings, "padding_idx", -1) + 1
    positions = embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
    arrays |= {
        "positions": positions[start:],
        "shapes": encoder.shapes.weight.detach(),
        "gains": torch.stack([each.weight for each in norms]),
        "shifts": torch.stack([each.bias for each in norms]),
    }
    np.save(folder / EMBEDDINGS_FILE, embeddings.word_embeddings.weight.detach().numpy())
    np.savez(
        folder / ARRAYS_FILE,
        allow_pickle=False,
        layers=config.num_hidden_layers,
        heads=config.num_attention_heads,
        epsilon=config.layer_norm_eps,
        **{name: tensor.numpy() for name, tensor in arrays.items()},
    )


def _input_sizes(encoder: WordEncoder) -> dict[nn.Module, Tensor]:
    """How large each input of each linear layer usually is.

    The same few are outsized whatever the text, so random pieces will do in any language.
    """
    sizes = {}

    def record(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        size = _root_mean_square(inputs[0].flatten(0, 1))
        sizes[linear] = size + size.mean()

    linears = (each for each in encoder.modules() if isinstance(each, nn.Linear))
    hooks = [linear.register_forward_pre_hook(record) for linear in linears]
    vocabulary = encoder.vocabulary
    # Most vocabularies list their frequent pieces first.
    ranks = np.random.default_rng(0).random(_SAMPLE) ** 2 * encoder.transformer.config.vocab_size
    rows = [
        vocabulary.prefix + row[: vocabulary.window] + vocabulary.suffix
        for row in ranks.astype(int).tolist()
    ]
    encoder.transformer(torch.tensor(rows))
    for hook in hooks:
        hook.remove()
    return sizes


def _root_mean_square(rows: Tensor) -> Tensor:
    return rows.square().mean(0).sqrt() + 1e-6
