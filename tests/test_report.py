"""report.html, in a real browser."""

import html
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from scipy.ndimage import gaussian_filter

from blastonb import segment_files
from blastonb.labels import to_8bit
from blastonb.phantom import phantom
from blastonb.results.folder import ResultsFolder
from blastonb.results.rows import result_rows
from blastonb.results.table import table_of
from blastonb.views.report import write_report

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

    assert page.inner_text("#cautions") == "" and page.locator("#how").is_hidden()
    assert page.inner_text("#made") == "Model: default. Scale: none."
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
    segment_files(save("a.png"), "out")
    (one,) = result_rows(ResultsFolder(Path("out"), []).results)
    rows = []
    for i in range(2000):
        measured = one.findings.measured | {"diameter_px": np.nan if i == 7 else i, "zp_thickness_px": np.nan}
        findings = replace(one.findings, measured=measured, failed=("unsure",) if i == 1234 else ())
        rows.append(replace(one, key=one.key._replace(name=f"e{i}.png"), findings=findings))
    write_report(table_of(rows), Path("out"))
    page.goto(Path("out/report.html").resolve().as_uri())

    assert len(column(page, "image")) == 50 and column(page, "image")[0] == "e1234.png"
    for expected in (["0", "1"], ["1999", "1998"]):  # as numbers, with the empty cell last both ways
        page.get_by_role("button", name="diameter_px").click()
        assert column(page, "diameter_px")[:2] == expected
    page.get_by_role("button", name="Next").last.click()
    assert column(page, "diameter_px")[0] == "1949"

    page.get_by_label("All columns").check()
    page.locator("td img").first.click()
    assert page.inner_text("#name") == "e1949.png"
    for leave in (page.go_back, page.reload):  # neither loses the sort, the page or a control
        leave()
        expect(page.locator("#viewer")).to_be_hidden()
        assert column(page, "diameter_px")[0] == "1949" and page.get_by_label("All columns").is_checked()

    page.get_by_label("Status").select_option("review")
    assert column(page, "image") == ["e1234.png"]
    page.get_by_label("Status").select_option("all")
    page.get_by_role("searchbox").fill("e777")
    assert column(page, "image") == ["e777.png"]


def test_the_large_view(page, save):
    for embryo, time, plane in product("ab", (2, 10), (-15, 0)):
        blur = 0 if (plane == 0) == (time == 2) else 2
        save(f"in/{embryo}/{time}_{plane}.png", to_8bit(gaussian_filter(phantom(time, (200, 200))[0], blur)))
    segment_files("in", "out", fast=True, names="{embryo}/{time}_{plane}.png")
    page.goto(Path("out/report.html").resolve().as_uri())
    page.get_by_label("Best planes only").check()
    page.get_by_role("button", name="image", exact=True).click()
    assert column(page, "image") == ["a/2_0.png", "a/10_-15.png", "b/2_0.png", "b/10_-15.png"]

    page.locator("td img").first.click()
    assert "trophectoderm" in page.inner_text("aside") and page.locator("#curve svg").count() == 2
    seen = set()
    for show in ("Photograph", "Outlines", "Filled"):
        page.get_by_label(show).check()
        page.wait_for_function("each('#stage img').every(image => image.naturalWidth == 200)")
        seen.add(page.locator("#stage").screenshot())
    assert len(seen) == 3
    steps = [
        ("ArrowRight", "a/10_-15"),
        ("Shift+ArrowRight", "b/2_0"),
        ("ArrowDown", "b/2_-15"),
        ("ArrowDown", "b/2_-15"),
    ]
    for key, name in steps:
        page.keyboard.press(key)
        assert page.inner_text("#name") == f"{name}.png" and page.get_by_label("Filled").is_checked()
    assert "out of focus" in page.inner_text("#verdict")
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()
    assert len(column(page, "image")) == 4


@pytest.mark.parametrize("allowed", ["", "allow-scripts"])
def test_where_pictures_cannot_load_it_says_how_to_open_it(page, save, allowed):
    """JupyterLab shows a page in a sandbox like this one."""
    segment_files(save("a.png"), "out", fast=True)
    content = html.escape(Path("out/report.html").read_text(encoding="utf-8"))
    Path("viewer.html").write_text(
        f'<iframe sandbox="{allowed}" width="900" height="900" srcdoc="{content}"></iframe>', encoding="utf-8"
    )
    page.goto(Path("viewer.html").resolve().as_uri())
    expect(page.frame_locator("iframe").locator("#how")).to_be_visible()
