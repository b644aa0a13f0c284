"""What users saved or wrote with earlier versions goes on working. The files in saved-* show phantoms."""

import json
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from torch import nn

import blastonb
from blastonb.analysis.checks import Check
from blastonb.io.annotations import read_label_map
from blastonb.io.layout import LABEL_FILES, RECEIPT
from blastonb.labels import BL, ICM, label_image
from blastonb.metrics import mean_jaccard
from blastonb.results.formats import _OLD_SENTENCES
from blastonb.results.receipts import read_receipt


@pytest.fixture
def saved(isolated, root):
    return lambda version: shutil.copytree(root / f"tests/saved-{version}", ".", dirs_exist_ok=True)


def tables(folder="results"):
    names = ("measurements", "curves", "embryos")
    return {name: pd.read_csv(f"{folder}/{name}.csv") for name in names}


def without_icm_grade(table):
    return table.drop(columns="icm_grade", errors="ignore")


def as_saved(table):
    """A table in the columns that 0.5.0 had too."""
    return without_icm_grade(table).drop(columns=["doubtful", "events"], errors="ignore")


def open_without_images():
    """A run whose one image is unreadable adds an error row, and segments no saved result again."""
    Path("empty.png").touch()
    blastonb.segment_files("empty.png", "results")


def test_weights_and_record(saved):
    saved("0.2.0")
    network = nn.Sequential(nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.Conv2d(8, 5, 1))
    record, model = blastonb.load_record("run"), blastonb.load_model("run", into=network)
    assert blastonb.evaluate(model, "phantoms")["mean"]["pooled"] == pytest.approx(
        mean_jaccard(record.matrices), abs=0.02
    )
    assert len(model.card.learned) == 12 and model.card.min_confidence == 0.97

    table = blastonb.compare(network, "phantoms", "run", profile="smoke")  # finds the run, and keeps it
    assert table["mean"][0] == round(mean_jaccard(record.matrices), 2)


def test_work_goes_on_in_a_folder_of_0_2_0(saved):
    """It has notes, a correction, an image that is gone, and a result that 0.2.0 made twice after a copy."""
    saved("0.2.0")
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


@pytest.mark.parametrize("version", ["0.2.0", "0.5.0"])
def test_a_folder_keeps_every_cell_and_picture(saved, version):
    saved(version)
    before = without_icm_grade(pd.read_csv("results/measurements.csv"))
    pictures = {path: path.read_bytes() for path in Path("results").glob("*/**/*.png")}
    open_without_images()
    after = pd.read_csv("results/measurements.csv").query("image != 'empty.png'").reset_index(drop=True)
    pd.testing.assert_frame_equal(after[before.columns], before, check_dtype=False, rtol=0, atol=1e-6)
    assert all(path.read_bytes() == pictures[path] for path in pictures if path.name in LABEL_FILES)


def test_work_goes_on_in_a_folder_of_0_5_0(saved):
    """A film with two planes, a scale, notes, a correction, a collapse, and a last frame that is cut."""
    saved("0.5.0")
    before, corrected = tables(), Path("results/S1/W1_T2_F0/labels.png")
    correction = corrected.read_bytes()
    open_without_images()
    for name in ("curves", "embryos"):
        pd.testing.assert_frame_equal(as_saved(tables()[name]), as_saved(before[name]), check_exact=True)
    assert read_receipt(Path("results/S1/W1_T7_F0")).findings.failed == ("cut", "open_zona")

    shutil.copy("images/S1/W1_T6_F0.jpg", "images/S1/W2_T6_F0.jpg")
    after = blastonb.segment_files("images", "results", um_per_px=3, fast=True)
    assert list(after.note[:-1]) == list(before["measurements"].note)
    assert list(after.iloc[-1][["slide", "embryo", "hours"]]) == ["S1", "2", 3]  # by the remembered options
    was, now = (table.query("corrected") for table in (before["measurements"], after))
    assert list(now.icm_area_um2) == list(4 * was.icm_area_um2) and corrected.read_bytes() == correction
    assert len(list(Path("results").glob("*-edited-*"))) == 1  # only the one that 0.5.0 kept


def test_a_run_of_0_5_0_that_was_killed_before_it_replaced_the_labels(saved):
    saved("0.5.0")
    before, path = tables()["curves"], Path("results/S1/W1_T3_F0", RECEIPT)
    earlier = json.loads(path.read_bytes())
    new = earlier | {"written": dict.fromkeys(earlier["written"], "0"), "row": earlier["row"] | {"focus": 0}}
    path.write_text(json.dumps(new | {"earlier": earlier, "replacing": list(earlier["written"])}))
    open_without_images()
    assert as_saved(tables()["curves"]).equals(as_saved(before))


def test_our_icm_grade_goes_and_a_users_own_stays(saved):
    saved("0.5.0")
    before = tables()["measurements"].assign(own="B", doubtful="mine")
    before.to_csv(
        "results/measurements.csv",
        header=[*before.columns[:-2], "icm_grade (yours)", "doubtful"],
        index=False,
    )
    open_without_images()
    after = tables()["measurements"].set_index("image").drop("empty.png")
    assert "icm_grade" not in after and set(after["icm_grade (yours)"]) == {"B"}
    assert (
        set(after["doubtful (yours)"]) == {"mine"} and after.doubtful["S1/W1_T7_F0.jpg"] == "zp embryo te icm"
    )


def test_every_old_sentence_has_a_code():
    assert all(Check.from_code(code).code == code for code in _OLD_SENTENCES.values())


def test_rewording_the_reasons_changes_no_number(saved, monkeypatch):
    saved("0.5.0")
    options = {"um_per_px": 1.5, "names": "W{embryo}_T{time}_F{plane}.jpg", "fast": True}
    blastonb.segment_files("images", "as it is", **options)
    for check in Check:
        monkeypatch.setattr(check, "sentence", "Other words.")
    blastonb.segment_files("images", "reworded", **options)
    assert tables("reworded")["measurements"].reason.dropna().str.startswith("Other words.").all()
    for one, other in zip(tables("as it is").values(), tables("reworded").values(), strict=True):
        assert one.drop(columns="reason").equals(other.drop(columns="reason"))

    before = tables()["embryos"]  # and results that were saved in the former words
    open_without_images()
    assert as_saved(tables()["embryos"]).equals(as_saved(before))


def test_the_names_that_the_guides_showed():
    shown = "files.asset metrics.mean_jaccard phantom.phantom tables.describe_budget tables.reported"
    shown += " labels.label_image dataset.load_dataset runs.train_run settings.Experiments cli.main"
    for module, name in (path.split(".") for path in shown.split()):
        home = getattr(import_module(f"blastonb.{module}"), name).__module__
        assert home.split(".")[:2] == ["blastonb", module]
