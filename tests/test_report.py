"""report.html, in a real browser."""

import html
import shutil
from dataclasses import replace
from io import BytesIO
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from scipy.ndimage import gaussian_filter

from blastonb import segment_files
from blastonb.analysis.checks import Check, reason_for
from blastonb.io.names import Position
from blastonb.labels import ICM, PALETTE, to_8bit
from blastonb.phantom import phantom
from blastonb.results.embryos import embryo_tables
from blastonb.results.folder import ResultsFolder
from blastonb.results.pictures import pictures
from blastonb.results.rows import result_rows
from blastonb.results.table import table_of
from blastonb.views.report import write_report

ODD_NAME = "<b>#1 & 50%?'胚.png"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    page = browser.new_page(offline=True, viewport={"width": 1280, "height": 800})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("requestfailed", lambda request: request.url.startswith("file:") or faults.append(request))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def real_row(save):
    """The row of a phantom. Made-up rows are copies of it, and show its pictures."""
    segment_files(save("a.png"), "out", fast=True)
    (row,) = result_rows(ResultsFolder(Path("out"), []).results)
    return row


def made_up(row, name, position=None, failed=(), stage="blastocyst", **measured):
    codes = tuple(check.code for check in failed)
    measured = row.findings.measured | measured
    findings = replace(row.findings, failed=codes, reason=reason_for(failed), stage=stage, measured=measured)
    key = row.key._replace(name=name, sha256=name)
    return replace(row, key=key, position=position or Position(), findings=findings, picture=name)


def made_up_film(row, embryo):
    """A frame each quarter of an hour from 100 h. A cavity forms at 101 h, and it collapses at 102.5 h."""
    states = dict.fromkeys(range(400, 404), ([Check.NO_CAVITY], "no cavity"))
    states |= dict.fromkeys([410, 411], ([Check.COLLAPSED], "collapsed"))
    states |= {414: ([Check.NO_ICM], "blastocyst"), 415: ([Check.OPEN_ZONA], "blastocyst")}
    rows = []
    for time in range(400, 417):
        failed, stage = states.get(time, ([], "blastocyst"))
        area = time + (6580 if stage == "collapsed" else 9600)
        sizes = {"embryo_area_px2": area, "diameter_px": 2 * np.sqrt(area / np.pi)}
        position = Position(embryo=embryo, time=time, hours=time / 4)
        rows.append(made_up(row, f"{embryo}_{time}.png", position, failed, stage, **sizes))
    return rows


def open_report(page, rows=None):
    """Open the report in `out`, or write one for these rows and open that."""
    if rows:
        table = table_of(rows)
        write_report(table, Path("out"), embryos=embryo_tables(table).each if "embryo" in table.ours else ())
    page.goto(Path("out/report.html").resolve().as_uri())


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def stage_picture(page):
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "false")
    return np.asarray(Image.open(BytesIO(page.locator("#stage").screenshot())).convert("RGB"))


def column(page, name):
    index = page.locator("th").all_inner_texts().index(name)
    return page.locator(f"td:nth-child({index + 1})").all_inner_texts()


def test_a_batch(page, save):
    save(f"in/{ODD_NAME}")
    save("in/blank.png", np.zeros((80, 80), np.uint8))
    Path("in/damaged.png").touch()
    segment_files(["in"], "out")
    open_report(page)

    assert page.inner_text("#cautions") == "" and page.locator("#how").is_hidden()
    assert page.locator("#views").is_hidden()  # these images have no planes or times
    assert page.inner_text("#made") == "Model: default. Scale: none."
    assert column(page, "status") == ["review", "error", "ok"]
    assert column(page, "image")[2] == ODD_NAME and "blank" in column(page, "reason")[0]
    assert page.locator("#plots svg").count() == 5 and "not a medical device" in page.inner_text("body")
    page.wait_for_function("[...document.images].filter(image => image.naturalWidth).length == 2")

    overlaid = page.locator("img").last.screenshot()
    page.get_by_label("Overlays").uncheck()
    assert page.locator("img").last.screenshot() != overlaid
    page.get_by_label("All columns").check()
    assert "icm_roundness" in page.locator("th").all_inner_texts()

    segment_files(save("other.png"), "out", model="ecsnet", um_per_px=0.5)
    page.reload()
    assert "2 models" in page.inner_text("#cautions") and "2 scales" in page.inner_text("#cautions")


def test_two_thousand_rows(page, real_row):
    rows = []
    for i in range(2000):
        measured = {"diameter_px": np.nan if i == 7 else i, "zp_thickness_px": np.nan}
        rows.append(made_up(real_row, f"e{i}.png", failed=[Check.CUT] if i == 1234 else [], **measured))
    open_report(page, rows)

    assert len(column(page, "image")) == 50 and column(page, "image")[0] == "e1234.png"
    page.get_by_role("button", name="diameter_px").focus()
    for expected in (["0", "1"], ["1999", "1998"]):  # as numbers, with the empty cell last both ways
        press(page, "Enter")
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
    page.get_by_role("searchbox").fill(" e777 ")
    assert column(page, "image") == ["e777.png"]

    name, last = page.locator("td.image"), page.locator("td").last
    expect(last).not_to_be_in_viewport()
    last.scroll_into_view_if_needed()
    assert name.bounding_box()["x"] == pytest.approx(0, abs=1)


def test_the_large_view(page, save):
    for embryo, time, plane in product("ab", (2, 10), (-15, 0)):
        blur = 0 if (plane == 0) == (time == 2) else 2
        save(f"in/{embryo}/{time}_{plane}.png", to_8bit(gaussian_filter(phantom(time, (200, 200))[0], blur)))
    segment_files("in", "out", fast=True, names="{embryo}/{time}_{plane}.png")
    open_report(page)
    assert page.locator("article h2").all_inner_texts() == ["a", "b"]
    page.get_by_role("button", name="All images").click()
    page.get_by_label("Best planes only").check()
    page.get_by_role("button", name="image", exact=True).click()
    assert column(page, "image") == ["a/2_0.png", "a/10_-15.png", "b/2_0.png", "b/10_-15.png"]

    page.locator("td img").first.click()
    assert "trophectoderm" in page.inner_text("aside") and page.locator("#curve svg").count() == 3
    seen = set()
    for show in ("Photograph", "Outlines", "Filled"):
        page.get_by_label(show).check()
        seen.add(stage_picture(page).tobytes())
        assert page.evaluate("each('#stage img').every(image => image.naturalWidth == 200)")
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


def test_a_film_opens_on_its_embryo(page, real_row):
    open_report(page, made_up_film(real_row, ODD_NAME))
    card = page.locator("article")
    assert page.locator("table").is_hidden() and card.locator("h2").inner_text() == ODD_NAME
    events = card.locator(".events").inner_text()
    assert "101 h" in events and "30 %" in events and "102.5 h" in events
    titles = card.locator("figcaption").all_inner_texts()
    assert titles == ["Diameter (px)", "Cavity's share", "Zona thickness (px)"]
    crosses = [path.get_attribute("d").count("M") for path in card.locator(".crosses").all()]
    assert crosses == [0, 0, 1]  # only the open zona puts a curve's point in doubt

    def middle(locator):
        box = locator.first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    x, y = middle(card.locator(".cavity"))
    assert x == pytest.approx(middle(card.locator("svg").get_by_text("101 h"))[0], abs=2)
    page.mouse.click(x, y)
    labels = []
    for _ in range(4):
        labels.append(page.inner_text("#time span"))
        press(page, "ArrowRight")
    assert labels == [f"Frame {404 + i} ({hours} h)" for i, hours in enumerate([101, 101.25, 101.5, 101.75])]
    x, y = middle(page.locator("#curve .collapse"))
    page.mouse.click(x - 3, y)
    assert page.inner_text("#name") == f"{ODD_NAME}_410.png"


def test_an_earlier_stage_is_told_from_a_doubt(page, real_row):
    open_report(page, made_up_film(real_row, "1"))
    assert "9 ok, 4 at an earlier stage, 2 at another stage, 2 to look at" in page.inner_text("#summary")
    page.get_by_role("button", name="All images").click()
    verdicts = [reason.split(".")[0] for reason in column(page, "reason")[:8]]
    doubts = ["Needs a look: ICM", "Needs a look: zona"]
    assert verdicts == doubts + ["Another stage"] * 2 + ["An earlier stage"] * 4
    for choice, count in [("review", 8), ("review: an earlier stage", 4), ("review: needs a look", 2)]:
        page.get_by_label("Status").select_option(label=choice)
        assert column(page, "status") == ["review"] * count
    assert page.locator("td.doubtful").count() == 2  # one ICM's area, and one zona's thickness


def test_a_film_by_keyboard_alone(page, real_row):
    open_report(page, [row for embryo in range(41) for row in made_up_film(real_row, str(embryo))])
    assert page.locator("article").count() == 20
    page.get_by_role("button", name="Next").first.focus()
    press(page, "Enter", "Enter", "Enter")
    assert page.locator("article h2").all_inner_texts() == ["Embryo 40"]
    press(page, "Tab", "Tab", "Tab", "End", "ArrowLeft", "ArrowLeft", "Enter")  # picture, Play, curves
    assert page.inner_text("#name") == "40_414.png" and "ICM" in page.inner_text("#verdict")

    whole = stage_picture(page)
    press(page, "+", "+")
    assert page.locator("#picture").bounding_box()["height"] == pytest.approx(2 * len(whole), abs=2)
    zoomed = page.locator("#picture").bounding_box()
    press(page, "d", "Space")
    expect(page.locator("#name")).to_have_text("40_416.png")
    expect(page.locator("#play")).to_have_text("Play")
    assert page.locator("#picture").bounding_box()["x"] < zoomed["x"]  # it has stayed zoomed, and moved
    press(page, "0")
    assert np.array_equal(stage_picture(page), whole)
    press(page, "1", "Shift+ArrowLeft")
    assert page.get_by_label("Photograph").is_checked() and page.inner_text("#name") == "39_416.png"
    press(page, "Escape")
    expect(page.get_by_role("slider")).to_be_focused()


def test_pressing_escape_again_does_not_leave_the_report(page, real_row):
    open_report(page)
    page.locator("td button").focus()
    for _ in range(2):
        press(page, "Enter")
        expect(page.locator("#viewer")).to_be_visible()
        # Both presses come before the browser has taken the first step back in its history.
        escape = "viewer.dispatchEvent(new KeyboardEvent('keydown', {key: 'Escape', bubbles: true}));"
        page.evaluate(escape * 2)
        press(page, "Enter", "Escape", "Escape")
        page.wait_for_function("history.state?.open === null")
        assert page.url.endswith("report.html") and page.locator("#viewer").is_hidden()
    page.go_back()  # nor has it left entries behind
    assert page.url == "about:blank"


def test_stacks_open_on_their_best_planes(page, real_row):
    rows = []
    for plane in (-15, -30, 0, 15):
        row = made_up(real_row, f"F{plane}.png", Position(embryo="e", plane=plane))
        rows.append(replace(row, findings=replace(row.findings, focus=0.9 if plane == 15 else 0.6)))
    open_report(page, rows)
    assert page.inner_text("#summary") == "1 embryo, 4 images. Of the best planes: 1 ok."
    planes = [text.splitlines()[0] for text in page.locator(".planes button").all_inner_texts()]
    assert planes == ["plane -30", "plane -15", "plane 0", "plane 15"]
    page.locator("article img").first.click()
    assert page.inner_text("#plane span") == "Plane 15, the best"


def test_outlines_are_as_visible_on_a_large_photograph(page, real_row):
    image, labels = phantom(0, (512, 512))
    shown = []
    for factor in (1, 5):
        larger = [values.repeat(factor, 0).repeat(factor, 1) for values in (image, labels)]
        for name, content in pictures(*larger).items():
            Path("out/a", name).write_bytes(content)
        page.goto("about:blank")
        open_report(page)
        page.locator("td img").click()
        is_yellow = np.abs(stage_picture(page) - PALETTE[ICM].astype(int)).max(axis=-1) < 60
        shown.append(is_yellow.sum())
    assert shown[1] > 0.7 * shown[0] > 0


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
