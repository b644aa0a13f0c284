"""The first PolarNet's weights are not packaged, but models that were fine-tuned from it go on working."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

import blastonb
from blastonb.dataset import with_role
from blastonb.inference.predict import predict
from blastonb.networks.registry import build_network
from blastonb.networks.weights import Card, save_model
from blastonb.phantom import phantom
from blastonb.runs.scoring import score


def save_stand_in(path):
    """Seeded weights for each layer by its name, so a renamed or reshaped layer changes the answer."""
    model, rng = build_network("polarnet"), np.random.default_rng(0)
    for _, weight in sorted(model.state_dict().items()):
        if weight.ndim == 4:
            weight.copy_(torch.tensor(rng.normal(0, weight[0].numel() ** -0.5, weight.shape)))
    for name, bias in model.state_dict().items():
        if name.endswith("bias"):
            bias.zero_()
    save_model(model, Card("polarnet", 64, "cpu"), Path(path))


def test_its_name_gives_a_clear_message_and_its_record_stays(cli, save):
    result = cli("segment", save("e1.png"), "--out", "out", "--model", "polarnet")
    assert result.exit_code == 1 and "version 0.5.0" in result.output
    assert blastonb.load_record("polarnet").settings.network == "polarnet"


def test_a_model_of_its_kind_predicts_as_in_version_0_5_0():
    save_stand_in("mine.safetensors")
    found = predict(blastonb.load_model("mine.safetensors"), phantom(0)[0])
    assert (found.window, found.views) == ((-62, -67, 508, 550), 8)
    assert found.logits[:, 20, 40].tolist() == pytest.approx(
        [0.0427, 0.089, 0.0565, 0.0022, 0.0168], abs=2e-4
    )


def test_the_weights_of_version_0_5_0_predict_as_recorded(real_samples, root):
    command = ["git", "show", "7948a7f:blastonb/assets/runs/cpu/polarnet/weights.safetensors"]
    shown = subprocess.run(command, cwd=root, capture_output=True)
    if shown.returncode:
        pytest.skip("needs the repository's history")
    Path("polarnet").mkdir()
    Path("polarnet/weights.safetensors").write_bytes(shown.stdout)
    matrices = score(blastonb.load_model("polarnet"), with_role(real_samples, "test")[:8])
    assert np.abs(matrices - blastonb.load_record("polarnet").matrices[:8]).max() <= 20
