"""Time `blastonb segment` on 200 and on 2,000 phantoms, with its peak memory. For an idle Linux machine."""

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
    for count in (200, 2000):
        with TemporaryDirectory() as folder:
            for i in range(count):
                pictures[i % len(pictures)].save(Path(folder, f"{i}.bmp"))
            command = [str(Path(sys.executable).with_name("blastonb")), "segment", ".", "--out", "out"]
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
            if status:
                sys.exit("blastonb segment failed")
            print(
                f"{count} images: {time.perf_counter() - start:.0f} s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB"
            )


if __name__ == "__main__":
    main()
