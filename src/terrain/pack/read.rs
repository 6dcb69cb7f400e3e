//! Reading a pack, one part of one tile at a time.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::de::DeserializeOwned;

use super::ground::{StoredGround, StoredLifts};
use super::{Directory, FOOTER_BYTES, Footer, HEADER_BYTES, Header, MAGIC, PackInfo, VERSION, flags};
use crate::binary;
use crate::fit::{self, FittedSets};
use crate::heightmap::MapOptions;
use crate::terrain::address::{Layout, Piece, Shelf, TileId};
use crate::terrain::tile::Tile;
use crate::terrain::{PackFault, Terrain, TerrainError, check_scale, layout_of};

/// No part of a tile is longer than this, compressed or not.
const MAX_PART_BYTES: usize = 1 << 21;
/// The directory of the largest map, with room to spare.
const MAX_DIRECTORY_BYTES: u64 = 1 << 26;
/// Tiles kept for queries, which come back to the same few.
const RECENT_TILES: usize = 32;

trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}

pub(crate) struct Pack {
    path: PathBuf,
    bytes: Mutex<Box<dyn Bytes>>,
    version: u32,
    length: u64,
    layout: Layout,
    directory: Directory,
    /// Where each tile begins.
    offsets: Vec<u64>,
    recent: Mutex<VecDeque<Arc<Tile>>>,
}

/// Opens a pack as a terrain, with only its coarsest tiles loaded.
pub(crate) fn open(path: &Path, options: &MapOptions) -> Result<Terrain, TerrainError> {
    options.check()?;
    let pack = Pack::open_file(path)?;
    // Errors are stored in raw units, so the height scale is free to change.
    let fixed = flags(&MapOptions { height_scale: None, ..options.clone() });
    if let Some(flag) = fixed.into_iter().find(|flag| !pack.directory.flags.contains(flag)) {
        return Err(pack.error(PackFault::Flag(flag)));
    }
    let mut survey = pack.directory.survey();
    if let Some(height) = options.height_scale.filter(|&height| height != survey.scale.height) {
        (survey.scale.height, survey.true_scale) = (height, false);
    }
    let (layout, pack) = (pack.layout, Some(Arc::new(pack)));
    let mut terrain = Terrain {
        layout,
        survey,
        ground: Default::default(),
        fitted_sets: Default::default(),
        pack,
        lacks_heights: false,
    };
    terrain.load_root()?;
    Ok(terrain)
}

impl Pack {
    pub(super) fn open_file(path: &Path) -> Result<Self, TerrainError> {
        Self::new(
            path,
            File::open(path).map_err(|cause| TerrainError::Pack { path: path.into(), fault: cause.into() })?,
        )
    }

    pub(super) fn new(path: &Path, bytes: impl Read + Seek + Send + 'static) -> Result<Self, TerrainError> {
        Self::parse(path, Box::new(bytes)).map_err(|fault| TerrainError::Pack { path: path.into(), fault })
    }

    fn parse(path: &Path, mut bytes: Box<dyn Bytes>) -> Result<Self, PackFault> {
        let length = bytes.seek(SeekFrom::End(0))?;
        let start = read_at(&mut bytes, 0, length.min(HEADER_BYTES as u64) as usize)?;
        if start.iter().zip(MAGIC).any(|(&found, expected)| found != expected) {
            return Err(PackFault::Foreign);
        }
        let header: Header = binary::decode(&start).ok_or(PackFault::Directory)?;
        if !(1..=VERSION).contains(&header.version) {
            return Err(PackFault::Version(header.version));
        }
        let footer_start = length - FOOTER_BYTES as u64;
        let footer: Footer = binary::decode(&read_at(&mut bytes, footer_start, FOOTER_BYTES)?)
            .filter(|footer: &Footer| footer.directory_bytes <= footer_start.min(MAX_DIRECTORY_BYTES))
            .ok_or(PackFault::Directory)?;
        let directory_start = footer_start - footer.directory_bytes;
        let directory: Directory = Some(read_at(&mut bytes, directory_start, footer.directory_bytes as usize)?)
            .filter(|stored| crc32fast::hash(stored) == footer.checksum)
            .and_then(|stored| binary::decode(&stored))
            .ok_or(PackFault::Directory)?;

        let layout = layout_of(directory.size).map_err(|_| PackFault::Directory)?;
        let mut end = HEADER_BYTES as u64;
        let lengths =
            directory.tiles.iter().map(|tile| u64::from(tile.parts[0].bytes) + u64::from(tile.parts[1].bytes));
        let offsets: Vec<u64> = lengths.map(|length| (end, end += length).0).collect();
        let sound = end == directory_start
            && offsets.len() == layout.tile_count()
            && directory.tiles.iter().flat_map(|tile| tile.parts).all(|part| part.bytes as usize <= MAX_PART_BYTES)
            && check_scale(directory.survey().scale).is_ok();
        if !sound {
            return Err(PackFault::Directory);
        }
        let (bytes, recent) = (Mutex::new(bytes), Mutex::default());
        Ok(Self { path: path.into(), bytes, version: header.version, length, layout, directory, offsets, recent })
    }

    pub(super) fn info(&self) -> Result<PackInfo, TerrainError> {
        let whole = self.ground(TileId::containing([0, 0], self.layout.top_level()))?.patches[0];
        Ok(PackInfo {
            version: self.version,
            size: self.directory.size,
            survey: self.directory.survey(),
            flags: self.directory.flags.clone(),
            range: [whole.low, whole.high],
            tiles: self.offsets.len(),
            triangles: self.directory.tiles.iter().flat_map(|tile| tile.triangles).map(u64::from).sum(),
            bytes: self.length,
        })
    }

    pub fn ground(&self, id: TileId) -> Result<Tile, TerrainError> {
        let expand = |(ground, lifts): (StoredGround, StoredLifts)| ground.into_tile(lifts, self.layout, id);
        match self.version {
            1 => self.decode(Piece::Ground(id), |ground| expand((ground, StoredLifts::default()))),
            _ => self.decode(Piece::Ground(id), expand),
        }
    }

    pub fn sets(&self, shelf: Shelf) -> Result<FittedSets, TerrainError> {
        let ground = self.ground(shelf.tile)?;
        self.decode(Piece::Sets(shelf), |recipe| FittedSets::expand(self.layout, shelf, &ground.heights, &recipe))
    }

    /// A tile's ground, from the last few if it is among them.
    pub fn recent_ground(&self, id: TileId) -> Result<Arc<Tile>, TerrainError> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent().iter().find(|tile| tile.heights.id == id).cloned();
        // Decoding holds no lock, so that other threads' queries go on.
        let tile = known.map_or_else(|| self.ground(id).map(Arc::new), Ok)?;
        let mut recent = recent();
        recent.retain(|tile| tile.heights.id != id);
        recent.push_front(tile.clone());
        recent.truncate(RECENT_TILES);
        Ok(tile)
    }

    /// The bytes that a piece takes in memory once it is loaded.
    pub fn memory(&self, piece: Piece) -> usize {
        match piece {
            // A height, a mark for voids, and a share of a patch.
            Piece::Ground(id) => self.layout.samples_in(id).iter().product::<usize>() * 21 / 4,
            Piece::Sets(shelf) => {
                let triangles = self.directory.tiles[self.layout.index_of(shelf.tile)].triangles;
                FittedSets::memory(self.layout, shelf, triangles[fit::shelf_number(shelf)] as usize)
            }
        }
    }

    fn decode<S: DeserializeOwned, T>(
        &self,
        piece: Piece,
        expand: impl FnOnce(S) -> Option<T>,
    ) -> Result<T, TerrainError> {
        let id = piece.tile();
        let index = self.layout.index_of(id);
        let [ground, sets] = self.directory.tiles[index].parts;
        let (skip, extent) = if piece == Piece::Ground(id) { (0, ground) } else { (ground.bytes, sets) };
        let stored = {
            let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
            read_at(&mut bytes, self.offsets[index] + u64::from(skip), extent.bytes as usize)
        };
        Some(stored.map_err(|cause| self.error(cause.into()))?)
            .filter(|stored| crc32fast::hash(stored) == extent.checksum)
            .and_then(|stored| zstd::bulk::decompress(&stored, MAX_PART_BYTES).ok())
            .and_then(|plain| expand(binary::decode(&plain)?))
            .ok_or_else(|| self.error(PackFault::Tile { level: id.level, place: id.place }))
    }

    fn error(&self, fault: PackFault) -> TerrainError {
        TerrainError::Pack { path: self.path.clone(), fault }
    }
}

fn read_at(bytes: &mut Box<dyn Bytes>, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut read = vec![0; length];
    bytes.seek(SeekFrom::Start(offset))?;
    bytes.read_exact(&mut read)?;
    Ok(read)
}
