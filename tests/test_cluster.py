"""On a real Dask cluster, on this computer, the tables are those of a plain run and a kill loses nothing."""

import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import blastonb
from blastonb.dataset import load_dataset
from blastonb.labels import to_8bit
from blastonb.phantom import phantom
from blastonb.reproduction.sweep import train_all
from blastonb.settings import Experiments

pytestmark = pytest.mark.xdist_group("cluster")
OPTIONS = ["--names", "{embryo}/{time}.png", "--um-per-px", "0.5"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with (
        chdir(tmp_path_factory.mktemp("workers")),
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
    ):
        yield cluster


@pytest.fixture
def images(save):
    for i in range(24):
        save(f"in/e{i % 2}/{i}.png", to_8bit(phantom(i, (150, 160))[0]))
    Path("in/e0/99.png").touch()


def tables(out):
    return [
        Path(out, f"{name}.csv").read_text(encoding="utf-8") for name in ("measurements", "curves", "embryos")
    ]


def started(*words):
    """The command as a process of its own, once it has saved its first result."""
    process = subprocess.Popen([sys.executable, "-c", "from blastonb.cli import main; main()", *words])
    while process.poll() is None and not any(Path("out").glob("*/*/labels.png")):
        time.sleep(0.005)
    return process


def test_killing_the_client_and_a_worker(cli, cluster, images):
    cli("segment", "in", "--out", "plain", *OPTIONS)
    command = ["segment", "in", "--out", "out", *OPTIONS, "--scheduler", cluster.scheduler_address]
    with started(*command) as client:
        client.kill()
    assert 0 < len(saved := list(Path("out").glob("*/*/labels.png"))) < 24
    cli(*command)
    assert tables("out") == tables("plain") and all(path.exists() for path in saved)

    Path("out").rename("first")
    with Client(cluster, set_as_default=False) as watcher:
        pids = watcher.run(os.getpid)
    with started(*command) as client:
        os.kill(min(pids.values()), signal.SIGKILL)
        assert client.poll() is None
    assert (
        tables("out") == tables("plain")
        and list(pd.read_csv("out/measurements.csv").status).count("error") == 1
    )


def test_workers_on_this_computer(cli, images):
    cli("segment", "in/e1", "--out", "plain", *OPTIONS)
    assert cli("segment", "in/e1", "--out", "out", *OPTIONS, "--workers", "1").exit_code == 0
    assert tables("out") == tables("plain")


def test_runs_train_on_the_cluster_as_they_do_here(cluster):
    experiments = Experiments()
    runs = [experiments.settings(run, "smoke") for run in ("ecsnet", "shared-ecsnet", "shared-ecsnet-seed1")]
    train_all(runs, experiments, "phantoms", Path("there").resolve(), "cpu", cluster.scheduler_address)
    train_all(runs, experiments, load_dataset("phantoms"), Path("here"), "cpu")
    for run in runs:
        here, there = (blastonb.load_record(Path(top, run.run)) for top in ("here", "there"))
        assert here.settings == there.settings == run
        assert list(here.log.loss) == pytest.approx(list(there.log.loss), abs=0.01)
    assert [path.parent.name for path in sorted(Path("there").glob("*/weights.*"))] == [
        "ecsnet",
        "shared-ecsnet-seed1",
    ]
