"""Focal stacks, films and videos become one row for each embryo. All embryos here are phantoms."""

from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scipy.ndimage import gaussian_filter

from blastonb import InputError, segment_files
from blastonb.labels import ZP, to_8bit
from blastonb.phantom import phantom


def drawn(seed=0, blur=0, **state):
    return to_8bit(gaussian_filter(phantom(seed, (240, 240), **state)[0], blur))


def read(name):
    return pd.read_csv(f"out/{name}.csv", dtype={"embryo": str, "collapse_starts_h": str})


def test_the_sharpest_plane_is_chosen_and_misses_are_reported(cli, save):
    for embryo, sharpest in [("10", -15), ("002", 30)]:
        for plane in (-15, 0, 30):
            save(f"in/{embryo}/F{plane}.png", drawn(blur=abs(plane - sharpest) / 12))
    save("in/overview.png")
    result = cli("segment", "in", "--out", "out", "--names", "{embryo}/F{plane}.png")
    assert "do not fit the pattern {embryo}/F{plane}.png: 1 (overview.png)" in result.output
    assert read("embryos")[["embryo", "plane", "status"]].to_numpy().tolist() == [
        ["002", 30, "ok"],
        ["10", -15, "ok"],
    ]
    table = read("measurements").set_index("image")
    assert (
        len(table) == 7
        and "out of focus" in table.reason["10/F30.png"]
        and not Path("out/curves.png").exists()
    )
    assert table.expansion.notna().equals(table.status == "ok") and set(table.expansion.dropna()) <= {2, 3, 4}

    assert table.doubtful["10/F30.png"] == "zp embryo te icm"
    assert table.te_grade.isin(["A", "B", "C"]).equals(table.status == "ok")

    before = Path("out/embryos.csv").read_bytes()
    cli("segment", "in", "--out", "out")  # the pattern need not be repeated
    assert Path("out/embryos.csv").read_bytes() == before


@pytest.mark.parametrize("seed", [3, 4])
def test_a_film_with_known_curves(save, seed):
    times = [*range(1, 9), *range(12, 34)]  # not padded, and with a gap
    bodies = {6: 0.8, 7: 0.85, 8: 0.9, 20: 0.72, 21: 0.85, 27: 0.8}  # the last is one frame, so no event
    sizes = {time: 0.7 + 0.009 * time for time in times}
    areas = {}
    for time in times:
        image, labels = phantom(seed, (300, 300), sizes[time], bodies.get(time, 1))
        areas[time] = 0.25 * (labels > ZP).sum()
        save(f"in/D1_WELL7_RUN{time}.png", to_8bit(image))
    save("in/D1_WELL7_RUN15.png", drawn(seed, blur=6, size=0.5))  # a bad frame
    for time in (34, 35, 36):
        save(
            f"in/D1_WELL7_RUN{time}.png", np.random.default_rng(time).integers(130, 140, (300, 300), np.uint8)
        )
    segment_files("in", "out", um_per_px=0.5, names="{}_WELL{embryo}_RUN{time}.png", minutes_per_frame=30)

    curves, embryo = read("curves").set_index("time"), read("embryos").iloc[0]
    assert list(curves.index) == [*times, 34, 35, 36] and list(curves.hours) == list(curves.index / 2)
    del areas[15]
    assert curves.embryo_area_um2[list(areas)].to_dict() == pytest.approx(areas, rel=0.03)
    assert list(curves.index[curves.collapsed]) == [6, 7, 8, 20, 21]
    assert (embryo.time, embryo.collapses, embryo.cavity_from_h) == (33, 2, 0.5)
    assert (embryo.collapse_starts_h, embryo.collapse_ends_h) == ("3; 10", "4; 10.5")
    shrinkages = [float(part) for part in embryo.collapse_shrinkages_percent.split(";")]
    assert shrinkages == pytest.approx([100 * (1 - areas[t] / areas[t - 1]) for t in (6, 20)], abs=3)
    diameter = {time: 2 * np.sqrt(area / np.pi) for time, area in areas.items()}
    assert embryo.largest_diameter_um == pytest.approx(diameter[33], rel=0.03)
    assert embryo.expansion_rate_um_per_h == pytest.approx((diameter[33] - diameter[1]) / 16, rel=0.1)
    assert np.asarray(Image.open("out/curves.png")).std() > 10


def test_a_stack_that_declares_its_axes():
    stack = np.array([[drawn(blur=2 * abs(plane - sharp)) for plane in range(2)] for sharp in (1, 0)])
    tifffile.imwrite("e1.tif", stack, imagej=True, metadata={"axes": "TZYX"})
    segment_files("e1.tif", "out", fast=True)
    assert read("curves")[["embryo", "time", "plane"]].to_numpy().tolist() == [
        ["e1.tif", 1, 2],
        ["e1.tif", 2, 1],
    ]


@pytest.mark.parametrize(("name", "codec"), [("e.avi", "mjpeg"), ("e.mp4", "mpeg4")])
def test_a_video(name, codec):
    sizes = np.linspace(0.7, 1, 10)
    with av.open(name, "w") as container:
        stream = container.add_stream(codec, 5, width=240, height=240, bit_rate=2_000_000)
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for size in sizes:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(drawn(size=size), "gray")))
        container.mux(stream.encode())
    Path(f"cut {name}").write_bytes(Path(name).read_bytes()[:-9000])
    table = segment_files(".", "out", fast=True)
    assert list(table.status == "error") == [True] + [False] * 10 and f"cut {name}" in table.reason[0]
    assert list(read("curves").time) == list(range(1, 11))
    assert list(read("curves").diameter_px / table.diameter_px.max()) == pytest.approx(sizes, rel=0.02)

    if codec == "mjpeg":  # a damaged frame costs only its own row
        with av.open(name) as container:
            start, size = [(packet.pos, packet.size) for packet in container.demux()][1]
        content = Path(name).read_bytes()
        Path("hole.avi").write_bytes(content[:start] + bytes(size) + content[start + size :])
        assert list(segment_files("hole.avi", "other", fast=True).query("status == 'error'").page) == [2]


def test_two_slides_with_one_well_number_are_never_mixed(save, capsys):
    for seed, slide in enumerate("AB"):
        save(f"in/{slide}_W1_T1.png", drawn(seed))
    save("in/A_W2_T1.png")
    segment_files("in", "out", fast=True, names="{}_W{embryo}_T{time}.png")
    assert "A_W1_T1.png and B_W1_T1.png have the same" in capsys.readouterr().out
    assert list(read("embryos").embryo) == ["2"]
    segment_files("in", "out", fast=True, names="{slide}_W{embryo}_T{time}.png")
    assert [*(read("embryos").slide + read("embryos").embryo)] == ["A1", "A2", "B1"]


def test_a_file_of_your_own_and_your_notes_are_kept(save, capsys):
    save("in/=1+1/F0.png")
    Path("out").mkdir()
    Path("out/embryos.csv").write_text("my own list")
    table = segment_files("in", "out", fast=True, names="{embryo}/F{plane}.png")
    kept = capsys.readouterr().out.split("kept as ")[1].split(".csv")[0]
    assert Path(f"out/{kept}.csv").read_text() == "my own list"
    table.assign(note="good", collapses="none").to_csv("out/measurements.csv", index=False)
    segment_files("in", "out", fast=True)
    assert read("embryos")[["embryo", "note", "collapses (yours)"]].to_numpy().tolist() == [
        ["./=1+1", "good", "none"]
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"names": "{embryo}/F{plane}.jpg"}, "fits the end of no image"),
        ({"names": "{status}.png"}, "another name"),
        ({"names": "{embryo.png"}, "Cannot read the pattern"),
        ({"minutes_per_frame": 0}, "positive number"),
        ({"workers": 2, "scheduler": "tcp://127.0.0.1:1"}, "either"),
    ],
)
def test_bad_options_are_refused_before_any_work(save, options, cause):
    with pytest.raises(InputError, match=cause):
        segment_files(save("a.png"), "out", **options)
    assert not Path("out").exists()


def test_your_own_column_named_embryo_is_not_taken_for_ours(save):
    table = segment_files([save("a.png"), save("b.png")], "out", fast=True)
    table.assign(embryo="E1", time="day 5").to_csv("out/measurements.csv", index=False)
    assert list(segment_files("a.png", "out", fast=True).time) == ["day 5"] * 2
    assert not Path("out/embryos.csv").exists()


def test_wells_that_are_added_one_at_a_time(save):
    for well, seed in [("W1", 1), ("W2", 2)]:
        for time in (1, 2):
            save(f"in/{well}/frame-{time}.png", drawn(seed, size=0.8 + time / 10))
    segment_files("in/W1", "out", fast=True, names="{}{time}.png", minutes_per_frame=30)
    segment_files("in/W2", "out", fast=True)
    expected = [["W1", 0.5], ["W1", 1], ["W2", 0.5], ["W2", 1]]
    assert read("curves")[["embryo", "hours"]].to_numpy().tolist() == expected
    segment_files("in", "out", fast=True)  # each image is now in the table under two names
    assert read("curves")[["embryo", "hours"]].to_numpy().tolist() == expected
