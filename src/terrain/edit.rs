//! Changing a rectangle of heights. The shared sets do not depend on heights, so only bounds and errors follow.

use std::sync::Arc;

use super::address::{Node, PATCH_BITS, TILE_BITS, TileId, tiles_between};
use super::tile::{Patch, Tile, fresh_stamp};
use super::{Terrain, TerrainError, check_heights, patches};

impl Terrain {
    /// Replaces the raw heights of `size[0]` x `size[1]` samples from column and row `origin`, row by row.
    ///
    /// On average the time follows the number of 256 x 256 tiles that the rectangle touches, not the map's size.
    /// A terrain with fitted sets cannot be edited, as they would no longer fit.
    pub fn edit(&mut self, origin: [u32; 2], size: [u32; 2], heights: &[f32]) -> Result<(), TerrainError> {
        if self.is_fitted() {
            return Err(TerrainError::Invalid("a terrain with fitted sets cannot be edited"));
        }
        if (0..2).any(|axis| u64::from(origin[axis]) + u64::from(size[axis]) > u64::from(self.size()[axis])) {
            return Err(TerrainError::Invalid("the rectangle reaches beyond the map"));
        }
        check_heights(heights, size)?;
        if heights.is_empty() {
            return Ok(());
        }
        let last = [0, 1].map(|axis| origin[axis] + size[axis] - 1);
        for level in 0..=self.layout.top_level() {
            let moved = self.overwrite(level, origin, last, heights);
            // A vertex that moves tilts the cells on all its sides.
            let (first, last) = self.cells_around(origin, last, if moved { 1 << level } else { 1 });
            if level + PATCH_BITS <= TILE_BITS {
                tiles_between(first, last, 0).for_each(|fine| self.remeasure(level, fine.node()));
            } else {
                self.update_large_patches(level, first, last, moved);
            }
        }
        Ok(())
    }

    /// The first and last cell within `reach` of a rectangle of samples.
    fn cells_around(&self, first: [u32; 2], last: [u32; 2], reach: u32) -> ([u32; 2], [u32; 2]) {
        let last = [0, 1].map(|axis| (last[axis] + reach - 1).min(self.layout.cells[axis] - 1));
        (first.map(|sample| sample.saturating_sub(reach)), last)
    }

    /// Copies the samples that one level keeps, and says whether it keeps any.
    fn overwrite(&mut self, level: u8, first: [u32; 2], last: [u32; 2], heights: &[f32]) -> bool {
        let (cells, width) = (self.layout.cells, (last[0] - first[0] + 1) as usize);
        let (first_cell, last_cell) = self.cells_around(first, last, 1);
        let mut moved = false;
        for id in tiles_between(first_cell, last_cell, level) {
            let (origin, size) = (id.node().origin, self.layout.samples_in(id));
            // Each of the tile's columns or rows in the rectangle, with its place in the rectangle.
            let [columns, rows] = [0, 1].map(|axis| {
                let samples =
                    (0..size[axis]).map(|line| (line, (origin[axis] + ((line as u32) << level)).min(cells[axis])));
                let inside = samples.filter(|(_, sample)| (first[axis]..=last[axis]).contains(sample));
                inside.map(|(line, sample)| (line, (sample - first[axis]) as usize)).collect::<Vec<_>>()
            });
            if columns.is_empty() || rows.is_empty() {
                continue;
            }
            moved = true;
            let tile = self.tile_mut(id);
            tile.stamp = fresh_stamp();
            for (&(row, z), &(column, x)) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)))
            {
                tile.heights.values[row * size[0] + column] = heights[z * width + x];
                if let Some(no_data) = tile.heights.no_data.get_mut(row * size[0] + column) {
                    *no_data = false;
                }
            }
        }
        moved
    }

    /// Patches wider than a tile are measured afresh only if a vertex of theirs has moved, which is as rare as they
    /// are large. Otherwise their errors take in the changed tiles, and so stay true bounds.
    fn update_large_patches(&mut self, level: u8, first: [u32; 2], last: [u32; 2], moved: bool) {
        if !moved {
            tiles_between(first, last, 0).for_each(|fine| self.widen(level, fine.node()));
        }
        let (layout, bits) = (self.layout, level + PATCH_BITS);
        let along = |axis: usize| (first[axis] >> bits << bits..=last[axis]).step_by(1 << bits);
        for node in along(1).flat_map(|z| along(0).map(move |x| Node { bits, origin: [x, z] })) {
            if moved {
                self.remeasure(level, node);
            }
            let children = (0..4).map(|quadrant| node.child(quadrant)).filter(|&child| layout.covers(child));
            let below: Vec<Patch> = children.map(|child| *self.patch_mut(level - 1, child.origin)).collect();
            let patch = self.patch_mut(level, node.origin);
            patch.low = below.iter().map(|child| child.low).fold(f32::INFINITY, f32::min);
            patch.high = below.iter().map(|child| child.high).fold(f32::NEG_INFINITY, f32::max);
        }
    }

    /// Measures afresh the patches of one level in `area`, which is whole patches and whole tiles of level 0.
    fn remeasure(&mut self, level: u8, area: Node) {
        let cells = self.layout.clip(area);
        let along =
            |axis: usize| (area.origin[axis]..area.origin[axis] + cells[axis]).step_by(1 << (level + PATCH_BITS));
        let tile = self.tile_mut(TileId::containing(area.origin, level));
        for origin in along(1).flat_map(|z| along(0).map(move |x| [x, z])) {
            tile.patches[tile.heights.patch_index(origin)] = Patch::EMPTY;
        }
        self.widen(level, area);
    }

    fn widen(&mut self, level: u8, area: Node) {
        let id = TileId::containing(area.origin, level);
        let mut measured = std::mem::take(&mut self.tile_mut(id).patches);
        for fine in self.layout.tiles_under(area, 0) {
            patches::include(self.layout, &self.ground[&id].heights, &self.ground[&fine].heights, &mut measured);
        }
        self.tile_mut(id).patches = measured;
    }

    fn patch_mut(&mut self, level: u8, sample: [u32; 2]) -> &mut Patch {
        let tile = self.tile_mut(TileId::containing(sample, level));
        &mut tile.patches[tile.heights.patch_index(sample)]
    }

    fn tile_mut(&mut self, id: TileId) -> &mut Tile {
        Arc::make_mut(self.ground.get_mut(&id).expect("a terrain without a pack holds every tile"))
    }
}
