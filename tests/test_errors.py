"""Bad input gets one sentence and a non-zero exit, and changes no file."""

import shlex
import zipfile
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from blastonb.files import asset
from blastonb.networks.weights import weights_path

CASES = {
    "train massnet --out run": "No data set was given",
    "train massnet --out run --data nowhere.zip": "does not exist",
    "train massnet --out run --data wrong.zip": "is not the blastocyst data set",
    "train massnet --out run --data mine": "is not the blastocyst data set",
    "train massnet --out run --data text.png": "not an intact zip",
    "train masnet --out run --data phantoms": "Unknown run 'masnet'",
    "train massnet --out run --data phantoms --profile gpu": "Unknown profile 'gpu'",
    "train massnet --out mine --data phantoms --profile smoke": "not from this run",
    "train massnet --out run --data phantoms --settings typo.ini": "unknown setting 'sed'",
    "train massnet --out run --data phantoms --settings comma.ini": "decimal point",
    "train massnet --out run --data phantoms --settings good.png": "Cannot read the settings",
    "train massnet --out run --data phantoms --settings loss.ini": "unknown loss",
    "train massnet --out good.png/run --data phantoms --profile smoke": "Not a directory",
    "evaluate --model massnet": "No data set was given",
    "evaluate --model resnet --data phantoms": "Unknown model 'resnet'",
    "evaluate --model cut.safetensors --data phantoms": "damaged",
    "evaluate --model foreign.safetensors --data phantoms": "not a blastonb weights file",
    "evaluate --model empty --data phantoms": "not a finished run",
    "segment good.png --out out --model cut.safetensors": "damaged",
    "segment nowhere.png --out out": "does not exist",
    "segment empty --out out": "No images were found",
    "segment good.png --out mine": "was not written by blastonb",
    "explain text.png --out out": "not an image",
    "explain nowhere.png --out out": "No such file",
    "export --out model.txt": "must end in .onnx",
    "export --model cut.safetensors --out model.onnx": "damaged",
    "train massnet --model ecsnet --out run --data phantoms": "starts from no model",
    "reproduce --out mine": "was not written by blastonb",
    "reproduce --retrain": "No data set was given",
    "reproduce --data wrong.zip": "is not the blastocyst data set",
    "reproduce --settings rate.ini": "'unet' has rate 0.001 instead of 0.5",
    "reproduce --profile smoke": "add --retrain",
}


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(("command", "cause"), CASES.items())
def test_one_sentence(cli, save, command, cause):
    save("good.png")
    Path("text.png").write_text("not a picture")
    with zipfile.ZipFile("wrong.zip", "w") as archive:
        archive.write("good.png")
    Path("cut.safetensors").write_bytes(weights_path("massnet").read_bytes()[:100_000])
    save_file({"w": torch.ones(1)}, "foreign.safetensors")
    Path("empty").mkdir()
    Path("mine").mkdir()
    for name in ("weights.safetensors", "measurements.csv", "index.html"):
        Path("mine", name).write_text("my own file")
    settings = asset("settings.ini").read_text()
    Path("typo.ini").write_text(settings.replace("seed = 0", "sed = 0"))
    Path("comma.ini").write_text(settings.replace("clip = 1.0", "clip = 1,0"))
    Path("rate.ini").write_text("[run unet]\nrate = 0.5")
    Path("loss.ini").write_text(settings.replace("loss = tversky", "loss = l2"))

    before = contents()
    result = cli(*shlex.split(command))
    assert result.exit_code == 1 and cause in result.output and result.output.count("\n") == 1
    assert contents() == before
