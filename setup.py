from pathlib import Path

from setuptools import find_packages, setup

PACKAGES = ("pipelines", "transforms", "model", "schemas")

setup(
    name="relweave",
    version="0.1.0",
    description="Documents in, Parquet tables of facts and records out, on Apache Beam",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{name}*" for name in PACKAGES]),
    package_data={"model": ["shipped/*.json", "shipped/*/*"], "pipelines": ["example/*"]},
    install_requires=[
        "apache-beam>=2.76,<3",
        "filelock>=3.13",
        "fsspec>=2025.3",
        "huggingface-hub>=1.0",
        "loky>=3.5",
        "markdown-it-py>=4.0",
        "networkx>=3.4",
        "numpy>=2.0",
        "onnx>=1.20",
        "onnxruntime>=1.24",
        "onnxscript>=0.6",
        "pandas>=2.2",
        "peft>=0.18",
        "platformdirs>=4.0",
        "pyarrow>=20",
        "pydantic>=2.9,<3",
        "pyyaml>=6.0",
        "rich>=13.7",
        "safetensors>=0.6",
        "scikit-learn>=1.5",
        "scipy>=1.14",
        "selectolax>=1.0,<2",
        "sentencex>=1.0.32,<2",
        "stanza>=1.15,<2",
        "syntok>=1.4.4,<2",
        "tokenizers>=0.22",
        # 2.16 refuses the file format of Stanza's models; the versions between are untested.
        "torch>=2.13,<2.14",
        "transformers>=5.0,<6",
        "w3lib>=2.2",
    ],
    extras_require={
        "dev": ["hypothesis", "import-linter", "mypy", "psutil", "pytest", "ruff", "types-PyYAML"],
    },
)
