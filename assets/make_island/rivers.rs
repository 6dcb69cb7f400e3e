//! River erosion by the stream power law: a river cuts faster the steeper it is and the more land it drains.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use terrabake::builtin::EXTENT;

use crate::grid::Grid;
use crate::noise::random;

/// In balance, a river's slope is its steepness times its drained area to the power of minus this.
const CONCAVITY: f32 = 0.42;
/// Rock slides off anything steeper.
const STEEPEST: f32 = 1.15;
/// The length of a round, in the time that a stream draining one cell needs to cut down to the next.
const PACE: f32 = 0.06;

/// Lifts and erodes the land for some rounds. It is sea, and stays at 0, where `steepness` is 0.
pub fn erode(land: &mut Grid, steepness: &Grid, rounds: u32) {
    let spacing = EXTENT as f32 / (land.side - 1) as f32;
    for round in 0..rounds {
        let upwards = fill_hollows(land, steepness);
        let outlets: Vec<_> = upwards.iter().map(|&index| outlet(land, index, round)).collect();
        let mut drained_cells = vec![1.0_f32; land.values.len()];
        for (&index, &(outlet, _)) in upwards.iter().zip(&outlets).rev() {
            drained_cells[outlet] += drained_cells[index];
        }
        for (&index, &(outlet, cells_away)) in upwards.iter().zip(&outlets) {
            let uplift = PACE * steepness.values[index] * spacing.powf(1.0 - 2.0 * CONCAVITY);
            let cut = PACE * drained_cells[index].powf(CONCAVITY) / cells_away;
            // Solved for the new height, downstream first, which is stable at any pace.
            let below = land.values[outlet];
            let height = (land.values[index] + uplift + cut * below) / (1.0 + cut);
            land.values[index] = height.min(below + STEEPEST * spacing * cells_away);
        }
        creep(land, steepness);
    }
}

/// Fills every hollow until it spills, and lists the land's samples from the lowest up.
fn fill_hollows(land: &mut Grid, steepness: &Grid) -> Vec<usize> {
    let mut reached: Vec<bool> = steepness.values.iter().map(|&steepness| steepness == 0.0).collect();
    let mut front = BinaryHeap::new();
    for index in (0..reached.len()).filter(|&index| reached[index]) {
        land.values[index] = 0.0;
        if land.neighbours(index).any(|(next, _)| !reached[next]) {
            front.push(Reverse((0, index)));
        }
    }
    let mut upwards = Vec::new();
    while let Some(Reverse((_, index))) = front.pop() {
        if steepness.values[index] > 0.0 {
            upwards.push(index);
        }
        for (next, _) in land.neighbours(index) {
            if !std::mem::replace(&mut reached[next], true) {
                land.values[next] = land.values[next].max(land.values[index] + 0.01);
                // The bits of positive floats sort as the floats do.
                front.push(Reverse((land.values[next].to_bits(), next)));
            }
        }
    }
    upwards
}

/// The neighbour that a sample drains to, and its distance. Chance keeps rivers from following the grid's axes.
fn outlet(land: &Grid, index: usize, round: u32) -> (usize, f32) {
    let pull = |&(next, distance): &(usize, f32)| {
        (land.values[index] - land.values[next]) / distance * (0.3 + random(index as u32, next as u32, round))
    };
    land.neighbours(index).max_by(|a, b| pull(a).total_cmp(&pull(b))).expect("a grid has more than one sample")
}

/// Soil slides into the valleys, and rounds the lowlands more than the peaks.
fn creep(land: &mut Grid, steepness: &Grid) {
    let before = land.values.clone();
    for index in 0..before.len() {
        let bend = land.neighbours(index).map(|(next, _)| before[next] - before[index]).sum::<f32>() / 8.0;
        let softness = if bend > 0.0 { 0.25 } else { 0.14 + 1.5 / (steepness.values[index] + 5.0) };
        land.values[index] += bend * softness;
    }
}
