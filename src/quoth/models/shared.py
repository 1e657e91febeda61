"""One copy of each model in a process, so that swapping in a new index doesn't double the memory."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")
_alive: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_lock = threading.Lock()


def shared(make: Callable[..., T], *arguments: Hashable) -> T:
    """`make(*arguments)`, or the one that is still in use from an earlier call."""
    with _lock:
        model = _alive.get((make, arguments))
        if model is None:
            model = _alive[make, arguments] = make(*arguments)
        return model
