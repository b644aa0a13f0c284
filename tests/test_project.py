"""What is committed agrees with its sources."""

import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import nbformat
import papermill
import pytest
from safetensors import safe_open

import blastonb
from blastonb.files import asset
from blastonb.metrics import mean_jaccard
from blastonb.networks.weights import weights_path
from blastonb.records import PACKAGED_MODELS
from blastonb.settings import Experiments
from blastonb.tables import describe_budget
from blastonb.tables.readme import with_current_tables

RECORDS = sorted(path.parent for path in asset("runs").glob("*/*/record.json"))


def modules(folder):
    return {path.relative_to(folder): path.read_text(encoding="utf-8") for path in folder.rglob("*.py")}


def test_the_package_is_the_notebooks_export(root):
    """Exporting into an empty folder also finds a module whose notebook is gone."""
    shutil.copytree(root / "nbs", "nbs")
    shutil.copy(root / "pyproject.toml", ".")
    Path("blastonb").mkdir()
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], check=True)
    assert modules(Path("blastonb")) == modules(root / "blastonb"), "run `make export`"


def test_version(root):
    assert tomllib.loads((root / "pyproject.toml").read_text())["project"]["version"] == blastonb.__version__


@pytest.mark.parametrize("folder", RECORDS, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_packaged_records_are_of_the_declared_runs(folder):
    record = blastonb.load_record(folder)
    assert record.settings == Experiments().settings(folder.name, folder.parent.name)
    assert record.settings.profile != "smoke" and not record.facts["data"]["synthetic"]
    assert record.facts["data"]["sha256"] == blastonb.load_record(RECORDS[0]).facts["data"]["sha256"]


def test_every_row_has_a_run_that_trained():
    for run in Experiments().tabled_runs():
        assert mean_jaccard(blastonb.load_record(asset("runs/cpu") / run).matrices) > 70, run


@pytest.mark.parametrize("name", ["massnet", "ecsnet"])
def test_the_papers_runs_are_whole_and_the_better_weights_have_the_name(name):
    record, card = blastonb.load_record(f"{name}-paper"), blastonb.load_model(f"{name}-paper").card
    assert list(record.log.step) == list(range(1, Experiments().settings(name, "paper").steps + 1))
    assert (record.facts["data"]["trained"], len(card.learned), card.input_size) == (200, 200, 400)
    assert mean_jaccard(record.matrices) < mean_jaccard(blastonb.load_record(name).matrices)


@pytest.mark.parametrize("run", ["tuned-massnet", "tuned-ecsnet"])
def test_a_tuned_run_is_the_same_on_both_profiles(run):
    reduced, full = (Experiments().settings(run, profile) for profile in ("cpu", "paper"))
    assert replace(full, profile="cpu") == reduced and describe_budget(full) == describe_budget(reduced)
    assert describe_budget(replace(full, run="my-copy")).startswith("reduced budget")


@pytest.mark.parametrize("profile", ["cpu", "paper"])
def test_compared_runs_differ_only_in_method_and_seed(profile):
    runs = [Experiments().settings(run, profile) for run in Experiments().tabled_runs()]
    neutral = {"run": "", "network": "", "loss": "", "pretrained": False, "seed": 0}
    runs = [run for run in runs if (run.network, profile) != ("ecsnet", "paper")]  # it has its own paper's
    first, *others = (replace(run, **neutral) for run in runs if run.budget == "shared")
    assert others and all(other == first for other in others)


@pytest.mark.parametrize("name", PACKAGED_MODELS)
def test_weights_and_record_belong_together(name):
    record = blastonb.load_record(weights_path(name).parent)
    with safe_open(weights_path(name), "pt") as file:
        assert record.facts["weights_sha256"] in file.metadata()["blastonb"]


def test_the_readme_tables_are_current(root):
    readme = (root / "README.md").read_text(encoding="utf-8")
    assert readme == with_current_tables(readme), "run `make figures`"


def test_the_manual_quotes_the_fine_tuning_record(root):
    record = blastonb.load_record(root / "benchmarks/finetune-record")
    clean = blastonb.load_record(weights_path("default").parent).matrices
    manual = (root / "docs/own-data.md").read_text(encoding="utf-8")
    for matrices in (clean, record.summed("before"), record.matrices):
        assert f"| {mean_jaccard(matrices):.1f} |" in manual


def test_no_prose_is_lost_on_the_site(root):
    """nbdev keeps only the title and the quoted line of a notebook's first cell."""
    for path in (root / "nbs").rglob("*.ipynb"):
        first = nbformat.read(path, 4).cells[0].source
        assert all(line.startswith(("# ", "> ")) for line in first.splitlines() if line), path


def test_links_between_pages(root):
    pages = [root / "README.md", *(root / "docs").glob("*.md"), *(root / "nbs").rglob("*.ipynb")]
    for page in pages:
        for target in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page, target)


def test_notebooks_read_alike_in_jupyterlab_and_on_the_site(root):
    """JupyterLab keeps the capitals of a heading's id, and does not know Quarto's `echo`."""
    for page in [root / "README.md", *(root / "docs").glob("*.md"), *(root / "nbs").rglob("*.ipynb")]:
        assert not re.search(r"\]\([\w./-]+\.ipynb#", page.read_text(encoding="utf-8")), page
    for path in (root / "nbs").rglob("*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            folded = cell.metadata.get("jupyter", {}).get("source_hidden", False)
            assert folded == cell.source.startswith("#| echo: false"), (path, cell.id)


def test_the_figures_stay_small(root):
    kept = [path for path in (root / "figures").rglob("*.*") if path.suffix not in (".pdf", ".tex")]
    assert sum(path.stat().st_size for path in kept) < 5_000_000


def test_notebooks_hold_no_output_from_the_data_set(root):
    for path in (root / "nbs").rglob("*.ipynb"):
        text = path.read_text(encoding="utf-8")
        assert "Median test image" not in text and len(text) < 1_000_000, path


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_refuses_an_old_python_and_leaves_no_venv(root):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(root / name, ".")
    Path(".venv").mkdir()
    Path(".venv/pyvenv.cfg").touch()  # from an earlier try
    result = subprocess.run(["make", "figures", "PYTHON=false"], capture_output=True, text=True)
    assert (
        result.returncode and "make figures PYTHON=python3.12" in result.stdout and not Path(".venv").exists()
    )


def test_the_guide_only_reads_a_folder_of_your_own(root, save):
    before = save("mine/a.png").read_bytes()
    notebook = root / "nbs/guides/segment-a-folder.ipynb"
    papermill.execute_notebook(notebook, "done.ipynb", {"images": "mine"}, kernel_name="python3", cwd=".")
    assert [path.read_bytes() for path in Path("mine").iterdir()] == [before]
    assert (
        Path("results/report.html").exists() and "is `results/report.html`" in Path("done.ipynb").read_text()
    )


def test_segmenting_loads_neither_qt_nor_triton():
    """Triton crashes a process that has a window open on Mesa, as napari may."""
    program = (
        "import sys, blastonb, blastonb.plugin.round, blastonb.photographs as p;"
        "blastonb.segment(p.photograph());"
        "sys.exit(' '.join({'napari', 'qtpy', 'PySide6', 'triton'} & set(sys.modules)) or None)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
