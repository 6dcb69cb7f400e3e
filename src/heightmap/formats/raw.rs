//! Headerless samples, as World Machine, Gaea, Unity and Unreal save them.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use super::envi::{self, Description};
use super::pixels::{Layout, Pixels};
use super::{Context, Raster, Rows, Sample, checked_size, extension};
use crate::heightmap::Fault;
use crate::heightmap::geo::Metadata;

pub(super) fn open(mut file: File, context: &Context) -> Result<Raster, Fault> {
    let mut notes = Vec::new();
    let overridden = |header: &Description| context.options.raw_size.is_some_and(|size| size != header.size);
    let Description { size, sample, big_endian, metadata } = match envi::describe(context)? {
        Some(header) if !overridden(&header) => header,
        _ => guess(&mut file, context, &mut notes)?,
    };
    let metadata = context.side_files.around(metadata);
    let pixels = Pixels::new(Layout::picture(sample, big_endian, 1), context.options.encoding, &metadata)?;
    Ok(Raster { notes, ..Raster::new("RAW", size, sample, metadata, rows(file, pixels)) })
}

fn guess(file: &mut File, context: &Context, notes: &mut Vec<String>) -> Result<Description, Fault> {
    let (size, sample) = shape(context)?;
    let big_endian = sample == Sample::U16 && looks_big_endian(file, context.length)?;
    if big_endian {
        notes.push("Read the samples as big-endian: the usual byte order gives noise.".into());
    }
    if sample != Sample::U16 && !matches!(extension(context.path).as_str(), "r8" | "r32" | "f32") {
        let kind = if sample == Sample::U8 { "8-bit integers" } else { "32-bit floats" };
        notes.push(format!("Read the samples as {kind}, going by the file's length; --raw-size changes that."));
    }
    Ok(Description { size, sample, big_endian, metadata: Metadata::default() })
}

/// Rows that lie one after another in `bytes`.
pub(super) fn rows(bytes: impl Read + Send, pixels: Pixels) -> impl Rows {
    let (mut bytes, mut line) = (BufReader::with_capacity(1 << 16, bytes), Vec::new());
    move |row: &mut [f32]| {
        line.resize(row.len() * pixels.layout.pixel_bytes(), 0);
        bytes.read_exact(&mut line)?;
        pixels.heights(&line, row)
    }
}

fn shape(context: &Context) -> Result<([u32; 2], Sample), Fault> {
    let length = context.length;
    let samples: &[Sample] = match extension(context.path).as_str() {
        "r8" => &[Sample::U8],
        "r16" => &[Sample::U16],
        "r32" | "f32" => &[Sample::F32],
        // An even square of bytes is a square of floats as well, so only --raw-size can tell which it is.
        _ if context.options.raw_size.is_none() && length.is_multiple_of(2) => &[Sample::U16],
        _ => &[Sample::U16, Sample::U8, Sample::F32],
    };
    for &sample in samples {
        let side = (length / sample.bytes() as u64).isqrt();
        let [width, height] = context.options.raw_size.map_or([side; 2], |size| size.map(u64::from));
        if width * height * sample.bytes() as u64 == length {
            return Ok((checked_size(width, height)?, sample));
        }
    }
    let bytes = samples[0].bytes() as u64;
    Err(Fault::Unsupported(match context.options.raw_size {
        Some([width, height]) => {
            let needed = u64::from(width) * u64::from(height) * bytes;
            format!("has {length} bytes, but --raw-size {width}x{height} needs {needed}; check the size")
        }
        None => format!("has {length} bytes, which is no square of {}-bit samples; give --raw-size WxH", bytes * 8),
    }))
}

/// Unity and Photoshop offer either byte order and record neither. Ground read in the wrong one is noise.
fn looks_big_endian(file: &mut File, length: u64) -> Result<bool, Fault> {
    const PLACES: u64 = 8;
    let mut bytes = Vec::new();
    for place in 0..PLACES {
        file.seek(SeekFrom::Start(length / 2 / PLACES * place * 2))?;
        file.take((length / 2 / PLACES * 2).min(8192)).read_to_end(&mut bytes)?;
    }
    file.rewind()?;
    // The mean step between neighbours, as a share of the mean distance from the average: about 1.3 for noise.
    let roughness = |number: fn([u8; 2]) -> u16| {
        let values: Vec<f64> = bytes.as_chunks().0.iter().map(|&pair| number(pair).into()).collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let steps: f64 = values.windows(2).map(|pair| (pair[0] - pair[1]).abs()).sum();
        steps / values.iter().map(|value| (value - mean).abs()).sum::<f64>()
    };
    Ok(bytes.len() >= 512 && roughness(u16::from_le_bytes) > 3.0 * roughness(u16::from_be_bytes))
}
