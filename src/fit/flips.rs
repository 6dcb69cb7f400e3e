//! Turns edges to follow the ground. Delaunay's rule looks only from above, and often lays an edge across a ridge.
//!
//! A pack stores only points, so this rule is part of its format.

use super::delaunay::{Delaunay, Point, turn};
use super::greedy::{Lattice, steps_to};

const NONE: u8 = 3;

/// Keeps its memory from one triangulation to the next.
#[derive(Default)]
pub(super) struct Flipper {
    /// For each triangle: the most that turning one of its edges gains, and that edge.
    best: Vec<(f32, u8)>,
    triangles: Vec<[Point; 3]>,
}

impl Flipper {
    /// The mesh's triangles, with each edge turned whose gain is the highest in both its triangles.
    pub fn flip(&mut self, mesh: &Delaunay, lattice: &Lattice) -> &[[Point; 3]] {
        self.triangles.clear();
        self.triangles.extend(mesh.triangles());
        self.best.clear();
        self.best.resize(self.triangles.len(), (0.0, NONE));
        for (sides, [from, to, left, right]) in mesh.inner_edges() {
            if turn(left, from, right) <= 0 || turn(right, to, left) <= 0 {
                continue;
            }
            let gain = miss(lattice, from, to) - miss(lattice, left, right);
            for (triangle, edge) in sides {
                let best = &mut self.best[triangle];
                if gain >= best.0 {
                    // A tie goes to neither, so that the order of the triangles does not matter.
                    *best = (gain, if gain > best.0 { edge } else { NONE });
                }
            }
        }
        for (sides, [from, to, left, right]) in mesh.inner_edges() {
            if sides.iter().all(|&(triangle, edge)| self.best[triangle].1 == edge) {
                self.triangles[sides[0].0] = [left, from, right];
                self.triangles[sides[1].0] = [right, to, left];
            }
        }
        &self.triangles
    }
}

/// The sum of the squares by which an edge misses the ground, a quarter, half and three quarters of the way along.
#[inline]
fn miss(lattice: &Lattice, from: Point, to: Point) -> f32 {
    let line = |along: i32| steps_to(along, lattice.level) as usize;
    let ([x0, z0], [x1, z1]) = ([line(from[0]), line(from[1])], [line(to[0]), line(to[1])]);
    let at = |column: usize, row: usize| lattice.values[row * lattice.pitch + column];
    let mix = |first: f32, second: f32, quarters: usize| first + (second - first) * [0.0, 0.25, 0.5, 0.75][quarters];
    let squares = (1..4).map(|quarters| {
        let (x, z) = (x0 * (4 - quarters) + x1 * quarters, z0 * (4 - quarters) + z1 * quarters);
        let along_row = |row: usize| mix(at(x / 4, row), at(x.div_ceil(4), row), x % 4);
        let off = mix(along_row(z / 4), along_row(z.div_ceil(4)), z % 4) - mix(at(x0, z0), at(x1, z1), quarters);
        off * off
    });
    squares.sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_across_a_ridge_is_turned_along_it() {
        let mut mesh = Delaunay::default();
        mesh.reset([4, 4]);
        for (ridge_ends, south_west) in [([[0, 4], [4, 0]], true), ([[0, 0], [4, 4]], false)] {
            let height = |i: i32| -(if south_west { i % 5 + i / 5 - 4 } else { i % 5 - i / 5 }).abs() as f32;
            let values: Vec<f32> = (0..25).map(height).collect();
            let mut flipper = Flipper::default();
            let triangles = flipper.flip(&mesh, &Lattice { values: &values, pitch: 5, level: 0, cells: [4, 4] });
            assert!(triangles.iter().all(|triangle| ridge_ends.iter().all(|end| triangle.contains(end))));
            assert!(triangles.iter().all(|&[a, b, c]| turn(a, b, c) == 16));
        }
    }
}
