//! Cut, altered and boastful files end in an error or a sound map, never in a panic.

use std::sync::LazyLock;

use image::ImageFormat;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::files::{self, Field, Tiff};
use super::{Folder, Grid, seeded};

/// The name of a file, its bytes, and whether a checksum covers its samples.
static SAMPLES: LazyLock<Vec<(&str, Vec<u8>, bool)>> = LazyLock::new(|| {
    let grid = Grid::hills([21, 21]);
    let geotiff = |compression, predictor, chunk| {
        let tiff = Tiff { compression, predictor, chunk, ..Tiff::new(&grid) }.tag(42113, Field::Text("-9999".into()));
        tiff.placed([10.0, 50.0], [0.001; 2]).keys(&[(1024, 2), (2048, 4326), (4099, 9002)]).bytes()
    };
    let bands =
        Tiff { bands: vec![Grid::hills([3, 3]); 2], separate_bands: true, big_endian: true, ..Tiff::new(&grid) };
    vec![
        ("a.png", files::png16(&grid), true),
        ("a.jpg", files::picture(&grid, ImageFormat::Jpeg, false), false),
        ("a.bmp", files::picture(&grid, ImageFormat::Bmp, false), false),
        ("a.tga", files::picture(&grid, ImageFormat::Tga, true), false),
        ("a.exr", files::exr(&[("Y", &grid)]), false),
        ("a.r32", grid.bytes(f32::to_le_bytes), false),
        ("a.asc", files::asc(&Grid::hills([5, 4]), [10.0, 50.0], 0.001).into(), false),
        ("N42E001.hgt", files::hgt(&grid), false),
        ("N42E001.hgt.gz", files::gzip(&files::hgt(&grid)), true),
        ("a.zip", files::zip(&[("N42E001.hgt", &files::hgt(&grid))]), true),
        ("a.tif", geotiff(1, 1, [0, 7]), false),
        ("a.tif", geotiff(5, 2, [16, 16]), false),
        ("a.tif", geotiff(8, 3, [16, 16]), false),
        ("a.tif", geotiff(32773, 1, [0, 21]), false),
        ("a.tif", geotiff(50000, 3, [0, 7]), false),
        ("a.tif", bands.tag(338, Field::Shorts(vec![2])).bytes(), false),
    ]
});

#[test]
fn a_file_cut_anywhere_is_refused_or_gives_the_whole_map() {
    let folder = Folder::new();
    for (name, bytes, _) in SAMPLES.iter() {
        let whole = folder.put(name, bytes).read(name).grid;
        // Every length within the headers at either end, and some between.
        for length in (0..bytes.len()).filter(|&length| length.min(bytes.len() - length) < 200 || length % 13 == 0) {
            match folder.put(name, &bytes[..length]).try_read(name) {
                Err(error) => assert!(error.to_string().contains(name), "{error}"),
                // Nothing can show that a headerless file was cut to a smaller square, or a text in its last number.
                Ok(map) if name.ends_with(".r32") || name.ends_with(".hgt") => assert!(map.grid.size[0] < 21),
                Ok(_) if name.ends_with(".asc") => assert!(length > bytes.len() - 4),
                Ok(map) => assert_eq!(map.grid, whole, "{name} cut to {length}"),
            }
        }
    }
}

fn altered(bytes: &[u8], changes: &[(Index, u8)]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    changes.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
    bytes
}

fn changes() -> impl Strategy<Value = Vec<(Index, u8)>> {
    vec((any::<Index>(), prop_oneof![any::<u8>(), 0..5u8, Just(255), b'0'..=b'9']), 1..4)
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn an_altered_file_is_refused_or_gives_a_sound_map(sample in any::<Index>(), changes in changes()) {
        let (name, bytes, has_checksum) = sample.get(&SAMPLES);
        match Folder::new().put(name, altered(bytes, &changes)).try_read(name) {
            Ok(map) => prop_assert!(!has_checksum || map.grid == Grid::hills([21, 21])),
            Err(error) => prop_assert!(error.to_string().contains(name)),
        }
    }
}

const SIDE_FILES: [(&str, &str); 4] = [
    ("a.wld", "30.0\n0.0\n0.0\n-30.0\n400015.0\n3800015.0\n"),
    (
        "a.prj",
        r#"PROJCS["é",GEOGCS["G",SPHEROID["S",6378137,298]],PROJECTION["Mercator"],PARAMETER["Scale_Factor",1],UNIT["m",1]],VERTCS["V",UNIT["ft",0.3]]"#,
    ),
    ("a.hdr", "ENVI\nsamples = 4\nlines = 4\nbands = 1\ndata type = 12\nmap info = {UTM, 1, 1, 4e5, 4e6, 30, 30}\n"),
    (
        "a.r16.aux.xml",
        r#"<P><GeoTransform>0,9,0,0,0,-9</GeoTransform><PAMRasterBand band="1"><Scale>1e2</Scale></PAMRasterBand></P>"#,
    ),
];

proptest! {
    #![proptest_config(seeded(800))]

    #[test]
    fn an_altered_side_file_is_refused_or_gives_a_sound_map(side in any::<Index>(), cut in 0..300usize, changes in changes()) {
        let ((name, text), folder) = (side.get(&SIDE_FILES), Folder::new());
        folder.put("a.r16", [7; 32]).put(SIDE_FILES[0].0, SIDE_FILES[0].1);
        if let Err(error) = folder.put(name, &altered(text.as_bytes(), &changes)[..cut.min(text.len())]).try_read("a.r16") {
            prop_assert!(error.to_string().contains("a.r16"));
        }
    }
}

/// Each format's smallest file, with a header that claims `side` samples square.
fn boasts(side: u32) -> Vec<(&'static str, Vec<u8>)> {
    let grid = Grid::hills([4, 4]);
    let patched = |mut bytes: Vec<u8>, at: usize, patch: &[u8]| {
        bytes[at..at + patch.len()].copy_from_slice(patch);
        bytes
    };
    let png = patched(files::png16(&grid), 16, &side.to_be_bytes().repeat(2));
    let checksum = crc32fast::hash(&png[12..29]).to_be_bytes();
    let long = || Field::Longs(vec![side]);
    let tiff =
        |compression| Tiff { compression, ..Tiff::new(&grid) }.tag(256, long()).tag(257, long()).tag(278, long());
    let exr = files::exr(&[("Y", &grid)]);
    let window = exr.windows(10).position(|name| name == b"dataWindow").unwrap() + 29;
    let jpeg = files::picture(&grid, ImageFormat::Jpeg, false);
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap() + 5;
    let short = side.min(16000) as u16;
    vec![
        ("a.png", patched(png, 29, &checksum)),
        ("a.tif", tiff(1).bytes()),
        ("a.tif", tiff(50000).bytes()),
        ("a.tif", tiff(1).tag(279, Field::Longs(vec![u32::MAX])).bytes()),
        ("a.tif", tiff(1).tag(279, Field::Longs(vec![0])).bytes()),
        ("a.asc", format!("ncols {side}\nnrows {side}\ncellsize 1\n1 2 3 4").into()),
        ("a.exr", patched(exr, window, &(side - 1).to_le_bytes().repeat(2))),
        ("a.bmp", patched(files::picture(&grid, ImageFormat::Bmp, false), 18, &side.to_le_bytes().repeat(2))),
        ("a.tga", patched(files::picture(&grid, ImageFormat::Tga, false), 12, &short.to_le_bytes().repeat(2))),
        ("a.jpg", patched(jpeg, frame, &short.to_be_bytes().repeat(2))),
    ]
}

#[test]
fn a_header_that_claims_too_much_is_refused_before_any_sample_is_read() {
    let folder = Folder::new();
    for (name, bytes) in [16_000, 1_048_577, 1_048_578, i32::MAX as u32].into_iter().flat_map(boasts) {
        assert!(folder.put(name, bytes).open(name).unwrap_err().to_string().contains(name));
    }
    for (name, bytes) in boasts(1_048_578).into_iter().take(6) {
        folder.put(name, bytes).refuses(name, &["1048578 x 1048578", "limit is 1048577"]);
    }
}

#[test]
fn the_longest_side_is_read() {
    let grid = Grid::new([1_048_577, 2], |x, y| (x % 1000 + y) as f32);
    assert!(Folder::new().put("a.png", files::png16(&grid)).read("a.png").grid == grid);
}
