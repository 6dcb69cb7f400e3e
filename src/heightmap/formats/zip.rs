//! `.hgt` tiles as they are downloaded: in a zip file, or gzipped.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::CrcReader;
use flate2::read::{DeflateDecoder, GzDecoder};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::{Context, DEFLATE_RATIO, Raster, extension, hgt, open_file};
use crate::heightmap::Fault;

/// The names of the `.hgt` files in a zip file.
pub(in crate::heightmap) fn tiles_in(path: &Path) -> Result<Vec<String>, Fault> {
    let archive = ZipArchive::new(BufReader::new(open_file(path)?.0)).map_err(fault)?;
    let is_tile = |name: &String| extension(name.as_ref()) == "hgt" && !name.starts_with("__MACOSX/");
    Ok(archive.file_names().flatten().map(String::from).filter(is_tile).collect())
}

pub(super) fn open_member(mut file: File, name: &str, context: &Context) -> Result<Raster, Fault> {
    // The archive's own reader borrows the archive, and rows are read long after this returns.
    let (start, method, stored, length, checksum) = {
        let mut archive = ZipArchive::new(BufReader::new(&file)).map_err(fault)?;
        let member = archive.by_name(name).map_err(fault)?;
        (member.data_start(), member.compression(), member.compressed_size(), member.size(), member.crc32())
    };
    file.seek(SeekFrom::Start(start.ok_or_else(|| Fault::damaged("a member has no data"))?))?;
    let bytes: Box<dyn Read + Send> = match method {
        CompressionMethod::Stored => Box::new(file.take(stored)),
        _ => Box::new(DeflateDecoder::new(file.take(stored))),
    };
    open_tile(bytes, length, checksum, name, context)
}

pub(super) fn open_gzip(mut file: File, context: &Context) -> Result<Raster, Fault> {
    let name = context.path.file_stem().unwrap_or_default();
    if extension(name.as_ref()) != "hgt" {
        return Err(Fault::Unsupported("is gzipped; unpack it first with gunzip".into()));
    }
    let mut trailer = [[0; 4]; 2];
    file.seek(SeekFrom::End(-8))?;
    file.read_exact(trailer.as_flattened_mut())?;
    file.rewind()?;
    let [checksum, length] = trailer.map(u32::from_le_bytes);
    open_tile(Box::new(GzDecoder::new(file)), length.into(), checksum, &name.to_string_lossy(), context)
}

fn open_tile(
    bytes: Box<dyn Read + Send>,
    length: u64,
    checksum: u32,
    name: &str,
    context: &Context,
) -> Result<Raster, Fault> {
    let raster = hgt::open(Verified { bytes: CrcReader::new(bytes), left: length, checksum }, length, name, context)?;
    context.check_holds(raster.size, length, DEFLATE_RATIO)?;
    Ok(raster)
}

/// Fails on the read that completes the tile, if its checksum is wrong.
struct Verified {
    bytes: CrcReader<Box<dyn Read + Send>>,
    left: u64,
    checksum: u32,
}

impl Read for Verified {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (&mut self.bytes).take(self.left).read(buffer)?;
        self.left -= count as u64;
        if self.left == 0 && self.bytes.crc().sum() != self.checksum {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "its checksum is wrong"));
        }
        Ok(count)
    }
}

fn fault(error: ZipError) -> Fault {
    match error {
        ZipError::Io(error) => error.into(),
        ZipError::InvalidArchive(_) | ZipError::FileNotFound => Fault::damaged(error),
        other => Fault::Unsupported(format!("{other}; unzip it first")),
    }
}
