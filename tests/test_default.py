"""The default model finds the embryo, and says when it should not be believed."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import skimage.data
import torch
from scipy import ndimage

import blastonb
from blastonb.analysis.checks import Check
from blastonb.dataset import with_role
from blastonb.dataset.cells import without_cavity
from blastonb.dataset.disturbances import DISTURBANCES, disturb
from blastonb.dataset.scenes import CutOuts
from blastonb.dataset.states import hatched, hatching, with_loose_cells
from blastonb.inference.heat_maps import input_heat
from blastonb.labels import BG, BL, COMPONENTS, ICM, ZP
from blastonb.metrics import confusion, mean_jaccard
from blastonb.networks.weights import weights_path
from blastonb.phantom import phantom
from blastonb.tables.robustness import summarise
from blastonb.transforms.resize import resize, resize_labels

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
    assert Check.SEVERAL_EMBRYOS in segment(np.hstack([IMAGE, IMAGE[::-1]])).failed
    for columns in (70, 100):
        assert Check.CUT in segment(IMAGE[:, columns:]).failed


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
    heat = input_heat(blastonb.load_model(), IMAGE, shown=result.view)["Class-Conv"][COMPONENTS.index(ICM)]
    icm = result.view.logits.argmax(dim=0).numpy() == ICM
    assert heat[icm].mean() > 3 * heat[~icm].mean()


def test_the_recorded_robustness(root):
    assert weights_path("default").stat().st_size < 12e6
    table = summarise(pd.read_csv(weights_path("default").with_name("robustness.csv")))
    assert table.change.min() > -1.5 and not table.wrong_and_ok.any() and table.ok[0] >= 31
    assert (
        f"{table.ok[0]} of the {table.images[0]} test images are `ok`"
        in (root / "docs/models.md").read_text()
    )


def test_most_test_images_are_ok(real_samples):
    statuses = [blastonb.segment(sample.image).status for sample in with_role(real_samples, "test")]
    assert statuses.count("ok") >= 31


@pytest.mark.parametrize("name", DISTURBANCES)
def test_robustness_on_four_real_images(real_samples, name):
    """The worst disturbance, the blur, measures 86.1."""
    pairs = [disturb(name, sample.image, sample.labels) for sample in with_role(real_samples, "test")[::9]]
    matrices = [confusion(truth, blastonb.segment(image).labels) for image, truth in pairs]
    assert mean_jaccard(np.stack(matrices)) > 85.9


def test_real_embryos_that_are_cut(real_samples):
    for sample in with_role(real_samples, "tune")[:8]:
        columns = np.flatnonzero(sample.labels.any(axis=0))
        assert Check.CUT in blastonb.segment(sample.image[:, columns[len(columns) // 6] :], fast=True).failed


def test_real_embryos_with_their_cavity_filled(real_samples):
    for sample in with_role(real_samples, "tune")[:4]:
        pair = (resize(sample.image, 340)[0, 0].numpy(), resize_labels(sample.labels, 340)[0, 0].numpy())
        filled = without_cavity(pair, np.random.default_rng(0))[0]
        assert Check.NO_CAVITY in blastonb.segment(filled.clip(0, 1), fast=True).failed


def test_no_seam_at_nine_o_clock():
    """Across the cut, the scores change no more from row to row than they do on the opposite side."""
    steps = [
        blastonb.segment(phantom(seed)[0], fast=True).view.logits.diff(dim=1)[:, 127].abs()
        for seed in range(4)
    ]
    left, right = (torch.stack(steps)[..., part].mean() for part in (slice(10, 100), slice(156, 246)))
    assert left < 1.5 * right


def test_grad_cam_has_no_heat_for_a_class_that_the_result_lacks():
    view = blastonb.segment(IMAGE).view
    without = view._replace(labels=np.where(view.labels == ICM, BL, view.labels))
    for maps in input_heat(blastonb.load_model(), IMAGE, shown=without).values():
        assert not maps[COMPONENTS.index(ICM)].any() and maps[COMPONENTS.index(BL)].max() == 1


def shrunk(sample, share):
    """All within the zona is made smaller, and the gap is filled with the medium's grey."""
    inside = sample.labels > ZP
    centre = np.array(ndimage.center_of_mass(inside))
    move = partial(ndimage.affine_transform, matrix=np.eye(2) / share, offset=centre - centre / share)
    body = move(sample.labels * inside, order=0)
    emptied = np.where(inside, np.median(sample.image[sample.labels == BG]), sample.image)
    return np.where(body > ZP, move(sample.image, order=1), emptied), np.where(inside, body, sample.labels)


def test_real_embryos_that_are_made_to_collapse(real_samples):
    images, truths = zip(
        *(shrunk(sample, 0.8) for sample in with_role(real_samples, "test")[::3]), strict=True
    )
    results = [blastonb.segment(image) for image in images]
    assert {result.status for result in results} == {"review"}
    assert [result.stage for result in results].count("collapsed") >= 11  # of 12
    assert mean_jaccard(np.stack([confusion(t, r.labels) for t, r in zip(truths, results, strict=True)])) > 87


def test_real_embryos_that_are_made_to_hatch(real_samples):
    """A few hernias are missed, mostly blurred ones. The model card says so."""
    right = []
    for seed, pair in enumerate(CutOuts(with_role(real_samples, "test"), 256).pairs[256]):
        light, truth = (hatching if seed % 3 else hatched)(pair, np.random.default_rng(seed))
        result, body = blastonb.segment((0.5 * light).clip(0, 1)), (truth > ZP).sum()
        right.append(result.stage == "hatching" and abs((result.labels > ZP).sum() / body - 1) < 0.05)
        assert seed % 3 or (right[-1] and result.masks["zp"].sum() < 0.01 * body)
    assert sum(right) >= 34  # of 35


@pytest.mark.parametrize(("change", "stage"), [(hatching, "hatching"), (with_loose_cells, "blastocyst")])
def test_hernias_are_told_from_loose_cells(real_samples, change, stage):
    pairs = CutOuts(with_role(real_samples, "tune"), 256).pairs[256]
    lights = (change(pair, np.random.default_rng(seed))[0] for seed, pair in enumerate(pairs))
    assert np.mean([blastonb.segment((0.5 * light).clip(0, 1)).stage == stage for light in lights]) > 0.9


def test_blurred_real_embryos_are_out_of_focus(real_samples):
    for sample in with_role(real_samples, "tune")[:8]:
        assert Check.OUT_OF_FOCUS in blastonb.segment(ndimage.gaussian_filter(sample.image, 4)).failed
