//! A selection's way to the terrain's tiles. It remembers the last tile of each level, and records all that it is asked.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Needs;
use crate::fit::FittedSets;
use crate::terrain::Terrain;
use crate::terrain::address::{Layout, Part, TileId};
use crate::terrain::tile::Tile;

/// The longest map has 18 levels.
type Recent<'a, T> = [Option<(TileId, Option<&'a T>)>; 18];

pub(super) struct Lookup<'a> {
    terrain: &'a Terrain,
    needs: &'a mut Needs,
    ground: Recent<'a, Tile>,
    sets: Recent<'a, FittedSets>,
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
        find(&mut self.ground, &self.terrain.ground, id, || self.needs.0.push((id, Part::Ground)))
    }

    #[inline]
    pub fn sets(&mut self, id: TileId) -> Option<&'a FittedSets> {
        find(&mut self.sets, &self.terrain.fitted_sets, id, || self.needs.0.push((id, Part::Sets)))
    }

    /// Whether every tile that was asked for is in memory.
    pub fn finish(self) -> bool {
        self.needs.tidy();
        self.needs.coarsest_first().all(|piece| self.terrain.holds(piece))
    }
}

#[inline]
fn find<'a, T>(
    recent: &mut Recent<'a, T>,
    all: &'a FxHashMap<TileId, Arc<T>>,
    id: TileId,
    record: impl FnOnce(),
) -> Option<&'a T> {
    match &mut recent[usize::from(id.level)] {
        Some((known, found)) if *known == id => *found,
        slot => {
            record();
            slot.insert((id, all.get(&id).map(Arc::as_ref))).1
        }
    }
}
