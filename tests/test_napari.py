"""The plug-in in a real napari window. Without napari or a screen, these tests are skipped."""

import os
import shutil
import sys
import threading
import time
from importlib.util import find_spec
from pathlib import Path

import filelock
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image

import blastonb
from blastonb.dataset.folders import load_samples
from blastonb.labels import ICM, PALETTE, TE, ZP
from blastonb.photographs import NAMES

if not find_spec("napari") or (sys.platform == "linux" and not os.environ.get("DISPLAY")):
    pytest.skip("needs the extra `napari` and a screen", allow_module_level=True)

os.environ["NAPARI_CONFIG"] = ""  # the user's settings are neither read nor written

import napari
from qtpy.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from qtpy.QtGui import QDropEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QPushButton, QRadioButton, QWidget

PLANES = ["early/F0", "full/F-45", "full/F0", "hatching/F-45"]


@pytest.fixture(scope="module")
def segmented(tmp_path_factory):
    top = tmp_path_factory.mktemp("napari")
    for plane in PLANES:
        (top / "in" / plane).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(blastonb.sample() / f"{plane}.jpg", top / "in" / f"{plane}.jpg")
    blastonb.segment_files(top / "in", top / "out", um_per_px=(0.5, 0.6), names=NAMES)
    return top / "out"


@pytest.fixture
def viewer(segmented, isolated, monkeypatch):
    """An empty window beside a results folder. An exception in one of Qt's callbacks fails the test."""
    shutil.copytree(segmented, "out")
    raised = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: raised.append(error))
    window = napari.Viewer()
    yield window
    window.close()
    assert not raised


def panel(viewer, name="Correct results"):
    return viewer.window.add_plugin_dock_widget("blastonb", name)[1]


def press(widget, text):
    button = next(one for one in widget.findChildren(QPushButton) if one.text() == text)
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def canvas():
    widgets = QApplication.allWidgets()
    return next(one for one in widgets if type(one).__name__.startswith("CanvasBackend") and one.isVisible())


def drop(path):
    """Drop a path on the window, and choose our reader when napari asks."""

    def choose():
        dialog = QApplication.activeModalWidget()
        if dialog is not None:
            for choice in dialog.findChildren(QRadioButton):
                if "blastonb" in choice.text():
                    choice.click()
            dialog.accept()

    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(Path(path).resolve()))])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    target: QWidget = canvas()
    while not target.acceptDrops():
        target = target.parentWidget()
    timer = QTimer(interval=50)
    timer.timeout.connect(choose)
    timer.start()
    target.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, *keys))
    timer.stop()


def table():
    return pd.read_csv("out/measurements.csv").set_index("image")


def saved(place):
    return np.asarray(Image.open(f"out/{place}/labels.png"))


def test_a_dropped_folder_opens_at_its_scale_and_in_our_colours(viewer):
    drop("out")
    assert any("Correct results" in name for name in viewer.window.dock_widgets)
    photo, labels = viewer.layers
    assert (labels.data == saved(photo.name)).all()
    original = np.asarray(Image.open(blastonb.sample() / f"{photo.name}.jpg").convert("L"))
    assert np.abs(photo.data.astype(int) - original).mean() < 2
    for layer in viewer.layers:
        assert list(layer.scale) == [0.6, 0.5] and str(layer.units[0]) == "micrometer"
    labels.opacity = 1
    on_screen = viewer.screenshot(flash=False)[..., :3]
    assert all((on_screen == colour).all(axis=-1).sum() > 100 for colour in PALETTE[[ZP, TE]])


@pytest.mark.parametrize("only_doubtful", [True, False])
def test_stepping_shows_each_result_with_its_reasons(viewer, only_doubtful):
    photo, labels = viewer.open("out", plugin="blastonb")
    correcting, rows = panel(viewer), table()
    correcting.only_doubtful.setChecked(only_doubtful)
    wanted = rows[rows.doubtful.notna()] if only_doubtful else rows
    assert 0 < rows.doubtful.count() < len(rows)
    for _ in rows.index:
        press(correcting, "Previous")
    for name, row in wanted.fillna({"reason": ""}).iterrows():
        assert f"{photo.name}.jpg" == name and row.reason in correcting.description.text()
        assert (labels.data == saved(photo.name)).all()
        press(correcting, "Next")
    assert "no further result" in correcting.message.text()


@pytest.mark.parametrize("path", ["out/full/F0", "out/full/F0/labels.png"])
def test_a_stroke_is_saved_measured_and_learned_from(viewer, path):
    before = table().loc["full/F0.jpg"]
    _, labels = viewer.open(path, plugin="blastonb")
    correcting = panel(viewer)
    press(correcting, "Paint inner cell mass")
    labels.brush_size = 60
    QTest.mouseClick(canvas(), Qt.MouseButton.LeftButton)
    painted = labels.data.copy()
    assert (painted == ICM).sum() > (saved("full/F0") == ICM).sum()

    press(correcting, "Save")
    row = table().loc["full/F0.jpg"]
    assert row.corrected and row.icm_area_um2 == pytest.approx((painted == ICM).sum() * 0.3)
    assert f"{row.icm_area_um2:.1f} µm²" in correcting.description.text() and not before.corrected
    assert f"{row.icm_area_um2:.1f}"[:-1] in Path("out/report.html").read_text(encoding="utf-8")
    (sample,) = load_samples("out")
    assert (sample.labels == painted).all()


def test_no_stroke_is_lost_or_lands_on_another_result(viewer):
    photo, labels = viewer.open("out", plugin="blastonb")
    correcting, first = panel(viewer), photo.name
    correcting.only_doubtful.setChecked(False)
    predicted = saved(first)
    labels.paint((250, 250), 7)
    for text, answer in [("Next", "Save or discard"), ("Save", "7 is no class")]:
        press(correcting, text)
        assert answer in correcting.message.text() and photo.name == first
    labels.paint((250, 250), ZP)
    with filelock.FileLock("out/.blastonb.lock"):
        press(correcting, "Save")
    assert "Another run" in correcting.message.text() and (saved(first) == predicted).all()

    tifffile.imwrite(f"out/{first}/labels.tif", predicted[::-1])  # someone else's correction
    press(correcting, "Save")
    assert (saved(first) == labels.data).all() and "meanwhile" in correcting.message.text()
    (kept,) = Path("out", first).glob("labels-edited-*.png")
    assert (np.asarray(Image.open(kept)) == predicted[::-1]).all()

    press(correcting, "Next")
    labels.undo()
    assert photo.name != first and (labels.data == saved(photo.name)).all()
    labels.paint((250, 250), ZP)
    press(correcting, "Discard")
    assert (labels.data == saved(photo.name)).all()


def test_an_edit_that_cannot_be_read_is_shown_and_not_replaced(viewer):
    Path("out/full/F0/labels.png").write_bytes(b"damaged")
    viewer.open("out/full/F0", plugin="blastonb")
    press(panel(viewer), "Save")
    assert "Cannot read labels.png" in panel(viewer).description.text()
    assert Path("out/full/F0/labels.png").read_bytes() == b"damaged"


def wait_until(is_done):
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline
        QApplication.processEvents()
        time.sleep(0.01)


def test_a_stack_of_the_sample_is_segmented_in_another_thread(viewer, monkeypatch):
    (image,) = viewer.open_sample("blastonb", "embryos")
    assert image.data.shape == (3, 7, 500, 500)
    image.data = image.data[1:2, 2:4]
    image.scale, image.units = (1, 1, 0.0005, 0.0005), ("pixel", "pixel", "mm", "mm")
    expected, threads = blastonb.segment(image.data[0, 1]), []

    def noting_its_thread(*arguments, segment=blastonb.segment):
        threads.append(threading.current_thread())
        return segment(*arguments)

    monkeypatch.setattr(blastonb, "segment", noting_its_thread)
    segmenting = panel(viewer, "Segment an image")
    press(segmenting, "Segment")
    wait_until(lambda: segmenting.worker is None)
    assert len(threads) == 2 and threading.main_thread() not in threads
    assert (viewer.layers[-1].data[0, 1] == expected.labels).mean() > 0.999
    viewer.dims.set_current_step(1, 1)
    assert f"Status: {expected.status}" in segmenting.description.text()
    diameter = float(segmenting.description.text().split("Diameter: ")[1].split(" µm")[0])
    assert diameter == pytest.approx(expected.measure(0.5)["diameter_um"], abs=0.1)

    segmenting.model.setText("no-such-model")
    press(segmenting, "Segment")
    wait_until(lambda: segmenting.worker is None)
    assert "no-such-model" in segmenting.message.text() and len(viewer.layers) == 2
