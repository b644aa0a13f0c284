"""Real frames from incubators. These run when their folders lie beside the data set."""

import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter

from blastonb import segment, segment_files
from blastonb.analysis.checks import Check
from blastonb.io.images import read_image
from blastonb.labels import to_8bit

# The planes in which each embryo's rim is sharp. They are model-labelled, from the pictures.
EQUATORS = {1: (15, 30), 2: (0, 15), 3: (15, 30), 4: (15, 30), 5: (15, 30), 6: (0,), 7: (15,), 8: (15, 30)}
STACKS, FILMS = "embryo{embryo}/F{plane}.jpg", "{}_WELL{embryo}_RUN{time}.jpeg"


def beside(real_data, name):
    if not (folder := real_data.with_name(name)).is_dir():
        pytest.skip(f"needs the folder {name} beside the data set")
    return folder


def test_eight_focal_stacks(real_data):
    table = segment_files(beside(real_data, "timelapse"), "out", names=STACKS)
    embryos = pd.read_csv("out/embryos.csv", index_col="embryo")
    assert all(embryos.plane[embryo] in planes for embryo, planes in EQUATORS.items())
    assert list(embryos.index[embryos.stage == "hatching"]) == [8] and (embryos.status == "ok").sum() >= 5
    assert (table.query("plane == -45").status == "review").all()

    quick = segment_files(beside(real_data, "timelapse"), "quick", names=STACKS, best_planes=True)
    assert len(quick) == 8 and (quick.plane.to_numpy() == embryos.plane.to_numpy()).sum() >= 7


def test_an_embryo_that_never_gets_a_cavity(real_data):
    table = segment_files(beside(real_data, "sequence"), "out", names=FILMS)
    assert (table.status == "review").all() and table.icm_area_px2.isna().mean() > 0.9
    embryo = pd.read_csv("out/embryos.csv").iloc[0]
    assert embryo.collapses == 0 and pd.isna(embryo.cavity_from_frame) and embryo.time == table.time.max()
    assert embryo.events.startswith("It never had a cavity")


def test_a_dark_and_soft_film_gets_its_cavity(real_data):
    segment_files(beside(real_data, "cavitation"), "out", names=FILMS)
    embryo = pd.read_csv("out/embryos.csv").iloc[0]
    assert 400 <= embryo.cavity_from_frame <= 425 and embryo.collapses == 0


def frames(real_data, name):
    """The frames of a film, by their numbers."""
    return {int(path.stem.split("RUN")[1]): path for path in beside(real_data, name).glob("*.jpeg")}


def test_a_dark_soft_film_is_usable_but_for_its_icm(real_data):
    results = {number: segment(path) for number, path in frames(real_data, "cavitation").items()}
    assert all(one.status == "review" and "embryo" not in one.doubtful for one in results.values())
    assert all(one.doubtful == () for number, one in results.items() if number <= 400)
    assert all("icm" in one.doubtful for one in results.values() if one.stage == "blastocyst")
    assert results[412].doubtful == ("icm",) and results[412].expansion is None


def test_an_earlier_stages_zona_is_steady_or_doubtful(real_data):
    """Until frame 96 there is one cell, and the model takes the space around it for zona."""
    results = {number: segment(path) for number, path in frames(real_data, "sequence").items()}
    assert all(one.doubtful == () for number, one in results.items() if number > 100)
    usable = [one.measure()["zp_thickness_px"] for one in results.values() if "zp" not in one.doubtful]
    assert max(usable) < 1.16 * min(usable)


@pytest.mark.parametrize("embryo", EQUATORS)
def test_exposure_and_softness_do_not_decide_the_focus(real_data, embryo):
    def is_out_of_focus(plane):
        image = read_image(beside(real_data, "timelapse") / f"embryo{embryo}/F{plane}.jpg")
        dark_and_soft = to_8bit(0.4 * gaussian_filter(image, 1.2))
        return Check.OUT_OF_FOCUS in segment(dark_and_soft).failed

    assert not is_out_of_focus(EQUATORS[embryo][0])
    assert embryo in (4, 6) or is_out_of_focus(-30)  # those two are large, and still show a rim there
