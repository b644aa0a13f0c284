"""Time the training step and prediction, tuned and in plain float32 PyTorch. Run on an idle machine."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import median

import pandas as pd
import torch

from blastonb.inference.segmentation import Segmenter
from blastonb.networks.modes import Mode, best_mode
from blastonb.networks.process import tune_process
from blastonb.networks.weights import load_model
from blastonb.runs.fit import loss_of, make_optimiser
from blastonb.runs.loop import train_step
from blastonb.runs.trainer import environment
from blastonb.settings import Experiments

CPU = torch.device("cpu")


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(2 + repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times[2:])


def measure(network: str, tuned: bool) -> dict[str, float]:
    """Milliseconds for one image, by task."""
    if tuned:
        tune_process()
    settings = Experiments().settings(network, "cpu")
    size, batch = settings.size, settings.batch

    mode = best_mode(CPU, training=True) if tuned else Mode()
    model = mode.prepare(load_model(network)).train()
    optimiser, loss = make_optimiser(model, settings), loss_of(settings)
    x, y = torch.rand(batch, 1, size, size), torch.randint(5, (batch, size, size))
    times = {
        f"train, {size} px": seconds(
            lambda: train_step(partial(mode.forward, model), optimiser, x, y, loss, settings.clip), 5
        )
        / batch
    }

    mode = best_mode(CPU, training=False) if tuned else Mode()
    model = Segmenter(load_model(network), "cpu").model if tuned else load_model(network)
    with torch.no_grad():
        for side in (size, 400):
            image = torch.rand(1, 1, side, side)
            times[f"predict, {side} px"] = seconds(lambda image=image: mode.forward(model, image), 7)
    return {task: 1000 * value for task, value in times.items()}


def main() -> None:
    rows = []
    # A new process for each measurement, because tune_process cannot be undone.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for network in ("massnet", "ecsnet"):
            plain, tuned = (pool.submit(measure, network, on).result() for on in (False, True))
            rows += [(network, task, plain[task], tuned[task], plain[task] / tuned[task]) for task in plain]
    print(environment(CPU, best_mode(CPU, training=True)))
    table = pd.DataFrame(rows, columns=["Network", "Task", "Plain (ms)", "Tuned (ms)", "Times as fast"])
    print(table.to_markdown(index=False, floatfmt=("", "", ".0f", ".0f", ".1f")))


if __name__ == "__main__":
    main()
