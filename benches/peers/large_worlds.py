#!/usr/bin/env python3
"""Pack generated worlds of growing size, and fly across each from north to south. Exits with 1 if a target is missed.

The maps and the packs stay in the cache folder.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from maps import generated_map
from paths import follow_ground, make_path, save_path
from race import Json, run
from scene import Terrain

SEED, CELLS_A_FRAME = 5, 8
BASE_SIDE, TARGET_SIDE = 4097, 16385
Figures = dict[str, float]


def world(side: int) -> Terrain:
    """One generated map, cropped or mirrored on every side, so that all worlds have the same ground in the middle."""
    whole, margin = generated_map(TARGET_SIDE, SEED), (side - TARGET_SIDE) // 2
    raw = np.pad(whole.raw, margin, "reflect") if margin >= 0 else whole.raw[-margin:margin, -margin:margin].copy()
    raw.astype("<u2", copy=False).tofile(file := whole.file.with_name(f"world{side}.r16"))
    return Terrain(file, raw, whole.spacing, whole.height_scale)


def pack(binary: Path, terrain: Terrain, output: Path) -> Figures:
    scale = ["--spacing", terrain.spacing, "--height-scale", terrain.height_scale]
    start = time.perf_counter()
    memory = run([binary, "pack", terrain.file, *scale, "--output", output])
    seconds, samples = time.perf_counter() - start, terrain.raw.size
    return {
        "pack, s": seconds,
        "pack, µs a sample": 1e6 * seconds / samples,
        "pack, MiB resident": memory,
        "bytes a sample": output.stat().st_size / samples,
    }


def fly(binary: Path, terrain: Terrain, base: Terrain, packed: Path, folder: Path) -> Figures:
    z = np.arange(0.0, terrain.cells, CELLS_A_FRAME)
    x = np.full(len(z), terrain.cells / 2)
    poses = follow_ground(terrain, x, z, np.zeros(len(z)), half=6, reach=48, clearance=12, pitch=15)
    save_path(poses, whole := folder / "whole.csv")
    save_path(poses[:: max(len(poses) // 256, 1)], sampled := folder / "sampled.csv")
    # Frame time depends most on how rough the ground is, so sizes are compared on the same poses.
    shift = np.array([1, 0, 1, 1, 0, 1]) * (terrain.extent - base.extent) / 2
    courses = np.vstack([make_path(base, "fly", seed, frames=30) for seed in range(1, 9)])
    save_path(courses + shift, middle := folder / "middle.csv")

    def bench(*flags: str | Path) -> tuple[Json, float]:
        memory = run([binary, "bench", packed, "--modes", "fitted", *flags, "--json", out := folder / "bench.json"])
        report = json.loads(out.read_text())
        return {**report["modes"][0], "load_s": report["load_s"]}, memory

    figures = {}
    for look, flags in {"bare": ["--bare"], "lit": []}.items():
        waited, waited_memory = bench("--path", sampled, *flags)
        streamed, streamed_memory = bench("--path", whole, "--stream", *flags)
        same_ground, _ = bench("--path", middle, *flags)
        figures |= {
            f"{look}: first frame, s": streamed["load_s"],
            f"{look}: first full frame, s": waited["load_s"],
            f"{look}: frame across the world, ms": waited["frame_ms"]["mean"],
            f"{look}: frame in the middle, ms": same_ground["frame_ms"]["mean"],
            f"{look}: triangles in the middle, thousands": same_ground["triangles"]["mean"] / 1000,
            f"{look}: MiB resident": max(waited_memory, streamed_memory),
            f"{look}: % streamed at full quality": 100 * streamed["full_quality"],
            f"{look}: worst stall": streamed["worst_stall"],
        }
    return figures


def missed_targets(base: Figures, large: Figures) -> list[str]:
    limits = {"pack, MiB resident": 1536, "bare: first frame, s": 0.5, "bare: MiB resident": 512}
    limits |= {"bare: worst stall": 2} | {name: 1.3 * base[name] for name in ("pack, µs a sample", "bare: frame in the middle, ms")}
    return [f"{name} is {large[name]:.3g}, above {most:.3g}" for name, most in limits.items() if large[name] > most]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--sides", nargs="+", type=int, default=[BASE_SIDE, TARGET_SIDE], help="each 2^n+1, from 4097")
    parser.add_argument("--reuse-packs", action="store_true", help="keep earlier packs, and their figures")
    args = parser.parse_args()

    base, results = world(BASE_SIDE), {}
    for side in args.sides:
        terrain = world(side)
        packed, record = terrain.file.with_suffix(".tbt"), terrain.file.with_suffix(".json")
        if not (args.reuse_packs and record.exists()):
            record.write_text(json.dumps(pack(args.binary, terrain, packed)))
        with tempfile.TemporaryDirectory() as folder:
            results[side] = json.loads(record.read_text()) | fly(args.binary, terrain, base, packed, Path(folder))

    print(f"| | {' | '.join(map(str, results))} |\n{'|---' * (len(results) + 1)}|")
    for name in results[args.sides[0]]:
        print(f"| {name} | {' | '.join(f'{figures[name]:.4g}' for figures in results.values())} |")
    if {BASE_SIDE, TARGET_SIDE} <= results.keys():
        raise SystemExit("\n".join(missed_targets(results[BASE_SIDE], results[TARGET_SIDE])) or 0)


if __name__ == "__main__":
    main()
