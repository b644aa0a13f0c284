"""The Python interface, as a student would build on it."""

import shutil
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import blastonb
from blastonb import InputError
from blastonb.dataset import load_dataset, with_role
from blastonb.dataset.digests import fingerprint
from blastonb.files import asset
from blastonb.labels import COMPONENTS, ICM
from blastonb.metrics import mean_jaccard
from blastonb.networks.devices import pick_device
from blastonb.plots.panels import training_curves
from blastonb.runs import train_run
from blastonb.runs.losses import focal
from blastonb.runs.scoring import score
from blastonb.settings import Experiments


def small():
    return nn.Sequential(
        nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(inplace=True), nn.Conv2d(8, 5, 1)
    )


def compare(network, out, **options):
    """MASS-Net's run is shared between the calls of a test, to save time."""
    if out != "first":
        shutil.copytree("first/shared-massnet", f"{out}/shared-massnet", dirs_exist_ok=True)
    return blastonb.compare(network, "phantoms", out, profile="smoke", **options).iloc[0]


def test_compare_is_repeatable_and_never_flattered():
    first = compare(network := small(), "first")
    assert compare(small(), "new")["mean"] == first["mean"] != compare(small(), "seeded", seed=1)["mean"]
    blastonb.load_model("first", into=network)
    assert compare(network, "again")["mean"] == first["mean"]
    assert "pretrained" in compare(network, "continued", pretrained=True).note
    assert "earlier call" not in compare(network, "continued", pretrained=True).note
    assert "earlier call" in compare(small(), "continued", pretrained=True).note
    network.card = replace(network.card, learned=(fingerprint(load_dataset("phantoms")[-1].image),))
    with pytest.raises(InputError, match="would be scored on"):
        compare(network, "leaked", pretrained=True)


def test_compare_with_another_loss():
    own = compare(small(), "first", loss=lambda logits, labels: focal(logits, labels))
    named = compare(small(), "named", loss="focal")
    assert own["mean"] == named["mean"] and "loss focal" in named.note and "loss own:" in own.note
    with pytest.raises(InputError, match="choose another folder"):
        compare(small(), "first", loss=lambda logits, labels: focal(logits, labels, gamma=1))
    with pytest.raises(InputError, match="unknown loss"):
        compare(small(), "other", loss="l2")


@pytest.mark.parametrize("model", ["default", "ecsnet"])
def test_grad_cam_takes_what_segment_takes(save, pixels, model):
    heat = blastonb.grad_cam(save("a.png"), model)
    with torch.inference_mode():
        again = blastonb.grad_cam(pixels, blastonb.load_model(model), "Class-Conv")
    assert len(heat) == 4 and all(maps.shape == (4, *pixels.shape) for maps in heat.values())
    np.testing.assert_allclose(again["Class-Conv"], heat["Class-Conv"], atol=1e-5)
    icm, maps = blastonb.segment(pixels, model).masks["icm"], heat["Class-Conv"][COMPONENTS.index(ICM)]
    assert maps[icm].mean() > 3 * maps[~icm].mean()


def test_grad_cam_on_any_layer_of_any_network(pixels):
    """The normalisation before a ReLU that works in place is the layer that hooks get wrong."""
    torch.manual_seed(0)
    network, x = small(), torch.tensor(pixels / 255).float()[None, None]
    network[3].bias.data[0] = -9  # so that it finds some component
    before = deepcopy(network.state_dict())
    heat = blastonb.grad_cam(pixels, network, [network[1], "2"])
    assert list(heat) == ["1", "2"] and list(blastonb.grad_cam(pixels, network)) == ["0", "3"]
    assert network.training and all(before[name].equal(t) for name, t in network.state_dict().items())

    maps = network.eval()[:2](x)
    logits = network[3](maps.relu())[0]
    k = int(logits.argmax(0)[logits.argmax(0) > 0].mode().values)
    (slope,) = torch.autograd.grad(logits[k][logits.argmax(0) == k].sum(), maps)
    expected = (slope.mean((2, 3), keepdim=True) * maps).sum(1)[0].relu().detach().numpy()
    assert np.corrcoef(expected.ravel(), heat["1"][COMPONENTS.index(k)].ravel())[0, 1] > 0.999

    for wrong in (nn.Conv2d(3, 5, 1), nn.Conv2d(1, 3, 1)):
        with pytest.raises(InputError, match="grey image"):
            blastonb.grad_cam(pixels, wrong)
    twice = nn.Sequential(network[0], network[2], network[1], network[2], network[3])
    for model, layer in [(network, "nowhere"), (twice, "1")]:
        with pytest.raises(InputError, match="runs once"):
            blastonb.grad_cam(pixels, model, layer)


@pytest.mark.parametrize("model", ["default", "massnet"])
def test_probabilities(pixels, model):
    result = blastonb.segment(np.pad(pixels, 40, "edge"), model, device=torch.device("cpu"))
    assert result.probabilities.shape == (5, *result.labels.shape)
    np.testing.assert_allclose(result.probabilities.sum(axis=0), 1, atol=1e-5)
    assert (result.probabilities.argmax(axis=0) == result.labels).mean() > 0.999


def test_tensors_and_lists(pixels):
    x, expected = torch.tensor(pixels), blastonb.segment(pixels, fast=True).labels
    for tensor in (x, x[None] / 255, (x[None, None] / 255).requires_grad_(), x.expand(3, -1, -1)):
        assert (blastonb.segment(tensor, fast=True).labels == expected).mean() > 0.999
    for many in ([pixels, pixels], ["a.png"], torch.stack([x, x, x])[:, None]):
        with pytest.raises(InputError, match="one image"):
            blastonb.segment(many)


def test_evaluate_leaves_out_what_was_learned():
    model, test = blastonb.load_model("massnet"), with_role(load_dataset("phantoms"), "test")
    model.card = replace(model.card, learned=(fingerprint(test[0].image),))
    row = blastonb.evaluate(model, "phantoms").loc["pooled"]
    assert (row["images"], row["left_out"]) == (3, 1)
    assert row["mean"] == pytest.approx(mean_jaccard(score(model, test[1:])))
    model.card = replace(model.card, learned=tuple(fingerprint(sample.image) for sample in test))
    with pytest.raises(InputError, match="trained on all"):
        blastonb.evaluate(model, "phantoms")


def test_a_curve_on_tune_and_none_on_test():
    settings, samples = Experiments().settings("ecsnet", "smoke"), load_dataset("phantoms")
    assert "held_out" not in train_run(settings, samples, Path("test")).log
    record = train_run(replace(settings, score_on="tune"), samples, Path("tune"))
    assert record.log.held_out.notna().all()
    assert record.log.held_out.iloc[-1] == pytest.approx(mean_jaccard(record.matrices), abs=1)
    assert len(training_curves(record.log, "").axes) == 3


@pytest.mark.parametrize(("line", "loss"), [("", "dice-ce"), ("loss = focal\n", "focal")])
def test_fine_tuning_honours_a_loss(line, loss):
    text = asset("settings.ini").read_text().replace("start = default\n", f"start = ecsnet\n{line}")
    Path("mine.ini").write_text(text)
    settings = replace(Experiments("mine.ini").settings("finetune", "smoke"), steps=1)
    assert train_run(settings, load_dataset("phantoms"), Path("run")).settings.loss == loss
    assert blastonb.load_model("run").card.min_confidence == blastonb.load_model("ecsnet").card.min_confidence


@pytest.mark.parametrize(("run", "model"), [("tuned-massnet", "massnet"), ("tuned-ecsnet", "ecsnet")])
def test_a_rerun_carries_the_limit_of_the_packaged_model(run, model):
    train_run(replace(Experiments().settings(run, "smoke"), steps=1), load_dataset("phantoms"), Path("run"))
    assert blastonb.load_model("run").card.min_confidence == blastonb.load_model(model).card.min_confidence


def test_a_gpu_that_does_not_work_is_not_picked(monkeypatch):
    def ones(*shape, device, original=torch.ones):
        if device.type != "cpu":
            raise RuntimeError("CUDA error: no kernel image is available\nand more")
        return original(*shape)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    assert pick_device("auto").type == "cpu"
    with pytest.raises(InputError, match=r"no kernel image is available\.$"):
        pick_device("cuda")


def test_records_measurements_and_tables_need_no_torch():
    code = """import sys, blastonb, blastonb.tables.readme
assert blastonb.measure_labels([[0, 3]])["icm_area_px2"] == 1
assert [blastonb.load_record(name).settings.network for name in ("default", "unet")] == ["polarnet2", "unet"]
assert "torch" not in sys.modules"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
