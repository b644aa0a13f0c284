"""Real frames from incubators. These run when their folders lie beside the data set."""

import pandas as pd
import pytest

from blastonb import segment_files

# The planes in which each embryo's rim is sharp. They are model-labelled, from the pictures.
EQUATORS = {1: (15, 30), 2: (0, 15), 3: (15, 30), 4: (15, 30), 5: (15, 30), 6: (0,), 7: (15,), 8: (15, 30)}


def beside(real_data, name):
    if not (folder := real_data.with_name(name)).is_dir():
        pytest.skip(f"needs the folder {name} beside the data set")
    return folder


def test_eight_focal_stacks(real_data):
    table = segment_files(beside(real_data, "timelapse"), "out", names="embryo{embryo}/F{plane}.jpg")
    embryos = pd.read_csv("out/embryos.csv", index_col="embryo")
    assert all(embryos.plane[embryo] in planes for embryo, planes in EQUATORS.items())
    assert list(embryos.index[embryos.stage == "hatching"]) == [8] and (embryos.status == "ok").sum() >= 5
    assert (table.query("plane == -45").status == "review").all()


def test_an_embryo_that_never_gets_a_cavity(real_data):
    table = segment_files(beside(real_data, "sequence"), "out", names="{}_WELL{embryo}_RUN{time}.jpeg")
    assert (table.status == "review").all() and table.icm_area_px2.isna().mean() > 0.9
    embryo = pd.read_csv("out/embryos.csv").iloc[0]
    assert embryo.collapses == 0 and pd.isna(embryo.cavity_from_frame) and embryo.time == table.time.max()
