//! Walks the rows of a triangle that lies over the map.

use std::ops::RangeInclusive;

use super::delaunay::{Point, turn};

/// A triangle in space, with its corners sorted from north to south.
pub(super) struct Facet {
    pub corners: [Point; 3],
    height: f32,
    /// The rise for each sample east, and for each sample south.
    pub slope: [f32; 2],
}

impl Facet {
    pub fn new(mut corners: [Point; 3], height_at: impl Fn(Point) -> f32) -> Self {
        let order = |p: Point, q: Point| if p[1] <= q[1] { (p, q) } else { (q, p) };
        (corners[0], corners[1]) = order(corners[0], corners[1]);
        (corners[1], corners[2]) = order(corners[1], corners[2]);
        (corners[0], corners[1]) = order(corners[0], corners[1]);
        let [a, b, c] = corners;
        let height = height_at(a);
        let (to_b, to_c) = (f64::from(height_at(b) - height), f64::from(height_at(c) - height));
        let per_area = 1.0 / turn(a, b, c) as f64;
        let east = to_c * f64::from(b[1] - a[1]) - to_b * f64::from(c[1] - a[1]);
        let south = to_b * f64::from(c[0] - a[0]) - to_c * f64::from(b[0] - a[0]);
        Self { corners, height, slope: [(east * per_area) as f32, (south * per_area) as f32] }
    }

    /// The height of the triangle's plane. In f64, as a thin triangle's two slopes are large and nearly cancel.
    pub fn height_at(&self, point: [f64; 2]) -> f32 {
        let rise = |axis: usize| f64::from(self.slope[axis]) * (point[axis] - f64::from(self.corners[0][axis]));
        self.height + (rise(0) + rise(1)) as f32
    }

    pub fn rows(&self) -> RangeInclusive<i32> {
        self.corners[0][1]..=self.corners[2][1]
    }

    /// Where row `z` enters and leaves the triangle.
    pub fn span(&self, z: i32) -> [f64; 2] {
        let [a, b, c] = self.corners;
        let long = crossing(a, c, 1, z);
        let short = if z < b[1] || b[1] == c[1] { crossing(a, b, 1, z) } else { crossing(b, c, 1, z) };
        if long < short { [long, short] } else { [short, long] }
    }
}

/// The other coordinate of the point where a line reaches `at` along `axis`. It is exact where it is whole.
pub(super) fn crossing(from: Point, to: Point, axis: usize, at: i32) -> f64 {
    let run = f64::from(at - from[axis]) * f64::from(to[1 - axis] - from[1 - axis]);
    f64::from(from[1 - axis]) + run / f64::from(to[axis] - from[axis])
}

/// `ceil` for values that are not negative, without the call into the maths library that x86-64 needs.
pub(super) fn round_up(value: f64) -> i32 {
    let whole = value as i32;
    whole + i32::from(f64::from(whole) < value)
}
