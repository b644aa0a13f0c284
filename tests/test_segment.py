"""`blastonb segment` and `blastonb explain`, as a user runs them."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image

import blastonb
from blastonb.inference.segmentation import Segmenter


def table():
    return pd.read_csv("out/measurements.csv")


@pytest.fixture
def predicted(monkeypatch):
    """A list that grows by one for each image that reaches the network."""
    seen, original = [], Segmenter.__call__
    monkeypatch.setattr(Segmenter, "__call__", lambda *arguments: seen.append(1) or original(*arguments))
    return seen


@pytest.mark.parametrize("model", ["default", "ecsnet"])
def test_outputs(cli, save, pixels, model):
    assert cli("segment", save("e 1.2.png"), "--out", "out", "--model", model).exit_code == 0
    labels = Image.open("out/e 1.2/labels.png")
    assert labels.mode == "P" and labels.size == Image.open("out/e 1.2/overlay.png").size == (208, 192)
    assert (np.asarray(labels) == blastonb.segment(pixels, model).labels).all()
    for k, name in enumerate(["zp", "te", "icm", "bl"], start=1):
        mask = np.asarray(Image.open(f"out/e 1.2/{name}.png"))
        assert (mask == 255 * (np.asarray(labels) == k)).all()
        assert table()[f"{name}_area_px2"].item() == (mask == 255).sum() > 0


def test_folder(cli, save, pixels):
    names = [
        "a.png",
        "A.bmp",
        "sub/a.png",
        "sub.png",
        "胚 1.TIF",
        "=1+1.png",
        "...png",
        "measurements.csv.png",
    ]
    for name in names:
        save(f"in/{name}", format=Image.registered_extensions()["." + name.lower().rpartition(".")[2]])
    save("in/stack.tif", save_all=True, append_images=[Image.fromarray(pixels[::-1])])
    for junk in ["Thumbs.db", ".DS_Store", "._a.png", "notes.txt"]:
        Path("in", junk).write_text("x")
    assert cli("segment", "in", "in/a.png", "--out", "out").exit_code == 0
    rows = table()
    assert sorted(rows.image) == sorted([*(n.replace("=", "./=") for n in names), "stack.tif", "stack.tif"])
    assert rows.labels.str.lower().is_unique and all(Path("out", path).is_file() for path in rows.labels)
    assert Path("out/sub/a/labels.png").exists() and list(rows.page.dropna()) == [1, 2]


def test_a_bad_file_does_not_stop_the_others(cli, save):
    Path("in/bad.png").write_bytes(save("in/good.png").read_bytes()[:2000])
    result = cli("segment", "in", "--out", "out")
    assert result.exit_code == 1 and "bad.png: image file is truncated" in result.output
    assert list(table().status == "error") == [True, False] and "truncated" in table().reason[0]


def test_only_what_changed_is_done_again(cli, save, pixels, predicted):
    for name in "abc":
        save(f"in/{name}.png")

    def run(*options):
        predicted.clear()
        assert cli("segment", "in", "--out", "out", *options).exit_code == 0 and table().current.sum() == 3
        return len(predicted)

    assert (run(), run()) == (3, 0)
    save("in/a.png", pixels[::-1])
    Path("out/b/te.png").unlink()
    assert (run(), run("--um-per-px", "0.5"), run("--um-per-px", "0.5", "--model", "ecsnet")) == (1, 3, 3)
    assert Path("out/b/te.png").exists()
    assert (run("--um-per-px", "0.5"), run("--um-per-px", "0.5", "--fast")) == (3, 3)
    assert table().query("current").diameter_px.isna().all()


def test_a_second_call_keeps_the_first_results(cli, save, pixels):
    cli("segment", save("monday/a.png"), "--out", "out")
    before = Path("out/a/labels.png").read_bytes()
    Path("monday").rename("archive")
    cli("segment", save("tuesday/a.png", pixels[::-1]), "--out", "out")
    assert Path("out/a/labels.png").read_bytes() == before
    assert list(table().labels) == ["a/labels.png", "a_png/labels.png"]
    cli("segment", "archive", "--out", "out")  # a moved image finds its folder again
    assert sorted(table().labels) == ["a/labels.png", "a_png/labels.png"]
    Path("tuesday/a.png").unlink()
    save("archive/a.bmp")
    cli("segment", "archive", "--out", "out")
    assert sorted(table().labels) == ["a/labels.png", "a_bmp/labels.png", "a_png/labels.png"]


def test_inputs_are_never_overwritten(cli, save):
    inputs = {path: path.read_bytes() for path in map(save, ["out/a.png", "out/a/overlay.png"])}
    for arguments, rows in [("out/a.png", 1), ("out", 2), ("out", 2)]:
        assert cli("segment", arguments, "--out", "out").exit_code == 0 and len(table()) == rows
    assert all(path.read_bytes() == content for path, content in inputs.items())


def test_scale(cli, save):
    cli("segment", save("a.png", dpi=(300, 300)), "--out", "out")
    area = table().icm_area_px2.item()
    cli("segment", "a.png", "--out", "out", "--um-per-px", "0.5,0.6")
    assert table().icm_area_um2.item() == pytest.approx(0.3 * area)
    for wrong in ["0", "-1", "nan", "0,5", "1,2", "1,1,1", "half"]:
        assert cli("segment", "a.png", "--out", "other", "--um-per-px", wrong).exit_code != 0
    assert not Path("other").exists()
    assert "write 1.2, or 1.0,2.0" in cli("segment", "a.png", "--out", "other", "--um-per-px", "1,2").output
    assert (
        "no ImageJ or OME calibration"
        in cli("segment", "a.png", "--out", "dpi", "--um-per-px", "file").output
    )


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (300, 300)])
def test_blank_and_tiny_images_are_not_ok(shape):
    result = blastonb.segment(np.zeros(shape, np.uint8))
    assert result.status == "review" and result.labels.shape == shape and "diameter_px" in result.measure()


@pytest.mark.parametrize("model", ["massnet", "ecsnet"])
def test_explain(cli, save, model):
    assert cli("explain", save("a.png"), "--out", "out", "--model", model).exit_code == 0
    assert np.asarray(Image.open(f"out/a.png.gradcam-{model}.png")).std() > 20


def test_a_killed_run_continues(cli, save, predicted):
    for i in range(12):
        save(f"in/{i:02}.png")
    command = [sys.executable, "-c", "from blastonb.cli import main; main()", "segment", "in", "--out", "out"]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not Path("out/03/labels.png").exists():
            time.sleep(0.005)
        process.kill()
    assert cli("segment", "in", "--out", "out").exit_code == 0
    assert 0 < len(predicted) <= 9 and list(table().labels) == [f"{i:02}/labels.png" for i in range(12)]
    assert not list(Path("out").rglob("*.part"))


def test_every_format_gives_the_same_labels(save, pixels):
    expected = blastonb.segment(pixels).labels
    deep = {"12.tif": (pixels / 255 * 4095).round().astype(np.uint16), "16.png": pixels * np.uint16(257)}
    files = [save(name, values) for name, values in deep.items()] + [save("a.jpg", quality=95)]
    for source in [*files, Image.fromarray(pixels).convert("RGBA"), pixels / 255]:
        assert (blastonb.segment(source).labels == expected).mean() > 0.99


def test_explain_loses_nothing_and_takes_a_page(cli, save, pixels):
    save("monday/a.tif")
    save("tuesday/a.tif", pixels[::-1])
    for day in ("monday", "tuesday", "monday"):
        assert cli("explain", f"{day}/a.tif", "--out", "out", "--model", "ecsnet").exit_code == 0
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "a.tif.gradcam-ecsnet-2.png",
        "a.tif.gradcam-ecsnet.png",
    ]
    save("a.tif", save_all=True, append_images=[Image.fromarray(pixels[::-1])])
    assert "--page" in cli("explain", "a.tif", "--out", "out").output
    assert cli("explain", "a.tif", "--out", "out", "--model", "ecsnet", "--page", "2").exit_code == 0
    second = Path("out/a.tif_page002.gradcam-ecsnet.png").read_bytes()
    assert second == Path("out/a.tif.gradcam-ecsnet-2.png").read_bytes()


def test_whatever_is_passed_over_is_counted(cli, save):
    for name, kind in [
        ("a.png", "PNG"),
        ("b.jfif", "JPEG"),
        ("c.jp2", "JPEG2000"),
        ("d.stk", "TIFF"),
        (".old/e.png", "PNG"),
    ]:
        save(f"in/{name}", format=kind)
    Path("in/linked").symlink_to(save("elsewhere/f.png").parent.resolve())
    Path("in/loop").symlink_to(".")
    Path("in/scan.czi").touch()
    for _ in range(2):
        assert "3 passed over" in cli("segment", "in", "--out", "in/out", "--fast").output
    assert list(pd.read_csv("in/out/measurements.csv").image) == [
        "a.png",
        "b.jfif",
        "c.jp2",
        "d.stk",
        "linked/f.png",
    ]
    assert sorted(pd.read_csv("in/out/passed-over.csv").name) == [".old", "loop", "scan.czi"]


def test_a_calibrated_stack_with_channels(cli, pixels):
    about = {
        "axes": "TCYX",
        "PhysicalSizeX": 500,
        "PhysicalSizeXUnit": "nm",
        "Channel": {"Name": ["BF", "=GFP"]},
    }
    tifffile.imwrite("a.ome.tif", np.tile(pixels, (2, 2, 1, 1)), metadata=about)
    assert (
        "mix 2 channels"
        in cli("segment", "a.ome.tif", "--out", "out", "--um-per-px", "file", "--fast").output
    )
    assert table()[["time", "channel"]].to_numpy().tolist() == [
        [1, "BF"],
        [1, "./=GFP"],
        [2, "BF"],
        [2, "./=GFP"],
    ]
    assert set(table().um_per_px_y) == {0.5}
    assert table().diameter_um[0] == pytest.approx(
        blastonb.segment(pixels, fast=True).measure(0.5)["diameter_um"]
    )


@pytest.mark.parametrize("fault", [MemoryError(), RuntimeError("DefaultCPUAllocator: can't allocate memory")])
def test_running_out_of_memory_costs_one_row(cli, save, pixels, monkeypatch, fault):
    def short_of_memory(self, image, fast, original=Segmenter.__call__):
        if len(image) > len(pixels):
            raise fault
        return original(self, image, True)

    monkeypatch.setattr(Segmenter, "__call__", short_of_memory)
    for name, values in [("a", pixels), ("b", np.tile(pixels, (2, 2))), ("c", pixels)]:
        save(f"in/{name}.png", values)
    assert "not enough memory for b.png" in cli("segment", "in", "--out", "out").output
    assert list(table().status) == ["ok", "error", "ok"]


def test_an_image_above_the_working_size(pixels):
    small = blastonb.segment(pixels, fast=True)
    large = blastonb.segment(Image.fromarray(pixels).resize((208 * 13, 192 * 13)), fast=True)
    assert large.status == "ok" and large.labels.shape == large.confidence_map.shape == (192 * 13, 208 * 13)
    assert (large.labels[6::13, 6::13] == small.labels).mean() > 0.98
    assert np.allclose(large.view.window, np.multiply(small.view.window, 13), atol=40)


@pytest.mark.parametrize("model", ["default", "massnet", "ecsnet"])
def test_a_range_of_its_own_does_not_change_the_result(pixels, model):
    clean = blastonb.segment(pixels, model, fast=True)
    for values in [(pixels - pixels.mean()) / pixels.std(), pixels * np.uint16(11) + 9000]:
        result = blastonb.segment(values, model, fast=True)
        assert (result.labels == clean.labels).mean() > 0.95 and 0.3 < result.image.mean() < 0.7
