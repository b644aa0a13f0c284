"""A result is right, or it doubts the part that is wrong."""

from pathlib import Path

import numpy as np

import blastonb


def test_the_columns_do_not_depend_on_what_was_found(save):
    Path("empty.png").touch()
    inputs = [save("embryo.png"), save("blank.png", np.zeros((99, 99), np.uint8)), "empty.png"]
    ok, review, error = (blastonb.segment_files(image, f"out{i}") for i, image in enumerate(inputs))
    assert [table.status[0] for table in (ok, review, error)] == ["ok", "review", "error"]
    assert list(ok.columns) == list(review.columns) == list(error.columns)
    assert ok.doubtful.isna().all() and review.doubtful[0] == "zp embryo te icm"
