//! Walks the rows of a triangle that lies over the map.

use std::ops::RangeInclusive;

use super::delaunay::{Point, turn};
use super::greedy::steps_to;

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

/// The columns of a lattice that a triangle covers in each row. It is [`Facet::span`] in fixed point, which is faster.
pub(super) struct Columns {
    /// The long edge, then the northern and the southern short one: its column in row 0, and its gain for each row.
    /// Far outside the triangle's rows these wrap around, which cancels inside them.
    edges: [[i64; 2]; 3],
    /// The first row that takes the southern short edge.
    turning_row: i32,
}

impl Columns {
    const FRACTION_BITS: u8 = 40;
    /// More than rounding adds up to in 4096 rows, and far less than a sample can lie from an edge that it is not on.
    const SLACK: i64 = 1 << 14;

    /// The lattice keeps every 2^`level`-th sample.
    pub fn new(facet: &Facet, level: u8) -> Self {
        let edge = |from: Point, to: Point| {
            let gain = (i64::from(to[0] - from[0]) << Self::FRACTION_BITS) / i64::from(to[1] - from[1]).max(1);
            let column = i64::from(from[0]) << (Self::FRACTION_BITS - level);
            [column.wrapping_sub(((i128::from(gain) * i128::from(from[1])) >> level) as i64), gain]
        };
        let [a, b, c] = facet.corners;
        let turning_row = if b[1] == c[1] { i32::MAX } else { steps_to(b[1], level) };
        Self { edges: [edge(a, c), edge(a, b), edge(b, c)], turning_row }
    }

    /// The first and the last. In a row that has none, the first lies beyond the last.
    pub fn in_row(&self, row: i32) -> [i32; 2] {
        let [long, short] = [0, 1 + usize::from(row >= self.turning_row)]
            .map(|edge| self.edges[edge][0].wrapping_add(self.edges[edge][1].wrapping_mul(row.into())));
        let before = (long.min(short) - Self::SLACK) >> Self::FRACTION_BITS;
        [before as i32 + 1, ((long.max(short) + Self::SLACK) >> Self::FRACTION_BITS) as i32]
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn fixed_point_finds_the_same_columns(
            (level, lines) in prop_oneof![(Just(0u8), Just(4096)), (0u8..15, 1..65)],
            places in prop::array::uniform3([0..1 << 20, 0..1 << 20]),
            cut in 0..1 << 14,
        ) {
            // The outline cuts the lattice's last cells short.
            let cells = (lines << level) - cut % (1 << level);
            let corners = places.map(|place: Point| place.map(|line| ((line % (lines + 1)) << level).min(cells)));
            prop_assume!(turn(corners[0], corners[1], corners[2]) != 0);
            let facet = Facet::new(corners, |_| 0.0);
            for row in steps_to(*facet.rows().start(), level)..=facet.rows().end() >> level {
                let [enter, leave] = facet.span(row << level).map(|column| column / f64::from(1 << level));
                prop_assert_eq!(Columns::new(&facet, level).in_row(row), [round_up(enter), leave as i32]);
            }
        }
    }
}
