//! The camera as selection sees it: which boxes are in view, and how large a height error in each may be.

use cgmath::{InnerSpace, Vector3};

use super::SelectOptions;
use crate::camera::Camera;
use crate::terrain::Terrain;
use crate::terrain::address::{Layout, Node};
use crate::terrain::patches::{greater, lesser};

/// A box relative to the eye, in samples east, raw units up and samples south.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Bounds {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

impl Bounds {
    /// How far the box is from the eye along one axis.
    pub fn gap(&self, axis: usize) -> f32 {
        greater(greater(self.min[axis], -self.max[axis]), 0.0)
    }
}

/// How a box lies in the view.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sight {
    pub visible: bool,
    /// Whether it is partly outside the picture.
    pub clipped: bool,
    /// No point of it that is in view is nearer than this along the view axis, in world units.
    pub near: f32,
    /// How far along the view axis its middle is.
    pub middle: f32,
    /// The height error, in raw units, that keeps to the pixel error everywhere in it.
    pub tolerance: f32,
}

pub(super) struct View {
    layout: Layout,
    /// In samples and raw units.
    pub eye: [f64; 3],
    /// World units for each of those.
    units: [f32; 3],
    /// The inward normals of the frustum's four sides, an axis a row.
    sides: [[f32; 4]; 3],
    forward: [f32; 3],
    /// The least depth of a point in view that is one unit away.
    least_depth: f32,
    /// From a point's place east and south to its offset on screen from the vanishing point of upright lines, times
    /// its depth. A height error looks as long as that offset is: see [`Self::stretch`].
    lean: [[f32; 2]; 2],
    greatest_stretch: f32,
    focal_pixels: f32,
    pub pixel_error: f32,
    tolerance_per_depth: f32,
    detail_per_depth: Option<f32>,
}

impl View {
    pub fn new(terrain: &Terrain, camera: &Camera, options: &SelectOptions) -> Self {
        let (scale, focal, [width, height]) = (terrain.scale(), camera.focal_pixels(), camera.half_extent());
        let units = [scale.spacing[0], scale.height, scale.spacing[1]];
        let [right, up, forward] = camera.axes();
        let in_units = |vector: Vector3<f64>| [0, 1, 2].map(|axis| (vector[axis] * units[axis]) as f32);
        let sides = [forward * width + right, forward * width - right, forward * height + up, forward * height - up];
        let sides = sides.map(|normal| in_units(normal.normalize()));
        let lean = [right, up].map(|axis| in_units(forward * axis.y - axis * forward.y)).map(|[x, _, z]| [x, z]);
        let corner = [(right, width), (up, height)].map(|(axis, half)| axis.y.abs() + half * forward.y.abs());
        let sample_size = scale.spacing[0].max(scale.spacing[1]);
        Self {
            layout: terrain.layout,
            eye: [0, 1, 2].map(|axis| camera.eye()[axis] / units[axis]),
            units: units.map(|unit| unit as f32),
            sides: [0, 1, 2].map(|axis| sides.map(|normal| normal[axis])),
            forward: in_units(forward),
            least_depth: (1.0 + width * width + height * height).sqrt().recip() as f32,
            lean,
            greatest_stretch: corner[0].hypot(corner[1]) as f32,
            focal_pixels: focal as f32,
            pixel_error: options.pixel_error,
            tolerance_per_depth: (f64::from(options.pixel_error) / (focal * scale.height)) as f32,
            detail_per_depth: options.detail_pixels.map(|pixels| (f64::from(pixels) / (focal * sample_size)) as f32),
        }
    }

    #[inline]
    pub fn bounds(&self, node: Node, low: f32, high: f32) -> Bounds {
        let cells = self.layout.clip(node);
        let relative = |value: f64, axis: usize| (value - self.eye[axis]) as f32;
        let corner = |x: u32, y: f32, z: u32| [relative(x.into(), 0), relative(y.into(), 1), relative(z.into(), 2)];
        let [x, z] = node.origin;
        Bounds { min: corner(x, low, z), max: corner(x + cells[0], high, z + cells[1]) }
    }

    #[inline]
    pub fn sight(&self, bounds: &Bounds) -> Sight {
        let (mut most, mut least) = ([0.0; 4], [0.0; 4]);
        for axis in 0..3 {
            for side in 0..4 {
                let (a, b) = (self.sides[axis][side] * bounds.min[axis], self.sides[axis][side] * bounds.max[axis]);
                most[side] += greater(a, b);
                least[side] += lesser(a, b);
            }
        }
        let depths = [0, 1, 2].map(|axis| [bounds.min[axis], bounds.max[axis]].map(|end| end * self.forward[axis]));
        let nearest_corner: f32 = depths.iter().map(|&[a, b]| lesser(a, b)).sum();
        let distance = (0..3).map(|axis| (bounds.gap(axis) * self.units[axis]).powi(2)).sum::<f32>().sqrt();
        let near = greater(nearest_corner, distance * self.least_depth);
        let stretch = if nearest_corner > 0.0 { self.stretch(bounds, &depths) } else { self.greatest_stretch };
        Sight {
            // The margin covers rounding, here and in the vertex shader.
            visible: most.into_iter().fold(f32::INFINITY, lesser) >= -1e-4 * distance,
            clipped: least.into_iter().fold(f32::INFINITY, lesser) < 0.0,
            near,
            middle: depths.iter().map(|&[a, b]| 0.5 * (a + b)).sum(),
            tolerance: self.tolerance_per_depth * near / greater(stretch, 1e-3),
        }
    }

    /// How long an upright line in the box looks, at most, beside one that lies across the view at the same depth.
    /// It is 1 for a level camera, and falls to 0 straight below the eye.
    #[inline]
    fn stretch(&self, bounds: &Bounds, depths: &[[f32; 2]; 3]) -> f32 {
        let squares: [f32; 4] = std::array::from_fn(|corner| {
            let (x, z) = ([bounds.min[0], bounds.max[0]][corner % 2], [bounds.min[2], bounds.max[2]][corner / 2]);
            let depth = depths[0][corner % 2] + depths[2][corner / 2] + lesser(depths[1][0], depths[1][1]);
            let [across, down] = self.lean.map(|[east, south]| east * x + south * z);
            (across * across + down * down) / (depth * depth)
        });
        lesser(squares.into_iter().fold(0.0, greater).sqrt(), self.greatest_stretch)
    }

    /// Roughly how many pixels the ground in a box covers: its floor at a slant, and half of its height.
    #[inline]
    pub fn pixels(&self, bounds: &Bounds) -> f32 {
        let middle = [0, 1, 2].map(|axis| 0.5 * (bounds.min[axis] + bounds.max[axis]) * self.units[axis]);
        let [width, height, depth] = [0, 1, 2].map(|axis| (bounds.max[axis] - bounds.min[axis]) * self.units[axis]);
        let distance = greater(middle.iter().map(|along| along * along).sum::<f32>().sqrt(), 0.5 * width);
        width * (depth * middle[1].abs() / distance + 0.5 * height) * (self.focal_pixels / distance).powi(2)
    }

    /// The coarsest level of the pyramid that is fine enough to shade a box from, if shading asked for one.
    #[inline]
    pub fn detail_level(&self, sight: &Sight) -> Option<u8> {
        let samples = (self.detail_per_depth? * sight.near) as u32;
        Some((samples.max(1).ilog2() as u8).min(self.layout.top_level()))
    }
}
