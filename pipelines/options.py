"""What the commands share: options made from `Settings`, and errors without tracebacks."""

import argparse
import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NoReturn, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from schemas.errors import RelweaveError, explain, unknown_option
from schemas.settings import Settings

READING = ("format", "text_column", "id_column", "encoding", "max_reject_fraction")
ANNOTATING = ("annotator", "language", "stanza_dir", "mentions", "device", "precision")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """argparse would print a screen of usage first."""
        self.exit(2, f"Error: {message}. See --help\n")


def path(name: str) -> str:
    """An unset shell variable must not come to mean the working directory."""
    if not name.strip():
        raise argparse.ArgumentTypeError("the path is empty")
    return name


def new_parser(command: str, description: str | None) -> argparse.ArgumentParser:
    prog = f"python -m pipelines.{command}"
    return _Parser(prog, description=description, allow_abbrev=False)


def add_paths(parser: argparse.ArgumentParser, name: str, help_: str, **options: Any) -> None:
    """A repeated option adds to its paths."""
    parser.add_argument(
        name, nargs="+", action="extend", metavar="PATH", type=path, help=help_, **options
    )


def add_settings(parser: argparse.ArgumentParser, names: Iterable[str], **shown: str) -> None:
    """`shown` names the defaults that the command sets itself."""
    for name in names:
        field = Settings.model_fields[name]
        several = isinstance(field.default, tuple)
        default = shown.get(name, " ".join(field.default) if several else field.default)
        options: dict[str, Any] = {"nargs": "+", "action": "extend"} if several else {}
        help_ = f"{field.description}" + f" (default: {default})" * (default is not None)
        parser.add_argument(f"--{name}", choices=choices_of(field), help=help_, **options)


def choices_of(field: FieldInfo) -> tuple[str, ...] | None:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), None)


def settings_from(arguments: argparse.Namespace, **defaults: Any) -> Settings:
    given = {name: getattr(arguments, name, None) for name in Settings.model_fields}
    return Settings(
        **defaults | {name: value for name, value in given.items() if value is not None}
    )


def parse_all(parser: argparse.ArgumentParser, argv: Sequence[str] | None) -> argparse.Namespace:
    arguments, unknown = parser.parse_known_args(argv)
    refuse_unknown(unknown, parser)
    return arguments


def refuse_unknown(unknown: Sequence[str], *parsers: argparse.ArgumentParser) -> None:
    if unknown:
        name = unknown[0].partition("=")[0]
        if not name.startswith("-"):
            raise RelweaveError(f"{unknown[0]} needs an option before it, such as --input")
        known = [option for parser in parsers for option in parser._option_string_actions]
        raise unknown_option(name, known)


def run_command(main: Callable[[], int]) -> NoReturn:
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    for package in ("model", "transforms", "pipelines"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        sys.exit(main())
    except ValidationError as error:
        message = f"--{explain(error)}"
    except (RelweaveError, OSError) as error:
        message = str(error).partition(" [while running ")[0]  # Beam adds its step's name.
    except KeyboardInterrupt:
        sys.exit(130)
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
