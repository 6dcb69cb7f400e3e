//! PNG. Gamma and colour profiles describe light, so they are not applied to heights.

use std::fs::File;
use std::io::BufReader;

use png::{BitDepth, Decoder, DecodingError, Transformations};

use super::pixels::{Layout, Pixels};
use super::{Context, DEFLATE_RATIO, Raster, Sample, checked_size, decoded_whole};
use crate::heightmap::Fault;
use crate::heightmap::geo::Metadata;

pub(super) fn open(file: File, context: &Context) -> Result<Raster, Fault> {
    let mut decoder = Decoder::new(BufReader::with_capacity(1 << 17, file));
    // A palette becomes its colours, and a transparent colour (GDAL's no-data value) becomes alpha.
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(fault)?;
    let size = checked_size(header.width.into(), header.height.into())?;
    context.check_holds(size, header.raw_row_length() as u64 * u64::from(size[1]), DEFLATE_RATIO)?;

    let mut reader = decoder.read_info().map_err(fault)?;
    let (colour, depth) = reader.output_color_type();
    let sample = if depth == BitDepth::Sixteen { Sample::U16 } else { Sample::U8 };
    let metadata = context.side_files.around(Metadata::default());
    let pixels = Pixels::new(Layout::picture(sample, true, colour.samples()), context.options.encoding, &metadata)?;
    let row_bytes = size[0] as usize * pixels.layout.pixel_bytes();

    if reader.info().interlaced {
        context.check_fits_memory(row_bytes as u64 * u64::from(size[1]))?;
        let decode = move || {
            let mut bytes = vec![0; row_bytes * size[1] as usize];
            reader.next_frame(&mut bytes).map_err(fault)?;
            Ok(bytes)
        };
        let rows = decoded_whole(decode, move |bytes, index, row| pixels.heights(&bytes[index * row_bytes..], row));
        return Ok(Raster::new("PNG", size, sample, metadata, rows));
    }
    let mut rows_left = size[1];
    let rows = move |row: &mut [f32]| {
        let line = reader.next_row().map_err(fault)?.ok_or_else(|| Fault::damaged("rows are missing"))?;
        pixels.heights(line.data(), row)?;
        rows_left -= 1;
        if rows_left == 0 {
            // The checksum of the last rows comes after them.
            reader.next_row().map_err(fault)?;
        }
        Ok(())
    };
    Ok(Raster::new("PNG", size, sample, metadata, rows))
}

fn fault(error: DecodingError) -> Fault {
    match error {
        DecodingError::IoError(error) => error.into(),
        other => Fault::damaged(other),
    }
}
