"""`blastonb demo`, on the sample that comes with the package."""

from pathlib import Path

import pandas as pd

import blastonb


def test_the_demo_segments_the_sample_and_names_its_report(cli):
    before = sorted(blastonb.sample().rglob("*"))
    result = cli("demo")
    assert result.exit_code == 0 and str(Path("results/report.html")) in result.output
    assert "Khosravi" in result.output and Path("results/report.html").exists()

    embryos = pd.read_csv("results/embryos.csv").set_index("embryo")
    assert embryos.stage.to_dict() == {"early": "blastocyst", "full": "blastocyst", "hatching": "hatching"}
    assert embryos.status["full"] == "ok"
    assert embryos.zp_thickness_px["early"] > 1.5 * embryos.zp_thickness_px["full"]
    overview = result.stdout.splitlines()[-1].partition(" See ")[0]
    assert overview.startswith(f"3 embryos, 21 images. Of the best planes: {sum(embryos.status == 'ok')} ok")
    assert overview in Path("results/report.html").read_text(encoding="utf-8")
    assert sorted(blastonb.sample().rglob("*")) == before
