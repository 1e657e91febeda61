"""docs/cli.md, from the commands themselves. `make generated` writes it."""

from collections.abc import Iterator

import click

from quoth.cli.main import main

_INTRODUCTION = """# Commands

Commands find the workspace from the current folder. With `--json`, standard output holds one JSON object a
line and nothing else. A mistake exits non-zero, with one message that names the file, the cause and the fix.

`make generated` writes this page from each command's `--help`.
"""


def render_reference() -> str:
    context = click.Context(main, info_name="quoth", terminal_width=100, max_content_width=100)
    return "\n".join([_INTRODUCTION, *_sections(context)])


def _sections(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if (child := command.get_command(context, name)) and not child.hidden:
                yield from _sections(click.Context(child, info_name=name, parent=context))


if __name__ == "__main__":
    click.echo(render_reference(), nl=False)
