"""Time a rerun that has nothing to do, and the opening of its report, for a results folder of 50,000 rows.

Fifty phantoms are segmented, and each result is copied for 5 planes and 200 times. It needs
Chromium, and an idle Linux machine.
"""

import json
import shutil
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from folder import COMMAND, timed
from PIL import Image
from playwright.sync_api import sync_playwright

from blastonb.io.layout import RECEIPT
from blastonb.labels import to_8bit
from blastonb.phantom import phantom

SEGMENT = [COMMAND, "segment", "in", "--out", "out", "--names", "{embryo}/F{plane}/{time}.jpg"]


def fill(top: Path) -> None:
    for embryo in range(50):
        (image := top / f"in/{embryo}/F0/0.jpg").parent.mkdir(parents=True)
        Image.fromarray(to_8bit(phantom(embryo)[0])).save(image, quality=90)
    timed(*SEGMENT, folder=str(top))
    for embryo in range(50):
        image, result = top / f"in/{embryo}/F0/0.jpg", top / f"out/{embryo}/F0/0"
        receipt, files = json.loads((result / RECEIPT).read_bytes()), list(result.glob("[!.]*"))
        for plane, moment in list(product(range(5), range(200)))[1:]:
            name, place = (
                f"{embryo}/F{plane}/{moment}",
                {"embryo": str(embryo), "plane": plane, "time": moment},
            )
            (top / "in" / name).parent.mkdir(exist_ok=True)
            (top / f"in/{name}.jpg").hardlink_to(image)
            (folder := top / "out" / name).mkdir(parents=True)
            for file in files:
                (folder / file.name).hardlink_to(file)
            own = {"name": f"{name}.jpg", "folder": name, "fields": place, "position": place}
            (folder / RECEIPT).write_text(json.dumps(receipt | own))


def main() -> None:
    with TemporaryDirectory() as folder:
        fill(Path(folder))
        print(f"A rerun: {timed(*SEGMENT, folder=folder)}")
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            start = time.perf_counter()
            page.goto(Path(folder, "out/report.html").as_uri())
            print(f"The report: {page.inner_text('#summary')} {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
