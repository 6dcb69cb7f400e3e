//! Selects what a camera sees and turns it into draw commands, with no OpenGL.
//!
//! `cargo run --release --no-default-features --example draw_list [MAP...]`

use terrabake::camera::Camera;
use terrabake::heightmap::MapOptions;
use terrabake::select::{Family, SelectOptions, Selector};
use terrabake::sets::{IndexSets, SetConfig};
use terrabake::terrain::{DEFAULT_MEMORY, Streamer, Terrain};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let maps: Vec<_> = std::env::args_os().skip(1).collect();
    let mut terrain =
        if maps.is_empty() { terrabake::builtin::terrain() } else { Terrain::open(&maps, &MapOptions::default())? };
    let sets = IndexSets::bake(SetConfig::default());

    let ([width, depth], [low, high]) = (terrain.extent(), terrain.height_range());
    let camera = Camera::look_at([0.0, high + 0.05 * width, 0.0], [width / 2.0, low, depth / 2.0], [1280, 720])?;
    let (mut selector, options) = (Selector::default(), SelectOptions::new(Family::Shared(sets.config())));

    // Only a pack has tiles to load. A game calls `Streamer::update` after each frame instead, which never waits.
    Streamer::new(DEFAULT_MEMORY).complete(&mut terrain, |terrain, needs| {
        needs.include(selector.select(terrain, &camera, &options)?.needs());
        Ok(())
    })?;
    let list = selector.select(&terrain, &camera, &options)?;

    let mut triangles = 0;
    println!("first index  indices  column     row  step");
    for (place, block) in list.blocks().iter().enumerate() {
        let (range, [column, row]) =
            (block.shared_range(&sets).ok_or("the list is for another table")?, block.origin());
        triangles += range.len() / 3;
        if place < 10 {
            println!("{:11} {:8} {column:7} {row:7} {:5}", range.start, range.len(), block.step());
        }
    }
    println!("{} blocks and {triangles} triangles in all", list.blocks().len());
    Ok(())
}
