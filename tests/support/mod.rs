//! Seeded terrains and cameras, for the tests of the library with and without OpenGL.

#![allow(dead_code, reason = "each test program uses a part")]

use std::path::{Path, PathBuf};

use terrabake::camera::Camera;
use terrabake::heightmap::{MapOptions, Scale};
use terrabake::select::{Needs, SelectOptions, Selector};
use terrabake::terrain::{Streamer, Terrain, TerrainError, pack};

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }
}

pub struct Map {
    pub size: [u32; 2],
    pub heights: Vec<f32>,
}

impl Map {
    pub const SCALE: Scale = Scale { spacing: [10.0, 13.0], height: 0.5 };

    pub fn from_fn(size: [u32; 2], mut height: impl FnMut(f64, f64) -> f64) -> Self {
        let samples = (0..size[1]).flat_map(|z| (0..size[0]).map(move |x| (x, z)));
        Self { size, heights: samples.map(|(x, z)| height(x.into(), z.into()) as f32).collect() }
    }

    /// Ridges of many sizes, with a flat floor, a cliff, a rough stretch and a few spikes: so that coarse ground lies
    /// beside fine.
    pub fn varied(size: [u32; 2], seed: u64) -> Self {
        let mut random = Random(seed);
        let waves: Vec<[f64; 4]> = (0..14)
            .map(|octave| {
                let (length, angle) = (90.0 * 0.76f64.powi(octave), random.between(0.0, 6.3));
                [angle.cos() / length, angle.sin() / length, random.between(0.0, 6.3), 4.0 * length]
            })
            .collect();
        Self::from_fn(size, |x, z| {
            let hills: f64 =
                waves.iter().map(|[a, b, phase, tall]| tall * (0.6 - (a * x + b * z + phase).sin().abs())).sum();
            let cliff = if x + 0.3 * z > 0.8 * f64::from(size[0]) { 150.0 } else { 0.0 };
            let rough = if (z / 40.0) as u32 % 5 == 1 { random.between(0.0, 12.0) } else { 0.0 };
            let spike = if random.unit() < 1e-4 { 200.0 } else { 0.0 };
            1000.0 + (hills + rough).max(-120.0) + cliff + spike
        })
    }

    pub fn at(&self, [x, z]: [u32; 2]) -> f64 {
        self.heights[(z * self.size[0] + x) as usize].into()
    }

    pub fn terrain(&self) -> Terrain {
        Terrain::from_heights(&self.heights, self.size, Self::SCALE).unwrap()
    }

    /// Writes the map and its pack into `folder`, and returns the pack.
    pub fn pack(&self, folder: &Path) -> PathBuf {
        let (source, output) = (folder.join("map.r32"), folder.join("map.tbt"));
        std::fs::write(&source, self.heights.iter().flat_map(|height| height.to_le_bytes()).collect::<Vec<_>>())
            .unwrap();
        let (spacing, height_scale) = (Some(Self::SCALE.spacing), Some(Self::SCALE.height));
        let options = MapOptions { spacing, height_scale, raw_size: Some(self.size), ..Default::default() };
        pack(&[source], &options, &output, |_| ()).unwrap();
        output
    }
}

/// A camera over the map, from just above the ground to far above it, turned any way.
pub fn any_camera(terrain: &Terrain, random: &mut Random, viewport: [u32; 2]) -> Camera {
    let [x, z] = terrain.extent().map(|side| random.between(0.0, side));
    let y = terrain.height_at(x, z).unwrap().unwrap() + 2.0 * 400f64.powf(random.unit());
    let (heading, pitch) = (random.between(0.0, 6.3), 0.2 - 1.77 * random.unit().powi(3));
    let target = [x + heading.cos() * pitch.cos(), y + pitch.sin(), z + heading.sin() * pitch.cos()];
    let roll = if random.unit() < 0.3 { random.between(0.0, 360.0) } else { 0.0 };
    Camera::look_at([x, y, z], target, viewport).unwrap().rolled(roll).unwrap()
}

/// Loads all that a selection needs.
pub fn load(
    streamer: &mut Streamer,
    terrain: &mut Terrain,
    camera: &Camera,
    options: &SelectOptions,
) -> Result<(), TerrainError> {
    streamer.complete(terrain, |terrain, needs: &mut Needs| {
        needs.include(Selector::default().select(terrain, camera, options)?.needs());
        Ok(())
    })
}
