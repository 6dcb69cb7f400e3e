//! One frame's cut through the quadtree: each node is split until it is out of view, or has a set that is fine enough.

use super::lookup::Lookup;
use super::view::{Bounds, Sight, View};
use super::{Family, fitted, shared};
use crate::fit::Rung;
use crate::terrain::address::{Layout, Node, PATCH_BITS, TILE_BITS, TileId};

pub(super) const ROOT: usize = 0;

/// A node of the cut, or one above it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    pub node: Node,
    pub parent: u32,
    /// The first of four in a row, or 0 in a leaf.
    pub children: u32,
    pub on_map: bool,
    pub bounds: Bounds,
    pub sight: Sight,
    /// Whether its set is too coarse. It then stays a leaf only if it is out of view or its children are not loaded.
    pub wants_split: bool,
    /// Set on a leaf that must not be split, as its neighbour cannot follow.
    pub pinned: bool,
    /// Whether any of it is in the draw list.
    pub drawn: bool,
    /// Its fitted set. With shared sets only the error counts.
    pub rung: Rung,
    /// North, east, south and west.
    pub deltas: [u8; 4],
}

impl Cell {
    pub fn is_leaf(&self) -> bool {
        self.children == 0
    }

    pub fn child(&self, quadrant: usize) -> usize {
        self.children as usize + quadrant
    }

    fn off_map(node: Node, parent: usize) -> Self {
        Self {
            node,
            parent: parent as u32,
            children: 0,
            on_map: false,
            bounds: Bounds::default(),
            sight: Sight::default(),
            wants_split: false,
            pinned: false,
            drawn: false,
            rung: Rung::default(),
            deltas: [0; 4],
        }
    }
}

pub(super) struct Tree<'a> {
    pub cells: &'a mut Vec<Cell>,
    pub lookup: Lookup<'a>,
    pub view: View,
    pub family: Family,
    pub layout: Layout,
    /// The size of the smallest leaf. With shared sets, every leaf's grid is this many cells wide.
    pub grid_bits: u8,
}

impl<'a> Tree<'a> {
    pub fn grow(cells: &'a mut Vec<Cell>, lookup: Lookup<'a>, view: View, family: Family) -> Self {
        let grid_bits = match family {
            Family::Shared(config) => shared::grid_bits(config),
            Family::Fitted => PATCH_BITS,
        };
        let layout = lookup.layout();
        let mut tree = Self { cells, lookup, view, family, layout, grid_bits };
        let root = Node { bits: layout.root().bits.max(grid_bits), origin: [0, 0] };
        let root = tree.assess(root, ROOT).expect("the root's tiles are always in memory");
        tree.cells.clear();
        tree.cells.push(root);
        tree.refine(ROOT);
        tree
    }

    fn refine(&mut self, index: usize) {
        if self.cells[index].sight.visible && self.cells[index].wants_split {
            self.split(index);
        }
    }

    /// Gives a leaf its children, and refines those. False if it is pinned or their tiles are not in memory.
    pub fn split(&mut self, index: usize) -> bool {
        let (node, first) = (self.cells[index].node, self.cells.len());
        if self.cells[index].pinned {
            return false;
        }
        for quadrant in 0..4 {
            let Some(child) = self.assess(node.child(quadrant), index) else {
                self.cells.truncate(first);
                return false;
            };
            self.cells.push(child);
        }
        self.cells[index].children = first as u32;
        (first..first + 4).for_each(|child| self.refine(child));
        true
    }

    /// None if a tile that the node needs is not in memory.
    #[inline(always)]
    fn assess(&mut self, node: Node, parent: usize) -> Option<Cell> {
        let mut cell = Cell::off_map(node, parent);
        if !self.layout.covers(node) {
            return Some(cell);
        }
        let level = (node.bits - PATCH_BITS).min(self.layout.top_level());
        let patch = self.lookup.ground(TileId::containing(node.origin, level))?.patch_at(node.origin);
        cell.on_map = true;
        cell.bounds = self.view.bounds(node, patch.low, patch.high);
        cell.sight = self.view.sight(&cell.bounds);
        match self.family {
            Family::Shared(_) => shared::choose(&mut cell, &mut self.lookup, self.grid_bits)?,
            Family::Fitted => fitted::choose(&mut cell, &mut self.lookup, &self.view)?,
        }
        let spans_detail_tiles = self.view.detail_level(&cell.sight).is_some_and(|level| node.bits > level + TILE_BITS);
        cell.wants_split = (cell.wants_split || spans_detail_tiles) && node.bits > self.grid_bits;
        Some(cell)
    }

    /// The tile to shade a leaf from: the one it asks for, or else the finest that is in memory.
    pub fn detail(&mut self, index: usize, otherwise: TileId) -> TileId {
        let Cell { node, sight, .. } = &self.cells[index];
        let Some(wanted) = self.view.detail_level(sight) else { return otherwise };
        let levels = wanted.max(node.bits.saturating_sub(TILE_BITS))..=self.layout.top_level();
        let mut tiles = levels.map(|level| TileId::containing(node.origin, level));
        tiles.find(|&id| self.lookup.ground(id).is_some()).unwrap_or(otherwise)
    }

    /// Calls `meet` for each two siblings that share an edge, at every depth: with the western or northern one, the
    /// other, and the axis along which their edge runs.
    pub fn for_sibling_pairs(&mut self, index: usize, meet: &mut impl FnMut(&mut Self, [usize; 2], usize)) {
        let first = self.cells[index].children as usize;
        if first == 0 || !self.cells[index].sight.visible {
            return;
        }
        (first..first + 4).for_each(|child| self.for_sibling_pairs(child, meet));
        for (before, after, axis) in [(0, 1, 1), (2, 3, 1), (0, 2, 0), (1, 3, 0)] {
            meet(self, [first + before, first + after], axis);
        }
    }

    /// The two cells on one half of the edge between `pair`. A leaf stands for its own halves.
    #[inline]
    pub fn halves(&self, pair: [usize; 2], axis: usize, half: usize) -> [usize; 2] {
        let quadrants = [half << axis | 1 << (1 - axis), half << axis];
        [0, 1].map(|side| match &self.cells[pair[side]] {
            cell if cell.is_leaf() => pair[side],
            cell => cell.child(quadrants[side]),
        })
    }
}
