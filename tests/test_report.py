"""report.html, in a real browser."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from blastonb import segment_files
from blastonb.apps.report import write_report

ODD_NAME = "<b>#1 & 50%?'胚.png"


@pytest.fixture
def page():
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser, args=["--disable-quic"]).new_page(
            offline=True
        )
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("requestfailed", lambda request: request.url.startswith("file:") or faults.append(request))
        yield page
    assert faults == []


def column(page, name):
    index = page.locator("th").all_inner_texts().index(name)
    return page.locator(f"td:nth-child({index + 1})").all_inner_texts()


def test_a_batch(page, save):
    save(f"in/{ODD_NAME}")
    save("in/blank.png", np.zeros((80, 80), np.uint8))
    Path("in/damaged.png").touch()
    segment_files(["in"], "out")
    page.goto(Path("out/report.html").resolve().as_uri())

    assert page.inner_text("#cautions") == ""
    assert column(page, "status") == ["review", "error", "ok"]
    assert column(page, "image")[2] == ODD_NAME and "blank" in column(page, "reason")[0]
    assert page.locator("svg").count() == 5 and "not a medical device" in page.inner_text("body")
    page.wait_for_function("[...document.images].filter(image => image.naturalWidth).length == 2")

    overlaid = page.locator("img").last.screenshot()
    page.get_by_label("Overlays").uncheck()
    assert page.locator("img").last.screenshot() != overlaid
    page.get_by_label("All columns").check()
    assert "icm_roundness" in page.locator("th").all_inner_texts()

    segment_files(save("other.png"), "out", model="ecsnet", um_per_px=0.5)
    page.reload()
    assert "2 models" in page.inner_text("#cautions") and "2 scales" in page.inner_text("#cautions")


def test_two_thousand_rows(page, save):
    table = pd.concat([segment_files([save("a.png")], "out")] * 2000, ignore_index=True)
    table = table.assign(image=[f"e{i}.png" for i in range(2000)], diameter_px=np.arange(2000.0), status="ok")
    table.loc[1234, "status"], table.loc[7, "diameter_px"] = "review", np.nan
    write_report(table, Path("out"))
    page.goto(Path("out/report.html").resolve().as_uri())

    assert len(column(page, "image")) == 50 and column(page, "image")[0] == "e1234.png"
    for expected in (["0", "1"], ["1999", "1998"]):  # as numbers, with the empty cell last both ways
        page.get_by_role("button", name="diameter_px").click()
        assert column(page, "diameter_px")[:2] == expected
    page.get_by_role("button", name="Next").click()
    assert column(page, "diameter_px")[0] == "1949"
    page.get_by_role("searchbox").fill("e777")
    assert column(page, "image") == ["e777.png"]
