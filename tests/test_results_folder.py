"""A results folder never loses what cannot be made again, and each row describes the labels beside it."""

import shutil
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import filelock
import hypothesis
import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from PIL import Image

import blastonb
from blastonb import InputError, segment_files
from blastonb.inference.segmentation import Segmenter
from blastonb.io.annotations import read_label_map, read_mask
from blastonb.io.layout import LABEL_FILES
from blastonb.labels import BL, ICM, TE, ZP, label_image, overlay, to_8bit
from blastonb.phantom import phantom
from blastonb.results.pictures import shows

PHANTOMS = [phantom(seed, (66, 70)) for seed in range(4)]


@pytest.fixture(autouse=True)
def predicted(monkeypatch):
    """A stand-in network that knows each phantom's labels. `fast` shifts them, as another model would."""
    seen = []

    def look_up(self, image, fast=False):
        seen.append(labels := next(truth for known, truth in PHANTOMS if np.allclose(known, image)))
        return blastonb.Segmentation(image, np.roll(labels, int(fast), axis=0), 0.99, (), None)

    monkeypatch.setattr(Segmenter, "__call__", look_up)
    monkeypatch.setattr("blastonb.batch.work.te_letter", lambda *arguments: "A")
    return seen


def put(path, seed):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(to_8bit(PHANTOMS[seed][0])).save(path)


def paint(folder, name="labels.png", at=0):
    """Turn a few pixels of cavity into ICM, in the label map or the mask. Returns the labels meant."""
    labels = read_label_map(Path(folder, "labels.png"))
    labels[tuple(np.argwhere(labels == BL)[at : at + 9].T)] = ICM
    (label_image(labels) if name == "labels.png" else Image.fromarray(labels == ICM)).save(Path(folder, name))
    return labels


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def first(isolated, predicted):
    for seed, name in enumerate(["e1", "=Größe", "胚"]):
        put(f"in/{name}.png", seed)
    return segment_files("in", "out")


EXCEL = {
    "as it was": {"encoding": "utf-8-sig"},
    "German": {
        "sep": ";",
        "decimal": ",",
        "encoding": "cp1252",
        "errors": "replace",
        "lineterminator": "\r\n",
    },
    "Unicode text": {"sep": "\t", "encoding": "utf-16"},
}


@pytest.mark.parametrize("options", EXCEL.values(), ids=EXCEL)
def test_added_columns_survive(first, options):
    notes = {"e1.png": 'señal; "débil"\nsecond line', "./=Größe.png": "007", "胚.png": "3,5"}
    first.insert(0, "note", first.image.map(notes))
    first[::-1].round(1).to_csv("out/measurements.csv", index=False, **options)
    saved = Path("out/measurements.csv").read_bytes()
    put("in/a.png", 3)
    for scale in (None, 0.5):
        segment_files("in", "out", um_per_px=scale)
        table = pd.read_csv("out/measurements.csv", dtype=str).set_index("image")
        assert table.note.dropna().to_dict() == notes and len(table) == 4
    assert [path.read_bytes() for path in Path("out").glob("measurements-*")] == [saved]


def test_notes_without_a_result_are_kept_and_mentioned(first, capsys):
    Path("out/measurements.csv").write_text(
        "My study\n\nimage,status,labels,,note\ntotal,,,x,3 embryos\ne1.png,,e1/labels.png,y\n"
    )
    table = segment_files("in", "out").set_index("image")
    assert table["column 4"]["e1.png"] == "y" and len(table) == 3
    assert "3 embryos" in Path(capsys.readouterr().out.split("They are in ")[1].rstrip(".\n")).read_text()


def test_a_table_that_is_open_in_excel(first, cli, monkeypatch):
    def locked(self, target, original=Path.replace):
        if target.name == "measurements.csv":
            raise PermissionError(13, "Access is denied")
        return original(self, target)

    first.assign(note="a").to_csv("out/measurements.csv", index=False)
    put("in/a.png", 3)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        result = cli("segment", "in", "--out", "out")
    spare = result.output.split("the table is in ")[1].splitlines()[0].rstrip(".")
    assert result.exit_code == 0 and list(pd.read_csv(spare).note.fillna("")) == ["a", "", "a", "a"]
    first.assign(note="b").to_csv("out/measurements.csv", index=False)
    assert list(segment_files("in", "out").note.fillna("")) == ["b", "", "b", "b"]


def test_one_writer_at_a_time(first):
    with filelock.FileLock("out/.blastonb.lock"):
        before = contents("out")
        with pytest.raises(InputError, match="Another run"):
            segment_files("in", "out", fast=True)
        assert contents("out") == before


def test_a_copy_is_not_done_again_and_holds_no_path(first, predicted):
    for name in ("in", "out"):
        shutil.copytree(name, f"patient 17/{name}")
    assert (
        segment_files(Path("patient 17/in").resolve(), "patient 17/out").equals(first) and len(predicted) == 3
    )
    assert not any(
        b"patient 17" in data or bytes(Path.cwd()) in data for data in contents("patient 17/out").values()
    )


@pytest.mark.parametrize("name", ["labels.png", "icm.png"])
@pytest.mark.parametrize("gone", [False, True])
def test_a_correction_is_measured_and_kept(first, name, gone):
    overlay_before, labels = Path("out/e1/overlay.png").read_bytes(), paint("out/e1", name)
    edit = Path("out/e1", name).read_bytes()
    if gone:
        Path("in/e1.png").unlink()
    row = segment_files("in", "out", "ecsnet", um_per_px=2, fast=True).set_index("image").loc["e1.png"]
    assert row.corrected and row.model == "default" and np.isnan(row.confidence) and pd.isna(row.te_grade)
    assert (row.icm_area_px2 if gone else row.icm_area_um2 / 4) == (labels == ICM).sum()
    assert (
        Path("out/e1", name).read_bytes() == edit
        and Path("out/e1/overlay.png").read_bytes() != overlay_before
    )
    assert all(shows(Path("out/e1", file), labels) for file in LABEL_FILES)

    put("in/e1.png", 0)
    segment_files("in", "out")
    assert (np.asarray(Image.open("out/e1/overlay.png")) == np.asarray(overlay(PHANTOMS[0][0], labels))).all()


BAD_EDITS = {
    "disagree": lambda: (paint("out/e1", "icm.png"), paint("out/e1", at=50)),
    "the image has 70 x 66": lambda: (
        Image.open("out/e1/labels.png").resize((30, 30)).save("out/e1/labels.png")
    ),
    "neither black nor white": lambda: Image.new("L", (70, 66), 99).save("out/e1/te.png"),
    "inverted": lambda: Image.fromarray(PHANTOMS[0][1] != BL).save("out/e1/bl.png"),
}


@pytest.mark.parametrize(("cause", "edit"), BAD_EDITS.items(), ids=BAD_EDITS)
def test_an_edit_that_cannot_be_read_is_an_error_and_stays(first, cause, edit):
    edit()
    before = contents("out/e1")
    row = segment_files("in", "out", fast=True).set_index("image").loc["e1.png"]
    assert row.status == "error" and cause in row.reason and np.isnan(row.diameter_px)
    assert contents("out/e1") == before


@contextmanager
def killed_after(writes):
    """From some write on, nothing more reaches the disk."""
    left = iter(range(writes))

    def replace(path, target, original=Path.replace):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return original(path, target)

    with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace)
        yield


@pytest.mark.parametrize("name", ["labels.png", "icm.png"])
@pytest.mark.parametrize("writes", range(12))
def test_a_kill_at_any_write_keeps_a_correction(first, name, writes):
    labels = paint("out/e1", name)
    with killed_after(writes):
        segment_files("in", "out")
    assert segment_files("in", "out", fast=True).set_index("image").corrected["e1.png"]
    assert all(shows(Path("out/e1", file), labels) for file in LABEL_FILES)


def test_corrections_of_two_masks_over_two_rounds(first):
    labels = paint("out/e1", "icm.png")
    for row, column in np.argwhere(labels == ZP)[:2]:
        cavity = read_mask(Path("out/e1/bl.png"))  # at first it still shows what has become ICM
        cavity[row, column], labels[row, column] = True, BL
        Image.fromarray(cavity).save("out/e1/bl.png")
        segment_files("in", "out")
        assert all(shows(Path("out/e1", file), labels) for file in LABEL_FILES)


def test_a_painted_mask_wins_without_the_label_map(first):
    labels = PHANTOMS[0][1].copy()
    labels[tuple(np.argwhere(labels == TE)[:20].T)] = ICM
    Image.fromarray(labels == ICM).save("out/e1/icm.png")
    Path("out/e1/labels.png").unlink()
    segment_files("in", "out")
    assert all(shows(Path("out/e1", file), labels) for file in LABEL_FILES)


def test_notes_on_two_corrections_and_on_an_error(first):
    shutil.copytree("out/e1", "out/e1 - Copy")
    for folder, at in [("out/e1", 0), ("out/e1 - Copy", 30)]:
        paint(folder, at=at)
    Path("in/z.png").touch()
    table = segment_files("in", "out")
    table.assign(note=list("abcde")).to_csv("out/measurements.csv", index=False)
    put("in/z.png", 3)
    assert list(segment_files("in", "out").note) == list("abcde")


def test_an_image_under_two_names_is_mentioned(first, capsys):
    put("more/e2.png", 3)
    segment_files(["in", "more"], "out")
    assert "under another name: 3" in capsys.readouterr().out


def test_saving_again_is_no_correction(first):
    for name in LABEL_FILES:
        Image.open(f"out/e1/{name}").convert("RGB").save(f"out/e1/{name}")
    assert segment_files("in", "out").equals(first)


def test_save_replaces_only_its_own_untouched_files(first):
    one, other = (blastonb.Segmentation(*PHANTOMS[seed], 1, (), None) for seed in (0, 1))
    other.save("mine")
    one.save("mine")
    one.save("out/e1")
    paint("mine")
    before = contents(".")
    for folder in ("mine", "out/e1"):
        with pytest.raises(InputError, match="choose another folder"):
            other.save(folder)
    assert contents(".") == before


class Lab(RuleBasedStateMachine):
    """The model: results by (name, phantom), with their labels, corrections and notes."""

    names = st.sampled_from(["a.png", "a.bmp", "sub/b.png"])

    def __init__(self):
        super().__init__()
        self.temporary = TemporaryDirectory(dir=".")
        self.top, self.images, self.latest = Path(self.temporary.name, "0"), {}, {}
        self.labels, self.corrected, self.notes, self.places = {}, set(), {}, {}
        self.add_image("a.png", 0)
        self.segment(False, None)

    def teardown(self):
        self.segment(False, None)
        self.temporary.cleanup()

    @rule(name=names, seed=st.integers(0, 2))
    def add_image(self, name, seed):
        put(self.top / "in" / name, seed)
        self.images[name] = seed

    @precondition(lambda self: len(self.images) > 1)
    @rule(name=names)
    def archive_image(self, name):
        (self.top / "in" / name).unlink(missing_ok=True)
        self.images.pop(name, None)

    @rule()
    def copy_project(self):
        self.top = shutil.copytree(self.top, self.top.with_name(f"{self.top.name}+"))

    @precondition(lambda self: self.places)
    @rule(data=st.data(), action=st.sampled_from(["labels.png", "icm.png", "delete", "rename", "note"]))
    def touch_result(self, data, action):
        key = data.draw(st.sampled_from(sorted(self.places)))
        folder = self.top / "out" / self.places.pop(key)  # one action on each result between two runs
        if action == "delete":
            shutil.rmtree(folder)
            del self.labels[key]
            self.corrected.discard(key)
        elif action == "rename":
            folder.rename(folder.with_name(f"{folder.name} {key[1]}moved"))
        elif action == "note":
            table = pd.read_csv(
                path := self.top / "out/measurements.csv", sep=None, engine="python", encoding="utf-8-sig"
            )
            self.notes[key] = f"{self.notes.get(key, '')}{key[1]}x"
            row = table.labels == (folder / "labels.png").relative_to(self.top / "out").as_posix()
            table["note"] = (
                table.get("note", pd.Series(index=table.index)).astype(object).mask(row, self.notes[key])
            )
            table[::-1].to_csv(path, sep=";", index=False)
        else:
            self.labels[key] = paint(folder, action)
            self.corrected.add(key)

    @rule(fast=st.booleans(), writes=st.integers(0, 25))
    def kill(self, fast, writes):
        with killed_after(writes):
            segment_files(self.top / "in", self.top / "out", fast=fast)
        self.segment(not fast, None)

    @rule(fast=st.booleans(), scale=st.sampled_from([None, 2]))
    def segment(self, fast, scale):
        table = segment_files(self.top / "in", self.top / "out", um_per_px=scale, fast=fast)
        self.latest |= self.images
        for key in set(self.images.items()) - self.corrected:
            self.labels[key] = np.roll(PHANTOMS[key[1]][1], int(fast), axis=0)
        self.places = {}
        for row in table.astype(object).where(table.notna(), None).to_dict("records"):
            labels = read_label_map(path := self.top / "out" / row["labels"])
            (key,) = (
                k for k, known in self.labels.items() if k[0] == row["image"] and (known == labels).all()
            )
            assert key not in self.places and all(shows(path.with_name(name), labels) for name in LABEL_FILES)
            assert (row["icm_area_um2"] / 4 if row["um_per_px_x"] else row["icm_area_px2"]) == (
                labels == ICM
            ).sum()
            assert (row["corrected"], row.get("note")) == (key in self.corrected, self.notes.get(key))
            assert row["current"] == (self.latest[key[0]] == key[1])
            self.places[key] = Path(row["labels"]).parent
        assert self.places.keys() == self.labels.keys()


def test_random_lives_of_a_folder():
    quick = hypothesis.settings(
        max_examples=20, stateful_step_count=14, derandomize=True, deadline=None, database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )  # fmt: skip
    run_state_machine_as_test(Lab, settings=quick)


@pytest.mark.parametrize("stop", [0, 1, 2])
def test_an_interrupted_rerun_keeps_every_row(first, monkeypatch, stop):
    def interrupted(self, image, fast, original=Segmenter.__call__):
        if np.allclose(image, PHANTOMS[[1, 0, 2][stop]][0]):  # the order of their names
            raise KeyboardInterrupt
        return original(self, image, fast)

    monkeypatch.setattr(Segmenter, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        segment_files("in", "out", "ecsnet")
    assert list(pd.read_csv("out/measurements.csv").model) == ["ecsnet"] * stop + ["default"] * (3 - stop)
