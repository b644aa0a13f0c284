"""Films as incubators export them: whose picture a frame is, and when it was taken. All are phantoms."""

import errno
import io
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from films import embryo, growing, write_images, write_video
from PIL import Image
from scipy.ndimage import gaussian_filter

from blastonb import InputError, segment_files
from blastonb.cli import main
from blastonb.inference.segmentation import Segmenter
from blastonb.io.annotations import read_label_map
from blastonb.labels import BL, ICM, label_image

NAMES = "{embryo}_t{time}.png"


def read(name):
    return pd.read_csv(f"out/{name}.csv", dtype={"collapse_starts_h": str, "collapse_ends_h": str})


def run(inputs="in", **options):
    return segment_files(inputs, "out", fast=True, **options)


def write_ome(name, pictures, **metadata):
    tifffile.imwrite(name, np.stack(pictures), photometric="minisblack", metadata={"axes": "TYX"} | metadata)


@pytest.mark.parametrize("seed", range(2))
def test_three_exports_of_one_film_give_the_same_events(seed):
    rng = np.random.default_rng(seed)
    start = int(rng.integers(5, 8))
    bodies = {start: 0.76, start + 1: 0.78, start + 2: 0.8, 12: 0.8}  # the last is one picture, and no event
    dropped = rng.choice([2, 3, 4, 14], 2, replace=False)
    times = [time for time in range(1, 16) if time not in dropped]
    shown = {time: time for time in times} | {13: 12, start + 1: int(rng.choice([start, start + 1]))}
    pictures = [embryo(0.7 + 0.02 * shown[time], bodies.get(shown[time], 1), seed) for time in times]

    write_images("in/images_t{}.png", pictures, times)
    write_ome("in/stack.ome.tif", pictures, Plane={"DeltaT": [900.0 * time for time in times]})
    write_video("in/video.mp4", pictures, times=times)
    run(["in/images_t1.png", "in/stack.ome.tif"])
    run(names=NAMES, minutes_per_frame=15)

    found = read("embryos")
    assert list(found.embryo) == ["images", "stack.ome.tif", "video.mp4"]
    assert list(read("curves").hours) == [time / 4 for time in times] * 3
    assert set(found.cavity_from_h) == {0.25} and set(found.collapses) == {1}
    assert set(found.collapse_starts_h.astype(float)) == {start / 4}
    assert set(found.collapse_ends_h.astype(float)) == {(start + 2) / 4}
    rate = 4 * 0.02 * found.largest_diameter_px[0] / (0.7 + 0.02 * (13 if 14 in dropped else 14))
    assert list(found.expansion_rate_px_per_h) == pytest.approx([rate] * 3, rel=0.15)
    assert np.ptp(found.collapse_shrinkages_percent) < 2 and found.events.str.contains("collapsed once").all()


def test_a_video_that_holds_each_picture(capsys):
    pictures = [embryo(0.8 + 0.02 * i, 0.8 if i == 3 else 1) for i in range(6)]
    write_video("in/once.mp4", pictures)
    write_video("in/twice.mp4", [picture for picture in pictures for _ in range(2)], g="5")
    run(minutes_per_frame=15)
    once, twice = read("embryos").itertuples()
    assert list(read("curves").time) == [1, 2, 3, 4, 5, 6] * 2 and once.collapses == twice.collapses == 0
    assert twice.expansion_rate_px_per_h == pytest.approx(once.expansion_rate_px_per_h, rel=0.1)
    assert "counts once: 1 (twice.mp4)" in capsys.readouterr().out


def test_no_collapse_spans_a_gap_and_none_enters_the_rate():
    bodies = {1: 1, 2: 1, 3: 1, 4: 0.8, 100: 0.8, 101: 1}
    write_images(
        "in/gap_t{}.png", [embryo(0.85 + time / 2000, body) for time, body in bodies.items()], bodies
    )
    sizes = [0.8, 0.82, 0.84, 0.86, 0.88, 0.72, 0.71, 0.73, 0.96, 0.98, 1]
    write_images("in/rate_t{}.png", [embryo(size) for size in sizes])
    write_images("in/short_t{}.png", growing(2))
    run(names=NAMES, minutes_per_frame=15)
    gap, rate, short = read("embryos").itertuples()
    assert (gap.collapses, rate.collapses) == (0, 1)
    assert rate.expansion_rate_px_per_h == pytest.approx(0.08 * rate.largest_diameter_px / 0.98, rel=0.1)
    assert pd.isna(short.collapses) and "too few usable frames" in short.events


def test_a_file_with_its_own_clock():
    Path("in").mkdir()
    about = {"axes": "TYX", "finterval": 10, "tunit": "min"}
    tifffile.imwrite("in/a.tif", np.stack(growing(2)), imagej=True, metadata=about)
    write_ome("in/b.ome.tif", growing(2), TimeIncrement=600)
    write_ome("in/c.ome.tif", growing(2), Plane={"DeltaT": [10, 20], "DeltaTUnit": ["min", "min"]})
    assert list(run().hours * 6) == pytest.approx([1, 2] * 3, abs=1e-4)
    assert list(run(minutes_per_frame=30).hours) == list(run().hours) == [0.5, 1] * 3
    write_ome("in/d.ome.tif", growing(2), TimeIncrement=2, TimeIncrementUnit="h")
    assert list(run().hours) == [0.5, 1] * 3 + [2, 4]  # it comes before what the folder remembers


def test_a_film_that_imagej_calls_slices(capsys):
    tifffile.imwrite("E1_F0.tif", np.stack(growing(2)), imagej=True, metadata={"axes": "ZYX"})
    assert list(run("E1_F0.tif").plane) == [1, 2]
    assert list(run("E1_F0.tif", minutes_per_frame=30).hours) == [0.5, 1]
    assert "slices were taken as times" in capsys.readouterr().out
    run("E1_F0.tif", names="{embryo}_F{plane}.tif")
    assert read("curves")[["embryo", "time", "plane"]].to_numpy().tolist() == [["E1", 1, 0], ["E1", 2, 0]]


def test_positions_in_one_file_and_a_series_in_several():
    Path("in").mkdir()
    with tifffile.TiffWriter("in/plate.ome.tif", ome=True) as file:
        for seed in range(2):
            about = {"axes": "TYX", "Name": f"Pos{seed}"}
            file.write(np.stack(growing(2, seed)), photometric="minisblack", metadata=about)
    part = '<TiffData FirstT="{0}" PlaneCount="1"><UUID FileName="e{0}.ome.tif">urn:{0}</UUID></TiffData>'
    for i, picture in enumerate(growing(2, seed=2)):
        xml = (
            f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:{i}">'
            '<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint8" SizeX="160" '
            'SizeY="160" SizeZ="1" SizeC="1" SizeT="2"><Channel ID="Channel:0:0" SamplesPerPixel="1"/>'
            f"{part.format(0)}{part.format(1)}</Pixels></Image></OME>"
        )
        tifffile.imwrite(f"in/e{i}.ome.tif", picture, description=xml, metadata=None, ome=False)
    run()
    assert list(read("embryos").embryo) == ["e0.ome.tif", "plate.ome.tif Pos0", "plate.ome.tif Pos1"]
    assert list(read("curves").time) == [1, 2] * 3


def test_one_name_in_several_spellings():
    for time, name in enumerate(["Pra\u0308p Well1", "Pr\u00e4p WELL1"], 1):
        write_images(f"in/{name}_t{{}}.png", [growing(2)[time - 1]], [time])
    run(names="Pr\u00e4p " + NAMES)
    assert list(read("curves").embryo) == ["Well1"] * 2


@pytest.mark.parametrize("count", [2, 4])
def test_a_second_slide_does_not_join_the_first(count):
    write_images("A/WELL1/RUN{}.png", growing(3))
    write_images("B/WELL1/RUN{}.png", growing(count, seed=1))
    run("A", names="WELL{embryo}/RUN{time}.png")
    before = Path("out/curves.csv").read_bytes()
    with pytest.raises(InputError, match="two embryos would be taken for one"):
        run("B")
    assert Path("out/curves.csv").read_bytes() == before
    run("B", names="{slide}/WELL{embryo}/RUN{time}.png")
    assert list(read("curves").slide.fillna("A")) == ["A"] * 3 + ["B"] * count


def test_the_folder_remembers_each_embryos_scale():
    for name, scale in [("px", None), ("E1", 0.5), ("E2", 2)]:
        write_images(f"{name}/{name}_t{{}}.png", growing(1))
        run(name, names=NAMES, um_per_px=scale)
    for name in ("E1", "E3"):
        write_images(f"later/{name}_t{{}}.png", [embryo()], [2])
    run("later")
    for name in ("px", "E1"):
        table = run(name)
    assert list(table.embryo) == ["E1", "E1", "E2", "E3", "px"]
    assert list(table.um_per_px_x.fillna(0)) == [0.5, 0.5, 2, 2, 0]


@pytest.mark.parametrize(("name", "codec", "first"), [("e.avi", "rawvideo", 0), ("e.mp4", "libx264", 1)])
def test_a_frame_keeps_its_correction_and_note_in_a_new_export(name, codec, first):
    run(write_video(name, growing(3), codec)).assign(note=["a", "b", "c"]).to_csv("out/measurements.csv")
    correct("e_page002")
    run(name)
    for count in (4, 5):
        run(write_video(name, growing(count)[first:], codec, crf="23"))
    curves = read("curves")
    assert list(curves.note.fillna("")) == ["a", "b", "c", "", ""][first:]
    assert list(curves.query("corrected").note) == ["b"] and len(read("measurements")) == 5
    run(write_video(name, growing(2, seed=1), codec))  # another embryo inherits nothing
    assert not read("curves").corrected.any() and read("curves").note.isna().all()


def correct(folder):
    labels = read_label_map(path := Path("out", folder, "labels.png"))
    label_image(np.where(labels == ICM, BL, labels)).save(path)


def held(pictures, copies=2):
    return [picture for picture in pictures for _ in range(copies)]


def test_a_held_picture_keeps_its_place_its_correction_and_its_note():
    pictures = [embryo(0.8 + 0.03 * i, 0.8 if i in (3, 4) else 1) for i in range(6)]
    table = run(write_video("e.mp4", held(pictures)))
    table.assign(note=table.page.map({6: "a"})).to_csv("out/measurements.csv", index=False)
    correct("e_page010")
    for first in (0, 1):
        run(write_video("e.mp4", held(pictures[first:]), crf="23"))
        curves, found = read("curves"), read("embryos").iloc[0]
        assert list(curves.time[curves.note == "a"]) == [3 - first]
        assert list(curves.time[curves.corrected]) == [5 - first]
        assert list(curves.time[curves.collapsed]) == [4 - first, 5 - first] and found.collapses == 1


def test_a_jpeg_that_is_saved_again_is_one_observation():
    Path("in").mkdir()
    for name, fifth in [("again", embryo(0.86, 0.8)), ("other", embryo(0.88, 0.76))]:
        pictures = [embryo(0.8), embryo(0.82), embryo(0.84), embryo(0.86, 0.8), fifth, embryo(0.9)]
        for time, picture in enumerate(pictures, 1):
            Image.fromarray(picture).save(f"in/{name}_t{time}.jpg", quality=95 - 2 * time)
    run(names="{embryo}_t{time}.jpg")
    assert list(read("embryos").collapses) == [0, 1]


def test_a_new_export_under_another_name(capsys):
    table = run(write_video("E1_monday.avi", growing(3), "mjpeg"), names="{embryo}_{}")
    table.assign(note=["a", "b", "c"]).to_csv("out/measurements.csv", index=False)
    correct("E1_monday_page002")
    run(write_video("E1_tuesday.mp4", growing(4)[1:]))
    curves = read("curves")
    assert list(curves.note.fillna("")) == ["b", "c", ""] and list(curves.corrected) == [True, False, False]
    run(write_video("E1_other.mp4", growing(2, seed=1)))
    assert read("embryos").empty and "tells them apart" in capsys.readouterr().out


def test_videos_of_one_name_in_two_folders(capsys):
    empty_well = np.full((160, 160), 130, np.uint8)
    run(write_video("A/W1.mp4", [*growing(3), empty_well]))
    with pytest.raises(InputError, match="two embryos would be taken for one"):
        run(write_video("B/W1.mp4", [*growing(2, seed=1), empty_well]))
    run(write_video("shorter/W1.mp4", growing(2)))
    assert list(read("curves").labels) == ["W1_page001/labels.png", "W1_page002/labels.png"]
    run(["shorter/W1.mp4", "B/W1.mp4"])
    assert "Two files named W1.mp4" in capsys.readouterr().out


def test_a_shorter_export_of_a_video_for_each_plane():
    for count in (3, 2):
        for plane in (0, 1):
            write_video(
                f"in/E_F{plane}.mp4", [gaussian_filter(one, plane) for one in growing(6)[::2][:count]]
            )
        run(names="{embryo}_F{plane}.mp4")
        assert list(read("curves").plane) == [0] * count


def test_two_paces_in_one_film_are_no_clock():
    for folder, times, minutes in [("in", [1, 2], 30), ("later", [3, 4], 15)]:
        write_images(f"{folder}/E_t{{}}.png", [growing(4)[time - 1] for time in times], times)
        run(folder, names=NAMES, minutes_per_frame=minutes)
    found = read("embryos").iloc[0]
    assert found.expansion_rate_px_per_frame == pytest.approx(
        0.03 * found.largest_diameter_px / 0.76, rel=0.15
    )


def test_an_ome_recording_that_was_stopped_early():
    write_ome("e.ome.tif", growing(2), Plane={"DeltaT": [6e8, 12e8], "DeltaTUnit": ["µs", "µs"]})
    description = tifffile.tiffcomment("e.ome.tif").replace('SizeT="2"', 'SizeT="5"')
    tifffile.tiffcomment("e.ome.tif", description.encode())
    assert list(run("e.ome.tif").hours * 6) == pytest.approx([1, 2], abs=1e-4)


def write_stacks(sharpest):
    stacks = [[gaussian_filter(embryo(), 1.2 * abs(plane - one)) for plane in range(4)] for one in sharpest]
    for time, stack in enumerate(stacks, 1):
        write_images(f"in/E_t{time}_F{{}}.png", stack)
    return np.array(stacks)


def test_only_the_best_planes(cli, monkeypatch):
    seen, original = [], Segmenter.__call__
    monkeypatch.setattr(Segmenter, "__call__", lambda *arguments: seen.append(1) or original(*arguments))
    tifffile.imwrite("in.tif", write_stacks([0, 3]), imagej=True, metadata={"axes": "TZYX"})
    words = ["segment", "in", "in.tif", "--out", "out", "--fast", "--names", "{embryo}_t{time}_F{plane}.png"]
    for _ in range(2):
        assert cli(*words, "--best-planes").exit_code == 0
        assert list(read("measurements").plane) == [1, 4, 1, 4] and len(seen) == 4
    assert len(list(Path("out").glob("*/"))) == 4
    best = read("curves")
    assert len(run(["in", "in.tif"])) == len(seen) == 16 and read("curves").equals(best)


def test_best_planes_when_a_plane_is_damaged_or_gone():
    write_stacks([0])
    best, last = Path("in/E_t1_F1.png"), Path("in/E_t1_F4.png")
    last.write_bytes(last.read_bytes()[:1000])
    for _ in range(2):
        table = run(names="{embryo}_t{time}_F{plane}.png", best_planes=True)
        assert list(table.plane) == [1, 4] and table.status[1] == "error"
    last.unlink()
    run(best_planes=True)
    best.unlink()
    assert list(run(best_planes=True).plane) == [1, 2] and list(read("curves").plane) == [1]


def test_best_planes_of_two_slides_are_not_one_stack(capsys):
    for slide, sharpest in [("A", 0), ("B", 3)]:
        write_stacks([sharpest])
        shutil.move("in", f"{slide}/{slide}")
        run(slide, names="{embryo}_t{time}_F{plane}.png", best_planes=True)
    assert read("embryos").empty and "tells them apart" in capsys.readouterr().out


def test_notes_in_a_code_page_get_a_message(save, capsys):
    table = run(save("e.png"))
    for note, is_said in [("weak", False), ("s\u0142aby", True)]:
        table.assign(note=note).to_csv("out/measurements.csv", index=False, sep=";", encoding="cp1250")
        run("e.png")
        assert ("was read as" in capsys.readouterr().out) == is_said


def test_a_terminal_that_lacks_a_letter(save, monkeypatch):
    save("in/e.png")
    Path("in/notes.txt").touch()
    monkeypatch.setattr(sys, "stdout", terminal := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    segment_files("in", "\u80da", fast=True)
    main(["segment", "in", "--out", "\u80da", "--fast"], standalone_mode=False)
    terminal.flush()
    assert terminal.buffer.getvalue().count(rb"\u80da") == 3


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_share_without_locks_and_with_a_closed_folder(save, monkeypatch, capsys, number):
    def no_locks(*arguments):
        raise OSError(number, os.strerror(number))

    def scandir(path, original=os.scandir):
        if str(path).endswith("private"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return original(path)

    save("in/e.png"), save("in/private/f.png")
    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", no_locks)
    monkeypatch.setattr(os, "scandir", scandir)
    assert list(run().image) == ["e.png"] and "cannot be locked" in capsys.readouterr().out
    assert list(read("passed-over").name) == ["private"]
