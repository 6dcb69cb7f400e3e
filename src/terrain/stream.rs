//! Loads the tiles that frames ask for, on worker threads, into a fixed budget of memory.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashMap;

use super::address::{Piece, Shelf, TileId};
use super::pack::Pack;
use super::tile::Tile;
use super::{Terrain, TerrainError};
use crate::fit::{self, FittedSets};
use crate::select::Needs;

/// The default budget for a pack's tiles, on the CPU and the GPU together, in bytes.
pub const DEFAULT_MEMORY: usize = 384 << 20;

/// Loads that may be under way at once. A longer queue would still be working for frames that have passed.
const MAX_IN_FLIGHT: usize = 8;

enum Content {
    Ground(Tile),
    Sets(Shelf, FittedSets),
}

/// Keeps the tiles of one terrain that recent frames need in memory. A terrain that is not from a pack needs none.
///
/// ```
/// use terrabake::select::{Family, SelectOptions, Selector};
/// use terrabake::terrain::{DEFAULT_MEMORY, Streamer};
///
/// # let mut terrain = terrabake::builtin::small_terrain().fitted(|_| ())?;
/// # let camera = terrabake::camera::Camera::look_at([9e3, 3e3, 15e3], [1e4, 0.0, 1e4], [1280, 720])?;
/// let (mut selector, mut streamer) = (Selector::default(), Streamer::new(DEFAULT_MEMORY));
/// loop {
///     let list = selector.select(&terrain, &camera, &SelectOptions::new(Family::Fitted))?;
///     // Draw the list here. It has no gaps, and grows finer as tiles arrive.
///     streamer.update(&mut terrain, list.needs())?;
///     if list.is_complete() {
///         break;
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Streamer {
    budget: usize,
    used: usize,
    /// The pieces that it has loaded or is loading, with the last frame that needed each.
    last_needed: FxHashMap<Piece, u64>,
    in_flight: Vec<Piece>,
    frame: u64,
    over_budget: bool,
    workers: Option<ThreadPool>,
    sender: Sender<(Piece, Result<Content, TerrainError>)>,
    arrivals: Receiver<(Piece, Result<Content, TerrainError>)>,
}

impl Streamer {
    /// `budget` is in bytes, and counts each tile's copies on the GPU too.
    pub fn new(budget: usize) -> Self {
        let (sender, arrivals) = channel();
        let (last_needed, in_flight) = Default::default();
        Self { budget, used: 0, last_needed, in_flight, frame: 0, over_budget: false, workers: None, sender, arrivals }
    }

    /// Takes in the tiles that have arrived, and starts to load those that a frame lacked, coarsest first. It never
    /// waits. Call it after each selection, when the draw list is no longer in use.
    pub fn update(&mut self, terrain: &mut Terrain, needs: &Needs) -> Result<(), TerrainError> {
        let Some(pack) = terrain.pack.clone() else { return Ok(()) };
        while let Ok((piece, content)) = self.arrivals.try_recv() {
            self.arrive(terrain, &pack, piece, content)?;
        }
        self.mark(terrain, &pack, needs);
        while self.in_flight.len() < MAX_IN_FLIGHT
            && let Some(piece) = self.admit_next(terrain, &pack, needs)
        {
            let (pack, sender) = (pack.clone(), self.sender.clone());
            // The send fails only if the streamer is gone, and then nobody wants the tile.
            self.workers()?.spawn(move || drop(sender.send((piece, load(&pack, piece)))));
        }
        Ok(())
    }

    /// Loads all that a frame needs, or says how much memory that would take. `select` selects the frame and records
    /// its needs. It runs several times, as each level of tiles shows which of the next are needed.
    pub fn complete(
        &mut self,
        terrain: &mut Terrain,
        mut select: impl FnMut(&Terrain, &mut Needs) -> Result<(), TerrainError>,
    ) -> Result<(), TerrainError> {
        let Some(pack) = terrain.pack.clone() else { return Ok(()) };
        while !self.in_flight.is_empty()
            && let Ok((piece, content)) = self.arrivals.recv()
        {
            self.arrive(terrain, &pack, piece, content)?;
        }
        loop {
            let mut needs = Needs::default();
            select(terrain, &mut needs)?;
            self.mark(terrain, &pack, &needs);
            if self.over_budget {
                return Err(TerrainError::OverBudget { needed: self.measure_need(terrain.clone(), &pack, select)? });
            }
            let pieces: Vec<Piece> = std::iter::from_fn(|| self.admit_next(terrain, &pack, &needs)).collect();
            if pieces.is_empty() {
                return Ok(());
            }
            let loaded: Vec<_> = pieces.into_par_iter().map(|piece| (piece, load(&pack, piece))).collect();
            let arrived = loaded.into_iter().map(|(piece, content)| self.arrive(terrain, &pack, piece, content));
            arrived.collect::<Vec<_>>().into_iter().collect::<Result<(), _>>()?;
        }
    }

    /// Whether the last frame needed more than the budget, and so must stay coarser than it asked.
    pub fn is_over_budget(&self) -> bool {
        self.over_budget
    }

    /// Whether tiles are on their way.
    pub fn is_loading(&self) -> bool {
        !self.in_flight.is_empty()
    }

    /// The budget in bytes.
    pub fn budget(&self) -> usize {
        self.budget
    }

    /// The bytes of the budget that are in use.
    pub fn memory_used(&self) -> usize {
        self.used
    }

    /// Whether a piece counts against the budget. Those that the terrain came with do not, and never leave.
    fn manages(&self, terrain: &Terrain, piece: Piece) -> bool {
        self.last_needed.contains_key(&piece) || !terrain.holds(piece)
    }

    /// Protects as many of the needed pieces as the budget holds, coarsest first.
    fn mark(&mut self, terrain: &Terrain, pack: &Pack, needs: &Needs) {
        self.frame += 1;
        let mut total = 0;
        for piece in needs.coarsest_first() {
            total += if self.manages(terrain, piece) { cost(pack, piece) } else { 0 };
            if let Some(frame) = self.last_needed.get_mut(&piece).filter(|_| total <= self.budget) {
                *frame = self.frame;
            }
        }
        self.over_budget = total > self.budget;
    }

    /// Makes room for the coarsest missing piece, if the budget can hold it along with all that are coarser.
    fn admit_next(&mut self, terrain: &mut Terrain, pack: &Pack, needs: &Needs) -> Option<Piece> {
        let piece = needs.coarsest_first().find(|&piece| !terrain.holds(piece) && !self.in_flight.contains(&piece))?;
        let through = needs.coarsest_first().take_while(|other| other.coarseness() >= piece.coarseness());
        if through.filter(|&other| self.manages(terrain, other)).map(|other| cost(pack, other)).sum::<usize>()
            > self.budget
        {
            return None;
        }
        while self.used + cost(pack, piece) > self.budget {
            let idle = self.last_needed.iter().filter(|&(other, &frame)| frame < self.frame && terrain.holds(*other));
            let (&oldest, _) = idle.min_by_key(|&(other, &frame)| (frame, other.coarseness()))?;
            terrain.release(oldest);
            self.forget(pack, oldest);
        }
        self.used += cost(pack, piece);
        self.last_needed.insert(piece, self.frame);
        self.in_flight.push(piece);
        Some(piece)
    }

    fn arrive(
        &mut self,
        terrain: &mut Terrain,
        pack: &Pack,
        piece: Piece,
        content: Result<Content, TerrainError>,
    ) -> Result<(), TerrainError> {
        self.in_flight.retain(|&other| other != piece);
        content.map(|content| terrain.hold(content)).inspect_err(|_| self.forget(pack, piece))
    }

    fn forget(&mut self, pack: &Pack, piece: Piece) {
        self.last_needed.remove(&piece);
        self.used -= cost(pack, piece);
    }

    /// Follows a frame's needs to the end, keeping only the bounds and errors of each tile. Occlusion needs heights and
    /// only ever lowers the need, so it is left out.
    fn measure_need(
        &self,
        mut outline: Terrain,
        pack: &Pack,
        mut select: impl FnMut(&Terrain, &mut Needs) -> Result<(), TerrainError>,
    ) -> Result<usize, TerrainError> {
        outline.lacks_heights = true;
        let mut added: Vec<Piece> = Vec::new();
        loop {
            let mut needs = Needs::default();
            select(&outline, &mut needs)?;
            let missing: Vec<Piece> = needs.coarsest_first().filter(|&piece| !outline.holds(piece)).collect();
            if missing.is_empty() {
                let counted = |piece: &Piece| self.last_needed.contains_key(piece) || added.contains(piece);
                return Ok(needs.coarsest_first().filter(counted).map(|piece| cost(pack, piece)).sum());
            }
            for piece in missing {
                let mut content = load(pack, piece)?;
                match &mut content {
                    Content::Ground(tile) => {
                        (tile.heights.values, tile.heights.no_data, tile.lifts) = Default::default()
                    }
                    Content::Sets(_, sets) => sets.indices = Vec::new(),
                }
                outline.hold(content);
                added.push(piece);
            }
        }
    }

    /// A pool of its own, as the global one may be busy fitting. Half of the cores are left to drawing.
    fn workers(&mut self) -> Result<&ThreadPool, TerrainError> {
        let threads = (rayon::current_num_threads() / 2).clamp(1, 4);
        let workers = self.workers.take().map_or_else(|| ThreadPoolBuilder::new().num_threads(threads).build(), Ok);
        Ok(self.workers.insert(workers.map_err(|_| TerrainError::Invalid("cannot start a thread to load tiles"))?))
    }
}

/// A piece's share of the budget: itself, and its copies on the GPU with their room to grow. Ground has two of those,
/// for its heights and for its shading, and what is left covers its lifts.
fn cost(pack: &Pack, piece: Piece) -> usize {
    pack.memory(piece) * if matches!(piece, Piece::Ground(_)) { 7 } else { 5 } / 2
}

fn load(pack: &Pack, piece: Piece) -> Result<Content, TerrainError> {
    match piece {
        Piece::Ground(id) => pack.ground(id).map(Content::Ground),
        Piece::Sets(shelf) => pack.sets(shelf).map(|sets| Content::Sets(shelf, sets)),
    }
}

impl Terrain {
    /// Loads what the root of the quadtree needs, so that there is always something to draw.
    pub(super) fn load_root(&mut self) -> Result<(), TerrainError> {
        let Some(pack) = self.pack.clone() else { return Ok(()) };
        let home = fit::home(self.layout.root());
        let ground = (0..=self.layout.top_level()).rev().take(5).map(|level| TileId::containing([0, 0], level));
        for piece in ground.map(Piece::Ground).chain([Piece::Sets(home)]) {
            if !self.holds(piece) {
                self.hold(load(&pack, piece)?);
            }
        }
        Ok(())
    }

    pub(crate) fn holds(&self, piece: Piece) -> bool {
        match piece {
            Piece::Ground(id) => self.ground.contains_key(&id),
            Piece::Sets(shelf) => self.fitted_sets.contains_key(&shelf),
        }
    }

    fn hold(&mut self, content: Content) {
        match content {
            Content::Ground(tile) => drop(self.ground.insert(tile.heights.id, Arc::new(tile))),
            Content::Sets(shelf, sets) => drop(self.fitted_sets.insert(shelf, Arc::new(sets))),
        }
    }

    fn release(&mut self, piece: Piece) {
        match piece {
            Piece::Ground(id) => drop(self.ground.remove(&id)),
            Piece::Sets(shelf) => drop(self.fitted_sets.remove(&shelf)),
        }
    }
}
