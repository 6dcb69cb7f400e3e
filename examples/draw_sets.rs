//! Draws some baked variants as an SVG figure, with the triangles along stitched edges in orange.
//!
//! `cargo run --release --example draw_sets > docs/index-sets.svg`

use std::error::Error;
use std::io::{self, Write};

use terrabake::sets::{IndexSets, SetConfig, Variant};

const BLOCK_SIZE: u16 = 16;
const CELL_PIXELS: u16 = 12;
const MARGIN_PIXELS: u16 = 14;
const SHOWN: [Variant; 4] = [
    Variant { level: 0, deltas: [0, 0, 0, 0] },
    Variant { level: 0, deltas: [1, 2, 0, 0] },
    Variant { level: 0, deltas: [4, 3, 2, 1] },
    Variant { level: 2, deltas: [0, 1, 2, 0] },
];

fn main() -> Result<(), Box<dyn Error>> {
    let sets = IndexSets::bake(SetConfig::new(BLOCK_SIZE.into(), 5, 4)?);
    let panel = BLOCK_SIZE * CELL_PIXELS + 2 * MARGIN_PIXELS;
    let (width, height) = (panel * SHOWN.len() as u16, panel + 20);
    let mut out = io::stdout().lock();
    writeln!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}">"#)?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    for (variant, left) in SHOWN.into_iter().zip((0..).step_by(panel.into())) {
        let range = sets.range(variant).ok_or("the table lacks a variant")?;
        let (triangles, _) = sets.indices()[range.start as usize..range.end as usize].as_chunks::<3>();
        let (mut plain, mut stitches) = (String::new(), String::new());
        for triangle in triangles {
            let corners = triangle.map(|vertex| [vertex % (BLOCK_SIZE + 1), vertex / (BLOCK_SIZE + 1)]);
            let path = if corners.iter().any(|&at| on_stitched_edge(variant, at)) { &mut stitches } else { &mut plain };
            let points = corners.map(|at| at.map(|cells| MARGIN_PIXELS + cells * CELL_PIXELS));
            *path += &format!("M{}Z", points.map(|[x, y]| format!("{} {y}", left + x)).join(" "));
        }
        for (path, fill) in [(plain, "#dce9f5"), (stitches, "#fbc98a")] {
            writeln!(
                out,
                r##"<path fill="{fill}" stroke="#345" stroke-width=".6" stroke-linejoin="round" d="{path}"/>"##
            )?;
        }
        let (x, y) = (left + panel / 2, panel + 8);
        writeln!(out, r#"<text x="{x}" y="{y}" text-anchor="middle" style="font:13px sans-serif">{variant}</text>"#)?;
    }
    Ok(writeln!(out, "</svg>")?)
}

fn on_stitched_edge(variant: Variant, [column, row]: [u16; 2]) -> bool {
    let edges = [row == 0, column == BLOCK_SIZE, row == BLOCK_SIZE, column == 0];
    edges.into_iter().zip(variant.deltas).any(|(on_edge, delta)| on_edge && delta > 0)
}
