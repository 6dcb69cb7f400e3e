//! Tiles of one grid, read as a single map.

use std::path::Path;

use super::geo::{Placement, Projection};
use super::tile::{HeightUnit, Tile, TileReader};
use super::{MAX_SIDE, MapError, MapOptions};

/// How far, in cells, a tile's samples may be from the grid. Text headers round their corners and cell sizes.
const SLACK: f64 = 0.05;
/// Tiles that cover less of the rectangle around them than this do not belong together.
const LEAST_COVER: f64 = 0.01;

#[derive(Debug)]
pub(super) struct Mosaic {
    pub size: [u32; 2],
    pub placement: Option<Placement>,
    /// Each with the column and row of its first sample. From north to south, then west to east; never empty.
    tiles: Vec<(Tile, [usize; 2])>,
}

impl Mosaic {
    pub fn new(mut tiles: Vec<Tile>) -> Result<Mosaic, MapError> {
        let first = tiles.first().ok_or(MapError::NoFiles)?;
        if tiles.len() == 1 {
            let (size, placement) = (first.size, first.placement.clone());
            return Ok(Mosaic { size, placement, tiles: vec![(tiles.remove(0), [0; 2])] });
        }
        let misfit = |first: &Tile, second: &Tile, difference| MapError::Misfit {
            first: first.input.name(),
            second: second.input.name(),
            difference,
        };
        let mut placements = Vec::new();
        for (index, tile) in tiles.iter().enumerate() {
            placements.push(tile.placement.clone().ok_or_else(|| {
                let name = tile.input.name();
                misfit(first, &tiles[index.max(1)], format!("{} has no georeferencing to place it by", name.display()))
            })?);
        }
        join_across_the_date_line(&mut placements);
        let mut starts = Vec::new();
        for (tile, placement) in tiles.iter().zip(&placements) {
            let start = check_units(first.unit, tile.unit).and_then(|()| locate(&placements[0], placement, tile.size));
            starts.push(start.map_err(|difference| misfit(first, tile, difference))?);
        }

        // For each axis, the tile that starts first and the one that ends last.
        let end = |index: usize, axis: usize| starts[index][axis] + f64::from(tiles[index].size[axis]);
        let outermost = [0, 1].map(|axis| {
            let least = (0..tiles.len()).min_by(|&a, &b| starts[a][axis].total_cmp(&starts[b][axis]));
            let most = (0..tiles.len()).max_by(|&a, &b| end(a, axis).total_cmp(&end(b, axis)));
            [least, most].map(Option::unwrap_or_default)
        });
        let origin = [0, 1].map(|axis| starts[outermost[axis][0]][axis]);
        let [width, height] = [0, 1].map(|axis| end(outermost[axis][1], axis) - origin[axis]);
        let covered: f64 = tiles.iter().map(|tile| f64::from(tile.size[0]) * f64::from(tile.size[1])).sum();
        let excess = match width.max(height) > f64::from(MAX_SIDE) {
            true => Some(format!("and the limit is {MAX_SIDE} a side")),
            false => (covered < LEAST_COVER * width * height).then(|| "nearly all of them missing".into()),
        };
        if let Some(excess) = excess {
            let [least, most] = outermost[usize::from(height > width)];
            let difference =
                format!("they are so far apart that the map would have {width} x {height} samples, {excess}");
            return Err(misfit(&tiles[least], &tiles[most], difference));
        }

        let mut placement = placements.swap_remove(0);
        placement.corner[0] += origin[0] * placement.step[0];
        placement.corner[1] -= origin[1] * placement.step[1];
        let starts = starts.iter().map(|start| [0, 1].map(|axis| (start[axis] - origin[axis]) as usize));
        let mut tiles: Vec<_> = tiles.into_iter().zip(starts).collect();
        tiles.sort_by_key(|&(_, [column, row])| (row, column));
        Ok(Mosaic { size: [width as u32, height as u32], placement: Some(placement), tiles })
    }

    pub fn tiles(&self) -> impl ExactSizeIterator<Item = &Tile> {
        self.tiles.iter().map(|(tile, _)| tile)
    }

    /// The tile that stands for all in messages and in what they have in common.
    pub fn first(&self) -> &Tile {
        &self.tiles[0].0
    }

    /// Gives the next row at each call, with NaN for voids and missing tiles. Only the tiles under that row are open.
    /// Where tiles overlap, the first that has a height is used.
    pub fn rows<'a>(
        &'a self,
        options: &'a MapOptions,
        scratch: Option<&'a Path>,
    ) -> impl FnMut(&mut [f32]) -> Result<(), MapError> + Send + 'a {
        let mut waiting = self.tiles.iter().peekable();
        let mut open: Vec<(TileReader, &(Tile, [usize; 2]))> = Vec::new();
        let (mut next, mut part) = (0, Vec::new());
        move |row| {
            open.retain(|(_, (tile, [_, top]))| next < top + tile.size[1] as usize);
            while let Some(placed) = waiting.next_if(|(_, [_, top])| *top == next) {
                open.push((placed.0.reader(options, scratch)?, placed));
            }
            next += 1;
            if let ([(only, _)], 1) = (&mut open[..], self.tiles.len()) {
                return only.read(row);
            }
            row.fill(f32::NAN);
            for (reader, (tile, [left, _])) in &mut open {
                part.resize(tile.size[0] as usize, 0.0);
                reader.read(&mut part)?;
                for (height, &new) in row[*left..].iter_mut().zip(&part) {
                    *height = if height.is_nan() { new } else { *height };
                }
            }
            Ok(())
        }
    }
}

/// Moves tiles in degrees a turn to the east, where that closes a gap of more than half the globe.
fn join_across_the_date_line(placements: &mut [Placement]) {
    if placements.iter().any(|placement| placement.crs.projection != Projection::Geographic) {
        return;
    }
    let mut wests: Vec<f64> = placements.iter().map(|placement| placement.corner[0]).collect();
    wests.sort_by(f64::total_cmp);
    let turn = 360.0 / placements[0].crs.unit;
    if let Some(gap) = wests.windows(2).find(|pair| pair[1] - pair[0] > turn * 0.51) {
        placements.iter_mut().filter(|tile| tile.corner[0] <= gap[0]).for_each(|tile| tile.corner[0] += turn);
    }
}

fn check_units(first: HeightUnit, second: HeightUnit) -> Result<(), String> {
    match (first.metres(), second.metres()) {
        (Some(first), Some(second)) if (first / second - 1.0).abs() > 1e-4 => {
            Err(format!("their units of height are {first:.4} m and {second:.4} m; rescale one with gdal_calc.py"))
        }
        (Some(_), None) | (None, Some(_)) => Err("only one of them has heights in a known unit".into()),
        _ => Ok(()),
    }
}

/// The column and row of `tile`'s first sample on `grid`, or how the two differ.
fn locate(grid: &Placement, tile: &Placement, size: [u32; 2]) -> Result<[f64; 2], String> {
    let merge = "merge them with: gdalwarp -r bilinear FILES... merged.tif";
    if grid.crs.differs_from(&tile.crs) {
        return Err(format!(
            "their coordinate systems are {} and {}; {merge}",
            grid.crs.describe(),
            tile.crs.describe()
        ));
    }
    if (0..2).any(|axis| (tile.step[axis] - grid.step[axis]).abs() * f64::from(size[axis]) > SLACK * grid.step[axis]) {
        let [first, second] = [grid, tile].map(|placement| {
            let [across, down] = placement.step.map(|step| step as f32);
            format!(
                "{across} x {down}{}",
                if placement.crs.projection == Projection::Geographic { " degrees" } else { "" }
            )
        });
        return Err(format!("their cell sizes (spacing) are {first} and {second}; {merge}"));
    }
    let start = [(tile.corner[0] - grid.corner[0]) / grid.step[0], (grid.corner[1] - tile.corner[1]) / grid.step[1]];
    let [east, south] = start.map(|cells| (cells - cells.round()).abs());
    if east <= SLACK && south <= SLACK {
        return Ok(start.map(f64::round));
    }
    Err(format!("their grids are offset by {east:.2} of a cell east-west and {south:.2} north-south; {merge}"))
}
