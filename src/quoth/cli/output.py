"""Printing rows and people's text."""

import json
import re
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def echo_json(row: Any) -> None:
    click.echo(json.dumps(row, allow_nan=False))


def echo_text(text: str = "", err: bool = False) -> None:
    """Print text from a post or a question without letting it steer the terminal."""
    click.echo(_CONTROL.sub("\ufffd", text), err=err)
