//! The ENVI `.hdr` file, with which GDAL describes the bare samples that it exports for game engines.

use super::{Context, Sample, checked_size};
use crate::heightmap::Fault;
use crate::heightmap::geo::{Crs, Metadata, Projection, read_side_file, read_wkt, with_suffix};

/// How to read a file of bare samples.
pub(super) struct Description {
    pub size: [u32; 2],
    pub sample: Sample,
    pub big_endian: bool,
    pub metadata: Metadata,
}

/// Nothing, if no ENVI header lies beside the file.
pub(super) fn describe(context: &Context) -> Result<Option<Description>, Fault> {
    let paths = [context.path.with_extension("hdr"), with_suffix(context.path, ".hdr")];
    let Some(path) = paths.iter().find(|path| *path != context.path && path.is_file()) else { return Ok(None) };
    let text = read_side_file(path)?.to_ascii_lowercase();
    let unsupported = || context.convert("has a .hdr file that describes more than one plain, upright band");
    if !text.starts_with("envi") {
        // ESRI's header, or else a Radiance picture that happens to share the name.
        return if text.contains("nrows") { Err(context.convert("is an ESRI binary grid")) } else { Ok(None) };
    }
    let field = |name: &str| {
        let value = text
            .match_indices(&format!("\n{name}"))
            .find_map(|(at, key)| text[at + key.len()..].trim_start().strip_prefix('=').map(str::trim_start))?;
        value.strip_prefix('{').map_or(value.lines().next(), |list| list.split('}').next()).map(str::trim)
    };
    let number = |name| field(name)?.parse::<f64>().ok();
    let whole = |name| number(name).unwrap_or(0.0) as u64;
    let sample = match whole("data type") {
        _ if whole("bands") > 1 || whole("header offset") > 0 => return Err(unsupported()),
        1 => Sample::U8,
        2 => Sample::I16,
        3 => Sample::I32,
        4 => Sample::F32,
        5 => Sample::F64,
        12 => Sample::U16,
        13 => Sample::U32,
        _ => return Err(unsupported()),
    };
    let size = checked_size(whole("samples"), whole("lines"))?;
    context.check_holds(size, u64::from(size[0]) * u64::from(size[1]) * sample.bytes() as u64, 1)?;

    let mut metadata = Metadata {
        no_data: number("data ignore value"),
        scale: number("data gain values"),
        offset: number("data offset values"),
        ..field("coordinate system string").map(read_wkt).unwrap_or_default()
    };
    if let Some(info) = field("map info") {
        let numbers: Vec<f64> = info.split(',').skip(1).map_while(|word| word.trim().parse().ok()).collect();
        let (&[column, row, x, y, across, down, ..], false) = (&numbers[..], info.contains("rotation")) else {
            return Err(unsupported());
        };
        metadata.transform = Some([x - (column - 1.0) * across, across, 0.0, y + (row - 1.0) * down, 0.0, -down]);
        metadata.crs = metadata.crs.or(info.starts_with("geographic").then(|| Crs::new(Projection::Geographic)));
    }
    Ok(Some(Description { size, sample, big_endian: whole("byte order") == 1, metadata }))
}
