"""Keeping long-lived objects out of garbage collections, during which no request is answered."""

import gc
import weakref


class FrozenHeap:
    """A frozen cycle is never freed, so the heap stays thawed while anything replaced is still in use."""

    def __init__(self) -> None:
        self._frozen = False
        self._replaced: list[weakref.ref[object]] = []

    def freeze(self) -> None:
        self._replaced = [reference for reference in self._replaced if reference() is not None]
        if not self._frozen and not self._replaced:
            gc.collect()
            gc.freeze()
            self._frozen = True

    def thaw(self, *replaced: object) -> None:
        self._replaced += map(weakref.ref, replaced)
        if self._frozen:
            gc.unfreeze()
            self._frozen = False
