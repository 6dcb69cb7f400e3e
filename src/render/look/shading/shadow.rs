//! How high the shadows stand over a tile.
//!
//! Rays towards the sun find that for the tile's border, where the neighbouring tile finds the same. One sweep away
//! from the sun then carries it across the inside.

use super::surroundings::{Neighbourhood, REACH};
use crate::heightmap::Scale;
use crate::render::Sun;
use crate::terrain::address::TILE_BITS;
use crate::terrain::patches::greater;
use crate::terrain::tile::Heights;

/// One step along a ray towards the sun.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::render::look) struct Sunward {
    /// Samples east and south. The longer of the two is one sample.
    pub step: [f32; 2],
    /// Raw height.
    pub rise: f32,
    /// The raw height over which a shadow's edge fades.
    softness: f32,
}

impl Sunward {
    pub fn new(sun: Sun, scale: Scale) -> Self {
        let towards = Sun { elevation: sun.elevation.clamp(0.5, 89.0), ..sun }.direction();
        let samples = [f64::from(towards.x) / scale.spacing[0], f64::from(towards.z) / scale.spacing[1]];
        let length = samples[0].abs().max(samples[1].abs()).recip();
        let rise = f64::from(towards.y) * length / scale.height;
        let softness = 0.5 * rise + 0.06 * length / scale.height;
        Self { step: samples.map(|part| (part * length) as f32), rise: rise as f32, softness: softness as f32 }
    }
}

/// How much of the sun each of a tile's samples sees, from 0 to 1.
pub(super) fn sunlight(tile: &Heights, around: &[Neighbourhood], sunward: Sunward) -> Vec<f32> {
    let (size, origin) = (tile.size, tile.id.place.map(|place| place << TILE_BITS));
    let [rise, softness] = [sunward.rise, sunward.softness].map(|height| height * (1u32 << tile.id.level) as f32);
    let mut shadow = vec![0.0; tile.values.len()];
    for z in 0..size[1] {
        let inside = z > 0 && z < size[1] - 1;
        for x in (0..size[0]).step_by(if inside { size[0] - 1 } else { 1 }) {
            let start = [origin[0] + x as u32, origin[1] + z as u32].map(|sample| sample as f32);
            // The floor stands in where a ray leaves the map at once.
            shadow[z * size[0] + x] =
                greater(march(start, around, sunward.step, rise), tile.at([x, z]) - 4.0 * softness);
        }
    }

    let along = usize::from(sunward.step[1].abs() > sunward.step[0].abs());
    let (strides, across) = ([1, size[0]], 1 - along);
    let [to_line, to_side] = [along, across].map(|axis| strides[axis] as isize * sunward.step[axis].signum() as isize);
    let aside = sunward.step[across].abs();
    for count in 1..size[along] - 1 {
        let line = if to_line > 0 { size[along] - 1 - count } else { count };
        for at in (1..size[across] - 1).map(|place| line * strides[along] + place * strides[across]) {
            let [ahead, beside] = [to_line, to_line + to_side].map(|offset| at.wrapping_add_signed(offset));
            let between = |values: &[f32]| values[ahead] + (values[beside] - values[ahead]) * aside;
            shadow[at] = greater(between(&shadow), between(&tile.values)) - rise;
        }
    }
    let lit = |(shadow, height): (f32, &f32)| (0.75 + (height - shadow) / (2.0 * softness)).clamp(0.0, 1.0);
    shadow.into_iter().zip(&tile.values).map(lit).collect()
}

/// The height at `start` from which the sun is just seen. Lengths are in the samples of the first level.
fn march(start: [f32; 2], around: &[Neighbourhood], step: [f32; 2], rise: f32) -> f32 {
    let mut highest = f32::NEG_INFINITY;
    for (coarser, level) in around.iter().enumerate() {
        let stride = (1u32 << coarser) as f32;
        for steps in (if coarser == 0 { 1 } else { REACH / 2 + 1 }..=REACH).map(|steps| steps as f32) {
            let Some(height) = level.height([0, 1].map(|axis| start[axis] / stride + step[axis] * steps)) else {
                return highest;
            };
            highest = greater(highest, height - rise * stride * steps);
        }
    }
    highest
}
