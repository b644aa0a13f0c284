"""The same picture, however it was saved, reads the same."""

import struct
import zlib
from pathlib import Path
from tempfile import NamedTemporaryFile, SpooledTemporaryFile, TemporaryFile

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from blastonb import InputError
from blastonb.io.images import open_frames, read_image
from blastonb.labels import to_8bit


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", mode) for mode in ("L", "LA", "RGB", "RGBA", "P")]
    + [("a.BMP", mode) for mode in ("L", "RGB", "P")]
    + [("a.TIF", mode) for mode in ("L", "LA", "RGB", "RGBA", "P", "I", "F", "CMYK", "YCbCr")],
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
    np.testing.assert_allclose(read_image("a.tif", page=2), pixels // 2 / 255, atol=1e-6)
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
    [np.zeros((0, 5)), np.zeros((7, 64, 64)), np.full((9, 9), np.nan), np.zeros(9)],
)
def test_bad_arrays(values):
    with pytest.raises(InputError, match="Cannot read the array"):
        read_image(values)


def test_deep_colour_and_a_wrong_extension(save, pixels):
    deep = (pixels / 255 * 4095).round().astype("u2")
    Path("rgb.png").write_bytes(imagecodecs.png_encode(np.dstack([deep] * 3)))
    Path("la.png").write_bytes(imagecodecs.png_encode(np.dstack([deep, np.full_like(deep, 65535)])))
    Path("rgb.jp2").write_bytes(imagecodecs.jpeg2k_encode(np.dstack([deep] * 3), reversible=True))
    for name in (
        "rgb.png",
        "la.png",
        "rgb.jp2",
        save("png.tif", format="PNG"),
        save("tif.png", format="TIFF"),
    ):
        np.testing.assert_allclose(read_image(name), pixels / 255, atol=2e-4)


def test_four_bits(pixels):
    tifffile.imwrite("a.tif", (pixels[:, ::2] // 17 << 4) | (pixels[:, 1::2] // 17), metadata=None)
    with tifffile.TiffFile("a.tif", mode="r+") as tiff:
        tiff.pages.first.tags["BitsPerSample"].overwrite(4)
        tiff.pages.first.tags["ImageWidth"].overwrite(pixels.shape[1])
    np.testing.assert_allclose(read_image("a.tif"), pixels // 17 / 15, atol=1e-6)


@pytest.mark.parametrize("opener", [TemporaryFile, NamedTemporaryFile, SpooledTemporaryFile])
def test_an_open_file(pixels, opener):
    with opener() as file:
        Image.fromarray(pixels).save(file, "TIFF")
        np.testing.assert_allclose(read_image(file), pixels / 255, atol=1e-6)


def pages(*pictures, **options):
    with tifffile.TiffWriter("a.tif") as tiff:
        for picture in pictures:
            tiff.write(picture, metadata=None, **options)


def thumbnail_first(small, full):
    with tifffile.TiffWriter("a.tif") as tiff:
        tiff.write(small, subfiletype=1, subifds=1, metadata=None)
        tiff.write(full, metadata=None)


A, B, C = np.random.default_rng(0).integers(256, size=(3, 320, 352), dtype=np.uint8)
STACKS = {
    "one description": (
        lambda: tifffile.imwrite(
            "a.tif", np.stack([A, B, C]), imagej=True, truncate=True, metadata={"axes": "TYX"}
        ),
        [A, B, C],
    ),
    "grey samples": (
        lambda: tifffile.imwrite(
            "a.tif", np.stack([A, B, C]), photometric="minisblack", planarconfig="separate"
        ),
        [A, B, C],
    ),
    "a volume": (
        lambda: tifffile.imwrite("a.tif", np.stack([A, B]), volumetric=True, tile=(2, 64, 64)),
        [A, B],
    ),
    "two sizes": (lambda: pages(A, B[:300], C), [A, B[:300], C]),
    "a thumbnail first": (lambda: thumbnail_first(A[::5, ::5], A), [A]),
    "a pyramid": (lambda: pages(A, A[::2, ::2], A[::4, ::4], tile=(64, 64)), [A]),
}


@pytest.mark.parametrize(("write", "expected"), STACKS.values(), ids=STACKS)
def test_frames_are_what_the_file_says(write, expected):
    write()
    with open_frames("a.tif") as frames:
        assert [to_8bit(frame.read()).tolist() for frame in frames] == [
            picture.tolist() for picture in expected
        ]


def test_a_cut_stack_with_one_description_is_not_one_frame():
    STACKS["one description"][0]()
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[: 2 * A.size])
    with pytest.raises(InputError, match="truncated"):
        read_image("a.tif", page=1)


@pytest.mark.parametrize(
    ("options", "scale"),
    [
        ({"imagej": True, "metadata": {"unit": "micron"}}, (0.5, 0.25)),
        ({"imagej": True, "metadata": {"unit": "\\u00B5m", "yunit": "mm"}}, (0.5, 250)),
        ({"imagej": True, "metadata": {"unit": "inch"}}, None),
        ({"imagej": True}, None),
        ({"resolutionunit": "centimeter"}, None),
        ({"ome": True, "metadata": {"PhysicalSizeX": 0.3, "PhysicalSizeY": 0.4}}, (0.3, 0.4)),
    ],
)
def test_calibration(options, scale):
    tifffile.imwrite("a.tif", A, resolution=(2, 4), **options)
    with open_frames("a.tif") as (frame,):
        assert frame.um_per_px == scale


def test_each_page_has_its_own_palette():
    greys = np.tile(np.arange(256, dtype="u2") * 257, (3, 1))
    with tifffile.TiffWriter("a.tif") as tiff:
        for values, colormap in [(A, greys), (255 - A, greys[:, ::-1]), (A, greys)]:
            tiff.write(values, colormap=colormap, metadata=None)
    assert (to_8bit(read_image("a.tif", page=2)) == A).all()


@pytest.mark.parametrize("described_in", ["1.ome.tif", "0.ome.tif", "all.companion.ome"])
def test_an_ome_series_over_two_files(described_in):
    planes = "".join(
        f'<TiffData FirstT="{i}" PlaneCount="1"><UUID FileName="{i}.ome.tif">u{i}</UUID></TiffData>'
        for i in (0, 1)
    )
    sizes = 'SizeX="352" SizeY="320" SizeC="1" SizeZ="1" SizeT="2" PhysicalSizeX="0.5"'
    for i, picture in enumerate([A, B]):
        pixels = f'<Pixels DimensionOrder="XYCZT" Type="uint8" {sizes}><Channel/>{planes}</Pixels>'
        about = f'<?xml version="1.0"?><OME xmlns="ome" UUID="u{i}"><Image>{pixels}</Image></OME>'
        if i == 0:
            Path("all.companion.ome").write_text(about)
        elif described_in != "1.ome.tif":
            about = f'<OME xmlns="ome" UUID="u1"><BinaryOnly MetadataFile="{described_in}" UUID="u0"/></OME>'
        tifffile.imwrite(f"{i}.ome.tif", picture, description=about, metadata=None)
    with open_frames("1.ome.tif") as (frame,):
        assert frame.first_file == "0.ome.tif"
        assert (frame.position, frame.um_per_px) == ({"time": 2}, (0.5, 0.5)) and (
            to_8bit(frame.read()) == B
        ).all()
