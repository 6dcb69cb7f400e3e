#!/usr/bin/env python3
"""Race on three maps and three paths, and print each mode's geometric mean and worst course.

Flags that are not listed here go to race.py.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from maps import course_maps
from peers import PEERS
from race import Json
from scene import HERE, Terrain


def race_on(terrain: Terrain, flags: list[str]) -> list[Json]:
    print(f"\n## {terrain.file.name}\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "rows.json")
        if subprocess.run([sys.executable, HERE / "race.py", *terrain.flags(), *flags, "--json", out]).returncode:
            raise SystemExit(1)
        return [{**row, "course": f"{terrain.file.stem} {row['path']}"} for row in json.loads(out.read_text())]


def summary(name: str, rows: list[Json]) -> str:
    """A mode that misses the quality target on any course gets no mean."""
    if unrated := [row["course"] for row in rows if "speedup" not in row]:
        return f"{name}: no result on {', '.join(unrated)}"
    worst = min(rows, key=lambda row: row["speedup"])
    speedup, fewer = (geometric_mean(row[key] for row in rows) for key in ("speedup", "fewer_triangles"))
    return (
        f"{name}: {speedup:.2f}x as fast as the fastest peer over {len(rows)} courses, with {fewer:.2f}x fewer "
        f"triangles; worst course: {worst['course']}, {worst['speedup']:.2f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--terrabake", required=True, metavar="BINARY")
    parser.add_argument("--maps", type=Path, help="folder with the two real maps (default: generated maps only)")
    parser.add_argument("--modes", nargs="+", default=["baked", "fitted"])
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=["irrlicht", "ogre"])
    parser.add_argument("--json", type=Path, help="write every score and run here")
    args, other_flags = parser.parse_known_args()

    flags = ["--terrabake", args.terrabake, "--modes", *args.modes, "--peers", *args.peers, *other_flags]
    rows = [row for terrain in course_maps(args.maps) for row in race_on(terrain, flags)]
    if args.json:
        args.json.write_text(json.dumps(rows, indent=1))
    print("\n## Geometric means\n")
    for name in (f"terrabake {mode}" for mode in args.modes):
        print(summary(name, [row for row in rows if row["name"] == name]))


if __name__ == "__main__":
    main()
