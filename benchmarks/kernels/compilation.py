"""Times each recurrence on one core, compiled and as the plain Python that it is written in.

python -m benchmarks.kernels.compilation DATA
"""

import sys
from pathlib import Path

import loky
import numpy as np

from benchmarks.speed.processes import timed
from model.kernels.examples import Example, examples_of, parse_of
from model.kernels.gram import compare
from model.kernels.methods import kernel_of
from model.kernels.nodes import pack
from model.kernels.views import VIEWS
from recipes.semeval_data import parsed, split
from schemas.kernels import KERNEL_METHODS, KernelOptions

_EXAMPLES = 100


def _seconds(examples: list[Example]) -> dict[str, float]:
    found = dict.fromkeys(KERNEL_METHODS, 0.0)
    for method in found:
        for term in kernel_of(method, KernelOptions()).terms:
            nodes_of, recurrence = VIEWS[term.view]
            packed = pack(nodes_of(parse_of(each), term) for each in examples)
            given = recurrence, packed, packed, np.eye(len(packed.words) + 1, dtype="f"), term
            compare(*given, np.zeros((len(examples), 2), dtype=np.int64))
            found[method] += timed(compare, *given, np.array([[0, len(examples)]] * len(examples)))[
                1
            ]
    return found


def main(data: str) -> None:
    tables = parsed(split(Path(data))[0][:_EXAMPLES])
    examples = examples_of(tables["sentences"], tables["pairs"])
    compiled = _seconds(examples)
    with loky.ProcessPoolExecutor(1, env={"NUMBA_DISABLE_JIT": "1"}) as process:
        plain = process.submit(_seconds, examples).result()
    for method, seconds in compiled.items():
        each = 1e6 * seconds / len(examples) ** 2
        print(f"{method:20}{each:6.2f} µs a value, {plain[method] / seconds:5.0f}x plain Python")


if __name__ == "__main__":
    main(*sys.argv[1:])
