//! A square of values, addressed from 0 to 1 along each side.

use rayon::prelude::*;

pub struct Grid {
    pub side: usize,
    pub values: Vec<f32>,
}

impl Grid {
    pub fn from_fn(side: usize, value: impl Fn(f32, f32) -> f32 + Sync) -> Self {
        let cells = (side - 1) as f32;
        let at = |index| value((index % side) as f32 / cells, (index / side) as f32 / cells);
        Self { side, values: (0..side * side).into_par_iter().map(at).collect() }
    }

    pub fn sample(&self, u: f32, v: f32) -> f32 {
        let [(column, across), (row, down)] = [u, v].map(|along| {
            let position = along * (self.side - 1) as f32;
            let cell = (position as usize).min(self.side - 2);
            (cell, position - cell as f32)
        });
        let [north, south] = [row, row + 1].map(|row| {
            let west = row * self.side + column;
            self.values[west] * (1.0 - across) + self.values[west + 1] * across
        });
        north * (1.0 - down) + south * down
    }

    /// The eight neighbours of a sample, without those off the grid, each with its distance in cells.
    pub fn neighbours(&self, index: usize) -> impl Iterator<Item = (usize, f32)> + use<> {
        let side = self.side;
        [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)].into_iter().filter_map(move |(x, z)| {
            let column = (index % side).checked_add_signed(x).filter(|&column| column < side)?;
            let row = (index / side).checked_add_signed(z).filter(|&row| row < side)?;
            Some((row * side + column, if x * z == 0 { 1.0 } else { std::f32::consts::SQRT_2 }))
        })
    }
}
