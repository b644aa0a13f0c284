"""The default model finds the embryo, and says when it should not be believed."""

import numpy as np
import pandas as pd
import pytest
import skimage.data
import torch

import blastonb
from blastonb.dataset import with_role
from blastonb.dataset.disturbances import disturb
from blastonb.dataset.scenes import _without_cavity
from blastonb.inference.heat_maps import input_heat
from blastonb.labels import BG, COMPONENTS, ICM
from blastonb.metrics import confusion, mean_jaccard
from blastonb.networks.weights import weights_path
from blastonb.phantom import phantom
from blastonb.tables.robustness import summarise

IMAGE, TRUTH = phantom(0, (300, 320))


@pytest.fixture(params=[False, True], ids=["default", "fast"])
def segment(request):
    return lambda image: blastonb.segment(image, fast=request.param)


def test_a_small_embryo_in_a_corner(segment):
    room = ((30, 600), (950, 30))
    result = segment(np.pad(IMAGE, room, "linear_ramp", end_values=np.median(IMAGE[TRUTH == BG])))
    assert TRUTH.any(axis=0).sum() < result.labels.shape[1] / 4.5
    assert result.status == "ok" and mean_jaccard(confusion(np.pad(TRUTH, room), result.labels)[None]) > 85


def test_an_embryo_in_a_well(segment):
    image, truth = disturb("well rim, off centre", IMAGE, TRUTH)
    assert mean_jaccard(confusion(truth, segment(image).labels)[None]) > 85


def test_two_embryos_and_part_of_one(segment):
    assert "more than one" in segment(np.hstack([IMAGE, IMAGE[::-1]])).reason
    for columns in (70, 100):
        assert "cut by the frame" in segment(IMAGE[:, columns:]).reason


@pytest.mark.parametrize(
    "name", ["camera", "coins", "moon", "cell", "retina", "gravel", "shepp_logan_phantom"]
)
def test_other_pictures_are_not_ok(segment, name):
    assert segment(getattr(skimage.data, name)()).status == "review"


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 70), (200, 200)])
def test_blank_and_noise_are_not_ok(segment, shape):
    for image in (np.zeros(shape), np.full(shape, 0.5), np.random.default_rng(0).random(shape)):
        result = segment(image)
        assert result.status == "review" and result.labels.shape == result.confidence_map.shape == shape


def test_the_heat_is_wrapped_back_onto_the_embryo():
    result = blastonb.segment(IMAGE)
    heat = input_heat(blastonb.load_model(), result.view.window.cut(IMAGE))["Class-Conv"][
        COMPONENTS.index(ICM)
    ]
    icm = result.view.logits.argmax(dim=0).numpy() == ICM
    assert heat[icm].mean() > 3 * heat[~icm].mean()


def test_the_recorded_robustness():
    assert weights_path("default").stat().st_size < 12e6
    table = summarise(pd.read_csv(weights_path("default").with_name("robustness.csv")))
    assert table.change.min() > -3 and table.ok[0] >= 0.9 * table.images[0]


def test_real_embryos_that_are_cut(real_samples):
    for sample in with_role(real_samples, "tune")[:8]:
        columns = np.flatnonzero(sample.labels.any(axis=0))
        assert (
            "cut by the frame"
            in blastonb.segment(sample.image[:, columns[len(columns) // 6] :], fast=True).reason
        )


def test_real_embryos_with_their_cavity_filled(real_samples):
    for sample in with_role(real_samples, "tune")[:4]:
        side = min(sample.image.shape)
        pair = (
            torch.nn.functional.interpolate(torch.tensor(a)[None, None], side)
            for a in (sample.image, sample.labels)
        )
        filled = _without_cavity(*pair, np.random.default_rng(0))[0][0, 0].numpy()
        assert "no cavity" in blastonb.segment(filled.clip(0, 1), fast=True).reason
