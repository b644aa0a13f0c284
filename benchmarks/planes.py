"""Time `segment_files` with and without `best_planes`, on copies of the sample's stacks of seven planes.

Usage: python benchmarks/planes.py [TIMES], where each of the three embryos gets TIMES stacks.
"""

import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import blastonb
from blastonb.networks.process import tune_process

NAMES = "{embryo}/F{plane}/{time}.jpg"


def export(folder: Path, times: int) -> None:
    for image in blastonb.sample().glob("*/*.jpg"):
        plane = folder / image.parent.name / image.stem
        plane.mkdir(parents=True)
        for moment in range(times):
            shutil.copy(image, plane / f"{moment}.jpg")


def cost(images: Path, out: Path, best_planes: bool) -> dict[str, float]:
    start, start_of_work = time.perf_counter(), time.process_time()
    blastonb.segment_files(images, out, names=NAMES, best_planes=best_planes)
    return {
        "seconds": time.perf_counter() - start,
        "processor seconds": time.process_time() - start_of_work,
        "MB": sum(path.stat().st_size for path in out.rglob("*") if path.is_file()) / 1e6,
    }


def main(times: str = "30") -> None:
    tune_process(training=False)
    with TemporaryDirectory() as temporary:
        top = Path(temporary)
        export(top / "first", 1)
        cost(top / "first", top / "warm", best_planes=True)  # loads the libraries and the model
        export(top / "in", int(times))
        whole, best = cost(top / "in", top / "whole", False), cost(top / "in", top / "best", True)
    for unit, all_planes in whole.items():
        ratio = all_planes / best[unit]
        print(f"{unit}: {all_planes:.1f} for all planes, {best[unit]:.1f} for the best, {ratio:.2f} to 1")


if __name__ == "__main__":
    main(*sys.argv[1:])
