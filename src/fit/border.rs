//! Which samples a border keeps at each step of the ladder.
//!
//! A border is halved again and again, as the quadtree halves it, so nodes of any two sizes see parts of one hierarchy.

use super::deviation::largest_miss;

/// The error that a rung at `step` allows, in raw units. Each step down divides it by the square root of 2.
pub(super) fn limit(step: u8) -> f32 {
    let power = f32::from_bits((u32::from(step / 2) + 127 - 64) << 23);
    if step.is_multiple_of(2) { power } else { power * std::f32::consts::SQRT_2 }
}

/// The lowest step that allows `error`. It is never 0: at step 0 a border keeps every sample.
pub(super) fn rank(error: f32) -> u8 {
    let below = (2 * ((error.to_bits() >> 23) as i32 - 127 + 64)).clamp(1, 255) as u8;
    (below..=u8::MAX).find(|&step| limit(step) >= error).unwrap_or(u8::MAX)
}

/// Ranks the inner samples of a border that is `cells` long, or as much of it as `heights` holds. A border at some step
/// keeps the samples whose rank is above that step. Returns the highest rank.
pub(super) fn rank_samples(heights: &[f32], cells: usize, ranks: &mut [u8]) -> u8 {
    let (last, half) = (heights.len() - 1, cells / 2);
    if last < 2 {
        return 0;
    }
    if half >= last {
        return rank_samples(heights, half, ranks);
    }
    let own = rank(largest_miss(heights, heights[0], (heights[last] - heights[0]) / last as f32));
    let first_half = rank_samples(&heights[..=half], half, ranks);
    ranks[half] = own.max(first_half).max(rank_samples(&heights[half..], half, &mut ranks[half..]));
    ranks[half]
}

/// The inner samples of a border with their ranks, highest first, and so each after the two that it lies between.
pub(super) fn by_rank(ranks: &[u8]) -> Vec<(u8, usize)> {
    let mut samples: Vec<(u8, usize)> = (1..ranks.len() - 1).map(|index| (ranks[index], index)).collect();
    samples.sort_unstable_by_key(|&(rank, index)| (!rank, !index.trailing_zeros(), index));
    samples
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_is_the_lowest_step_that_allows_the_error() {
        for step in 2..=u8::MAX {
            assert_eq!(rank(limit(step)), step);
            assert_eq!(rank(limit(step - 1).next_up()), step);
        }
        assert_eq!((limit(128), rank(0.0), rank(f32::INFINITY)), (1.0, 1, u8::MAX));
    }

    #[test]
    fn a_spike_ranks_the_samples_that_lead_to_it() {
        let mut ranks = [0; 7];
        rank_samples(&[0.0, 0.0, 0.0, 8.0, 0.0, 0.0, 0.0], 8, &mut ranks);
        assert_eq!(ranks, [0, 1, rank(8.0), rank(8.0), rank(8.0), 1, 0]);
    }
}
