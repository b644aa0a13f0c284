"""`blastonb reproduce`, through papermill."""

import re
from pathlib import Path

import pandas as pd
from PIL import Image

from blastonb.settings import Experiments

OUTPUTS = [
    f"{paper}/{name}"
    for paper, figures in [("massnet", 8), ("ecsnet", 6)]
    for name in [*(f"fig{i + 1}.png" for i in range(figures)), *(f"table{i + 1}.csv" for i in range(3))]
]


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.*"))


def test_committed_figures_are_current(cli, root, monkeypatch):
    """Also where Jupyter knows another python3, and the folder for temporary files has a long name."""
    (kernel := Path("jupyter/kernels/python3")).mkdir(parents=True)
    (kernel / "kernel.json").write_text('{"argv": ["false"], "display_name": "other", "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(Path("jupyter").resolve()))
    (long := Path("t" * 120).resolve()).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(long))
    assert cli("reproduce").exit_code == 0
    built, index = files("figures"), Path("figures/index.md").read_text(encoding="utf-8")
    assert len(OUTPUTS) == 20 and all(name in built and name in index for name in OUTPUTS)
    assert built == [name for name in files(root / "figures") if not name.endswith((".pdf", ".tex"))]
    for name in built:
        if not name.endswith(".png"):  # pixels differ between machines, also those within the page
            fresh, committed = (
                re.sub(rb'src="data:.+?"', b"", (f / name).read_bytes())
                for f in (Path("figures"), root / "figures")
            )
            assert fresh == committed, f"{name} is stale"
    assert "synthetic" in index and "test image." not in index and "smoke" not in index


def test_smoke_retrains_every_run(cli):
    result = cli("reproduce", "--retrain", "--profile", "smoke", "--data", "phantoms", "--for-print")
    assert result.exit_code == 0 and result.output.count("record agrees") == 5
    assert not Path("figures").exists() and Path("local-figures/.gitignore").read_text() == "*\n"
    for_print = [name.replace(".png", ".pdf").replace(".csv", ".tex") for name in OUTPUTS]
    assert {*OUTPUTS, *for_print} <= set(files("local-figures"))

    names = ["massnet/table2", "massnet/table3", "ecsnet/table3"]
    ours = pd.concat(pd.read_csv(f"local-figures/{name}.csv") for name in names).query("source == 'ours'")
    assert set(ours.profile) == {"smoke"} and set(ours.run) == set(Experiments().tabled_runs())
    assert ours.note.str.contains("synthetic").all()
    assert pd.read_csv("local-figures/claims/table1.csv").ours.notna().all()


def test_with_the_real_data(cli, real_data, root):
    result = cli("reproduce", "--data", real_data)
    assert result.exit_code == 0 and result.output.count("record agrees") == 5
    assert not Path("figures").exists() and Path("local-figures/.gitignore").exists()
    assert (
        "Best test image; Median test image; Worst test image" in Path("local-figures/index.md").read_text()
    )
    assert Image.open("local-figures/massnet/fig6.png").width > 1000

    for table, column in [("table1", "icc"), ("table2", "predicted_test")]:  # measured again, from the images
        fresh, committed = (
            pd.read_csv(f"{f}/measurements/{table}.csv") for f in ("local-figures", root / "figures")
        )
        assert (fresh[column] - committed[column]).abs().max() < 0.03
    zona = fresh.set_index("measurement").loc["zp_thickness_px"]
    assert zona.annotated_all < -0.7 and zona.predicted_test < -0.6
