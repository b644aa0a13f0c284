"""Time `blastonb segment` on folders of phantoms, with its peak memory. For an idle Linux machine.

Usage: python benchmarks/folder.py [CHECKOUT], where CHECKOUT holds another version to time beside this one.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from blastonb.labels import to_8bit
from blastonb.phantom import phantom

COMMAND = "from blastonb.cli import main; main()"


def timed(code: str, *words: str, folder: str = ".", checkout: str = "") -> str:
    environment = os.environ | ({"PYTHONPATH": str(Path(checkout).resolve())} if checkout else {})
    start, quiet = time.perf_counter(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-c", code, *words], cwd=folder, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(words) or code} failed")
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB"


def main(*checkouts: str) -> None:
    pictures = [Image.fromarray(to_8bit(phantom(seed)[0])) for seed in range(10)]
    print(f"import torch alone: {timed('import torch')}")
    for count, size in [(1, (416, 384)), (400, (500, 500)), (1, (10_000, 9_000))]:
        with TemporaryDirectory() as folder:
            Path(folder, "in").mkdir()
            for i in range(count):
                pictures[i % len(pictures)].resize(size).save(Path(folder, "in", f"{i}.jpg"), quality=90)
            for i, checkout in enumerate(["", *checkouts]):
                took = timed(COMMAND, "segment", "in", "--out", f"out{i}", folder=folder, checkout=checkout)
                print(f"{count} of {size}, {checkout or 'this version'}: {took}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
