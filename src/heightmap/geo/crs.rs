//! As much of a coordinate system as it takes to find ground distances and to tell two systems apart.

use std::f64::consts::FRAC_PI_2;

use super::epsg;

/// WGS 84. Other ellipsoids of the Earth differ by less than a part in a thousand.
pub(super) const EARTH_RADIUS: f64 = 6_378_137.0;
const EARTH_ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

/// The cylindrical projections hold their `scale` at the equator, and the northing of the `equator`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::heightmap) enum Projection {
    Geographic,
    Mercator {
        scale: f64,
        equator: f64,
    },
    Equirectangular {
        scale: f64,
        equator: f64,
    },
    /// True to scale where it is used, as UTM and national grids are.
    Local,
}

#[derive(Clone, Debug)]
pub(in crate::heightmap) struct Crs {
    pub projection: Projection,
    /// Degrees per unit if geographic, else metres per unit.
    pub unit: f64,
    pub radius: f64,
    /// What it is known by: an EPSG code, a name in WKT, or the parameters in a GeoTIFF.
    pub code: Option<u32>,
    pub name: Option<String>,
    pub parameters: Option<String>,
}

impl Crs {
    pub fn new(projection: Projection) -> Crs {
        Crs { projection, unit: 1.0, radius: EARTH_RADIUS, code: None, name: None, parameters: None }
    }

    pub fn from_geographic_code(code: u16) -> Crs {
        Crs { code: Some(code.into()), unit: epsg::geographic_unit(code), ..Crs::new(Projection::Geographic) }
    }

    pub fn from_projected_code(code: u16) -> Crs {
        Crs { code: Some(code.into()), unit: epsg::projected_unit(code), ..Crs::new(epsg::projection(code)) }
    }

    /// The size in metres of a cell of `step` at northing or latitude `y`.
    pub(super) fn ground(&self, step: [f64; 2], y: f64) -> [f64; 2] {
        let [across, down] = step.map(|step| step * self.unit);
        match self.projection {
            Projection::Local => [across, down],
            Projection::Mercator { scale, equator } => {
                let stretch = scale * ((y - equator) * self.unit / (self.radius * scale)).cosh();
                [across / stretch, down / stretch]
            }
            Projection::Equirectangular { scale, equator } => {
                [across * ((y - equator) * self.unit / self.radius).cos() / scale, down]
            }
            Projection::Geographic => {
                let (sine, cosine) = (y * self.unit).to_radians().clamp(-FRAC_PI_2, FRAC_PI_2).sin_cos();
                let is_earth = (self.radius / EARTH_RADIUS - 1.0).abs() < 1e-3;
                let e2 = if is_earth { EARTH_ECCENTRICITY_SQUARED } else { 0.0 };
                let w = (1.0 - e2 * sine * sine).sqrt();
                [
                    across.to_radians() * self.radius * cosine / w,
                    down.to_radians() * self.radius * (1.0 - e2) / w.powi(3),
                ]
            }
        }
    }

    /// Whether the two are known to differ.
    pub fn differs_from(&self, other: &Crs) -> bool {
        fn both_differ<T: PartialEq>(first: &Option<T>, second: &Option<T>) -> bool {
            first.is_some() && second.is_some() && first != second
        }
        if self.code.is_some() && other.code.is_some() {
            return self.code != other.code;
        }
        self.projection != other.projection
            || (self.unit / other.unit - 1.0).abs() > 1e-4
            || both_differ(&self.name, &other.name)
            || both_differ(&self.parameters, &other.parameters)
    }

    pub fn describe(&self) -> String {
        match (self.code, &self.name, &self.parameters) {
            (Some(code), ..) => format!("EPSG:{code}"),
            (_, Some(name), _) => name.escape_debug().to_string(),
            (.., Some(parameters)) => format!("a custom projection ({parameters})"),
            _ if self.projection == Projection::Geographic => "degrees".into(),
            _ => "an unnamed projection".into(),
        }
    }
}
