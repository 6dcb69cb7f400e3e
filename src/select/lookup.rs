//! A selection's way to the terrain's tiles. It remembers the last tile of each level, and records all that it is asked.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Needs;
use crate::fit::FittedSets;
use crate::terrain::Terrain;
use crate::terrain::address::{Layout, Piece, Shelf, TileId};
use crate::terrain::tile::Tile;

/// The last answer for one level, or for one size of node.
type Recent<'a, K, T> = Option<(K, Option<&'a T>)>;
/// The longest map is 2^20 cells long.
const SIZES: usize = 21;

pub(super) struct Lookup<'a> {
    terrain: &'a Terrain,
    needs: &'a mut Needs,
    ground: [Recent<'a, TileId, Tile>; SIZES],
    sets: [Recent<'a, Shelf, FittedSets>; SIZES],
}

impl<'a> Lookup<'a> {
    pub fn new(terrain: &'a Terrain, needs: &'a mut Needs) -> Self {
        needs.clear();
        Self { terrain, needs, ground: Default::default(), sets: Default::default() }
    }

    pub fn layout(&self) -> Layout {
        self.terrain.layout
    }

    #[inline]
    pub fn ground(&mut self, id: TileId) -> Option<&'a Tile> {
        find(&mut self.ground[usize::from(id.level)], &self.terrain.ground, id, || self.needs.0.push(Piece::Ground(id)))
    }

    #[inline]
    pub fn sets(&mut self, shelf: Shelf) -> Option<&'a FittedSets> {
        let recent = &mut self.sets[usize::from(shelf.bits)];
        find(recent, &self.terrain.fitted_sets, shelf, || self.needs.0.push(Piece::Sets(shelf)))
    }

    /// Whether every tile that was asked for is in memory.
    pub fn finish(self) -> bool {
        self.needs.tidy();
        self.needs.coarsest_first().all(|piece| self.terrain.holds(piece))
    }
}

#[inline]
fn find<'a, K: Copy + Eq + Hash, T>(
    recent: &mut Recent<'a, K, T>,
    all: &'a FxHashMap<K, Arc<T>>,
    id: K,
    record: impl FnOnce(),
) -> Option<&'a T> {
    match recent {
        Some((known, found)) if *known == id => *found,
        slot => {
            record();
            slot.insert((id, all.get(&id).map(Arc::as_ref))).1
        }
    }
}
