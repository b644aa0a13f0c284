"""Check an installed blastonb: its command segments two phantoms in the current folder."""

import subprocess
from pathlib import Path

import pandas as pd
from PIL import Image

from blastonb.labels import to_8bit
from blastonb.phantom import phantom

Path("day 5").mkdir()
for seed, name in enumerate(["first.png", "étude.tif"]):
    image, _ = phantom(seed)
    Image.fromarray(to_8bit(image)).save(Path("day 5", name))

subprocess.run(["blastonb", "segment", "day 5", "--out", "results"], check=True)

table = pd.read_csv("results/measurements.csv")
assert list(table.status) == ["ok", "ok"], table.reason
assert all(Path("results", labels).exists() for labels in table.labels)
assert Path("results/report.html").exists()
