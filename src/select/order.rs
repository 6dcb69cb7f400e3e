//! Lists the leaves front to back, and leaves out those below the horizon.

use super::horizon::Horizon;
use super::tree::{ROOT, Tree};
use super::{Block, Family, fitted, shared};
use crate::terrain::Terrain;

pub(super) fn list_blocks(tree: &mut Tree, horizon: Option<&mut Horizon>, blocks: &mut Vec<Block>) {
    Lister { horizon, blocks }.visit(tree, ROOT);
}

struct Lister<'a> {
    horizon: Option<&'a mut Horizon>,
    blocks: &'a mut Vec<Block>,
}

impl Lister<'_> {
    fn visit(&mut self, tree: &mut Tree, index: usize) {
        let cell = &tree.cells[index];
        if !cell.sight.visible
            || self.horizon.as_mut().is_some_and(|horizon| horizon.hides(&cell.bounds, cell.is_leaf()))
        {
            return;
        }
        let listed = self.blocks.len();
        if cell.is_leaf() {
            let block = match tree.family {
                Family::Shared(config) => shared::block(cell, config, tree.grid_bits),
                Family::Fitted => fitted::block(cell.node, cell.rung.first..cell.rung.first + cell.rung.count),
            };
            self.blocks.push(Block { detail: tree.detail(index, block.tile), ..block });
        } else {
            let (node, first, nearest) = (cell.node, cell.child(0), nearest_quadrant(tree, index));
            (0..4).for_each(|order| self.visit(tree, first + (order ^ nearest)));
            if self.blocks.len() == listed + 4 {
                shared::join(self.blocks, node);
            }
        }
        tree.cells[index].drawn = self.blocks.len() > listed;
    }
}

fn nearest_quadrant(tree: &Tree, index: usize) -> usize {
    let node = tree.cells[index].node;
    let beyond_middle = |axis: usize| tree.view.eye[2 * axis] >= f64::from(node.origin[axis] + node.cells() / 2);
    usize::from(beyond_middle(0)) | usize::from(beyond_middle(1)) << 1
}

/// Whether the eye is over the map and clear of the drawn ground. From anywhere else a ray can get under the ground
/// without meeting a front face, and then the horizon proves nothing.
pub(super) fn eye_is_above_ground(tree: &Tree, terrain: &Terrain) -> bool {
    let ([x, y, z], scale) = (tree.view.eye, terrain.scale());
    let mut index = ROOT;
    while !tree.cells[index].is_leaf() {
        index = tree.cells[index].child(nearest_quadrant(tree, index));
    }
    let leaf = &tree.cells[index];
    if terrain.lacks_heights || !leaf.on_map || leaf.bounds.gap(0) + leaf.bounds.gap(2) > 0.0 {
        return false;
    }
    // The near plane must not cut the ground either.
    let margin = 0.01 * (leaf.bounds.max[1] - leaf.bounds.min[1]);
    let clears_set = || {
        let ground = terrain.loaded().height_at(x * scale.spacing[0], z * scale.spacing[1])? / scale.height;
        Some(y - ground > f64::from(2.0 * leaf.rung.error + margin))
    };
    let is_exact = leaf.sight.visible && leaf.deltas == [0; 4] && !leaf.wants_split;
    leaf.bounds.max[1] < -margin || (is_exact && clears_set() == Some(true))
}
