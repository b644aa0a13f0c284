"""Each loss, against a calculation by hand and against MONAI and scikit-learn."""

from math import isclose, log

import torch
from monai import losses as monai
from sklearn.metrics import log_loss
from sklearn.utils.class_weight import compute_sample_weight

from blastonb.runs.losses import (
    LOSSES,
    dice,
    dice_and_cross_entropy,
    focal,
    generalised_dice,
    tversky,
    weighted_cross_entropy,
)

# Three pixels and two classes. The second case adds a class that is predicted a little but absent.
truth = torch.tensor([[[0, 0, 1]]])
small = torch.tensor([[0.8, 0.6, 0.3], [0.2, 0.4, 0.7]]).log().view(1, 2, 1, 3)
absent = torch.tensor([[0.8, 0.6, 0.3], [0.1, 0.3, 0.5], [0.1, 0.1, 0.2]]).log().view(1, 3, 1, 3)


def same(ours, expected):
    assert isclose(ours, expected, rel_tol=1e-4), (ours, expected)


def test_tversky_by_hand():
    # Class 0: TP 1.4, FP 0.3, FN 0.6. Class 1: TP 0.7, FP 0.6, FN 0.3.
    same(tversky(small, truth), 1 - (1.4 / 1.91 + 0.7 / 1.09) / 2)
    same(dice(small, truth), 1 - (2.8 / 3.7 + 1.4 / 2.3) / 2)
    # Now class 1 has TP 0.5, FP 0.4, FN 0.5, and the absent class has no hits.
    same(tversky(absent, truth), 1 - (1.4 / 1.91 + 0.5 / 0.97 + 0) / 3)
    same(dice(absent, truth), 1 - (2.8 / 3.7 + 1.0 / 1.9 + 0) / 3)


def test_generalised_dice_by_hand():
    # The weights are 1/4 and 1. The sums of P squared are 1.09 and 0.69.
    same(generalised_dice(small, truth), 1 - 2 * (1.4 / 4 + 0.7) / (3.09 / 4 + 1.69))
    same(generalised_dice(absent, truth), 1 - 2 * (1.4 / 4 + 0.5) / (3.09 / 4 + 1.35 + 0.06))


def test_pixel_losses_by_hand():
    for logits, last in [(small, 0.7), (absent, 0.5)]:
        same(weighted_cross_entropy(logits, truth), -((log(0.8) + log(0.6)) / 2 + log(last)) / 2)
        same(focal(logits, truth), -(0.04 * log(0.8) + 0.16 * log(0.6) + (1 - last) ** 2 * log(last)) / 3)


def test_second_opinion():
    """MONAI's generalised Dice does not square P, so that comparison uses certain predictions."""
    torch.manual_seed(0)
    logits = torch.randn(3, 5, 16, 16)
    options = {"softmax": True, "to_onehot_y": True, "batch": True, "smooth_nr": 1e-12, "smooth_dr": 1e-12}
    for present in (5, 4):
        labels = (torch.rand(3, 16, 16) ** 2 * present).long()
        target, flat, certain = labels[:, None], labels.flatten(), logits * 1e6
        same(tversky(logits, labels), monai.TverskyLoss(alpha=0.3, beta=0.7, **options)(logits, target))
        same(dice(logits, labels), monai.DiceLoss(**options)(logits, target))
        same(generalised_dice(certain, labels), monai.GeneralizedDiceLoss(**options)(certain, target))
        same(dice_and_cross_entropy(logits, labels), monai.DiceCELoss(**options)(logits, target))
        same(focal(logits, labels), 5 * monai.FocalLoss(to_onehot_y=True, use_softmax=True)(logits, target))
        rows, weights = (
            logits.double().softmax(1).movedim(1, -1).reshape(-1, 5),
            compute_sample_weight("balanced", flat),
        )
        same(
            weighted_cross_entropy(logits, labels),
            log_loss(flat, rows, sample_weight=weights, labels=range(5)),
        )

        for loss in LOSSES.values():
            (gradient,) = torch.autograd.grad(loss(x := logits.clone().requires_grad_(), labels), x)
            assert gradient.isfinite().all() and gradient.any()
