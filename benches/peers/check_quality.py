#!/usr/bin/env python3
"""Check that `terrabake render --bare --pixel-error E` keeps the judge's p99 within E, without holes."""

import argparse
import itertools
import tempfile
from pathlib import Path

from maps import generated_map, real_maps
from paths import KINDS, make_drape, make_path, save_path
from race import Course, Terrabake
from scene import Terrain

SIZE, EVERY, THIN, MAX_HOLES_PPM = (1280, 720), 40, 5, 100.0


def check(binary: Path, terrain: Terrain, modes: list[str], errors: list[float], folder: Path) -> list[bool]:
    make_drape(terrain).save(texture := folder / "drape.png")
    results = []
    for kind, mode, error in itertools.product(KINDS, modes, errors):
        save_path(make_path(terrain, kind), path := folder / f"{kind}.csv")
        course = Course(terrain, path, texture, SIZE, EVERY, error, MAX_HOLES_PPM)
        score = Terrabake(binary, mode, folder).judge(course, {"knob": error}, THIN)
        results.append(course.passes(score))
        print(
            f"{'ok  ' if results[-1] else 'FAIL'} {terrain.file.name} {kind} {mode} --pixel-error {error:g}: "
            f"p99 {score['error_px']['p99']:.2f} px, {score['holes_ppm']:.0f} holes per million",
            flush=True,
        )
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--maps", type=Path, help="folder with the two real maps, to check them too")
    parser.add_argument("--modes", nargs="+", default=["baked", "fitted"])
    parser.add_argument("--pixel-errors", nargs="+", type=float, default=[1.0, 2.0])
    args = parser.parse_args()

    results = []
    for terrain in [generated_map(513), *(real_maps(args.maps) if args.maps else [])]:
        with tempfile.TemporaryDirectory() as folder:
            results += check(args.binary, terrain, args.modes, args.pixel_errors, Path(folder))
    print(f"quality: {results.count(True)} passed, {results.count(False)} failed")
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
