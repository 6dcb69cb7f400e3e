//! Proves a triangle list right, in integers. It shares no code with the generator.
//!
//! If every triangle turns counter-clockwise and all their sides cancel in pairs but for the block's outline, then
//! the outline's winding number counts the triangles over a point: one inside the block and none outside. And as each
//! inner side is a whole side of the triangle across it, no vertex lies in the middle of one.

use super::Variant;

/// What the verifier found. Points are `[column, row]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// No block of this size has such a variant.
    #[error("a block of this size has no such variant")]
    NoSuchVariant,
    /// The number of indices is not a multiple of three.
    #[error("the last triangle is incomplete")]
    Incomplete,
    /// A vertex is outside the block, or one that the level drops.
    #[error("vertex {0:?} is not on this level's grid")]
    OffGrid([u32; 2]),
    /// The triangle with this number has no area.
    #[error("triangle {0} has no area")]
    Degenerate(usize),
    /// The triangle with this number faces down.
    #[error("triangle {0} is clockwise")]
    Clockwise(usize),
    /// Two triangles lie on the same side of a line between two vertices.
    #[error("triangles overlap along the side from {0:?} to {1:?}")]
    Overlap([u32; 2], [u32; 2]),
    /// A side inside the block belongs to one triangle only.
    #[error("there is a hole or a T-junction along the side from {0:?} to {1:?}")]
    Open([u32; 2], [u32; 2]),
    /// The block's edge does not have exactly the neighbour's vertices.
    #[error("the edge differs from the neighbour's between {0:?} and {1:?}")]
    Crack([u32; 2], [u32; 2]),
}

/// Checks that `indices` cover the block exactly once, counter-clockwise from above, with no degenerate triangle or
/// T-junction, and with exactly the neighbour's vertices on each edge.
pub fn verify_variant(block_size: u32, variant: Variant, indices: &[u16]) -> Result<(), Flaw> {
    let coarsest = u32::from(variant.level) + u32::from(variant.deltas.into_iter().fold(0, u8::max));
    if !block_size.is_power_of_two() || block_size > 128 || coarsest > block_size.ilog2() {
        return Err(Flaw::NoSuchVariant);
    }
    let (triangles, []) = indices.as_chunks::<3>() else { return Err(Flaw::Incomplete) };
    let point = |vertex: u16| [u32::from(vertex) % (block_size + 1), u32::from(vertex) / (block_size + 1)];

    let mut sides = outline_from_outside(block_size, variant);
    sides.reserve(indices.len());
    for (number, &[a, b, c]) in triangles.iter().enumerate() {
        let corners = [a, b, c].map(point);
        let off_grid = |&[column, row]: &[u32; 2]| row > block_size || (column | row) % (1 << variant.level) != 0;
        if let Some(stray) = corners.into_iter().find(off_grid) {
            return Err(Flaw::OffGrid(stray));
        }
        match twice_area(corners) {
            0 => return Err(Flaw::Degenerate(number)),
            ..0 => return Err(Flaw::Clockwise(number)),
            1.. => sides.extend([Side::new(a, b), Side::new(b, c), Side::new(c, a)]),
        }
    }

    sides.sort_unstable();
    if let Some(pair) = sides.windows(2).find(|pair| pair[0] == pair[1]) {
        let [from, to] = pair[0].ends().map(point);
        return Err(Flaw::Overlap(from, to));
    }
    match sides.chunk_by(|a, b| a.ends() == b.ends()).find(|group| group.len() == 1) {
        None => Ok(()),
        Some(unpaired) => {
            let [from, to] = unpaired[0].ends().map(point);
            let on_outline = (0..2).any(|axis| from[axis] == to[axis] && from[axis] % block_size == 0);
            Err(if on_outline { Flaw::Crack(from, to) } else { Flaw::Open(from, to) })
        }
    }
}

/// A directed side, packed so that it sorts next to its reverse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side(u32);

impl Side {
    /// A block has fewer than 2^15 vertices.
    fn new(from: u16, to: u16) -> Self {
        Self(u32::from(from.min(to)) << 16 | u32::from(from.max(to)) << 1 | u32::from(from > to))
    }

    fn ends(self) -> [u16; 2] {
        [(self.0 >> 16) as u16, self.0 as u16 >> 1]
    }
}

/// The sides that the four neighbours have along this block. They run clockwise around it.
fn outline_from_outside(block_size: u32, variant: Variant) -> Vec<Side> {
    let vertex = |edge: usize, travelled: u32| {
        let back = block_size - travelled;
        let (column, row) = [(travelled, 0), (block_size, travelled), (back, block_size), (0, back)][edge];
        (row * (block_size + 1) + column) as u16
    };
    let along_edge = |edge: usize| {
        let step = 1 << (variant.level + variant.deltas[edge]);
        (0..block_size / step).map(move |i| Side::new(vertex(edge, i * step), vertex(edge, (i + 1) * step)))
    };
    (0..4).flat_map(along_edge).collect()
}

/// Positive for counter-clockwise seen from above, where rows run down the page.
fn twice_area(corners: [[u32; 2]; 3]) -> i32 {
    let [[ax, az], [bx, bz], [cx, cz]] = corners.map(|corner| corner.map(|at| at as i32));
    (bz - az) * (cx - ax) - (bx - ax) * (cz - az)
}

#[cfg(test)]
mod tests {
    use super::*;

    // A block of 2 x 2 cells:   0 1 2
    //                           3 4 5
    //                           6 7 8
    const ALL_STITCHED: Variant = Variant { level: 0, deltas: [1; 4] };
    const FAN: [u16; 12] = [0, 4, 2, 2, 4, 8, 8, 4, 6, 6, 4, 0];

    fn flaw(indices: &[u16]) -> Flaw {
        verify_variant(2, ALL_STITCHED, indices).unwrap_err()
    }

    #[test]
    fn any_right_triangulation_passes() {
        assert_eq!(verify_variant(2, ALL_STITCHED, &FAN), Ok(()));
        assert_eq!(verify_variant(2, ALL_STITCHED, &[0, 6, 2, 2, 6, 8]), Ok(()));
    }

    #[test]
    fn bad_triangles_are_caught() {
        assert_eq!(flaw(&FAN[1..]), Flaw::Incomplete);
        assert_eq!(flaw(&[0, 6, 9]), Flaw::OffGrid([0, 3]));
        assert_eq!(flaw(&[0, 6, 2, 2, 8, 6]), Flaw::Clockwise(1));
        assert_eq!(flaw(&[&FAN[..], &[0, 4, 8]].concat()), Flaw::Degenerate(4));
        assert_eq!(verify_variant(2, Variant { level: 1, deltas: [0; 4] }, &FAN), Err(Flaw::OffGrid([1, 1])));
        assert_eq!(verify_variant(2, Variant { level: 255, deltas: [255; 4] }, &FAN), Err(Flaw::NoSuchVariant));
    }

    #[test]
    fn holes_and_overlaps_are_caught() {
        assert!(matches!(flaw(&[]), Flaw::Crack(..)));
        assert!(matches!(flaw(&[0, 4, 2, 6, 4, 0]), Flaw::Open(..)));
        assert!(matches!(flaw(&[FAN, FAN].concat()), Flaw::Overlap(..)));
        // The areas add up, but one half is covered twice.
        assert!(matches!(flaw(&[0, 6, 2, 0, 6, 8]), Flaw::Overlap(..)));
    }

    #[test]
    fn a_t_junction_is_caught_though_the_block_is_covered() {
        assert!(matches!(flaw(&[0, 6, 8, 0, 4, 2, 2, 4, 8]), Flaw::Open(..)));
    }

    #[test]
    fn an_edge_needs_exactly_the_neighbours_vertices() {
        assert!(matches!(flaw(&[&[0, 4, 1, 1, 4, 2], &FAN[3..]].concat()), Flaw::Crack(..)));
        let finer_east = Variant { level: 0, deltas: [1, 0, 1, 1] };
        assert_eq!(verify_variant(2, finer_east, &FAN), Err(Flaw::Crack([2, 0], [2, 1])));
    }
}
