//! Whole pictures of the built-in island. `TERRABAKE_RENEW=1` writes them afresh.

use std::path::Path;

use image::imageops::thumbnail;
use terrabake::builtin;
use terrabake::render::Sun;

use super::*;

#[test]
fn the_island_looks_as_it_did() {
    let mut scene = scene(builtin::terrain());
    let views = [
        ("day", camera([10000.0, 2500.0, 22000.0], [10000.0, 0.0, 12000.0]), Sun::default()),
        ("shore", camera([10000.0, 15.0, 19500.0], [10000.0, 500.0, 10000.0]), Sun::default()),
        ("dusk", camera([18000.0, 900.0, 17000.0], [8000.0, 500.0, 10000.0]), Sun { azimuth: 285.0, elevation: 6.0 }),
    ];
    for (name, view, sun) in views {
        let picture = shoot(&mut scene, &view, &Settings { sun, water_level: Some(0.0), ..Settings::default() });
        // Halving evens out what drivers may round differently.
        let picture = thumbnail(&picture, SIZE[0] / 2, SIZE[1] / 2);
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/pictures/look/{name}.png"));
        if std::env::var_os("TERRABAKE_RENEW").is_some() {
            picture.save(&file).unwrap();
        }
        let reference = image::open(&file).unwrap().into_rgba8();
        let far_off = picture.pixels().zip(reference.pixels()).filter(|(a, b)| gap(a, b) > 16).count();
        let mean = mean_gap(&picture, &reference);
        assert!(
            mean < 2.0 && far_off * 100 < picture.pixels().len(),
            "{name}: off by {mean}, {far_off} pixels by much"
        );
    }
}
