//! Greedy insertion: add the sample that the surface misses most, again and again.
//!
//! After Garland and Heckbert, "Fast Polygonal Approximation of Terrains and Height Fields" (1995).

use std::collections::BinaryHeap;

use super::delaunay::{Delaunay, Point};
use super::deviation::largest_miss;
use super::raster::{Facet, round_up};

/// The samples of a rectangle that may become vertices: every 2^`level`-th, and those on the far sides.
#[derive(Clone, Copy)]
pub(crate) struct Lattice<'a> {
    /// Starts at the rectangle's north-west corner.
    pub values: &'a [f32],
    /// From one row of `values` to the next.
    pub pitch: usize,
    pub level: u8,
    /// The rectangle's size. This and all points are in full-resolution cells.
    pub cells: Point,
}

impl Lattice<'_> {
    pub fn height_at(&self, point: Point) -> f32 {
        let [column, row] = point.map(|coordinate| steps_to(coordinate, self.level) as usize);
        self.values[row * self.pitch + column]
    }
}

/// The lattice line at or after a full-resolution coordinate.
pub(super) fn steps_to(coordinate: i32, level: u8) -> i32 {
    (coordinate + (1 << level) - 1) >> level
}

/// A triangulation that refines its inside by itself. Its border is the caller's, as the neighbours must agree on it.
pub(crate) struct Greedy<'a> {
    lattice: Lattice<'a>,
    mesh: Delaunay,
    /// For each triangle, its worst sample and by how much that is missed. None until it has been scanned.
    worst: Vec<Option<(f32, Point)>>,
    unscanned: Vec<u32>,
    /// An error's bits above a triangle's number. Entries for triangles that have changed since are skipped.
    queue: BinaryHeap<u64>,
    points: Vec<Point>,
    /// Errors up to this are of no interest.
    floor: f32,
}

impl<'a> Greedy<'a> {
    pub fn new(lattice: Lattice<'a>) -> Self {
        let mut mesh = Delaunay::default();
        mesh.reset(lattice.cells);
        Self {
            lattice,
            mesh,
            worst: vec![None; 2],
            unscanned: vec![0, 1],
            queue: BinaryHeap::new(),
            points: Vec::new(),
            floor: 0.0,
        }
    }

    /// Takes errors up to `floor` as 0, which saves time if no finer limit will be asked for.
    pub fn down_to(self, floor: f32) -> Self {
        Self { floor, ..self }
    }

    pub fn triangles(&self) -> &[[Point; 3]] {
        self.mesh.triangles()
    }

    /// The vertices other than the four corners, in the order they were added.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Adds a point of the lattice. The search for it starts at triangle `near`.
    pub fn insert(&mut self, point: Point, near: u32) {
        let changed = self.mesh.insert(point, near);
        if !changed.is_empty() {
            self.points.push(point);
        }
        for &triangle in changed {
            match self.worst.get_mut(triangle as usize) {
                Some(None) => continue,
                Some(worst) => *worst = None,
                None => self.worst.push(None),
            }
            self.unscanned.push(triangle);
        }
    }

    /// The largest error at a sample inside the rectangle.
    pub fn error(&mut self) -> f32 {
        self.worst_triangle().map_or(0.0, |(_, error, _)| error)
    }

    /// Adds inner samples until none is missed by more than `limit`. Gives up, with false, past `max_triangles`.
    pub fn refine(&mut self, limit: f32, max_triangles: usize) -> bool {
        while let Some((triangle, _, point)) = self.worst_triangle().filter(|&(_, error, _)| error > limit) {
            if self.triangles().len() > max_triangles {
                break;
            }
            self.queue.pop();
            self.insert(point, triangle);
        }
        self.triangles().len() <= max_triangles
    }

    fn worst_triangle(&mut self) -> Option<(u32, f32, Point)> {
        while let Some(triangle) = self.unscanned.pop() {
            let (error, point) = scan(&self.lattice, self.mesh.triangles()[triangle as usize], self.floor);
            self.worst[triangle as usize] = Some((error, point));
            if error > self.floor {
                self.queue.push(u64::from(error.to_bits()) << 32 | u64::from(triangle));
            }
        }
        loop {
            let entry = *self.queue.peek()?;
            match self.worst[entry as u32 as usize] {
                Some((error, point)) if error.to_bits() == (entry >> 32) as u32 => {
                    return Some((entry as u32, error, point));
                }
                _ => self.queue.pop(),
            };
        }
    }
}

/// The inner sample of the lattice that a triangle misses most, if by more than `floor`.
fn scan(lattice: &Lattice, corners: [Point; 3], floor: f32) -> (f32, Point) {
    let level = lattice.level;
    let facet = Facet::new(corners, |corner| lattice.height_at(corner));
    let [last_column, last_row] = lattice.cells.map(|cells| steps_to(cells, level) - 1);
    let (per_step, rise) = (1.0 / f64::from(1 << level), facet.slope[0] * (1 << level) as f32);
    let mut worst = (floor, corners[0]);
    for row in steps_to(*facet.rows().start(), level).max(1)..(facet.rows().end() >> level).min(last_row) + 1 {
        let z = row << level;
        let [enter, leave] = facet.span(z);
        let (first, last) = (round_up(enter * per_step).max(1), ((leave * per_step) as i32).min(last_column));
        if first > last {
            continue;
        }
        let start = facet.height_at([f64::from(first << level), f64::from(z)]);
        let samples = &lattice.values[row as usize * lattice.pitch..][first as usize..=last as usize];
        // Most long rows hold nothing worse, and that is found several samples at a time.
        if samples.len() >= 16 && largest_miss(samples, start, rise) <= worst.0 {
            continue;
        }
        for (offset, &height) in (0..).zip(samples) {
            let error = (height - (start + rise * offset as f32)).abs();
            // Rounding can make a triangle seem to miss its own corner.
            if error > worst.0 && !corners.contains(&[(first + offset) << level, z]) {
                worst = (error, [(first + offset) << level, z]);
            }
        }
    }
    worst
}
