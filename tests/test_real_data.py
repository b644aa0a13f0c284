"""Checks on the papers' data set. They run when BLASTONB_DATA is set."""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter
from torch import nn

import blastonb
from blastonb.analysis.checks import Check
from blastonb.analysis.review import review
from blastonb.dataset import load_dataset, with_role
from blastonb.dataset.digests import digest
from blastonb.inference.segmentation import Segmenter, segmenter_for
from blastonb.io.plausibility import impossible
from blastonb.labels import BL
from blastonb.metrics import confusion, mean_jaccard
from blastonb.networks.weights import weights_path


def test_labels(real_samples):
    counts = np.stack([np.bincount(sample.labels.ravel(), minlength=5) for sample in real_samples])
    assert not any(impossible(sample.labels) for sample in real_samples)
    assert len(counts) == 235 and counts[:, BL].min() > 0
    assert 100 * counts.sum(axis=0) / counts.sum() == pytest.approx([42, 15, 11, 8, 25], abs=1.5)


def test_the_digest_is_the_same_on_every_processor(real_samples):
    assert (
        digest(real_samples) == blastonb.load_record(weights_path("default").parent).facts["data"]["sha256"]
    )


def test_no_image_is_in_the_split_twice(real_samples):
    assert len({sample.image.tobytes() for sample in real_samples}) == len(real_samples)


def test_an_unpacked_folder_reads_like_the_zip(real_data, real_samples):
    if not zipfile.is_zipfile(real_data):
        pytest.skip("BLASTONB_DATA is already a folder")
    shutil.unpack_archive(real_data, "some/where")
    image = next(Path("some").rglob("Images/*"))
    shutil.copy(image, image.with_name("not in the split.BMP"))
    assert digest(load_dataset("some")) == digest(real_samples)


def test_annotations_pass_the_review(real_samples):
    samples = with_role(real_samples, "train", "tune")
    assert np.mean([not review(sample.image, sample.labels, 1).failed for sample in samples]) > 0.95


@pytest.mark.parametrize("model", ["massnet", "ecsnet"])
def test_familiar_images_are_ok_and_blurred_ones_are_not(real_samples, model):
    images = [sample.image for sample in with_role(real_samples, "tune")]
    assert np.mean([blastonb.segment(image, model).status == "ok" for image in images]) > 0.8
    for image in images[:5]:
        failed = blastonb.segment(gaussian_filter(image, 3), model).failed
        assert Check.BLURRED in failed or Check.OUT_OF_FOCUS in failed


# Each is the score that was measured, less the 0.2 by which a number format may move it.
# `ecsnet` missed its target of 85.0.
FLOORS = {"default": 86.2, "massnet": 84.8, "ecsnet": 83.6, "massnet-paper": 76.6, "ecsnet-paper": 81.2}


@pytest.mark.parametrize("model", FLOORS)
def test_the_tuned_path_scores_as_recorded(real_samples, model):
    samples = with_role(real_samples, "test")
    matrices = np.stack([confusion(s.labels, blastonb.segment(s.image, model).labels) for s in samples])
    record = blastonb.load_record(weights_path(model).parent)
    assert mean_jaccard(matrices) == pytest.approx(mean_jaccard(record.matrices), abs=0.2)
    assert mean_jaccard(matrices) > FLOORS[model]


@pytest.mark.parametrize("model", ["default", "massnet", "ecsnet"])
def test_reduced_precision_agrees_with_float32(real_samples, model):
    if not segmenter_for(model).mode.bfloat16:
        pytest.skip("this device predicts in float32 anyway")
    exact = Segmenter(blastonb.load_model(model), exact=True)
    images = [sample.image for sample in with_role(real_samples, "tune")[:8]]
    agreements = [(blastonb.segment(x, model).labels == exact(x).labels).mean() for x in images]
    assert np.mean(agreements) > 0.998 and min(agreements) > 0.993


def test_compare_lists_the_packaged_rivals_as_the_claims_do(real_data, root):
    table = blastonb.compare(nn.Conv2d(1, 5, 1), real_data, "mine").set_index("method")
    assert not Path("mine/shared-massnet").exists() and table.verdict["Conv2d"] == "worse"
    networks = pd.read_csv(root / "figures/claims/table2.csv", index_col="method")
    assert table["mean"].drop("Conv2d").to_dict() == networks["mean"].to_dict()
    gaps = table["mean"] - table["mean"]["MASS-Net"]
    assert (gaps - table.difference).abs().max() < 0.02
