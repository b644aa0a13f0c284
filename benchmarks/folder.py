"""Time `blastonb segment` on folders of phantoms, with its peak memory. For an idle Linux machine."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from blastonb.labels import to_8bit
from blastonb.phantom import phantom


def main() -> None:
    pictures = [Image.fromarray(to_8bit(phantom(seed)[0])) for seed in range(10)]
    for count, size in [(1, (416, 384)), (200, (416, 384)), (1, (10_000, 9_000))]:
        with TemporaryDirectory() as folder:
            for i in range(count):
                pictures[i % len(pictures)].resize(size).save(Path(folder, f"{i}.bmp"))
            command = [str(Path(sys.executable).with_name("blastonb")), "segment", ".", "--out", "out"]
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
            gigabytes = usage.ru_maxrss * 1024 / 1e9
            if status:
                sys.exit("blastonb segment failed")
            print(f"{count} of {size}: {time.perf_counter() - start:.1f} s, {gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
