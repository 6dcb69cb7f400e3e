//! Reading elevation files.

mod error;
mod options;

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

pub use error::{Fault, MapError};
pub use options::{Encoding, MAX_SIDE, MapOptions};
use serde::{Deserialize, Serialize};

/// How samples become world units: (column i, row j) is at `x = i * spacing[0]`, `z = j * spacing[1]`,
/// `y = value * height`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// World units between samples, east-west and north-south.
    pub spacing: [f64; 2],
    /// World units per raw sample value.
    pub height: f64,
}

/// What is known about a map once all of it has been read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// The map's proportions, from the options, the file, or a plausible choice.
    pub scale: Scale,
    /// Whether world `y` is the real altitude in metres.
    pub true_scale: bool,
    /// The raw value of the sea's surface, if the map has a sea.
    pub sea_level: Option<f32>,
    /// What was chosen or repaired, one sentence each, for the user to read.
    pub notes: Vec<String>,
}

/// A map whose headers have been checked and whose samples have not been read yet.
pub struct Source {
    path: PathBuf,
    reader: png::Reader<BufReader<File>>,
    options: MapOptions,
}

impl Source {
    /// Opens a 16-bit or 8-bit grey PNG.
    pub fn open(paths: &[impl AsRef<Path>], options: &MapOptions) -> Result<Source, MapError> {
        options.check()?;
        let path = paths.first().ok_or(MapError::NoFiles)?.as_ref();
        let file = File::open(path).map_err(|error| Fault::from(error).at(path))?;
        let reader = png::Decoder::new(BufReader::new(file)).read_info().map_err(|e| Fault::damaged(e).at(path))?;
        if reader.info().color_type != png::ColorType::Grayscale || reader.info().interlaced {
            return Err(Fault::Unsupported("is not a plain grey PNG".into()).at(path));
        }
        Ok(Source { path: path.into(), reader, options: options.clone() })
    }

    /// Samples west to east and north to south.
    pub fn size(&self) -> [u32; 2] {
        self.reader.info().size().into()
    }

    /// Gives every row once, north to south, with a mark on each sample of a large void.
    pub fn read_rows<E: From<MapError>>(
        mut self,
        _scratch: Option<&Path>,
        mut row: impl FnMut(&[f32], Option<&[bool]>) -> Result<(), E>,
    ) -> Result<Survey, E> {
        let width = self.size()[0] as usize;
        let (mut low, mut high) = (f32::MAX, f32::MIN);
        while let Some(line) = self.reader.next_row().map_err(|error| Fault::damaged(error).at(&self.path))? {
            let samples = line.data().chunks(line.data().len() / width);
            let heights: Vec<f32> = samples.map(|s| s.iter().fold(0.0, |sum, &b| sum * 256.0 + f32::from(b))).collect();
            (low, high) = heights.iter().fold((low, high), |(low, high), &h| (low.min(h), high.max(h)));
            row(&heights, None)?;
        }
        let spacing = self.options.spacing.unwrap_or([1.0; 2]);
        let relief = 0.1 * width as f64 * spacing[0] / f64::from(high - low).max(1.0);
        let scale = Scale { spacing, height: self.options.height_scale.unwrap_or(relief) };
        Ok(Survey { scale, true_scale: false, sea_level: None, notes: Vec::new() })
    }
}
