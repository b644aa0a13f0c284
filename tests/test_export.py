"""`blastonb export`, checked with onnxruntime."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from test_first_polarnet import save_stand_in

import blastonb
from blastonb.phantom import phantom
from blastonb.transforms.resize import resize


@pytest.mark.parametrize("model", ["massnet", "ecsnet", "ecsnet-paper", "default", "polarnet.safetensors"])
def test_onnxruntime_agrees_with_torch_at_any_size(cli, root, save, model):
    if model == "polarnet.safetensors":
        save_stand_in(model)
    assert cli("export", "--model", model, "--out", "sub/model.onnx").exit_code == 0
    assert [path.name for path in Path("sub").iterdir()] == ["model.onnx"]
    assert str(root).encode() not in Path("sub/model.onnx").read_bytes()

    network, session = blastonb.load_model(model), onnxruntime.InferenceSession("sub/model.onnx")
    size = int(session.get_modelmeta().custom_metadata_map["input_size"])
    assert size == network.card.input_size
    for count, shape in [(1, (size, size)), (3, (37, 50)), (1, (64, 16)), (1, (9, 9))]:
        x = np.stack([resize(phantom(seed)[0], size)[0, :, : shape[0], : shape[1]] for seed in range(count)])
        with torch.no_grad():
            expected = network(torch.tensor(x)).numpy()
        (logits,) = session.run(["logits"], {"image": x})
        assert logits.shape == expected.shape
        assert np.abs(logits - expected).max() < 1e-3 * np.abs(expected).max()
    if model == "massnet":  # the manual's example gives the labels of `segment`
        Path("sub/model.onnx").rename("massnet.onnx")
        manual, names = (root / "docs/onnx.md").read_text(), {}
        image = save("e1.png")
        exec(manual.split("```python")[1].split("```")[0], names)
        assert (names["labels"] == blastonb.segment(image, model).labels).mean() > 0.995
