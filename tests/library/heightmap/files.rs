//! Writers of test files.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use flate2::write::{GzEncoder, ZlibEncoder};
use image::{DynamicImage, GrayImage, ImageFormat};
use zip::write::SimpleFileOptions;

use super::Grid;

pub fn png(size: [u32; 2], colour: png::ColorType, bytes: &[u8], transparent: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(colour);
    let wide = bytes.len() > (size[0] * size[1]) as usize * colour.samples();
    encoder.set_depth(if wide { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    if !transparent.is_empty() {
        encoder.set_trns(transparent);
    }
    encoder.write_header().unwrap().write_image_data(bytes).unwrap();
    file
}

pub fn png16(grid: &Grid) -> Vec<u8> {
    png(grid.size, png::ColorType::Grayscale, &grid.bytes(|height| (height as u16).to_be_bytes()), &[])
}

pub fn terrarium(grid: &Grid) -> Vec<u8> {
    let bytes = grid.bytes(|height| {
        let [_, colour @ ..] = (((height + 32768.0) * 256.0) as u32).to_be_bytes();
        colour
    });
    png(grid.size, png::ColorType::Rgb, &bytes, &[])
}

pub fn picture(grid: &Grid, format: ImageFormat, as_colour: bool) -> Vec<u8> {
    let grey = DynamicImage::from(GrayImage::from_raw(grid.size[0], grid.size[1], grid.bytes(|h| [h as u8])).unwrap());
    let mut file = Cursor::new(Vec::new());
    (if as_colour { grey.to_rgb8().into() } else { grey }).write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn exr(channels: &[(&str, &Grid)]) -> Vec<u8> {
    let [width, height] = channels[0].1.size.map(|side| side as usize);
    let list = channels.iter().map(|&(name, grid)| AnyChannel::new(name, FlatSamples::F32(grid.heights.clone())));
    let mut file = Cursor::new(Vec::new());
    let image = Image::from_channels((width, height), AnyChannels::sort(list.collect()));
    image.write().non_parallel().to_buffered(&mut file).unwrap();
    file.into_inner()
}

pub fn hgt(grid: &Grid) -> Vec<u8> {
    grid.bytes(|height| (if height.is_nan() { i16::MIN } else { height as i16 }).to_be_bytes())
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, bytes) in members {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn asc(grid: &Grid, [west, south]: [f64; 2], cell: f64) -> String {
    let [columns, rows] = grid.size;
    let word = |height: &f32| if height.is_nan() { "-1".into() } else { height.to_string() };
    let lines =
        grid.heights.chunks(columns as usize).map(|row| row.iter().map(word).collect::<Vec<_>>().join(" ") + "\n");
    format!("ncols {columns}\nnrows {rows}\nxllcorner {west}\nyllcorner {south}\ncellsize {cell}\nNODATA_value -1\n")
        + &lines.collect::<String>()
}

#[derive(Clone, Debug)]
pub enum Field {
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
    Text(String),
}

/// A TIFF of 32-bit floats. A chunk that is all void is left out.
#[derive(Clone, Debug)]
pub struct Tiff {
    pub bands: Vec<Grid>,
    pub big_endian: bool,
    pub separate_bands: bool,
    pub compression: u16,
    pub predictor: u16,
    /// Strips if the width is 0.
    pub chunk: [u32; 2],
    pub tags: BTreeMap<u16, Field>,
    pub next: Option<Box<Tiff>>,
}

impl Tiff {
    pub fn new(grid: &Grid) -> Tiff {
        let (bands, tags) = (vec![grid.clone()], BTreeMap::new());
        Tiff {
            bands,
            big_endian: false,
            separate_bands: false,
            compression: 1,
            predictor: 1,
            chunk: [0, 7],
            tags,
            next: None,
        }
    }

    pub fn tag(mut self, tag: u16, field: Field) -> Tiff {
        self.tags.insert(tag, field);
        self
    }

    pub fn placed(self, [west, north]: [f64; 2], [across, down]: [f64; 2]) -> Tiff {
        self.tag(33550, Field::Doubles(vec![across, down, 0.0]))
            .tag(33922, Field::Doubles(vec![0.0, 0.0, 0.0, west, north, 0.0]))
    }

    pub fn keys(self, keys: &[(u16, u16)]) -> Tiff {
        let entries = keys.iter().flat_map(|&(key, value)| [key, 0, 1, value]);
        self.tag(34735, Field::Shorts([1, 1, 0, keys.len() as u16].into_iter().chain(entries).collect()))
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut file = if self.big_endian { b"MM\0*\0\0\0\0" } else { b"II*\0\0\0\0\0" }.to_vec();
        let first = self.append(&mut file);
        file[4..8].copy_from_slice(&self.ordered(first.to_le_bytes()));
        file
    }

    fn ordered<const N: usize>(&self, mut little_endian: [u8; N]) -> [u8; N] {
        if self.big_endian {
            little_endian.reverse();
        }
        little_endian
    }

    /// Returns where its directory is.
    fn append(&self, file: &mut Vec<u8>) -> u32 {
        let next = self.next.as_ref().map_or(0, |next| next.append(file));
        let ([width, height], tiled) = (self.bands[0].size, self.chunk[0] > 0);
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for plane in self.bands.chunks(if self.separate_bands { 1 } else { self.bands.len() }) {
            for top in (0..height).step_by(self.chunk[1] as usize) {
                for left in (0..width).step_by(if tiled { self.chunk[0] } else { width } as usize) {
                    let size = if tiled { self.chunk } else { [width, self.chunk[1].min(height - top)] };
                    let bytes = self.chunk_bytes(plane, [left, top], size);
                    offsets.push(if bytes.is_empty() { 0 } else { file.len() as u32 });
                    lengths.push(bytes.len() as u32);
                    file.extend(bytes);
                }
            }
        }
        let (short, long) = (|value| Field::Shorts(vec![value]), |value| Field::Longs(vec![value]));
        let mut tags = BTreeMap::from([
            (256, long(width)),
            (257, long(height)),
            (258, short(32)),
            (259, short(self.compression)),
            (262, short(1)),
            (277, short(self.bands.len() as u16)),
            (284, short(1 + u16::from(self.separate_bands))),
            (317, short(self.predictor)),
            (339, short(3)),
            (if tiled { 324 } else { 273 }, Field::Longs(offsets)),
            (if tiled { 325 } else { 279 }, Field::Longs(lengths)),
            (if tiled { 323 } else { 278 }, long(self.chunk[1])),
        ]);
        tags.extend(tiled.then(|| (322, long(self.chunk[0]))));
        tags.extend(self.tags.clone());
        let mut directory = self.ordered((tags.len() as u16).to_le_bytes()).to_vec();
        for (tag, field) in tags {
            directory.extend(self.entry(tag, &field, file));
        }
        let start = file.len() as u32;
        file.extend(directory.into_iter().chain(self.ordered(next.to_le_bytes())));
        start
    }

    fn entry(&self, tag: u16, field: &Field, file: &mut Vec<u8>) -> Vec<u8> {
        let (kind, count, mut bytes): (u16, usize, Vec<u8>) = match field {
            Field::Text(text) => (2, text.len() + 1, text.bytes().chain([0]).collect()),
            Field::Shorts(all) => (3, all.len(), all.iter().flat_map(|one| self.ordered(one.to_le_bytes())).collect()),
            Field::Longs(all) => (4, all.len(), all.iter().flat_map(|one| self.ordered(one.to_le_bytes())).collect()),
            Field::Doubles(all) => {
                (12, all.len(), all.iter().flat_map(|one| self.ordered(one.to_le_bytes())).collect())
            }
        };
        if bytes.len() > 4 {
            let start = file.len() as u32;
            file.append(&mut bytes);
            bytes.extend(self.ordered(start.to_le_bytes()));
        }
        bytes.resize(4, 0);
        let [tag, kind] = [tag, kind].map(|short| self.ordered(short.to_le_bytes()));
        [&tag[..], &kind, &self.ordered((count as u32).to_le_bytes()), &bytes].concat()
    }

    fn chunk_bytes(&self, bands: &[Grid], [left, top]: [u32; 2], [columns, rows]: [u32; 2]) -> Vec<u8> {
        let sample = |band: &Grid, x: u32, y: u32| band.at(x.min(band.size[0] - 1), y.min(band.size[1] - 1));
        let row = |y| (left..left + columns).flat_map(|x| bands.iter().map(move |band| sample(band, x, y))).collect();
        let rows: Vec<Vec<f32>> = (top..top + rows).map(row).collect();
        if rows.iter().flatten().all(|height| height.is_nan()) {
            return Vec::new();
        }
        let bytes: Vec<u8> = rows.iter().flat_map(|row| self.predicted(row, bands.len())).collect();
        match self.compression {
            5 => weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(&bytes).unwrap(),
            8 => {
                let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(&bytes).unwrap();
                encoder.finish().unwrap()
            }
            32773 => {
                let runs = bytes.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(128));
                runs.flat_map(|run| [1u8.wrapping_sub(run.len() as u8), run[0]]).collect()
            }
            50000 => zstd::bulk::compress(&bytes, 1).unwrap(),
            _ => bytes,
        }
    }

    fn predicted(&self, row: &[f32], stride: usize) -> Vec<u8> {
        if self.predictor == 3 {
            let bytes: Vec<u8> =
                (0..4).flat_map(|byte| row.iter().map(move |value| value.to_be_bytes()[byte])).collect();
            let before = |index: usize| index.checked_sub(stride).map_or(0, |index| bytes[index]);
            return (0..bytes.len()).map(|index| bytes[index].wrapping_sub(before(index))).collect();
        }
        let before =
            |index: usize| index.checked_sub(stride).filter(|_| self.predictor == 2).map_or(0, |at| row[at].to_bits());
        (0..row.len())
            .flat_map(|index| self.ordered(row[index].to_bits().wrapping_sub(before(index)).to_le_bytes()))
            .collect()
    }
}
