//! The statistics of a map as its files hold it.

use super::{Survey, tally};

/// A map's own values, before any void is filled. See [`Source::summary`](super::Source::summary).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The name of the file's format.
    pub format: &'static str,
    /// How many tiles make the map.
    pub tiles: usize,
    /// Samples west to east and north to south.
    pub size: [u32; 2],
    /// The lowest raw value.
    pub min: f32,
    /// The highest raw value.
    pub max: f32,
    /// The mean raw value.
    pub mean: f64,
    /// How many samples are voids.
    pub voids: u64,
    /// The north-west, north-east, south-west and south-east samples, unless they are voids.
    pub corners: [Option<f32>; 4],
    /// Metres between samples, if the file or the options give that.
    pub spacing: Option<[f64; 2]>,
    /// How the map would be shown.
    pub survey: Survey,
}

pub(super) struct Statistics {
    pub min: f32,
    pub max: f32,
    pub sum: f64,
    pub voids: u64,
    /// The two ends of the first row, and of the latest.
    pub ends: Option<[[Option<f32>; 2]; 2]>,
}

impl Statistics {
    pub fn new() -> Statistics {
        Statistics { min: f32::INFINITY, max: f32::NEG_INFINITY, sum: 0.0, voids: 0, ends: None }
    }

    pub fn add(&mut self, row: &[f32]) {
        let (low, high) = tally::range(row);
        (self.min, self.max) = (self.min.min(low), self.max.max(high));
        self.sum += tally::sum(row);
        self.voids += tally::count(row, f32::is_nan);
        let ends = [row.first(), row.last()].map(|end| end.copied().filter(|height| !height.is_nan()));
        self.ends.get_or_insert([ends; 2])[1] = ends;
    }
}
