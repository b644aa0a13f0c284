"""The control, and the ways of training that the papers' networks have beside the plain one."""

import os
from dataclasses import replace
from pathlib import Path

import pytest
import torch

import blastonb
from blastonb.dataset import PHANTOMS, load_dataset
from blastonb.metrics import mean_jaccard
from blastonb.records import matrices_in
from blastonb.runs import train_run
from blastonb.runs.control import score_control
from blastonb.settings import Experiments
from blastonb.tables.control import read_control

CONTROL = os.environ.get("BLASTONB_CONTROL")


@pytest.mark.skipif(not CONTROL, reason="set BLASTONB_CONTROL to the author's file")
def test_the_control_gives_its_packaged_counts(root, real_samples):
    fresh = score_control(root / CONTROL, real_samples[::100])
    packaged = read_control().merge(fresh[["image", "turn"]])
    assert len(packaged) == 6
    assert mean_jaccard(matrices_in(fresh)) == pytest.approx(mean_jaccard(matrices_in(packaged)), abs=0.02)


@pytest.mark.parametrize("run", ["tuned-massnet", "tuned-ecsnet", "ladder-ecsnet-broad"])
def test_a_recipe_of_the_ladder_trains_and_its_weights_segment(cli, pixels, run):
    assert cli("train", run, "--profile", "smoke", "--data", PHANTOMS, "--out", "run").exit_code == 0
    assert blastonb.segment(pixels, model="run").labels.shape == pixels.shape


def test_tiles_are_refused_for_another_network():
    settings = replace(Experiments().settings("ecsnet", "smoke"), tiles=2)
    with pytest.raises(blastonb.InputError, match="needs MASS-Net"):
        train_run(settings, load_dataset(PHANTOMS), Path("run"))


def test_a_run_goes_on_where_compiling_fails(monkeypatch):
    """As on a computer that has a GPU and no C compiler."""
    settings = replace(Experiments().settings("ladder-massnet-brightness", "smoke"), steps=2)
    plain = train_run(settings, load_dataset(PHANTOMS), Path("plain"), "cpu")
    tried, compile_with = [], torch.compile

    def broken(graph, inputs):
        tried.append(graph)
        raise RuntimeError("no compiler")

    monkeypatch.setattr("blastonb.runs.fit.compiles", lambda settings, device: True)
    monkeypatch.setattr(torch, "compile", lambda function: compile_with(function, backend=broken))
    asked = train_run(settings, load_dataset(PHANTOMS), Path("asked"), "cpu")
    assert tried and asked.facts["weights_sha256"] == plain.facts["weights_sha256"]
