"""Usage: make_idx.py FOLDER. Writes small sets of IDX files: one easy to learn, and others with a fault."""

import gzip
import random
import struct
import sys
from pathlib import Path

SIDE, COUNT = 5, 1000
IMAGES, LABELS = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"


def idx(sizes: list[int], data: bytes) -> bytes:
    return struct.pack(f">{len(sizes) + 1}I", 0x800 + len(sizes), *sizes) + data


def pictures(stem: str) -> dict[str, bytes]:
    """Noise, with one bright pixel that gives the label away."""
    labels = bytes(random.randrange(10) for _ in range(COUNT))
    pixels = bytes(
        255 if i == label else random.randrange(64) for label in labels for i in range(SIDE * SIDE)
    )
    return {
        f"{stem}-images-idx3-ubyte": idx([COUNT, SIDE, SIDE], pixels),
        f"{stem}-labels-idx1-ubyte": idx([COUNT], labels),
    }


def main(folder: Path) -> None:
    random.seed(1)
    good = pictures("train") | {f"{name}.gz": gzip.compress(data) for name, data in pictures("t10k").items()}
    changes = {
        "good 数据": {},
        "short": {IMAGES: good[IMAGES][:-1]},
        "swapped": {IMAGES: good[LABELS]},
        "huge": {IMAGES: idx([2**32 - 1] * 3, b"")},
        "uneven": {LABELS: idx([2], bytes(2))},
        "label": {LABELS: good[LABELS][:-1] + b"\x0a"},
        "damaged": {IMAGES: gzip.compress(good[IMAGES])[:-8] + bytes(8)},
        "unlearnable": {LABELS: idx([COUNT], bytes(COUNT))},
    }
    for name, changed in changes.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file, data in (good | changed).items():
            (folder / name / file).write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
