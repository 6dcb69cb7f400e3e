#!/usr/bin/env python3
"""Write noise.png, plain.png and spike.png: 1025 x 1025, meant for --spacing 20 --height-scale 0.1."""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

SIDE = 1025


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="folder to write to")
    out = parser.parse_args().out

    plain = np.full((SIDE, SIDE), 1000, np.uint16)
    spike = plain.copy()
    spike[501, 533] = 31000  # 3 km tall, and on no coarser level's grid
    noise = np.random.default_rng(1).integers(0, 2000, plain.shape, np.uint16)
    for name, heights in {"noise": noise, "plain": plain, "spike": spike}.items():
        Image.fromarray(heights).save(out / f"{name}.png")


if __name__ == "__main__":
    main()
