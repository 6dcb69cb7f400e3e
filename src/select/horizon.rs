//! Occlusion by the horizon: for each compass direction, the steepest ray that the ground so far is sure to stop.
//!
//! It is kept around the eye, not on the screen, so it holds however the camera is turned. Distances are |x| + |z|:
//! along one direction any measure of distance orders rays alike, and this one needs no square root.

use std::ops::Range;

use super::view::Bounds;
use crate::terrain::patches::{greater, lesser};

const BINS: usize = 1024;
/// Directions are measured along a diamond, which is 4 around.
const BINS_PER_UNIT: f32 = BINS as f32 / 4.0;
/// In bins. It covers rounding, and the rasteriser's snapping of vertices.
const MARGIN: f32 = 0.05;

pub(super) struct Horizon {
    slopes: Vec<f32>,
}

impl Default for Horizon {
    fn default() -> Self {
        Self { slopes: vec![0.0; BINS] }
    }
}

impl Horizon {
    pub fn cleared(&mut self) -> &mut Self {
        self.slopes.fill(f32::NEG_INFINITY);
        self
    }

    /// Whether the ground raised so far hides all of a box. That ground must be nearer along every direction they share.
    #[inline]
    pub fn hides(&self, bounds: &Bounds) -> bool {
        let Some([from, to]) = directions(bounds) else { return false };
        let (top, near) = (bounds.max[1], bounds.gap(0) + bounds.gap(2));
        let slope = top / if top > 0.0 { near } else { near + side(bounds, 0) + side(bounds, 2) };
        let bins = wrapped((from - MARGIN) as usize, (to + MARGIN) as usize + 1);
        bins.into_iter().all(|bins| self.slopes[bins].iter().all(|&horizon| horizon > slope))
    }

    /// Takes in ground that is nowhere below the bottom of its box.
    #[inline]
    pub fn raise(&mut self, bounds: &Bounds) {
        let Some([from, to]) = directions(bounds) else { return };
        // Every ray over the box crosses the line between its two outermost corners, within these distances.
        let (floor, near) = (bounds.min[1], bounds.gap(0) + bounds.gap(2));
        let is_diagonal = bounds.gap(0) > 0.0 && bounds.gap(2) > 0.0;
        let distance = match (floor > 0.0, is_diagonal) {
            (true, _) => near + greater(side(bounds, 0), side(bounds, 2)),
            (false, true) => near + lesser(side(bounds, 0), side(bounds, 2)),
            (false, false) => near,
        };
        let slope = floor / distance;
        let slope = slope - 1e-4 * slope.abs();
        for bins in wrapped(from as usize + 1, to as usize) {
            self.slopes[bins].iter_mut().for_each(|horizon| *horizon = greater(*horizon, slope));
        }
    }
}

fn side(bounds: &Bounds, axis: usize) -> f32 {
    bounds.max[axis] - bounds.min[axis]
}

/// The directions that a box spans, in bins plus one whole turn, so that they are positive. None if the eye is over it.
#[inline]
fn directions(bounds: &Bounds) -> Option<[f32; 2]> {
    if bounds.gap(0) + bounds.gap(2) <= 1e-3 {
        return None;
    }
    // The measure jumps at north. For a box in the north it is made to jump at south.
    let west = if bounds.max[2] < 0.0 { -2.0 } else { 2.0 };
    let corners: [f32; 4] = std::array::from_fn(|corner| {
        let (x, z) = ([bounds.min[0], bounds.max[0]][corner % 2], [bounds.min[2], bounds.max[2]][corner / 2]);
        let south = z / (x.abs() + z.abs());
        (if x >= 0.0 { south } else { west - south } + 4.0) * BINS_PER_UNIT
    });
    Some([corners.into_iter().fold(f32::INFINITY, lesser), corners.into_iter().fold(0.0, greater)])
}

/// Bins from `start` up to `end`, which may pass a whole turn, as two ranges that do not.
#[inline]
fn wrapped(start: usize, end: usize) -> [Range<usize>; 2] {
    let (first, count) = (start % BINS, end.saturating_sub(start).min(BINS));
    [first..BINS.min(first + count), 0..(first + count).saturating_sub(BINS)]
}
