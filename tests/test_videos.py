"""A video's frames are read as a player shows them, each at its own time."""

from fractions import Fraction

import av
import numpy as np
import pytest
from films import embryo, growing, write_video
from PIL import Image

from blastonb import InputError
from blastonb.io.images import open_frames, read_image
from blastonb.io.names import Position
from blastonb.io.repeats import with_repeats

KINDS = [
    ("a.mp4", "libx264", {"bf": "2", "g": "4"}),
    ("a.mp4", "libx264", {"bf": "2", "x264-params": "open-gop=1:keyint=4:b-adapt=0"}),
    ("a.mov", "mpeg4", {"bf": "2", "g": "4"}),
    ("a.avi", "libx264", {"bf": "2", "g": "4"}),
    ("a.avi", "mpeg4", {"bf": "2", "g": "4"}),
    ("a.avi", "mpeg4", {"g": "4"}),
    ("a.avi", "mjpeg", {}),
]


def which(frame, pictures):
    """The number of the picture that a frame shows, from 1, or None if it is an error."""
    try:
        errors = [np.abs(255 * frame.read() - picture).mean() for picture in pictures]
    except InputError as error:
        assert "damaged" in str(error)
        return None
    assert min(errors) < 2
    return 1 + np.argmin(errors)


@pytest.mark.parametrize(("name", "codec", "options"), KINDS)
def test_frames_can_be_read_in_any_order(name, codec, options):
    with open_frames(write_video(name, growing(10), codec, **options)) as frames:
        assert [frame.position["time"] for frame in frames] == list(range(1, 11))
        assert [which(frame, growing(10)) for frame in frames[::-1]] == list(range(10, 0, -1))


@pytest.mark.parametrize(
    ("name", "codec", "first"),
    [("a.mp4", "libx264", 1), ("a.mp4", "libx264", 2), ("a.mov", "mpeg4", 2), ("a.avi", "mjpeg", 1)],
)
def test_dropped_frames_leave_a_gap(name, codec, first):
    times = [first, 3, 5, 8, 9, 10]
    with open_frames(write_video(name, [growing(10)[time - 1] for time in times], codec, times)) as frames:
        assert [frame.position["time"] for frame in frames] == times
        assert [which(frame, growing(10)) for frame in frames] == times


@pytest.mark.parametrize(("name", "codec", "options"), KINDS)
def test_a_gap_stays_in_its_place_when_pictures_are_stored_out_of_order(name, codec, options):
    times = [1, 2, 3, 7, 8, 9, 10]
    path = write_video(name, [growing(10)[time - 1] for time in times], codec, times, **options)
    with open_frames(path) as frames:
        assert [frame.position["time"] for frame in frames] == times


def test_a_frame_rate_that_changes():
    stamps = np.cumsum([1] + [3] * 9 + [2] * 9)
    with open_frames(write_video("a.mp4", [embryo()] * 19, times=stamps.tolist())) as frames:
        steps = np.diff([frame.position["time"] for frame in frames])
    assert steps / steps[0] == pytest.approx(np.diff(stamps) / 3, abs=0.01)


def test_pictures_that_are_held_for_many_frames():
    path = write_video("a.mp4", [one for one in growing(6) for _ in range(15)], crf="28")
    with open_frames(path) as frames:
        positions = with_repeats(frames, [Position("e", frame.position["time"]) for frame in frames])
    assert [one.time for one in positions] == [time for time in range(1, 7) for _ in range(15)]


@pytest.mark.parametrize("packet", [2, 4, 5])
@pytest.mark.parametrize(("name", "codec", "options"), KINDS)
def test_damage_moves_no_frame(name, codec, options, packet):
    path = write_video(name, growing(12), codec, **options)
    with av.open(name) as file:
        start, size = [(one.pos, one.size) for one in file.demux(video=0)][packet]
    content = bytearray(path.read_bytes())
    content[start + size // 2 : start + size] = bytes(size - size // 2)
    path.write_bytes(content)
    with open_frames(path) as frames:
        seen = {frame.position["time"]: which(frame, growing(12)) for frame in frames}
    assert all(number in (time, None) for time, number in seen.items())
    assert None in seen.values() and seen[12] == 12


def is_the_embryo(path, tolerance=1.5):
    shown = 255 * read_image(path)
    return shown.shape == embryo().shape and np.abs(shown - embryo()).mean() < tolerance


@pytest.mark.parametrize("width", [120, 150, 200])
def test_pixels_that_are_not_square(width):
    def squeeze(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(160, width)

    squeezed = np.asarray(Image.fromarray(embryo()).resize((width, 160), Image.Resampling.LANCZOS))
    assert is_the_embryo(write_video("a.mp4", [squeezed], prepare=squeeze), tolerance=2)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_turned_and_mirrored(turns, mirrored):
    stored = np.rot90(np.fliplr(embryo()) if mirrored else embryo(), -turns)
    path = write_video(
        "a.mp4", [stored], prepare=lambda stream: stream.set_display_rotation(90 * turns, mirrored)
    )
    assert is_the_embryo(path)


def test_depths_and_ranges():
    assert is_the_embryo(write_video("12 in 16.avi", [embryo() * np.uint16(16)], "ffv1"))
    assert is_the_embryo(write_video("10.avi", [embryo() * np.uint16(257)], "ffv1", pixels="yuv420p10le"))
    assert is_the_embryo(write_video("full.mp4", [embryo()], pixels="yuvj420p"))


def test_old_files():
    titled = write_video(
        "a.avi", [embryo()], "mjpeg", prepare=lambda one: one.metadata.update(title="Muller")
    )
    titled.write_bytes(titled.read_bytes().replace(b"Muller", b"M\xfcller"))
    old = write_video("a.mov", [embryo()], "mjpeg")
    old.write_bytes(old.read_bytes().replace(b"ftyp", b"free", 1))
    assert is_the_embryo(titled) and is_the_embryo(old)
