"""The maps that the courses run on."""

from pathlib import Path

from PIL import Image

from scene import CACHE, Terrain
from synth import HEIGHT_SCALE, synthesise

REAL_SPACINGS = {"ps_height_1k.png": 160.0, "pyrenees_1025.png": 80.0}


def real_maps(folder: Path) -> list[Terrain]:
    if missing := [name for name in REAL_SPACINGS if not (folder / name).is_file()]:
        raise SystemExit(f"{folder} lacks {' and '.join(missing)}")
    return [Terrain.load(folder / name, spacing, 0.1) for name, spacing in REAL_SPACINGS.items()]


def generated_map(size: int, seed: int = 1) -> Terrain:
    """Made once, in the cache folder."""
    file = CACHE / f"seed{seed}" / f"synth{size}.png"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(synthesise(size, seed)).save(partial := file.with_suffix(".part.png"), compress_level=1)
        partial.replace(file)
    return Terrain.load(file, 20.0, HEIGHT_SCALE)


def course_maps(folder: Path | None) -> list[Terrain]:
    """The three maps of the nine courses. Without the real ones, generated maps stand in."""
    small = real_maps(folder) if folder else [generated_map(1025, seed=2), generated_map(2049, seed=3)]
    return [*small, generated_map(4097)]
