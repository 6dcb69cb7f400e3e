//! One tile of the pyramid: its heights and their lifts, and the bounds and errors of its patches.

use std::sync::atomic::{AtomicU64, Ordering};

use super::address::{Layout, PATCH_BITS, TileId};
use super::lifts::Lifts;

/// A tile's samples, in the map's raw units, row by row.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Heights {
    pub id: TileId,
    /// Columns and rows.
    pub size: [usize; 2],
    pub values: Vec<f32>,
    /// Which samples lie in a large void. Empty if none does.
    pub no_data: Vec<bool>,
}

impl Heights {
    pub fn empty(layout: Layout, id: TileId) -> Self {
        Self { id, size: layout.samples_in(id), values: Vec::new(), no_data: Vec::new() }
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.size[0]..][..self.size[0]]
    }

    pub fn at(&self, [column, row]: [usize; 2]) -> f32 {
        self.values[row * self.size[0] + column]
    }

    /// The column and row at which this tile keeps a sample of the map, or else the next one that it does keep.
    pub fn locate(&self, sample: [u32; 2]) -> [usize; 2] {
        let origin = self.id.node().origin;
        [0, 1].map(|axis| (sample[axis] - origin[axis]).div_ceil(1 << self.id.level) as usize)
    }

    /// Patches east and south.
    pub fn patch_counts(&self) -> [usize; 2] {
        self.size.map(|samples| (samples - 1).div_ceil(1 << PATCH_BITS))
    }

    /// The position, in row order, of the patch that holds the cell south-east of `sample`.
    pub fn patch_index(&self, sample: [u32; 2]) -> usize {
        let origin = self.id.node().origin;
        let [x, z] = [0, 1].map(|axis| ((sample[axis] - origin[axis]) >> self.id.level >> PATCH_BITS) as usize);
        z * self.patch_counts()[0] + x
    }
}

/// What the full-resolution map does under one patch, in raw units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Patch {
    pub low: f32,
    pub high: f32,
    /// How far a sample lies from the patch's own grid of triangles, at most.
    pub error: f32,
    /// The same, with the grid's vertices lifted.
    pub lifted_error: f32,
}

impl Patch {
    pub const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY, error: 0.0, lifted_error: 0.0 };

    #[inline]
    pub fn error_if(&self, lifted: bool) -> f32 {
        if lifted { self.lifted_error } else { self.error }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Tile {
    pub heights: Heights,
    pub lifts: Lifts,
    pub patches: Vec<Patch>,
    /// Differs between any two tiles whose heights or lifts may differ, so that a copy on the GPU can tell when it is stale.
    pub stamp: u64,
}

impl Tile {
    pub fn new(heights: Heights, lifts: Lifts, patches: Vec<Patch>) -> Self {
        Self { heights, lifts, patches, stamp: fresh_stamp() }
    }

    pub fn patch_at(&self, sample: [u32; 2]) -> &Patch {
        &self.patches[self.heights.patch_index(sample)]
    }
}

pub(crate) fn fresh_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
