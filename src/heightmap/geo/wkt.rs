//! Units and projection from the text of a `.prj` file: WKT 1, WKT 2, or ArcInfo's older list of keywords.

use super::{Crs, Metadata, Projection, epsg, unit_named};

/// The coordinate system and the unit of height, as far as the text gives them.
pub(in crate::heightmap) fn read(text: &str) -> Metadata {
    let upper = text.to_ascii_uppercase();
    if !upper.contains('[') {
        return read_keywords(&upper);
    }
    // What follows TARGETCRS is a datum shift, with units of its own.
    let upper = upper.split("TARGETCRS[").next().unwrap_or_default();
    let vertical_start = ["VERTCS[", "VERT_CS[", "VERTCRS["].iter().find_map(|word| upper.find(word));
    let (horizontal, vertical) = upper.split_at(vertical_start.unwrap_or(upper.len()));
    let height_unit = last_number(vertical, "UNIT[");
    Metadata { crs: horizontal_crs(horizontal, text), height_unit, ..Metadata::default() }
}

fn horizontal_crs(wkt: &str, original: &str) -> Option<Crs> {
    let find = |words: &[&str]| words.iter().find_map(|word| wkt.find(word));
    let mut crs = if let Some(start) = find(&["PROJCS[", "PROJCRS[", "LOCAL_CS[", "ENGCRS["]) {
        let name = original[start..].split('"').nth(1).map(String::from);
        Crs { unit: last_number(wkt, "UNIT[").unwrap_or(1.0), name, ..Crs::new(projection(wkt)) }
    } else {
        find(&["GEOGCS[", "GEOGCRS[", "GEODCRS["])?;
        let radians = last_number(wkt, "ANGLEUNIT[").or(last_number(wkt.split("LINUNIT[").next()?, "UNIT["));
        Crs { unit: radians.map_or(1.0, f64::to_degrees), ..Crs::new(Projection::Geographic) }
    };
    crs.radius = last_number(wkt, "SPHEROID[").or(last_number(wkt, "ELLIPSOID[")).unwrap_or(crs.radius);
    Some(crs)
}

fn projection(wkt: &str) -> Projection {
    let wkt = wkt.replace('_', " ");
    let parameter = |names: &[&str]| names.iter().find_map(|name| last_number(&wkt, &format!("PARAMETER[\"{name}")));
    let true_at = parameter(&["STANDARD PARALLEL 1", "LATITUDE OF 1ST STANDARD PARALLEL"]);
    let scale = true_at.map(|latitude| latitude.to_radians().cos()).or(parameter(&["SCALE FACTOR"])).unwrap_or(1.0);
    let equator = parameter(&["FALSE NORTHING"]).unwrap_or(0.0);
    let method = ["PROJECTION[\"", "METHOD[\""].iter().find_map(|word| wkt.split_once(word)).unwrap_or_default().1;
    let is = |names: &[&str]| names.iter().any(|name| method.starts_with(name));
    if is(&["MERCATOR", "POPULAR VISUALISATION"]) {
        Projection::Mercator { scale, equator }
    } else if is(&["EQUIRECTANGULAR", "EQUIDISTANT CYLINDRICAL", "PLATE CARREE"]) {
        Projection::Equirectangular { scale, equator }
    } else {
        Projection::Local
    }
}

/// The number in the last `WORD["name",number`. A system's own unit comes after those of its parts.
fn last_number(wkt: &str, word: &str) -> Option<f64> {
    let after_name = wkt.rsplit_once(word)?.1.split_once("\",")?.1;
    after_name.split([',', ']']).next()?.trim().parse().ok()
}

fn read_keywords(text: &str) -> Metadata {
    let value = |key: &str| text.lines().find_map(|line| Some(line.trim().strip_prefix(key)?.trim()));
    let crs = value("PROJECTION").map(|name| match (name, value("UNITS")) {
        ("GEOGRAPHIC", Some("DS")) => Crs { unit: 1.0 / 3600.0, ..Crs::new(Projection::Geographic) },
        ("GEOGRAPHIC", _) => Crs::new(Projection::Geographic),
        (_, unit) => Crs {
            unit: if unit == Some("FEET") { epsg::US_FOOT } else { unit.and_then(unit_named).unwrap_or(1.0) },
            name: Some(format!("{name} {}", value("ZONE").unwrap_or_default())),
            ..Crs::new(Projection::Local)
        },
    });
    Metadata { crs, height_unit: value("ZUNITS").and_then(unit_named), ..Metadata::default() }
}
