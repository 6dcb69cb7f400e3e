//! Giving every void a height, in bounded memory.
//!
//! A void is a connected patch of samples without one. It is large if a square of [`large_square`] fits inside it,
//! so a seam or a scatter of gaps is small however far it runs. Rows without voids pass straight through.

mod large;
mod small;

use std::path::Path;

use self::large::Flattener;
use self::small::Smoother;
use super::MapError;

/// The side of [`large_square`] on all but small maps.
const WIDEST_SMALL_VOID: u32 = 32;

fn large_square(size: [u32; 2]) -> [u32; 2] {
    let side = (size[0].min(size[1]) / 8).clamp(4, WIDEST_SMALL_VOID);
    size.map(|map_side| side.min(map_side))
}

pub(super) struct VoidFiller {
    large: Flattener,
    small: Smoother,
}

impl VoidFiller {
    pub fn new(size: [u32; 2], scratch: Option<&Path>) -> VoidFiller {
        let width = size[0] as usize;
        VoidFiller { large: Flattener::new(width, large_square(size), scratch), small: Smoother::new(width) }
    }

    /// Takes the next row, with NaN for voids, and emits the rows that are now complete.
    pub fn push<E: From<MapError>>(
        &mut self,
        row: &[f32],
        emit: &mut impl FnMut(&[f32], Option<&[bool]>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.large.push(row, &mut |row, no_data| self.small.push(row, no_data, emit))
    }

    /// Emits the remaining rows, and says what was done. The map must have had at least one height.
    pub fn finish<E: From<MapError>>(
        mut self,
        emit: &mut impl FnMut(&[f32], Option<&[bool]>) -> Result<(), E>,
    ) -> Result<Vec<String>, E> {
        self.large.finish(&mut |row, no_data| self.small.push(row, no_data, emit))?;
        self.small.release_all(emit)?;
        let (filled, flattened) = (self.small.filled, self.large.flattened);
        let small = format!("Filled small voids smoothly from their rims ({}).", samples(filled));
        let large =
            format!("Laid large voids flat at their rims' lowest height, tinted as no data ({}).", samples(flattened));
        Ok([(filled > 0).then_some(small), (flattened > 0).then_some(large)].into_iter().flatten().collect())
    }
}

pub(super) fn samples(count: u64) -> String {
    format!("{count} sample{}", if count == 1 { "" } else { "s" })
}

/// Has no early exit, so that it vectorises.
fn has_void(row: &[f32]) -> bool {
    row.iter().fold(false, |found, height| found | height.is_nan())
}
