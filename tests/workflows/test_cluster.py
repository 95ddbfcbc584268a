"""Against a real scheduler and two workers, on loopback."""

import json
import os
import socket
import subprocess
import sys

import pytest

from mvtui.errors import MvtuiError
from mvtui.io.table import open_table
from mvtui.workflows import dask_client
from mvtui.workflows.parallel import map_chunks

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")


@pytest.fixture
def cluster(tmp_path, wait_until):
    """Yield the scheduler's address and the worker processes."""
    processes = []

    def start_dask(*arguments):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *map(str, arguments), *loopback]
        # The workers get their own store and temporary directory, as on another machine.
        environment = os.environ | {"MVTUI_HOME": str(tmp_path / "worker-home"), "TMPDIR": str(tmp_path)}
        processes.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))

    try:
        start_dask("scheduler", "--port", 0, "--scheduler-file", info_path := tmp_path / "scheduler.json")
        wait_until(lambda: info_path.exists() and info_path.read_text().strip().endswith("}"))
        address = json.loads(info_path.read_text())["address"]
        for _ in range(2):
            start_dask("worker", address, "--nthreads", 1, "--no-nanny")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_cluster_results_equal_local_results(cli, cluster, example_path, tmp_path):
    address, _ = cluster
    cli("train", "doc2feat", example_path)
    for command in (["predict", "--file"], ["annotate", 1], ["report", 1, "--file"]):
        local_path, remote_path = tmp_path / "local.csv", tmp_path / "remote.csv"
        cli(*command, example_path, "--out", local_path, "--force")
        cli(*command, example_path, "--out", remote_path, "--force", "--scheduler", address)
        assert remote_path.read_bytes() == local_path.read_bytes()
    local_themes = cli("analyze", example_path, "--json").json
    assert cli("analyze", example_path, "--json", "--scheduler", address).json == local_themes
    assert not (tmp_path / "worker-home").exists()


def test_job_survives_death_of_one_worker(cli, spawn_cli, cluster, tmp_path):
    address, workers = cluster
    phrases = ("vrlo dobro", "nije dobro", "užasna usluga", "fina hrana")
    (path := tmp_path / "many.txt").write_text(
        "".join(f"{phrases[row % 4]} {row}\n" for row in range(160_000))
    )
    process = spawn_cli("predict", "--file", path, "--json", "--scheduler", address)
    # The pipe is full and unread, so the later results have not been fetched yet.
    first_line = process.stdout.readline()
    workers[0].kill()
    assert first_line + process.stdout.read() == cli("predict", "--file", path, "--json").stdout
    assert process.wait() == 0


def test_death_of_last_worker_times_out(cluster, example_path, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr(dask_client, "WORKER_TIMEOUT_SECONDS", 1)

    def kill_workers_then_read():
        for worker in workers:
            worker.kill()
            worker.wait()
        yield from open_table(example_path).iter_chunks()

    with pytest.raises(MvtuiError, match="no worker for 1 s"):
        list(map_chunks(len, kill_workers_then_read(), address))


def test_unreachable_scheduler_is_reported(cli, example_path):
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed_port.getsockname()[1]}"
        result = cli("predict", "--file", example_path, "--scheduler", address, ok=False)
    assert f"No Dask scheduler answers at {address}" in result.stderr
