//! An incremental Delaunay triangulation of a rectangle, in exact integer arithmetic (Bowyer and Watson).

/// A column and a row.
pub(crate) type Point = [i32; 2];

const NO_TWIN: u32 = u32::MAX;

/// Edge `k` of triangle `t` runs from corner `k` to the next, and is numbered `4 * t + k`.
#[derive(Default)]
pub(crate) struct Delaunay {
    /// Counter-clockwise seen from above.
    triangles: Vec<[Point; 3]>,
    twins: Vec<[u32; 3]>,
    changed: Vec<u32>,
    rim: Vec<(Point, Point, u32)>,
}

impl Delaunay {
    /// Starts again from a rectangle, split from north-west to south-east.
    pub fn reset(&mut self, [width, height]: Point) {
        self.triangles.clear();
        self.triangles.extend([[[0, 0], [0, height], [width, height]], [[0, 0], [width, height], [width, 0]]]);
        self.twins.clear();
        self.twins.extend([[NO_TWIN, NO_TWIN, 4], [2, NO_TWIN, NO_TWIN]]);
    }

    pub fn triangles(&self) -> &[[Point; 3]] {
        &self.triangles
    }

    /// Each edge between two triangles: those, with its number in each; then its ends, and the corners across from it.
    pub fn inner_edges(&self) -> impl Iterator<Item = ([(usize, u8); 2], [Point; 4])> {
        let edges = (0..self.triangles.len()).flat_map(|triangle| (0..3).map(move |edge| (triangle, edge)));
        edges.filter_map(|(triangle, edge)| {
            let twin = self.twins[triangle][edge] as usize;
            let (other, entry, corners) = (twin / 4, twin % 4, &self.triangles[triangle]);
            (other < triangle).then(|| {
                let quad = [
                    corners[edge],
                    corners[(edge + 1) % 3],
                    corners[(edge + 2) % 3],
                    self.triangles[other][(entry + 2) % 3],
                ];
                ([(triangle, edge as u8), (other, entry as u8)], quad)
            })
        })
    }

    /// Replaces the triangles whose circumcircle strictly holds `point` with a fan around it, and returns the fan. The
    /// search starts at triangle `near`. A point that is a vertex already, or lies outside, changes nothing.
    pub fn insert(&mut self, point: Point, near: u32) -> &[u32] {
        self.changed.clear();
        self.rim.clear();
        if let Some(start) = self.locate(point, near).filter(|&start| !self.triangles[start as usize].contains(&point))
        {
            self.changed.push(start);
            (0..3).for_each(|edge| self.dig(point, start as usize, edge));
            self.fill(point);
        }
        &self.changed
    }

    fn locate(&self, point: Point, mut triangle: u32) -> Option<u32> {
        loop {
            let [a, b, c] = self.triangles[triangle as usize];
            let Some(edge) = [(a, b), (b, c), (c, a)].iter().position(|&(from, to)| turn(from, to, point) < 0) else {
                return Some(triangle);
            };
            triangle = Some(self.twins[triangle as usize][edge]).filter(|&twin| twin != NO_TWIN)? / 4;
        }
    }

    /// Grows the cavity across an edge, or adds that edge to its rim. The rim comes out in order.
    fn dig(&mut self, point: Point, triangle: usize, edge: usize) {
        const NEXT: [usize; 4] = [1, 2, 0, 1];
        let twin = self.twins[triangle][edge];
        let (beyond, entry) = (twin as usize / 4, twin as usize % 4);
        if twin != NO_TWIN && encircles(self.triangles[beyond], point) {
            self.changed.push(beyond as u32);
            self.dig(point, beyond, NEXT[entry]);
            self.dig(point, beyond, NEXT[entry + 1]);
        } else {
            let (from, to) = (self.triangles[triangle][edge], self.triangles[triangle][NEXT[edge]]);
            if twin != NO_TWIN || turn(from, to, point) != 0 {
                self.rim.push((from, to, twin));
            }
        }
    }

    fn fill(&mut self, point: Point) {
        while self.changed.len() < self.rim.len() {
            self.changed.push(self.triangles.len() as u32);
            self.triangles.push([point; 3]);
            self.twins.push([NO_TWIN; 3]);
        }
        let last = self.rim.len() - 1;
        for (index, (&triangle, &(from, to, outside))) in self.changed.iter().zip(&self.rim).enumerate() {
            let (before, after) = (index.checked_sub(1).unwrap_or(last), if index == last { 0 } else { index + 1 });
            // Around a point on the rectangle's side, the fan does not close.
            let ahead = if self.rim[after].0 == to { self.changed[after] * 4 + 2 } else { NO_TWIN };
            let behind = if self.rim[before].1 == from { self.changed[before] * 4 + 1 } else { NO_TWIN };
            self.triangles[triangle as usize] = [from, to, point];
            self.twins[triangle as usize] = [outside, ahead, behind];
            if outside != NO_TWIN {
                self.twins[outside as usize / 4][outside as usize % 4] = triangle * 4;
            }
        }
    }
}

/// Twice the area of a triangle: positive if it is counter-clockwise seen from above.
pub(crate) fn turn(a: Point, b: Point, c: Point) -> i64 {
    i64::from(b[1] - a[1]) * i64::from(c[0] - a[0]) - i64::from(b[0] - a[0]) * i64::from(c[1] - a[1])
}

fn encircles(triangle: [Point; 3], point: Point) -> bool {
    let [a, b, c] = triangle.map(|corner| [i64::from(corner[0] - point[0]), i64::from(corner[1] - point[1])]);
    let term = |p: [i64; 2], q: [i64; 2], r: [i64; 2]| {
        i128::from(p[0] * p[0] + p[1] * p[1]) * i128::from(q[1] * r[0] - q[0] * r[1])
    };
    term(a, b, c) + term(b, c, a) + term(c, a, b) > 0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_points_give_a_delaunay_tiling(
            size in [1..12, 1..12],
            points in prop::collection::vec([-1..13, -1..13], 0..120),
        ) {
            let mut mesh = Delaunay::default();
            mesh.reset(size);
            for &point in &points {
                mesh.insert(point, 0);
            }
            let areas = mesh.triangles().iter().map(|&[a, b, c]| turn(a, b, c));
            prop_assert!(areas.clone().all(|area| area > 0));
            prop_assert_eq!(areas.sum::<i64>(), i64::from(2 * size[0] * size[1]));
            for point in points.into_iter().filter(|p| (0..=size[0]).contains(&p[0]) && (0..=size[1]).contains(&p[1])) {
                prop_assert!(mesh.triangles().as_flattened().contains(&point));
                prop_assert!(!mesh.triangles().iter().any(|&triangle| encircles(triangle, point)));
            }
        }
    }
}
