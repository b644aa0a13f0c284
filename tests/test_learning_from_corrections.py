"""From the corrections in a results folder to a model, with a score that is not circular."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from test_results_folder import contents

import blastonb
from blastonb.dataset import with_role
from blastonb.dataset.folders import load_samples
from blastonb.inference.segmentation import Segmenter
from blastonb.labels import label_image, to_8bit
from blastonb.phantom import phantom

PHANTOMS = {f"e{seed // 2}/F{seed % 2}": phantom(seed, (120, 130)) for seed in range(10)}
FINETUNE = ["train", "finetune", "--profile", "smoke"]


@pytest.fixture(autouse=True)
def segmented(isolated, save):
    """Five synthetic embryos in two planes. A stand-in network shifts their true labels."""

    def shifted(self, image, fast=False):
        truth = next(labels for known, labels in PHANTOMS.values() if np.allclose(known, image))
        return blastonb.Segmentation(image, np.roll(truth, 2, axis=0), 0.99, (), None)

    for name, (image, _) in PHANTOMS.items():
        save(f"data/images/{name}.png", to_8bit(image))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Segmenter, "__call__", shifted)
        patch.setattr("blastonb.batch.work.te_letter", lambda *arguments: "A")
        blastonb.segment_files("data/images", "data/labels", names="{embryo}/F{plane}.png")


def correct(*names):
    for name in names:
        tifffile.imwrite(f"data/labels/{name}/labels.tif", PHANTOMS[name][1].astype("uint32"))


def test_only_corrected_results_are_samples_and_no_file_changes(capsys):
    correct("e0/F0", "e1/F1")
    label_image(0 * PHANTOMS["e2/F0"][1]).save("data/labels/e2/F0/labels.png")  # an empty well
    Path("data/labels/e3/F0/Mask.tif").touch()
    before = contents("data")
    for images, limit in [(None, 0.02), ("data/images", 1e-6)]:
        samples = load_samples("data/labels", images)
        assert [sample.name for sample in samples] == ["e0/F0", "e1/F1"]
        for sample in samples:
            image, labels = PHANTOMS[sample.name]
            assert (sample.labels == labels).all() and np.abs(sample.image - image).mean() < limit
    said = capsys.readouterr().out
    assert "Left out: e2/F0" in said and "e3/F0/Mask.tif" in said and contents("data") == before


def test_a_missing_image_is_named():
    correct("e0/F0")
    Path("data/labels/e0/F0/photo.jpg").unlink()
    Path("data/images/e0/F0.png").unlink()
    for images, cause in [(None, "photo.jpg cannot be read"), ("data/images", "e0/F0.png, is not in")]:
        with pytest.raises(blastonb.InputError, match=cause):
            load_samples("data/labels", images)


@pytest.mark.parametrize("data", ["data", "data/labels"])
def test_an_embryo_stays_on_one_side(data):
    for plane in ("F0", "F1"):
        correct(*(name for name in PHANTOMS if name.endswith(plane)))
        samples = load_samples(data)
        learned, scored = ({one.name[:2] for one in with_role(samples, role)} for role in ("train", "test"))
        assert (len(learned), len(scored)) == (4, 1) and not learned & scored
        assert all(sample.origin == "corrected" for sample in with_role(samples, "test"))


@pytest.mark.parametrize("data", ["data", "data/labels"])
def test_too_few_corrections_are_refused(cli, data):
    correct("e0/F0", "e0/F1", "e1/F0")
    result = cli(*FINETUNE, "--data", data, "--out", "run")
    assert result.exit_code == 1 and "a person made or corrected: 2." in result.output
    assert not Path("run").exists()


def test_copied_predictions_are_not_scored(cli):
    shutil.rmtree("data")
    for seed in range(3):
        image = PHANTOMS[f"e{seed}/F0"][0]
        for folder, values in [("images", to_8bit(image)), ("labels", blastonb.segment(image).labels)]:
            Path("data", folder).mkdir(parents=True, exist_ok=True)
            tifffile.imwrite(f"data/{folder}/{seed}.tif", values)
    assert "a person made or corrected: 0." in cli(*FINETUNE, "--data", "data", "--out", "run").output
    assert "uncorrected predictions" in cli("evaluate", "--data", "data").output


def test_two_rounds_of_fine_tuning(cli):
    correct("e0/F0", "e1/F0", "e2/F0")
    said = cli(*FINETUNE, "--data", "data/labels", "--out", "first").output
    assert "Too few embryos were scored" in said and "began as predictions" in said
    assert "did not help" not in said
    learned = {"e0", "e1", "e2"} - set(blastonb.load_record("first").images.group)

    # It learned from the folder's copies, and knows the originals and the other planes too.
    scores = blastonb.evaluate("first", "data").loc["pooled"]
    assert (scores.left_out, scores.predictions, scores.images) == (4, 5, 1)

    correct(*PHANTOMS)
    cli(*FINETUNE, "--data", "data/labels", "--images", "data/images", "--model", "first", "--out", "second")
    record = blastonb.load_record("second")
    assert (record.facts["data"]["trained"], len(record.images)) == (8, 2)
    assert not learned & set(record.images.group)
