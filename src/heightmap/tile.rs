//! One file of a map, turned so that north is up.

use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::formats::{self, Input, Raster, Rows, Sample};
use super::geo::{Placement, Projection, web_tile_placement};
use super::{Encoding, Fault, MapError, MapOptions, spool};

/// What one unit of a sample is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum HeightUnit {
    /// This many metres, as the file or its format says.
    Stated(f64),
    /// This many metres by custom, if the values bear that out.
    Likely(f64),
    Unknown,
}

impl HeightUnit {
    pub fn metres(self) -> Option<f64> {
        match self {
            Self::Stated(metres) | Self::Likely(metres) => Some(metres),
            Self::Unknown => None,
        }
    }
}

/// A file's checked header. It holds no open file, since a map may have thousands of tiles.
#[derive(Debug)]
pub(super) struct Tile {
    pub input: Input,
    pub format: &'static str,
    pub size: [u32; 2],
    pub placement: Option<Placement>,
    pub unit: HeightUnit,
    pub hollow: bool,
    pub notes: Vec<String>,
    reversed: [bool; 2],
}

impl Tile {
    pub fn open(input: Input, options: &MapOptions) -> Result<Tile, MapError> {
        let name = input.name();
        Self::describe(input, options).map_err(|fault| fault.at(&name))
    }

    fn describe(input: Input, options: &MapOptions) -> Result<Tile, Fault> {
        let Raster { format, size, sample, mut metadata, mut reversed, hollow, mut notes, .. } =
            formats::open(&input, options)?;
        if matches!(options.encoding, Some(Encoding::TerrainRgb | Encoding::Terrarium)) {
            metadata.height_unit = Some(1.0);
            if let (None, Some((transform, crs))) = (metadata.transform, web_tile_placement(&input.path, size)) {
                (metadata.transform, metadata.crs) = (Some(transform), Some(crs));
                notes.push("Took the path as a web tile's ZOOM/X/Y for its spacing; --spacing changes that.".into());
            }
        }
        let mut placement = None;
        // The identity is what GDAL makes up for a picture that has no georeferencing.
        if let Some(transform) = metadata.transform.filter(|&transform| transform != [0.0, 1.0, 0.0, 0.0, 0.0, 1.0]) {
            let placed = Placement::new(transform, metadata.crs, size, &input.path, &mut notes)?;
            (placement, reversed) = (Some(placed.0), placed.1);
        }
        let unit = match (metadata.height_unit.filter(|metres| (1e-6..1e6).contains(metres)), &placement) {
            (Some(metres), _) => HeightUnit::Stated(metres),
            _ if sample == Sample::U8 && metadata.scale.is_none() => HeightUnit::Unknown,
            // Surveys on a grid in feet give their heights in feet.
            (_, Some(Placement { crs, .. }))
                if crs.projection != Projection::Geographic && (0.3..0.31).contains(&crs.unit) =>
            {
                HeightUnit::Likely(crs.unit)
            }
            (_, None) if sample.is_unsigned() => HeightUnit::Unknown,
            _ => HeightUnit::Likely(1.0),
        };
        Ok(Tile { input, format, size, placement, unit, hollow, notes, reversed })
    }

    pub fn blame(&self, fault: Fault) -> MapError {
        fault.at(&self.input.name())
    }

    /// Opens the file again, for its samples.
    pub fn reader(&self, options: &MapOptions, scratch: Option<&Path>) -> Result<TileReader<'_>, MapError> {
        let Raster { size, mut rows, .. } = formats::open(&self.input, options).map_err(|fault| self.blame(fault))?;
        if size != self.size {
            return Err(self.blame(Fault::damaged("it changed while it was being read")));
        }
        if !self.reversed[1] {
            return Ok(TileReader { tile: self, order: Order::Southward(rows) });
        }
        let (mut stored, mut row) = (spool(scratch), vec![0.0; size[0] as usize]);
        for _ in 0..size[1] {
            rows.read(&mut row).map_err(|fault| self.blame(fault))?;
            stored.write_all(bytemuck::cast_slice(&row)).map_err(MapError::Scratch)?;
        }
        Ok(TileReader { tile: self, order: Order::Northward { stored, rows_left: size[1].into() } })
    }
}

pub(super) struct TileReader<'a> {
    tile: &'a Tile,
    order: Order,
}

enum Order {
    Southward(Box<dyn Rows>),
    Northward { stored: tempfile::SpooledTempFile, rows_left: u64 },
}

impl TileReader<'_> {
    /// The next row to the south, west to east, with NaN for voids.
    pub fn read(&mut self, row: &mut [f32]) -> Result<(), MapError> {
        match &mut self.order {
            Order::Southward(rows) => rows.read(row).map_err(|fault| self.tile.blame(fault))?,
            Order::Northward { stored, rows_left } => {
                *rows_left -= 1;
                stored.seek(SeekFrom::Start(*rows_left * size_of_val(row) as u64)).map_err(MapError::Scratch)?;
                stored.read_exact(bytemuck::cast_slice_mut(row)).map_err(MapError::Scratch)?;
            }
        }
        if self.tile.reversed[0] {
            row.reverse();
        }
        Ok(())
    }
}
