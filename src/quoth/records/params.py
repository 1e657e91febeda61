"""The base of every section of params.yaml."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict


class ParamSection(BaseModel):
    """One section. Each field's description is its comment in params.yaml."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    section: ClassVar[str]
    # Keys that change no result, so that no stage tracks them.
    untracked: ClassVar[frozenset[str]] = frozenset()
