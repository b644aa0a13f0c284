"""Time the other commands and the public functions, on small and large inputs. For an idle Linux machine."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from folder import COMMAND, timed
from PIL import Image

import blastonb
from blastonb.labels import label_image, to_8bit
from blastonb.phantom import phantom

INPUTS = {"small": (4, (416, 384), (416, 384)), "large": (60, (1280, 1024), (4000, 3000))}


def make(folder: Path, count: int, size: tuple[int, int], single: tuple[int, int]) -> None:
    "A folder of `count` labelled images of one `size`, and a `single` image."
    for part in ("images", "labels"):
        (folder / part).mkdir(parents=True)
    for i in range(count):
        image, labels = phantom(i, (192, 208))
        Image.fromarray(to_8bit(image)).resize(size).save(folder / f"images/{i}.jpg", quality=90)
        label_image(labels).resize(size).save(folder / f"labels/{i}.png")
    Image.fromarray(to_8bit(phantom(99)[0])).resize(single).save(folder / "one.jpg", quality=90)


def functions(folder: Path) -> dict[str, Callable[[], object]]:
    result = blastonb.segment(one := folder / "one.jpg")
    return {
        "segment": partial(blastonb.segment, one),
        "result.save": partial(result.save, folder / "saved"),
        "result.probabilities": lambda: result.probabilities,
        "measure_labels": partial(blastonb.measure_labels, result.labels),
        "grad_cam": partial(blastonb.grad_cam, one),
        "segment_files": partial(blastonb.segment_files, folder / "images", folder / "results"),
        "explore": partial(blastonb.explore, folder / "images"),
        "evaluate": partial(blastonb.evaluate, "default", folder),
        "BlastocystDataset": lambda: list(blastonb.BlastocystDataset(folder, "train", 256)),
        "load_model": blastonb.load_model,
        "load_record": partial(blastonb.load_record, "default"),
    }


def once(function: Callable[[], object]) -> str:
    start = time.perf_counter()
    function()
    return f"{time.perf_counter() - start:.2f} s"


def main() -> None:
    print(f"import torch alone: {timed('import torch')}")
    table: dict[str, dict[str, str]] = {kind: {} for kind in INPUTS}
    with TemporaryDirectory() as root:
        for kind, sizes in INPUTS.items():  # commands first, or their peak memory would be this process's
            make(folder := Path(root, kind), *sizes)
            commands = ["explain one.jpg --out maps", "evaluate --data ."]
            commands += ["train finetune --profile smoke --data . --out run"]
            commands += ["export --out model.onnx", "reproduce"] * (kind == "small")
            for words in map(str.split, commands):
                table[kind][f"blastonb {words[0]}"] = timed(COMMAND, *words, folder=str(folder))
        for kind in INPUTS:
            table[kind] |= {name: once(function) for name, function in functions(Path(root, kind)).items()}
    print(pd.DataFrame(table).fillna("").to_markdown())


if __name__ == "__main__":
    main()
