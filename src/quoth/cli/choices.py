"""The options that `init` and `build` share."""

from pathlib import Path

import click

questions_option = click.option(
    "--questions",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Test questions: JSON Lines, JSON, CSV, TSV or xlsx. The file is read where it is.",
)
preset_option = click.option(
    "--preset", metavar="NAME", help="default, original, qwen, quoting, multilingual or server."
)
set_option = click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Set a param, after the preset. Repeatable."
)
