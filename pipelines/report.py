"""Writes OUTPUT_DIR/report.html: one page, which needs no network, that shows a run's results."""

import argparse
from collections.abc import Sequence

from pipelines import options
from schemas.errors import RelweaveError
from schemas.manifest import REPORT_FILE


def _parser() -> argparse.ArgumentParser:
    parser = options.new_parser("report", __doc__)
    add = parser.add_argument
    add("output", type=options.path, metavar="OUTPUT_DIR", help="the folder of a finished run")
    options.add_paths(parser, "--gold", "labelled files to judge by (default: the input's labels)")
    for name in ("--format", "--text_column", "--id_column", "--encoding"):
        add(name, help="of --gold (default: the run's)")
    add(
        "--metric",
        choices=("micro", "overlap"),
        help="(default: micro if the run was given the entities, else overlap)",
    )
    add("--model", help="where the run's model is now, for its attention; or none")
    add("--facts", type=int, default=2000, help="show at most this many (default: 2000)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = options.parse_all(_parser(), argv)
    if arguments.facts < 1:
        raise RelweaveError(f"--facts cannot be {arguments.facts}")

    from transforms.report import write_report

    write_report(**vars(arguments))
    print(f"Wrote {arguments.output.rstrip('/')}/{REPORT_FILE}")
    return 0


if __name__ == "__main__":
    options.run_command(main)
