"""Time the default model's whole prediction beside two plain forward passes. For an idle Linux machine."""

import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import pandas as pd
import torch
from speed import seconds

from blastonb.inference.segmentation import Segmenter
from blastonb.networks.hardware import tune_process
from blastonb.networks.weights import load_model
from blastonb.phantom import phantom


def unet() -> torch.nn.Module:
    import segmentation_models_pytorch as smp

    return smp.Unet("resnet34", encoder_weights=None, in_channels=1, classes=5)


def forward(network: Callable[[], torch.nn.Module], side: int) -> float:
    with torch.no_grad():
        return seconds(partial(network().eval(), torch.rand(1, 1, side, side)), 9)


def whole(fast: bool, exact: bool) -> float:
    tune_process(training=False)
    return seconds(partial(Segmenter(load_model(), "cpu", exact), phantom(0)[0], fast), 25)


TASKS = {
    "MASS-Net, one plain pass at 400 px": partial(forward, partial(load_model, "massnet"), 400),
    "ResNet-34 U-Net, one plain pass at 384 px": partial(forward, unet, 384),
    "default": partial(whole, fast=False, exact=False),
    "default, float32": partial(whole, fast=False, exact=True),
    "--fast": partial(whole, fast=True, exact=False),
    "--fast, float32": partial(whole, fast=True, exact=True),
}


def measure(task: str) -> tuple[str, float, float]:
    return task, 1000 * TASKS[task](), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main() -> None:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:  # for its own peak
        table = pd.DataFrame(pool.map(measure, [*TASKS] * 3), columns=["Task", "ms", "Peak memory (GB)"])
    table = table.groupby("Task", sort=False, as_index=False).median()
    table["Times as fast"] = table["ms"][0] / table["ms"]
    print(table.to_markdown(index=False, floatfmt=("", ".0f", ".2f", ".1f")))


if __name__ == "__main__":
    main()
