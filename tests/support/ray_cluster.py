"""A real Ray cluster on loopback: a head that runs no model, and one-core workers."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

LOOPBACK_ONLY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "ORT_DISABLE_TELEMETRY": "1",
    # Otherwise Ray finds its own address by opening a socket towards a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


class LocalCluster:
    def __init__(self, folder: Path, worker_env: dict[str, str]) -> None:
        from ray._private import ray_constants
        from ray.cluster_utils import Cluster

        assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before it was confined to loopback"
        self._folder, self._worker_env = folder, worker_env
        self.ray = Cluster()
        self.workers: list[Any] = []

    def add_head(self) -> None:
        notice_a_dead_node_soon = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 1000}
        # Even with the dashboard and usage reports off, the API server asks cloud metadata addresses where
        # it runs, and reports that it is not reporting. Nothing here needs it, so it never starts.
        with mock.patch("ray._private.node.Node.start_api_server"):
            self._add_node(
                num_cpus=0, include_dashboard=False, no_monitor=True, _system_config=notice_a_dead_node_soon
            )
        self.address = self.ray.address

    def add_worker(self) -> None:
        self.workers.append(self._add_node(num_cpus=1))

    def kill_worker(self) -> None:
        self.ray.remove_node(self.workers.pop(), allow_graceful=False)

    def _add_node(self, **options: Any) -> Any:
        """Each node has a home and working folder of its own. Only downloaded models are shared."""
        home = Path(tempfile.mkdtemp(dir=self._folder))
        models = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
        environment = {"HOME": str(home), "XDG_CACHE_HOME": models, **self._worker_env}
        with mock.patch.dict(os.environ, environment), chdir(home):
            return self.ray.add_node(node_ip_address="127.0.0.1", **options)


@contextmanager
def local_cluster(workers: int, worker_env: dict[str, str]) -> Iterator[LocalCluster]:
    private = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    # Ray's socket paths must be short, which pytest's folders are not.
    with (
        tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as folder,
        mock.patch.dict(os.environ, {**LOOPBACK_ONLY, **private, "RAY_TMPDIR": folder}),
    ):
        cluster = LocalCluster(Path(folder), worker_env)
        try:
            cluster.add_head()
            for _ in range(workers):
                cluster.add_worker()
            yield cluster
        finally:
            cluster.ray.shutdown()
