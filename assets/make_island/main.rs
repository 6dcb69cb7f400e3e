//! Makes the built-in terrain: `cargo run --release --example make_island -- assets/island.png`.
//!
//! Noise lays out a coast and says how fast the land rises. Rivers then cut it down, on finer and finer grids, until
//! the two balance. The sea rises into the valleys, and beaches form where the shore is low.

mod grid;
mod noise;
mod rivers;

use grid::Grid;
use noise::{fractal, smoothstep};
use terrabake::builtin::{DEEPEST, METRES_PER_STEP, SIDE};

/// How far the sea rises after the valleys are cut, in metres.
const FLOOD: f32 = 30.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let output = std::env::args_os().nth(1).ok_or("usage: make_island OUTPUT.png")?;
    let mut land = Grid::from_fn(65, |u, v| inland(u, v).max(0.0) * steepness(u, v) * 6.0);
    for (rounds, roughness) in [(150, 3.0), (45, 1.2), (22, 0.6), (9, 0.3)] {
        let side = land.side * 2 - 1;
        let steepness = Grid::from_fn(side, |u, v| if inland(u, v) > 0.0 { steepness(u, v) } else { 0.0 });
        land = Grid::from_fn(side, |u, v| {
            let bumps = fractal(u, v, side as f32 / 9.0, 3, side as u32) * roughness;
            // Rivers follow the grid's axes. Bending each grid before the next one hides that.
            let bend = |along: f32, seed| {
                (along + fractal(u, v, side as f32 / 26.0, 2, seed) * 13.0 / side as f32).clamp(0.0, 1.0)
            };
            (land.sample(bend(u, side as u32 + 1), bend(v, side as u32 + 2)) + bumps * steepness.sample(u, v)).max(0.0)
        });
        rivers::erode(&mut land, &steepness, rounds);
    }
    let heights = Grid::from_fn(land.side, |u, v| with_beaches(land.sample(u, v) + sea_bed(u, v) - FLOOD, u, v));
    let steps = heights.values.iter().map(|height| ((height - DEEPEST) / METRES_PER_STEP).round() as u16).collect();
    let picture = image::ImageBuffer::<image::Luma<u16>, Vec<u16>>::from_raw(SIDE, SIDE, steps).ok_or("wrong size")?;
    terrabake::atomic_file::write(output.as_ref(), |out| {
        use image::codecs::png::{CompressionType, FilterType, PngEncoder};
        picture.write_with_encoder(PngEncoder::new_with_quality(out, CompressionType::Best, FilterType::Adaptive))
    })?;
    Ok(())
}

/// Positive on land and negative at sea, growing with the distance from the coast. `u` and `v` run from 0 to 1.
fn inland(u: f32, v: f32) -> f32 {
    let [x, z] = [u - 0.5 + 0.13 * fractal(u, v, 2.5, 3, 1), v - 0.5 + 0.13 * fractal(u, v, 2.5, 3, 2)];
    let bay = smoothstep(0.21, 0.0, (x - 0.1).hypot(z - 0.27));
    let border = smoothstep(0.06, 0.0, u.min(v).min(1.0 - u).min(1.0 - v));
    1.0 - x.hypot(z) / 0.41 + 0.3 * fractal(u, v, 5.0, 5, 3) - 0.6 * bay - 0.3 * border
}

/// The slope of a river that drains one square metre: high along two ranges, low on the plains between them.
fn steepness(u: f32, v: f32) -> f32 {
    let [x, z] = [u - 0.5 + 0.1 * fractal(u, v, 4.0, 3, 4), v - 0.5 + 0.1 * fractal(u, v, 4.0, 3, 5)];
    let main_range = smoothstep(0.27, 0.02, (z + 0.14 - 1.3 * x * x).abs()) * smoothstep(0.55, 0.15, x.abs());
    let spur = smoothstep(0.17, 0.0, (x + 0.2).hypot((z - 0.17) * 0.7));
    (6.0 + 105.0 * main_range.max(0.55 * spur)) * (0.85 + 1.0 * fractal(u, v, 6.5, 3, 9)).max(0.25)
}

/// A shelf with sand banks, and then a slope into deep water.
fn sea_bed(u: f32, v: f32) -> f32 {
    let offshore = (-inland(u, v)).max(0.0);
    let banks = 14.0 * fractal(u, v, 24.0, 4, 7) * smoothstep(0.0, 0.05, offshore);
    banks - 40.0 * smoothstep(0.0, 0.2, offshore) - 110.0 * smoothstep(0.05, 0.7, offshore)
}

/// Flattens the ground near sea level, more on some stretches of coast than on others.
fn with_beaches(height: f32, u: f32, v: f32) -> f32 {
    let reach = 5.0 + 9.0 * smoothstep(-0.3, 0.3, fractal(u, v, 7.0, 2, 8));
    height - 0.75 * reach * (height / reach).tanh()
}
