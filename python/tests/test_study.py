"""A study's results do not depend on what runs its fits."""

import multiprocessing
import os
import signal
import tomllib
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster, SchedulerPlugin

import stickbreak


class KillHalfway(SchedulerPlugin):
    """Kills the cluster's worker that has the most fits in hand, once enough are done."""

    def __init__(self, pids, remaining):
        self.pids, self.remaining = pids, remaining

    def start(self, scheduler):
        self.scheduler = scheduler

    def transition(self, key, start, finish, *args, **kwargs):
        if finish == "memory":
            self.remaining -= 1
            if self.remaining == 0:
                busiest = max(self.scheduler.workers.values(), key=lambda worker: len(worker.processing))
                os.kill(self.pids[busiest.address], signal.SIGKILL)


@pytest.fixture(scope="module")
def plan(examples):
    return examples / "study-small.toml"


@pytest.fixture(scope="module")
def expected(plan, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return stickbreak.study(plan, out=folder, threads=1), (folder / "results.csv").read_bytes()


@pytest.fixture
def client():
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        yield client


def test_threads_and_a_plan_as_a_dictionary(plan, expected):
    with ThreadPoolExecutor(2) as executor:
        study = stickbreak.study(tomllib.loads(plan.read_text()), executor=executor)
    assert study.results.equals(expected[0].results)
    assert study.plot().axes


def test_processes_do_only_what_remains(plan, expected, tmp_path):
    stickbreak.study(plan, out=tmp_path, shard="1/2")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        assert stickbreak.study(plan, out=tmp_path, executor=executor).ran == 0
    assert (tmp_path / "results.csv").read_bytes() == expected[1]
    # One that is shut down would refuse any task.
    assert stickbreak.study(plan, out=tmp_path, executor=executor).results.equals(expected[0].results)


def test_dask(plan, expected, client, tmp_path):
    stickbreak.study(plan, out=tmp_path, executor=client)
    assert (tmp_path / "results.csv").read_bytes() == expected[1]


def test_dask_with_a_worker_killed_halfway(plan, expected, client, tmp_path):
    workers = client.run(os.getpid)
    half = len(expected[0].results) // 2
    client.register_plugin(KillHalfway(workers, half), name="killer")
    stickbreak.study(plan, out=tmp_path, executor=client)
    assert not set(workers) <= set(client.scheduler_info()["workers"])
    assert (tmp_path / "results.csv").read_bytes() == expected[1]
