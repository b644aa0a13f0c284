"""Synthetic films, exported as incubators and converters do it."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np
from PIL import Image

from blastonb.labels import to_8bit
from blastonb.phantom import phantom

PIXELS = {"mjpeg": "yuvj420p", "rawvideo": "gray", "ffv1": "gray16le"}


@cache
def embryo(size=0.9, body=1, seed=0):
    return to_8bit(phantom(seed, (160, 160), size, body)[0])


def growing(count, seed=0):
    return [embryo(0.7 + 0.03 * i, seed=seed) for i in range(count)]


def write_images(pattern, pictures, times=None):
    for time, picture in zip(times or range(1, len(pictures) + 1), pictures, strict=True):
        path = Path(pattern.format(time))
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(path)


def write_video(name, pictures, codec="libx264", times=None, pixels=None, prepare=None, **options):
    """`times` count from 1, and `prepare` may change the stream."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with av.open(name, "w") as file:
        quality = {"crf": "16"} if codec == "libx264" else {"qmin": "2", "qmax": "2"}
        stream = file.add_stream(codec, rate=10, options=quality | options)
        encoder = stream.codec_context
        encoder.height, encoder.width = pictures[0].shape
        encoder.pix_fmt = pixels or PIXELS.get(codec, "yuv420p")
        if prepare:
            prepare(stream)
        for time, picture in zip(times or range(1, len(pictures) + 1), pictures, strict=True):
            kind = "gray" if picture.dtype == np.uint8 else "gray16le"
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), kind)
            frame.pts, frame.time_base = time - 1, Fraction(1, 10)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return Path(name)
