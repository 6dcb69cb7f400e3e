//! A terrain that needs no file: an island in true metres, 20 km across, with the sea at 0.
//!
//! `assets/make_island` makes it.

use crate::heightmap::Scale;
use crate::terrain::Terrain;

/// The length of a side, in metres.
#[doc(hidden)]
pub const EXTENT: f64 = 20480.0;
/// Samples along a side of the stored picture.
#[doc(hidden)]
pub const SIDE: u32 = 1025;
/// The height of the picture's value 0.
#[doc(hidden)]
pub const DEEPEST: f32 = -256.0;
/// The height between two of the picture's values.
#[doc(hidden)]
pub const METRES_PER_STEP: f32 = 0.125;

/// The island at 1025 samples a side.
pub fn terrain() -> Terrain {
    sampled_every(1)
}

/// The island at 129 samples a side.
pub fn small_terrain() -> Terrain {
    sampled_every(8)
}

fn sampled_every(stride: usize) -> Terrain {
    let picture = image::load_from_memory(include_bytes!("../assets/island.png")).expect("the island is a PNG file");
    let steps = picture.into_luma16();
    let heights: Vec<f32> = steps
        .chunks(SIDE as usize)
        .step_by(stride)
        .flat_map(|row| row.iter().step_by(stride))
        .map(|&step| DEEPEST + f32::from(step) * METRES_PER_STEP)
        .collect();
    let cells = (SIDE - 1) / stride as u32;
    let scale = Scale { spacing: [EXTENT / f64::from(cells); 2], height: 1.0 };
    Terrain::from_heights(&heights, [cells + 1; 2], scale).expect("the island is a valid map").with_sea_level(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sizes_are_one_island_with_sea_all_around() {
        let (large, small) = (terrain(), small_terrain());
        assert_eq!((large.size(), small.size()), ([1025; 2], [129; 2]));
        assert_eq!(large.extent(), small.extent());
        assert_eq!(large.survey().sea_level, Some(0.0));
        assert!(small.height_range()[1] > 1000.0);
        for along in (0..=128).map(|cell| f64::from(cell) * EXTENT / 128.0) {
            assert_eq!(large.loaded().height_at(along, EXTENT / 2.0), small.loaded().height_at(along, EXTENT / 2.0));
            for (x, z) in [(along, 0.0), (along, EXTENT), (0.0, along), (EXTENT, along)] {
                assert!(large.loaded().height_at(x, z).unwrap() < 0.0);
            }
        }
    }
}
