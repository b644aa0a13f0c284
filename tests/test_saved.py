"""What users saved or wrote with version 0.2.0 goes on working. The files in saved-0.2.0 show phantoms."""

import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from torch import nn

import blastonb
from blastonb.io.annotations import read_label_map
from blastonb.labels import BL, ICM, label_image
from blastonb.metrics import mean_jaccard


@pytest.fixture(autouse=True)
def saved(isolated, root):
    shutil.copytree(root / "tests/saved-0.2.0", ".", dirs_exist_ok=True)


def test_weights_and_record():
    network = nn.Sequential(nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.Conv2d(8, 5, 1))
    record, model = blastonb.load_record("run"), blastonb.load_model("run", into=network)
    assert blastonb.evaluate(model, "phantoms")["mean"]["pooled"] == pytest.approx(
        mean_jaccard(record.matrices), abs=0.02
    )
    assert len(model.card.learned) == 12 and model.card.min_confidence == 0.97

    table = blastonb.compare(network, "phantoms", "run", profile="smoke")  # finds the run, and keeps it
    assert table["mean"][0] == round(mean_jaccard(record.matrices), 2)


def test_a_results_folder():
    """It has notes, a correction, an image that is gone, and a result that 0.2.0 made twice after a copy."""
    before = (
        pd.read_csv("results/measurements.csv").assign(note=list("abcd"), current="mine").set_index("labels")
    )
    before.to_csv("results/measurements.csv")
    shutil.copytree("results/e1", "results/e1_png")
    labels = read_label_map(path := Path("results/stack_page002/labels.png"))
    label_image(np.where(labels == ICM, BL, labels)).save(path)
    corrected = path.read_bytes()
    Path("images/day 5/e2.png").unlink()

    after = blastonb.segment_files("images", "results", um_per_px=0.5).set_index("labels")
    assert after.note.to_dict() == before.note.to_dict() and len(after) == 4
    assert (
        after.current.all() and set(after["current (yours)"]) == {"mine"} and set(after.um_per_px_x) == {0.5}
    )
    assert list(after.query("corrected").icm_area_um2) == [0] and path.read_bytes() == corrected
    assert after.diameter_um["day 5/e2/labels.png"] == before.diameter_um["day 5/e2/labels.png"]
    assert (
        after.zp_thickness_min_um["day 5/e2/labels.png"] == before.zp_thickness_min_um["day 5/e2/labels.png"]
    )
    assert after.query("corrected").focus.notna().all() and path.with_name("photo.jpg").exists()
    assert not any(b"/lab/" in file.read_bytes() for file in Path("results").rglob("*.json"))
    again = blastonb.segment_files("images", "results", um_per_px=0.5).set_index("labels")
    assert again.equals(after)


def test_the_names_that_the_guides_showed():
    shown = "files.asset metrics.mean_jaccard phantom.phantom tables.describe_budget tables.reported"
    shown += " labels.label_image dataset.load_dataset runs.train_run settings.Experiments cli.main"
    for module, name in (path.split(".") for path in shown.split()):
        assert getattr(import_module(f"blastonb.{module}"), name).__module__ == f"blastonb.{module}"
