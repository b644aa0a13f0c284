"""A folder of the user's images and labels: reading it, fine-tuning on it and scoring it."""

import base64
import json
import shutil
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage.measure import find_contours

import blastonb
from blastonb.dataset.folders import load_samples
from blastonb.labels import BG, BL, CLASSES, COMPONENTS, ICM, PALETTE, TE, ZP, label_image, to_8bit
from blastonb.phantom import phantom

IMAGE, TRUTH = phantom(0, (120, 130))
NAME = "Größe 1.2"


@pytest.fixture(autouse=True)
def folder(isolated, save):
    save(f"data/images/{NAME}.PNG", to_8bit(IMAGE))
    Path("data/labels").mkdir()
    for clutter in ("Thumbs.db", f"._{NAME}.png", "notes.txt"):
        Path("data/labels", clutter).touch()


def write(name, picture, **options):
    (path := Path("data/labels", name)).parent.mkdir(exist_ok=True)
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(path, **options)


def masks(pattern, classes=COMPONENTS, white=np.uint8(255)):  # noqa: B008
    for k in classes:
        write(pattern.format(CLASSES[k]), (k == TRUTH) * white)


def zero_is_white(stored):
    for k in COMPONENTS:
        tifffile.imwrite(
            f"data/labels/{NAME}_{CLASSES[k]}.tif", stored(TRUTH, k) * np.uint8(255), photometric="miniswhite"
        )


def edit_labelme(change):
    labelme(path := Path(f"data/labels/{NAME}.json"))
    about = json.loads(path.read_text())
    about["shapes"][0] |= change
    path.write_text(json.dumps(about))


def with_palette(colours):
    (picture := Image.fromarray(TRUTH)).putpalette(np.uint8(colours).tobytes())
    return picture


def labelme(path, names=("ZP", "TE", "cavity", "ICM"), kind="polygon"):
    regions = [TRUTH > BG, TRUTH > ZP, TRUTH > TE, TRUTH == ICM]
    outlines = [max(find_contours(region, 0.9), key=len)[:, ::-1].round().tolist() for region in regions]
    shapes = [{"label": n, "points": p, "shape_type": kind} for n, p in zip(names, outlines, strict=False)]
    Path(path).write_text(json.dumps({"shapes": shapes[::-1], "imageHeight": 120, "imageWidth": 130}))


VOC = [(0, 0, 0), (128, 0, 0), (0, 128, 0), (128, 128, 0), (0, 0, 128)]
FORMS = {
    "index": lambda: write(f"{NAME}.png", TRUTH),
    "16-bit index": lambda: write(f"{NAME}_mask.png", TRUTH.astype("uint16")),
    "index as RGB": lambda: write(f"{NAME}.png", np.dstack([TRUTH] * 3)),
    "our palette": lambda: write(f"{NAME}.png", label_image(TRUTH)),
    "our palette, reordered": lambda: write(f"{NAME}.png", label_image(TRUTH).remap_palette([2, 4, 0, 1, 3])),
    "another palette": lambda: write(f"{NAME}.png", with_palette(VOC)),
    "palette of greys": lambda: write(f"{NAME}.png", with_palette([(60 * k,) * 3 for k in range(5)])),
    "palette TIFF": lambda: write(f"{NAME}.tif", label_image(TRUTH)),
    "int64 TIFF": lambda: tifffile.imwrite(f"data/labels/{NAME}.tiff", TRUTH.astype("int64")),
    "our colours": lambda: write(f"{NAME.upper().replace('SS', 'ß')}.BMP", PALETTE[TRUTH]),
    "clear background": lambda: write(
        f"{NAME}.png", np.dstack([PALETTE[TRUTH], (TRUTH > 0) * np.uint8(255)])
    ),
    "turned TIFF": lambda: tifffile.imwrite(
        f"data/labels/{NAME}.tif", TRUTH[::-1, ::-1], extratags=[(274, "H", 1, 3, True)]
    ),
    "masks where zero is white": lambda: zero_is_white(np.not_equal),
    "masks from ImageJ": lambda: zero_is_white(np.equal),
    "transparent white": lambda: write(
        f"{NAME}.png", np.where(TRUTH[..., None], PALETTE[TRUTH], np.uint8(255)), transparency=(255, 255, 255)
    ),
    "masks in a folder": lambda: masks(NAME + "/{}.png"),
    "a folder for each class": lambda: masks("{}/" + NAME + ".png", white=np.uint8(1)),
    "masks without the cavity": lambda: masks(NAME + " {}_Mask.bmp", (ZP, TE, ICM), white=True),
}


@pytest.mark.parametrize("make", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_labels(make):
    make()
    assert (load_samples("data")[0].labels == TRUTH).all()


@pytest.mark.parametrize("where", ["labels", "images"])
def test_labelme(where):
    labelme(f"data/{where}/{NAME}.json")
    assert (load_samples("data")[0].labels == TRUTH).mean() > 0.98


def test_a_labelme_mask():
    Image.fromarray(TRUTH[20:, 10:] == ICM).save(png := BytesIO(), "PNG")
    edit_labelme(
        {
            "shape_type": "mask",
            "points": [[10, 20], [129, 119]],
            "mask": base64.b64encode(png.getvalue()).decode(),
        }
    )
    assert ((load_samples("data")[0].labels == ICM) == (TRUTH == ICM)).all()


def test_a_replaced_image_gets_its_own_labels(save):
    blastonb.segment_files("data/images", "data/labels")
    image = save(f"data/images/{NAME}.PNG", to_8bit(IMAGE)[::-1])
    with pytest.raises(blastonb.InputError, match="an earlier image"):
        load_samples("data")
    blastonb.segment_files("data/images", "data/labels")
    assert (load_samples("data")[0].labels == blastonb.segment(image).labels).all()


def test_a_linked_sub_folder_with_a_folder_for_each_class():
    Path("data/images/d5").mkdir()
    Path(f"data/images/{NAME}.PNG").rename("data/images/d5/e1.png")
    masks("{}/e1.png")
    Path("data/labels").rename("elsewhere")
    Path("data/labels").mkdir()
    Path("data/labels/d5").symlink_to(Path("elsewhere").resolve())
    assert (load_samples("data")[0].labels == TRUTH).all()


FAULTS = {
    "It has no labels": lambda: None,
    "No image has this name": lambda: (write(f"{NAME}.png", TRUTH), write("other.png", TRUTH)),
    "labels twice": lambda: (write(f"{NAME}.png", TRUTH), write(f"{NAME}.tif", TRUTH)),
    "130 x 120 pixels, and its labels have 120 x 130": lambda: write(f"{NAME}.png", TRUTH.T.copy()),
    "it is a JPEG": lambda: write(f"{NAME}.jpg", TRUTH),
    "not a class from 0 to 4, such as 255": lambda: write(f"{NAME}.png", (TRUTH > 0) * np.uint8(255)),
    "not in one of the five colours": lambda: write(f"{NAME}.png", np.uint8(VOC)[TRUTH]),
    "neither black nor white": lambda: masks(NAME + "_{}.png", white=np.uint8(128)),
    "no mask for TE": lambda: masks(NAME + "_{}.png", (ZP, ICM)),
    "nearly all ZP": lambda: write(f"{NAME}.png", np.uint8(TRUTH > 0)),
    "all background": lambda: write(f"{NAME}.png", TRUTH * 0),
    "No image has any BL": lambda: write(f"{NAME}.png", TRUTH % 4),
    "lies outside its ZP": lambda: write(f"{NAME}.png", np.uint8([0, 4, 3, 2, 1])[TRUTH]),
    "TE covers the whole inside": lambda: write(f"{NAME}.png", np.minimum(TRUTH, TE)),
    "BL covers the frame's edge": lambda: (masks(NAME + "_{}.png"), write(f"{NAME}_BL.png", TRUTH != BL)),
    "'ICM' has the impossible coordinate nan": lambda: edit_labelme(
        {"points": [[1, 1], [9, np.nan], [9, 9]]}
    ),
    "coordinate None": lambda: edit_labelme({"points": [[1, 1], [9, None], [9, 9]]}),
    "'embryo' is not one of": lambda: labelme(f"data/labels/{NAME}.json", ["embryo"]),
    "only polygons and circles": lambda: labelme(f"data/labels/{NAME}.json", kind="linestrip"),
    "not an image": lambda: Path(f"data/labels/{NAME}.png").touch(),
    "no folder named labels": lambda: shutil.rmtree("data/labels"),
}


@pytest.mark.parametrize(("cause", "make"), FAULTS.items(), ids=FAULTS)
def test_a_fault_is_named_before_training(cli, cause, make):
    make()
    result = cli("train", "finetune", "--data", "data", "--out", "run")
    assert result.exit_code == 1 and cause in result.output and not Path("run").exists()


def test_corrections_of_a_prediction(cli):
    blastonb.segment_files(["data/images"], "data/labels")
    predicted = load_samples("data")[0].labels
    assert (predicted == np.asarray(Image.open(f"data/labels/{NAME}/labels.png"))).all()

    patch = np.zeros_like(predicted, bool)
    patch[tuple(np.argwhere(predicted == ICM)[:40].T)] = True
    write(f"{NAME}/bl.png", (predicted == BL) | patch)  # icm.png still claims the patch
    assert (load_samples("data")[0].labels == np.where(patch, BL, predicted)).all()

    corrected = Path(f"data/labels/{NAME}/bl.png").read_bytes()
    result = cli("segment", "data/images", "--out", "data/labels", "--model", "ecsnet")
    assert result.exit_code == 0 and Path(f"data/labels/{NAME}/bl.png").read_bytes() == corrected
    assert (load_samples("data")[0].labels == np.where(patch, BL, predicted)).all()

    write(f"{NAME}/bl.png", predicted == BL)
    write(f"{NAME}/labels.png", label_image(TRUTH))
    with pytest.raises(blastonb.InputError, match="disagree"):
        load_samples("data")
    Path(f"data/labels/{NAME}/bl.png").unlink()
    assert (load_samples("data")[0].labels == TRUTH).all()


def test_finetune_then_evaluate(cli, save):
    write(f"{NAME}.png", TRUTH)
    command = ["train", "finetune", "--data", "data", "--out", "run", "--profile", "smoke"]
    assert "at least 3" in cli(*command).output
    for seed in range(1, 5):
        image, labels = phantom(seed, (120, 130))
        save(f"data/images/{seed}.png", to_8bit(image))
        write(f"{seed}.png", labels)

    rows = {line.split()[0]: line.split()[1:] for line in cli(*command).stdout.splitlines()}
    record = blastonb.load_record("run")
    assert (record.facts["data"]["trained"], len(record.images)) == (4, 1)
    assert record.settings.size == blastonb.load_model().card.input_size
    assert rows["before"] != rows["after"] and float(rows["before"][-1]) > 50  # it started from the model

    scored = cli("evaluate", "--model", "run", "--data", "data").output
    assert "Left out: 4 images" in scored and rows["after"][-1] in scored
    assert "on 5 " in cli("evaluate", "--data", "data").output
    assert "choose another folder" in cli(*command, "--model", "ecsnet").output
