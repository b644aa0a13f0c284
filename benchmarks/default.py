"""Time each model's whole prediction beside two plain forward passes. For an idle Linux machine."""

import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import pandas as pd
import torch
from speed import seconds

from blastonb.inference.segmentation import Segmenter
from blastonb.networks.massnet import MASSNet
from blastonb.networks.process import tune_process
from blastonb.networks.weights import load_model
from blastonb.phantom import phantom


def unet() -> torch.nn.Module:
    import segmentation_models_pytorch as smp

    return smp.Unet("resnet34", encoder_weights=None, in_channels=1, classes=5)


def forward(network: Callable[[], torch.nn.Module], side: int) -> float:
    with torch.no_grad():
        return seconds(partial(network().eval(), torch.rand(1, 1, side, side)), 5)


def whole(model: str, fast: bool = False, exact: bool = False) -> float:
    tune_process(training=False)
    return seconds(partial(Segmenter(load_model(model), "cpu", exact), phantom(0)[0], fast), 15)


TASKS = {
    "MASS-Net, one plain pass at 400 px": partial(forward, MASSNet, 400),
    "ResNet-34 U-Net, one plain pass at 384 px": partial(forward, unet, 384),
    "default": partial(whole, "default"),
    "default, float32": partial(whole, "default", exact=True),
    "default, --fast": partial(whole, "default", fast=True),
    "massnet": partial(whole, "massnet"),
    "ecsnet": partial(whole, "ecsnet"),
    "massnet-paper": partial(whole, "massnet-paper"),
    "ecsnet-paper": partial(whole, "ecsnet-paper"),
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
