"""Corrections as napari and Fiji save them."""

import os
from pathlib import Path

import numpy as np
import pytest
import tifffile
from test_results_folder import PHANTOMS, contents, killed_after, paint, predicted, put  # noqa: F401

from blastonb import segment_files
from blastonb.labels import BL, ICM, PALETTE
from blastonb.results.pictures import shows

TRUTH = PHANTOMS[0][1]
RESULT = Path("out/e1")


@pytest.fixture(autouse=True)
def segmented(isolated, predicted):  # noqa: F811
    put("in/e1.png", 0)
    row()


def row(**options):
    return segment_files("in", "out", **options).iloc[0]


def with_more_icm(labels=TRUTH, at=100):
    labels = labels.copy()
    labels[tuple(np.argwhere(labels == BL)[at : at + 20].T)] = ICM
    return labels


def is_measured(labels, **options):
    found = row(**options)
    files = [path for path in RESULT.iterdir() if path.stem.lower() in ("labels", "zp", "te", "icm", "bl")]
    assert all(shows(path, labels) for path in files)
    return found.corrected and found.icm_area_px2 == (labels == ICM).sum()


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", ">u2", "i4", "u4", "i8", "u8"])
@pytest.mark.parametrize("form", ["label map", "mask of ones", "white mask"])
def test_any_integer_type_is_a_correction(kind, form):
    labels = with_more_icm()
    white = np.iinfo(kind).max if form == "white mask" else 1
    name = "labels.tif" if form == "label map" else "icm.tif"
    values = labels if form == "label map" else (labels == ICM).astype(kind) * white
    tifffile.imwrite(RESULT / name, values.astype(kind), compression="zlib")
    saved = (RESULT / name).read_bytes()
    assert is_measured(labels) and is_measured(labels, fast=True)
    assert (RESULT / name).read_bytes() == saved


@pytest.mark.parametrize("name", ["Labels.TIF", "labels.tiff", "labels.png.tif", "labels.ome.tif"])
def test_names_and_fijis_palette(name, capsys):
    labels, colours = with_more_icm(), np.zeros((3, 256), np.uint16)
    colours[:, :5] = PALETTE.T.astype(np.uint16) * 256
    tifffile.imwrite(RESULT / name, labels, colormap=colours)
    assert is_measured(labels) and "not read" not in capsys.readouterr().out


@pytest.mark.parametrize("png", ["labels.png", "icm.png"])
@pytest.mark.parametrize("tiff", ["labels.tif", "icm.tif"])
def test_a_tiff_that_disagrees_with_an_edited_png(png, tiff):
    paint(RESULT, png)
    labels = with_more_icm()
    tifffile.imwrite(RESULT / tiff, labels if tiff == "labels.tif" else labels == ICM)
    before, found = contents(RESULT), row(fast=True)
    assert found.status == "error" and png in found.reason and tiff in found.reason
    assert contents(RESULT) == before
    (RESULT / png).unlink()
    assert is_measured(labels)


def test_a_tiff_from_before_a_measured_correction_does_not_replace_it():
    labels = paint(RESULT)
    assert is_measured(labels)
    tifffile.imwrite(RESULT / "labels.tif", with_more_icm())
    os.utime(RESULT / "labels.tif", (1e9, 1e9))
    assert "labels.png and labels.tif" in row().reason
    (RESULT / "labels.tif").unlink()
    assert is_measured(labels)


def test_tiff_and_png_in_turns_lose_nothing():
    tifffile.imwrite(RESULT / "labels.tif", with_more_icm())
    first = (RESULT / "labels.tif").read_bytes()
    row()
    second = paint(RESULT)
    assert is_measured(second)
    assert [path.read_bytes() for path in RESULT.glob("labels-edited-*.tif")] == [first]
    third = with_more_icm(second)
    tifffile.imwrite(RESULT / "labels.tif", third)
    assert is_measured(third) and shows(next(RESULT.glob("labels-edited-*.png")), second)
    for path in RESULT.glob("*.png"):
        path.unlink()
    assert is_measured(third)


@pytest.mark.parametrize("writes", range(9))
def test_a_kill_at_any_write_keeps_a_tiff(writes):
    labels = with_more_icm()
    tifffile.imwrite(RESULT / "labels.tif", labels)
    with killed_after(writes):
        row()
    assert is_measured(labels, fast=True)


def test_an_unchanged_tiff_is_no_correction_even_after_another_model():
    tifffile.imwrite(RESULT / "labels.tif", TRUTH)
    assert not any(row(fast=fast).corrected for fast in (False, True, True))
    assert not shows(RESULT / "labels.png", TRUTH)


def test_a_tiff_that_cannot_be_read_is_an_error():
    tifffile.imwrite(RESULT / "labels.tif", TRUTH * 2)
    assert "labels.tif: " in row().reason


def test_a_tiff_is_no_input():
    tifffile.imwrite(RESULT / "labels.tif", with_more_icm())
    assert "out/e1/labels.tif" not in list(segment_files(".", "out").image)


def test_what_looks_like_a_correction_is_named(capsys):
    strays = ["e1/labels [1].tif", "e1/labels.jpg", "e1/Mask.tif", "e1/labels.xcf", "e1.tif", "labels.png"]
    for name in strays:
        Path("out", name).touch()
    assert not row().corrected
    for text in (capsys.readouterr().out, Path("out/report.html").read_text(encoding="utf-8")):
        assert all(name in text for name in strays)
