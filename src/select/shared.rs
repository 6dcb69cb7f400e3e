//! Selection with the shared sets.
//!
//! Every leaf is a grid of the same few cells, so a leaf twice as large is one level coarser, and the smaller of two
//! neighbours is always the one that stitches. Four alike siblings then join into one block of the next finer level.

use super::lookup::Lookup;
use super::tree::{Cell, ROOT, Tree};
use super::{Block, Set};
use crate::sets::{SetConfig, Variant};
use crate::terrain::address::{Node, PATCH_BITS, TileId};

/// log2 of the cells along a leaf's grid: a patch, unless the table has no level that coarse.
pub(super) fn grid_bits(config: SetConfig) -> u8 {
    ((config.block_size().ilog2() + 1 - config.levels()) as u8).max(PATCH_BITS)
}

#[inline(always)]
pub(super) fn choose(cell: &mut Cell, lookup: &mut Lookup, grid_bits: u8) -> Option<()> {
    let (node, level) = (cell.node, cell.node.bits - grid_bits);
    let tile = lookup.ground(TileId::containing(node.origin, level))?;
    cell.rung.error = if grid_bits == PATCH_BITS {
        tile.patch_at(node.origin).error
    } else {
        let cells = lookup.layout().clip(node);
        let along =
            |axis: usize| (node.origin[axis]..node.origin[axis] + cells[axis]).step_by(1 << (level + PATCH_BITS));
        along(1).flat_map(|z| along(0).map(move |x| tile.patch_at([x, z]).error)).fold(0.0, f32::max)
    };
    cell.wants_split = cell.rung.error > cell.sight.tolerance;
    Some(())
}

/// Finds each leaf's deltas, and splits the leaves that are too coarse for a neighbour to stitch to.
pub(super) fn stitch(tree: &mut Tree, config: SetConfig) {
    // The smaller leaf's corners must be vertices of the larger.
    let mut stitcher = Stitcher { max_delta: (config.max_delta() as u8).min(tree.grid_bits), changed: true };
    while std::mem::take(&mut stitcher.changed) {
        tree.for_sibling_pairs(ROOT, &mut |tree, pair, axis| stitcher.meet(tree, pair, axis));
    }
}

struct Stitcher {
    max_delta: u8,
    /// Whether the tree has changed in a way that may outdate deltas already found.
    changed: bool,
}

impl Stitcher {
    fn meet(&mut self, tree: &mut Tree, mut pair: [usize; 2], axis: usize) {
        // The larger one may have been split since the walk came by it.
        let small = usize::from(tree.cells[pair[1]].node.bits < tree.cells[pair[0]].node.bits);
        let small_node = tree.cells[pair[small]].node;
        while let large = &tree.cells[pair[1 - small]]
            && !large.is_leaf()
            && large.node.bits > small_node.bits
        {
            let half = (small_node.origin[axis] >> (large.node.bits - 1) & 1) as usize;
            pair[1 - small] = tree.halves(pair, axis, half)[1 - small];
        }
        let (small_cell, large) = (&tree.cells[pair[small]], &tree.cells[pair[1 - small]]);
        let delta = large.node.bits - small_node.bits;
        if !(small_cell.sight.visible || delta == 0 && large.sight.visible) {
            return;
        }
        // The side of each that faces the other.
        let sides = if axis == 0 { [2, 0] } else { [1, 3] };
        if !large.on_map || !small_cell.on_map {
            return;
        }
        if !(small_cell.is_leaf() && large.is_leaf()) {
            // A leaf beside smaller ones does not stitch.
            (0..2).for_each(|side| tree.cells[pair[side]].deltas[sides[side]] = 0);
            return (0..2).for_each(|half| self.meet(tree, tree.halves(pair, axis, half), axis));
        }
        // A neighbour out of view is refined only now, and only along this edge.
        let out_of_view = !large.sight.visible && large.wants_split;
        if delta > 0 && (out_of_view || delta > self.max_delta) && tree.split(pair[1 - small]) {
            self.changed |= !out_of_view;
            return self.meet(tree, pair, axis);
        }
        if delta > self.max_delta {
            let parent = tree.cells[pair[small]].parent as usize;
            (tree.cells[parent].children, tree.cells[parent].pinned) = (0, true);
            self.changed = true;
            return;
        }
        tree.cells[pair[small]].deltas[sides[small]] = delta;
        tree.cells[pair[1 - small]].deltas[sides[1 - small]] = 0;
    }
}

pub(super) fn block(cell: &Cell, config: SetConfig, grid_bits: u8) -> Block {
    let level = config.block_size().ilog2() as u8 - grid_bits;
    let tile = TileId::containing(cell.node.origin, cell.node.bits - grid_bits);
    let step = cell.node.cells() as f32 / config.block_size() as f32;
    Block { node: cell.node, step, set: Set::Shared(Variant { level, deltas: cell.deltas }), tile, detail: tile }
}

/// Replaces the last four blocks with one, if they are the children of `node` and one set has the same triangles.
pub(super) fn join(blocks: &mut Vec<Block>, node: Node) {
    let Some(four) = blocks.last_chunk::<4>() else { return };
    let mut deltas: [Option<u8>; 4] = [None; 4];
    let mut level = 0;
    for block in four {
        let Set::Shared(variant) = block.set else { return };
        let alike = block.node.bits + 1 == node.bits && (block.tile, block.detail) == (four[0].tile, four[0].detail);
        let (east, south) = (block.node.origin[0] > node.origin[0], block.node.origin[1] > node.origin[1]);
        let outer_sides = [if south { 2 } else { 0 }, if east { 1 } else { 3 }];
        if !alike
            || outer_sides.iter().any(|&side| *deltas[side].get_or_insert(variant.deltas[side]) != variant.deltas[side])
        {
            return;
        }
        level = variant.level;
    }
    if let Some(level) = level.checked_sub(1) {
        let set = Set::Shared(Variant { level, deltas: deltas.map(Option::unwrap_or_default) });
        let joined = Block { node, step: 2.0 * four[0].step, set, ..four[0] };
        blocks.truncate(blocks.len() - 4);
        blocks.push(joined);
    }
}
