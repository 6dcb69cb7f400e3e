//! The tags of GeoTIFF 1.0 and 1.1, and GDAL's two.

use std::collections::BTreeMap;
use std::path::Path;

use tiff::decoder::IfdDecoder;
use tiff::tags::Tag;

use super::fault;
use crate::heightmap::Fault;
use crate::heightmap::geo::{Crs, Metadata, Projection, epsg, read_wkt};

const GDAL_METADATA: Tag = Tag::Unknown(42112);

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_CODE: u16 = 2048;
const ANGULAR_UNIT: u16 = 2054;
const SEMI_MAJOR_AXIS: u16 = 2057;
const PROJECTED_CODE: u16 = 3072;
const PROJECTION: u16 = 3074;
const METHOD: u16 = 3075;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const STANDARD_PARALLEL: u16 = 3078;
const FALSE_NORTHING: u16 = 3083;
const SCALE_AT_ORIGIN: u16 = 3092;
const VERTICAL_CODE: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const USER_DEFINED: u16 = 32767;
const MODEL_GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const METHOD_MERCATOR: u16 = 7;
const METHOD_EQUIRECTANGULAR: u16 = 17;

pub(super) fn read(tags: &mut IfdDecoder, path: &Path) -> Result<Metadata, Fault> {
    let keys = Keys::read(tags)?;
    let (scale, ties) = (numbers(tags, Tag::ModelPixelScaleTag)?, numbers(tags, Tag::ModelTiepointTag)?);
    let mut transform = match (&scale[..], &ties[..], &numbers(tags, Tag::ModelTransformationTag)?[..]) {
        // Like GDAL, take a negative y scale for a slip rather than for a map that is upside down.
        (&[across, down, ..], &[column, row, _, x, y, ..], _) if across != 0.0 && down != 0.0 => {
            Some([x - column * across, across, 0.0, y + row * down.abs(), 0.0, -down.abs()])
        }
        (_, _, &[a, b, _, x, c, d, _, y, ..]) => Some([x, a, b, y, c, d]),
        (&[across, down, ..], [], _) if across != 0.0 && down != 0.0 => Some([0.0, across, 0.0, 0.0, 0.0, -down.abs()]),
        (_, ties, _) if ties.len() > 6 => {
            return Err(Fault::convert("is placed by control points, not on a grid", "gdalwarp -r bilinear", path));
        }
        _ => None,
    };
    if let Some([x, a, b, y, c, d]) = transform.as_mut().filter(|_| keys.code(RASTER_TYPE) == Some(PIXEL_IS_POINT)) {
        *x -= (*a + *b) / 2.0;
        *y -= (*c + *d) / 2.0;
    }

    let no_data = text(tags, Tag::GdalNodata)?;
    let mut metadata = Metadata {
        transform,
        crs: keys.crs(&text(tags, Tag::GeoAsciiParamsTag)?),
        height_unit: keys
            .code(VERTICAL_UNIT)
            .and_then(epsg::length_unit)
            .or(keys.code(VERTICAL_CODE).map(epsg::height_unit)),
        no_data: no_data.trim().replace(',', ".").parse().ok(),
        ..Metadata::default()
    };
    if let (&[_, _, up], &[_, _, value, _, _, z], Some(_)) = (&scale[..], &ties[..], keys.code(VERTICAL_CODE))
        && up != 0.0
    {
        (metadata.scale, metadata.offset) = (Some(up), Some(z - value * up));
    }
    let xml = text(tags, GDAL_METADATA)?;
    if !xml.trim().is_empty() {
        let document =
            roxmltree::Document::parse(&xml).map_err(|error| Fault::damaged(format!("GDAL's tag: {error}")))?;
        for item in document.descendants().filter(|node| node.attribute("sample") == Some("0")) {
            metadata.set_band_property(item.attribute("role").unwrap_or_default(), item.text().unwrap_or_default());
        }
    }
    Ok(metadata)
}

/// The numeric keys of the GeoKey directory.
struct Keys(BTreeMap<u16, f64>);

impl Keys {
    fn read(tags: &mut IfdDecoder) -> Result<Keys, Fault> {
        let directory: Vec<u16> =
            tags.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).map_err(fault)?.unwrap_or_default();
        let doubles = numbers(tags, Tag::GeoDoubleParamsTag)?;
        let entry = |&[key, place, _, value]: &[u16; 4]| match Tag::from_u16(place) {
            _ if place == 0 => Some((key, f64::from(value))),
            Some(Tag::GeoDoubleParamsTag) => Some((key, *doubles.get(usize::from(value))?)),
            _ => None,
        };
        Ok(Keys(directory.as_chunks().0.iter().skip(1).filter_map(entry).collect()))
    }

    fn number(&self, key: u16) -> Option<f64> {
        self.0.get(&key).copied()
    }

    fn code(&self, key: u16) -> Option<u16> {
        self.number(key).map(|value| value as u16).filter(|&code| code != 0 && code != USER_DEFINED)
    }

    fn crs(&self, citations: &str) -> Option<Crs> {
        let has = |key| self.0.contains_key(&key);
        let model = self.code(MODEL_TYPE);
        // ArcGIS puts what the keys cannot express into a citation.
        let esri = citations.split_once("ESRI PE String").and_then(|(_, wkt)| read_wkt(wkt).crs);
        let mut crs = match (self.code(PROJECTED_CODE), self.code(GEOGRAPHIC_CODE), esri) {
            (_, Some(code), _) if model == Some(MODEL_GEOGRAPHIC) => Crs::from_geographic_code(code),
            _ if model == Some(MODEL_GEOGRAPHIC) => Crs::new(Projection::Geographic),
            (Some(code), ..) => Crs::from_projected_code(code),
            (.., Some(crs)) => crs,
            _ if model.is_some() || has(PROJECTED_CODE) || has(METHOD) || has(LINEAR_UNIT) => {
                self.user_defined(citations)
            }
            (_, code, _) => Crs::from_geographic_code(code?),
        };
        let unit = match crs.projection {
            Projection::Geographic => self.code(ANGULAR_UNIT).and_then(epsg::angle_unit),
            _ => self.code(LINEAR_UNIT).and_then(epsg::length_unit).or(self.number(LINEAR_UNIT_SIZE)),
        };
        crs.unit = unit.unwrap_or(crs.unit);
        crs.radius = self.number(SEMI_MAJOR_AXIS).unwrap_or(crs.radius);
        Some(crs)
    }

    fn user_defined(&self, citations: &str) -> Crs {
        let true_at = self.number(STANDARD_PARALLEL).map(|latitude| latitude.to_radians().cos());
        let scale = true_at.or(self.number(SCALE_AT_ORIGIN)).unwrap_or(1.0);
        let equator = self.number(FALSE_NORTHING).unwrap_or(0.0);
        let is_web = ["Web_Mercator", "Pseudo-Mercator", "Pseudo_Mercator"].iter().any(|name| citations.contains(name));
        let projection = match self.code(METHOD) {
            method if is_web || method == Some(METHOD_MERCATOR) => Projection::Mercator { scale, equator },
            Some(METHOD_EQUIRECTANGULAR) => Projection::Equirectangular { scale, equator },
            _ => Projection::Local,
        };
        let parameters: Vec<String> =
            self.0.range(PROJECTION..VERTICAL_CODE).map(|(_, value)| value.to_string()).collect();
        Crs { parameters: Some(parameters.join(", ")), ..Crs::new(projection) }
    }
}

fn numbers(tags: &mut IfdDecoder, tag: Tag) -> Result<Vec<f64>, Fault> {
    tags.find_tag(tag).and_then(|value| value.map_or(Ok(Vec::new()), |value| value.into_f64_vec())).map_err(fault)
}

/// Read as bytes, because the crate refuses text that is not ASCII, and place names often are not.
fn text(tags: &mut IfdDecoder, tag: Tag) -> Result<String, Fault> {
    let Some(entry) = tags.find_entry(tag) else { return Ok(String::new()) };
    let mut bytes = vec![0; entry.count().min(16 << 20) as usize];
    tags.find_tag_bytes(tag, &mut bytes, 0).map_err(fault)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').into())
}
