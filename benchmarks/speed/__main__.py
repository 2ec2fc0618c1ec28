"""Times Relweave beside spaCy and a plain transformers loop, on the same text and cores."""

import argparse
import tempfile
from pathlib import Path

import cpuinfo
import loky

from benchmarks.speed import jobs, readers, scoring, stages

_PARTS = {"jobs": jobs, "stages": stages, "readers": readers, "scoring": scoring}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/models.md describes")
    parser.add_argument("spacy_python", help="a Python that has spaCy and en_core_web_sm")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=list(_PARTS))
    arguments = parser.parse_args()
    cpu = cpuinfo.get_cpu_info()
    has_vnni = any("vnni" in flag for flag in cpu.get("flags", []))
    print(
        f"{cpu['brand_raw']} (family {cpu.get('family')}, {'with' if has_vnni else 'no'} VNNI), "
        f"{loky.cpu_count()} cores"
    )
    for name in arguments.only:
        print(f"\n{_PARTS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            peer = {"spacy_python": arguments.spacy_python} if name == "jobs" else {}
            _PARTS[name].run(arguments.data, Path(folder), **peer)


if __name__ == "__main__":
    main()
