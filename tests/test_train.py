"""`blastonb train` and `blastonb evaluate`."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from blastonb import InputError, load_record
from blastonb.dataset.archive import read_split
from blastonb.files import asset
from blastonb.metrics import mean_jaccard
from blastonb.settings import Experiments
from blastonb.transforms.polar import around

SMOKE = ["massnet", "--profile", "smoke", "--data", "phantoms", "--device", "cpu"]
MAIN = "from blastonb.cli import main; main()"


def test_killed_run_resumes_to_the_same_result(cli):
    Path("long.ini").write_text(asset("settings.ini").read_text().replace("steps = 4\n", "steps = 24\n"))
    command = [sys.executable, "-c", MAIN, "train", *SMOKE, "--settings", "long.ini", "--out"]
    subprocess.run([*command, "straight"], check=True)

    with subprocess.Popen([*command, "killed"]) as process:
        while process.poll() is None and not Path("killed/checkpoint.pt").exists():
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL and not Path("killed/record.json").exists()

    checkpoint = Path("killed/checkpoint.pt").read_bytes()
    other = cli("train", *SMOKE, "--out", "killed")
    assert other.exit_code == 1 and "steps 24 instead of 4" in other.output
    assert Path("killed/checkpoint.pt").read_bytes() == checkpoint

    Path("damaged").mkdir()
    Path("damaged/checkpoint.pt").write_bytes(checkpoint[: len(checkpoint) // 2])
    assert "is damaged" in cli("train", *SMOKE, "--settings", "long.ini", "--out", "damaged").output

    subprocess.run([*command, "killed"], check=True)
    for name in ("weights.safetensors", "log.csv", "confusion.csv"):
        assert Path("killed", name).read_bytes() == Path("straight", name).read_bytes()


def test_a_trained_run_can_be_used(cli, save):
    assert cli("train", *SMOKE, "--out", "run").exit_code == 0
    expected = f"{mean_jaccard(load_record('run').matrices):.2f}"
    for model in ("run", "run/weights.safetensors"):
        assert expected in cli("evaluate", "--model", model, "--data", "phantoms").output
    assert cli("segment", save("a.png"), "--out", "out", "--model", "run").exit_code == 0

    written = Path("run/record.json").stat().st_mtime_ns
    assert expected in cli("train", *SMOKE, "--out", "run").output
    assert "network massnet instead of ecsnet" in cli("train", "ecsnet", *SMOKE[1:], "--out", "run").output
    assert Path("run/record.json").stat().st_mtime_ns == written

    Path("run/log.csv").write_text("step,loss,accuracy\n")
    with pytest.raises(InputError, match="rows are missing"):
        load_record("run")


@pytest.mark.parametrize(
    ("network", "augment"), [("polarnet", "scenes"), ("polarnet2", "states"), ("polarnet3", "pitfalls")]
)
def test_our_own_networks_train_and_run(cli, save, monkeypatch, network, augment):
    kept_open = set()  # for each picture whose edges stayed apart, whether it was learned from

    def watched(sheets, columns, frames=0):
        if frames:
            kept_open.add(sheets.requires_grad)
        return around(sheets, columns, frames)

    monkeypatch.setattr("blastonb.networks.polarnet2.around", watched)
    smoke = ["--profile", "smoke", "--data", "phantoms"]
    assert cli("train", network, *smoke, "--out", "run").exit_code == 0
    assert Path("run/teacher/record.json").exists() == (network != "polarnet")
    assert kept_open == ({True, False} if network == "polarnet3" else set())
    assert cli("train", "finetune", *smoke, "--model", "run", "--out", "tuned").exit_code == 0
    settings = load_record("tuned").settings
    assert (settings.network, settings.augment, settings.loss) == (network, augment, "dice-ce")
    for command in ("segment", "explain"):
        assert cli(command, save("a.png"), "--out", "out", "--model", "tuned").exit_code == 0
    assert Image.open("out/a/labels.png").size == (208, 192)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], ["torch", "numpy"]),
        (
            ["train", *SMOKE, "--out", "run"],
            ["nbdev", "fastcore", "papermill", "nbformat", "IPython", "matplotlib"],
        ),
    ],
)
def test_commands_run_without(arguments, unwanted):
    blocked = f"import sys; sys.modules.update(dict.fromkeys({unwanted})); {MAIN}"
    assert subprocess.run([sys.executable, "-c", blocked, *arguments]).returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_saved_by_notepad(encoding):
    text = "# Größe in µm\n" + asset("settings.ini").read_text()
    Path("notepad.ini").write_text(text, encoding=encoding, newline="\r\n")
    assert Experiments("notepad.ini").settings("ecsnet", "cpu") == Experiments().settings("ecsnet", "cpu")


def test_split_saved_by_excel():
    text = asset("split.csv").read_text()
    Path("excel.csv").write_text(text.replace(",", ";") + ";;\n", encoding="utf-8-sig", newline="\r\n")
    assert read_split("excel.csv") == read_split()
    for wrong, cause in [
        (text + text.splitlines()[-1], "twice"),
        (text.replace("tune", "val"), "role 'val'"),
    ]:
        Path("wrong.csv").write_text(wrong)
        with pytest.raises(InputError, match=cause):
            read_split("wrong.csv")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_sentence(cli):
    Path("run").mkdir()
    Path("run/checkpoint.pt.part").symlink_to("/dev/full")
    result = cli("train", *SMOKE, "--out", "run")
    assert result.exit_code == 1 and result.output.endswith("checkpoint.pt: No space left on device.\n")
