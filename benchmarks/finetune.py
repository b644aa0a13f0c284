"""Fine-tune the default model on 20 images in a simulated dark field, and score it on the test images.

Usage: python benchmarks/finetune.py BlastsOnline.zip OUT
"""

import sys
from dataclasses import replace
from pathlib import Path

from scipy import ndimage

from blastonb.dataset import Sample, load_dataset, with_role
from blastonb.metrics import mean_jaccard
from blastonb.networks.process import tune_process
from blastonb.networks.weights import weights_path
from blastonb.records import load_record
from blastonb.runs import train_run
from blastonb.settings import Experiments


def dark_field(sample: Sample) -> Sample:
    """Edges shine, whichever way they slope, and all that is even is black."""
    return replace(sample, image=(12 * ndimage.gaussian_gradient_magnitude(sample.image, 1)).clip(0, 1))


def main(data: str, out: str) -> None:
    tune_process()
    samples = load_dataset(data)
    chosen = [*with_role(samples, "train")[::9], *with_role(samples, "test")]
    record = train_run(Experiments().settings("finetune", "cpu"), [*map(dark_field, chosen)], Path(out))
    scores = {
        "unchanged images": load_record(weights_path("default").parent).matrices,
        "dark field, before": record.summed("before"),
        f"dark field, after {record.facts['data']['trained']} images": record.matrices,
    }
    for name, matrices in scores.items():
        print(f"{name}: {mean_jaccard(matrices):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
