//! Seeded gradient noise.

/// A number from 0 to 1 that depends on nothing but the arguments.
pub fn random(a: u32, b: u32, seed: u32) -> f32 {
    let mixed = [a, b, seed, 0].into_iter().fold(0x9e37_79b9_7f4a_7c15_u64, |state, word| {
        let state = (state ^ u64::from(word)).wrapping_mul(0xd6e8_feb8_6659_fd93);
        state ^ (state >> 32)
    });
    (mixed >> 40) as f32 / (1 << 24) as f32
}

/// 0 at `from` and 1 at `to`, which may be the smaller.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Octaves of noise, mostly within plus and minus one half. The first has `frequency` cells across the map.
pub fn fractal(u: f32, v: f32, frequency: f32, octaves: u32, seed: u32) -> f32 {
    (0..octaves)
        .map(|octave| {
            let scale = 2.03_f32.powi(octave as i32);
            gradient(u * frequency * scale + 0.37, v * frequency * scale + 0.61, seed * 16 + octave) / scale
        })
        .sum()
}

fn gradient(x: f32, z: f32, seed: u32) -> f32 {
    [(0, 0), (1, 0), (0, 1), (1, 1)]
        .into_iter()
        .map(|(east, south)| {
            let (column, row) = (x as u32 + east, z as u32 + south);
            let (sin, cos) = (random(column, row, seed) * std::f32::consts::TAU).sin_cos();
            let (dx, dz) = (x - column as f32, z - row as f32);
            (dx * cos + dz * sin) * smoothstep(1.0, 0.0, dx.abs()) * smoothstep(1.0, 0.0, dz.abs())
        })
        .sum()
}
