"""The same picture, however it was saved, reads the same."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from blastonb import InputError
from blastonb.io.images import read_image


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", mode) for mode in ("L", "LA", "RGB", "RGBA", "P")]
    + [("a.BMP", mode) for mode in ("L", "RGB", "P")]
    + [("a.TIF", mode) for mode in ("L", "RGB", "RGBA", "P", "I", "F")],
)
def test_modes(pixels, name, mode):
    picture = Image.fromarray(pixels).convert(mode)
    picture.save(name)
    for source in (name, Path(name), picture):
        np.testing.assert_allclose(read_image(source), pixels / 255, atol=1e-6)


def test_palette_is_not_read_as_its_indices(pixels):
    picture = Image.fromarray(255 - pixels)
    picture.putpalette(np.arange(255, -1, -1, dtype=np.uint8).repeat(3).tobytes())
    picture.save("a.png")
    np.testing.assert_allclose(read_image("a.png"), pixels / 255, atol=1e-6)


@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
@pytest.mark.parametrize(
    ("dtype", "white"), [("u1", 255), ("<u2", 4095), ("<u2", 65535), (">u2", 65535), ("f4", 1), ("f4", 255)]
)
def test_depths(pixels, dtype, white, photometric):
    values = (pixels if photometric == "minisblack" else 255 - pixels) / 255 * white
    values = (values if "f" in dtype else values.round()).astype(dtype)
    tifffile.imwrite("a.tif", values, photometric=photometric)
    np.testing.assert_allclose(read_image("a.tif"), pixels / 255, atol=2e-4)


@pytest.mark.parametrize("options", [{}, {"compression": "lzw"}, {"planarconfig": "separate"}])
def test_twelve_bit_colour(pixels, options):
    planes = [(pixels / 255 * 4095).round().astype("u2")] * 3
    values = np.stack(planes, axis=0 if "planarconfig" in options else 2)
    tifffile.imwrite("a.tif", values, photometric="rgb", **options)
    np.testing.assert_allclose(read_image("a.tif"), pixels / 255, atol=2e-4)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turn(pixels, save, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    upright = read_image(save("a.png", exif=exif))
    if orientation == 6:
        np.testing.assert_allclose(upright, np.rot90(pixels, -1) / 255, atol=1e-6)
    for path in (save("a.jpg", exif=exif, quality=100), save("a.tif", exif=exif)):
        np.testing.assert_allclose(read_image(path), upright, atol=0.01)


def test_pages_are_not_channels(pixels):
    tifffile.imwrite("a.tif", np.stack([pixels, pixels // 2, pixels // 3]), photometric="minisblack")
    np.testing.assert_allclose(read_image("a.tif", page=1), pixels // 2 / 255, atol=1e-6)
    with pytest.raises(InputError, match="3 pages"):
        read_image("a.tif")
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[: 2 * pixels.size])
    with pytest.raises(InputError, match="truncated"):
        read_image("a.tif")


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.bmp", "a.tif"])
def test_truncated(save, name):
    whole = save(name).read_bytes()
    for share in (0, 0.001, 0.5, 0.9):
        Path(name).write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(InputError, match=f"Cannot read {name}"):
            read_image(name)


@pytest.mark.parametrize("side", [10_001, 60_000])
def test_too_large_is_refused_from_its_header(save, side):
    data = bytearray(save("a.png").read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    Path("a.png").write_bytes(data)
    with pytest.raises(InputError, match="100 megapixels"):
        read_image("a.png")


@pytest.mark.parametrize(
    "values",
    [np.zeros((0, 5)), np.zeros((3, 64, 64)), np.full((9, 9), np.nan), -np.ones((9, 9)), np.zeros(9)],
)
def test_bad_arrays(values):
    with pytest.raises(InputError, match="Cannot read the array"):
        read_image(values)
