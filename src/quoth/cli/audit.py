"""`quoth audit`: one component, as shipped, against labelled rows."""

import click

from quoth.cli import audit_cache, audit_judge, audit_support


@click.group(
    commands={"judge": audit_judge.command, "support": audit_support.command, "cache": audit_cache.command}
)
def command() -> None:
    """Measure the judge, the sentence check or the cache against labelled rows."""
