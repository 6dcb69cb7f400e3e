//! A heightmap as a pyramid of tiles, with true bounds and errors: all in memory, or streamed from a pack.

pub(crate) mod address;
mod edit;
mod error;
mod lifts;
mod pack;
pub(crate) mod patches;
mod pyramid;
mod query;
mod stream;
pub(crate) mod tile;

use std::convert::Infallible;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::address::{Layout, Shelf, TileId};
pub use self::error::{PackFault, TerrainError};
use self::pack::Pack;
pub use self::pack::{PackInfo, Progress, is_pack, pack};
use self::pyramid::Pyramid;
pub use self::query::Loaded;
pub use self::stream::{DEFAULT_MEMORY, Streamer};
use self::tile::{Heights, Tile};
use crate::fit::FittedSets;
use crate::heightmap::{MAX_SIDE, MapOptions, Scale, Source, Survey};

/// The most samples that [`Terrain::open`] reads from a heightmap into memory: 16385 x 16385, about 1.5 GiB.
pub const MAX_DIRECT_SAMPLES: u64 = 16385 * 16385;

/// A terrain to select from, draw and query. Clones share their tiles, so they are cheap.
///
/// ```
/// use terrabake::{heightmap::Scale, terrain::Terrain};
///
/// let heights = [0.0, 1.0, 4.0, 2.0, 3.0, 6.0];
/// let terrain = Terrain::from_heights(&heights, [3, 2], Scale { spacing: [30.0, 30.0], height: 0.5 })?;
/// assert_eq!((terrain.extent(), terrain.height_range()), ([60.0, 30.0], [0.0, 3.0]));
/// assert_eq!(terrain.height_at(60.0, 15.0)?, Some(2.5));
/// # Ok::<(), terrabake::terrain::TerrainError>(())
/// ```
#[derive(Clone)]
pub struct Terrain {
    pub(crate) layout: Layout,
    survey: Survey,
    /// The tiles in memory: all of them, unless they come from a pack.
    pub(crate) ground: FxHashMap<TileId, Arc<Tile>>,
    pub(crate) fitted_sets: FxHashMap<Shelf, Arc<FittedSets>>,
    pack: Option<Arc<Pack>>,
    /// Set only on the copy with which a [`Streamer`] works out what a frame would need.
    pub(crate) lacks_heights: bool,
}

impl Terrain {
    /// A terrain from `size[0]` x `size[1]` finite heights, row by row from the north-west.
    pub fn from_heights(heights: &[f32], size: [u32; 2], scale: Scale) -> Result<Self, TerrainError> {
        let layout = layout_of(size)?;
        check_scale(scale)?;
        check_heights(heights, size)?;
        let (mut pyramid, mut tiles) = (Pyramid::new(layout), Vec::new());
        heights.chunks(size[0] as usize).for_each(|row| tiles.extend(pyramid.push(row, None)));
        Ok(Self::from_tiles(layout, tiles, Survey { scale, true_scale: false, sea_level: None, notes: Vec::new() }))
    }

    /// Opens a heightmap, several tiles of one grid, or a pack.
    pub fn open(paths: &[impl AsRef<Path>], options: &MapOptions) -> Result<Self, TerrainError> {
        if let Some(path) = paths.iter().map(AsRef::as_ref).find(|path| is_pack(path)) {
            return match paths {
                [_] => pack::open(path, options),
                _ => Err(TerrainError::Pack { path: path.into(), fault: PackFault::NotAlone }),
            };
        }
        let source = Source::open(paths, options)?;
        let size = source.size();
        if u64::from(size[0]) * u64::from(size[1]) > MAX_DIRECT_SAMPLES {
            let (path, command) = (paths[0].as_ref().into(), pack::command(paths, options));
            return Err(TerrainError::NeedsPack { path, size, command });
        }
        let layout = layout_of(size)?;
        let (mut pyramid, mut tiles) = (Pyramid::new(layout), Vec::new());
        let survey = source.read_rows(None, |row, no_data| {
            tiles.extend(pyramid.push(row, no_data));
            Ok::<_, TerrainError>(())
        })?;
        Ok(Self::from_tiles(layout, tiles, survey))
    }

    fn from_tiles(layout: Layout, mut tiles: Vec<Heights>, survey: Survey) -> Self {
        tiles.sort_unstable_by_key(|tile| layout.index_of(tile.id));
        let measure = |tile| patches::measure(layout, tile, |id| Ok::<_, Infallible>(&tiles[layout.index_of(id)]));
        // Coarse tiles take far longer than fine ones, so each is a task of its own.
        let Ok(measured): Result<Vec<_>, _> = tiles.par_iter().with_max_len(1).map(measure).collect();
        let ground = tiles
            .into_iter()
            .zip(measured)
            .map(|(tile, (lifts, patches))| (tile.id, Arc::new(Tile::new(tile, lifts, patches))));
        Self {
            layout,
            survey,
            ground: ground.collect(),
            fitted_sets: FxHashMap::default(),
            pack: None,
            lacks_heights: false,
        }
    }

    /// The same terrain with index sets fitted to it, kept in memory. A million samples take one core two seconds.
    pub fn fitted(&self, progress: impl Fn(Progress) + Sync) -> Result<Self, TerrainError> {
        if self.is_fitted() { Ok(self.clone()) } else { pack::in_memory(self, progress) }
    }

    /// Whether it has fitted index sets.
    pub fn is_fitted(&self) -> bool {
        self.pack.is_some()
    }

    /// The same terrain, with a sea at a raw height and its heights taken as true altitudes.
    pub fn with_sea_level(mut self, raw: f32) -> Self {
        self.survey.sea_level = Some(raw).filter(|raw| raw.is_finite());
        self.survey.true_scale = true;
        self
    }

    /// Samples west to east and north to south.
    pub fn size(&self) -> [u32; 2] {
        self.layout.cells.map(|cells| cells + 1)
    }

    /// How samples become world units.
    pub fn scale(&self) -> Scale {
        self.survey.scale
    }

    /// Changes the world units per raw value. Nothing has to be measured or fitted again.
    pub fn set_height_scale(&mut self, height: f64) -> Result<(), TerrainError> {
        check_scale(Scale { height, ..self.scale() })?;
        self.survey.scale.height = height;
        Ok(())
    }

    /// What reading the map found and chose.
    pub fn survey(&self) -> &Survey {
        &self.survey
    }

    /// The map's width and depth in world units.
    pub fn extent(&self) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(self.layout.cells[axis]) * self.scale().spacing[axis])
    }

    /// The lowest and the highest ground, in world units.
    pub fn height_range(&self) -> [f64; 2] {
        let whole = self.top_tile().patches[0];
        [whole.low, whole.high].map(|raw| f64::from(raw) * self.scale().height)
    }

    /// The tile that covers the map with one patch. It is always in memory.
    pub(crate) fn top_tile(&self) -> &Tile {
        &self.ground[&TileId::containing([0, 0], self.layout.top_level())]
    }

    /// A tile's ground, from memory or else from the pack.
    pub(crate) fn fetch(&self, id: TileId) -> Result<Arc<Tile>, TerrainError> {
        match (self.ground.get(&id), &self.pack) {
            (Some(tile), _) => Ok(tile.clone()),
            (None, pack) => pack.as_ref().expect("a terrain without a pack holds every tile").recent_ground(id),
        }
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain").field("size", &self.size()).field("survey", &self.survey).finish_non_exhaustive()
    }
}

fn layout_of(size: [u32; 2]) -> Result<Layout, TerrainError> {
    if !size.iter().all(|side| (2..=MAX_SIDE).contains(side)) {
        return Err(TerrainError::Invalid("a terrain needs from 2 to 1,048,577 samples along each side"));
    }
    if u64::from(size[0] - 1) * u64::from(size[1] - 1) > 1 << 36 {
        return Err(TerrainError::TooLarge(size));
    }
    Ok(Layout { cells: size.map(|side| side - 1) })
}

fn check_scale(Scale { spacing, height }: Scale) -> Result<(), TerrainError> {
    let positive = [spacing[0], spacing[1], height].iter().all(|&value| (value as f32).is_normal() && value > 0.0);
    positive.then_some(()).ok_or(TerrainError::Invalid("the spacing and the height scale must be positive and finite"))
}

fn check_heights(heights: &[f32], size: [u32; 2]) -> Result<(), TerrainError> {
    if heights.len() as u64 != u64::from(size[0]) * u64::from(size[1]) {
        return Err(TerrainError::Invalid("the number of heights is not the width times the depth"));
    }
    let finite = heights.iter().fold(true, |finite, height| finite & (height.abs() <= 1e30));
    finite.then_some(()).ok_or(TerrainError::Invalid("every height must be finite, and at most 1e30 in size"))
}
