"""A result is right, or it doubts the part that is wrong."""

from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import blastonb
from blastonb.dataset import with_role
from blastonb.dataset.pitfalls import with_debris, with_narrow_gap, without_icm
from blastonb.dataset.scenes import CutOuts
from blastonb.inference.letters import te_letter
from blastonb.inference.segmentation import segmenter_for
from blastonb.labels import BL, ICM
from blastonb.networks.weights import backbone, weights_path
from blastonb.phantom import phantom


def zona_error(result, truth):
    return abs(result.measure()["zp_thickness_px"] / blastonb.measure_labels(truth)["zp_thickness_px"] - 1)


def test_the_columns_do_not_depend_on_what_was_found(save):
    Path("empty.png").touch()
    inputs = [save("embryo.png"), save("blank.png", np.zeros((99, 99), np.uint8)), "empty.png"]
    ok, review, error = (blastonb.segment_files(image, f"out{i}") for i, image in enumerate(inputs))
    assert [table.status[0] for table in (ok, review, error)] == ["ok", "review", "error"]
    assert list(ok.columns) == list(review.columns) == list(error.columns)
    assert ok.doubtful.isna().all() and review.doubtful[0] == "zp embryo te icm"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("body", [0.93, 0.95])
def test_a_narrow_gap_is_not_measured_as_zona(seed, body):
    image, truth = phantom(seed, (320, 320), 0.9, body)
    result = blastonb.segment(image)
    assert "zp" in result.doubtful or zona_error(result, truth) < 0.1
    assert "embryo" not in result.doubtful
    assert "zp" not in blastonb.segment(phantom(seed, (320, 320), 0.9)[0]).doubtful


@pytest.mark.parametrize("shape", [(288, 312), (300, 320), (384, 416)])
def test_the_tours_phantom_has_one_icm_or_a_doubt(shape):
    result = blastonb.segment(phantom(1, shape)[0])
    assert result.doubtful == (("icm",) if ndimage.label(result.masks["icm"])[1] > 1 else ())


@pytest.mark.parametrize("seed", range(6))
def test_a_phantom_without_an_icm_gets_none_that_counts(seed, monkeypatch):
    drawn = blastonb.phantom._anatomy

    def hollow(*arguments):
        labels = drawn(*arguments)
        return np.where(labels == ICM, np.uint8(BL), labels)

    monkeypatch.setattr(blastonb.phantom, "_anatomy", hollow)
    doubtful = blastonb.segment(phantom(seed, (300, 320))[0]).doubtful
    assert "icm" in doubtful and "zp" not in doubtful and "embryo" not in doubtful


def changed(real_samples, change):
    """The result and the truth for each `tune` image, after a change."""
    cut_outs = CutOuts(with_role(real_samples, "tune"), 256)
    for seed, (pair, level) in enumerate(zip(cut_outs.pairs[256], cut_outs.levels, strict=True)):
        light, truth = change(pair, np.random.default_rng(seed))
        yield blastonb.segment((level * light).clip(0, 1)), truth


@pytest.mark.parametrize("change", [without_icm, with_debris])
def test_an_icm_that_is_invented_or_lies_on_debris(real_samples, change):
    """It misses 2 of 25 that are invented. The model card says so."""
    results = list(changed(real_samples, change))
    wrong = [
        one for one, truth in results if (truth[one.masks["icm"]] == ICM).sum() <= one.masks["icm"].sum() / 2
    ]
    assert len(wrong) >= 8 and sum("icm" not in one.doubtful for one in wrong) <= 3
    assert sum("zp" in one.doubtful for one, _ in results) <= 1


def test_real_embryos_with_a_narrow_gap(real_samples):
    for result, truth in changed(real_samples, with_narrow_gap):
        assert result.status == "review" or zona_error(result, truth) < 0.1


def test_a_half_turn_hardly_changes_the_tes_letter(real_samples):
    def letters(turns):
        images = (np.rot90(sample.image, turns) for sample in with_role(real_samples, "tune", "test"))
        return [te_letter(weights_path("default"), blastonb.segment(image).view) for image in images]

    pairs = [pair for pair in zip(letters(0), letters(2), strict=True) if None not in pair]
    assert len(pairs) >= 45 and len(set(pairs)) > 1  # of 60
    assert sum(upright != turned for upright, turned in pairs) < len(pairs) / 20


def test_the_letter_does_not_run_the_encoder_again(save):
    image, passes = save("embryo.png"), []
    first_layer = backbone(segmenter_for("default").model).encoder[0]
    with first_layer.register_forward_hook(lambda *arguments: passes.append(1)):
        blastonb.segment(image)
        for_the_labels = len(passes)
        table = blastonb.segment_files(image, "out")
    assert table.te_grade[0] in ("A", "B", "C") and len(passes) == 2 * for_the_labels > 0


def test_an_early_blastocyst_gets_no_grade(real_data):
    """Its cavity is a quarter of its inside."""
    path = real_data.with_name("timelapse") / "embryo2/F15.jpg"
    if not path.exists():
        pytest.skip("needs the folder timelapse beside the data set")
    row = blastonb.segment_files(path, "out").iloc[0]
    assert row.status == "ok" and row[["expansion", "expansion_probability", "te_grade"]].isna().all()
    assert blastonb.segment(path).expansion is None
