"""The answer cache, and the defences against instructions planted in posts."""

from typing import Annotated, ClassVar

from pydantic import Field, StringConstraints

from quoth.records.params import ParamSection

Host = Annotated[str, StringConstraints(pattern=r"^(\*\.)?[\w-]+(\.[\w-]+)*$", to_lower=True)]


class CacheParams(ParamSection):
    """Serving a stored answer to a question that was asked before in other words."""

    section: ClassVar[str] = "cache"

    enabled: bool = Field(True, description="Keep checked answers for later readers.")
    threshold: float = Field(0.75, ge=0, le=1, description="The cosine that nominates an earlier question.")
    verify: bool = Field(True, description="Check that both ask the same thing. false: the cosine decides.")
    max_entries: int = Field(2000, ge=1, le=100_000, description="Beyond this, the least recently used go.")


class GuardParams(ParamSection):
    """Defences against instructions and links planted in posts or questions."""

    section: ClassVar[str] = "guard"

    enabled: bool = Field(True, description="Mask links to other sites, and keep orders out of the evidence.")
    allowed_hosts: tuple[Host, ...] = Field(
        ("localhost", "127.0.0.1"),
        description='Links to these hosts are shown, like the site\'s own. "*.python.org" allows subdomains.',
    )
