//! `terrabake info`, and the map flags.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn with_grid() -> Sandbox {
    let sandbox = Sandbox::new();
    let header = "ncols 3\nnrows 3\nxllcorner 500\nyllcorner 900\ndx 10\ndy 25\nNODATA_value -1\n";
    sandbox.write("map.asc", format!("{header}10 20 -1\n30 40 50\n60 70 80\n"));
    sandbox
}

#[track_caller]
fn assert_fields(sandbox: &Sandbox, arguments: &str, expected: Value) {
    let found: Value = serde_json::from_str(&sandbox.succeeds(&format!("info --json {arguments}"))).unwrap();
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&found[name], value, "{name}");
    }
}

#[test]
fn a_heightmap_is_described_by_its_own_values() {
    let sandbox = with_grid();
    let own = json!({
        "width": 3, "height": 3, "min": 10.0, "max": 80.0, "mean": 45.0, "nodata_count": 1,
        "spacing": [10.0, 25.0], "corners": [10.0, null, 60.0, 80.0], "height_scale": 1.0, "sea_level": null,
    });
    assert_fields(&sandbox, "map.asc", own);
    let text = sandbox.succeeds("info map.asc");
    assert!(
        ["3 x 3 samples", "10 x 25", "10 to 80, mean 45", "NE void"].iter().all(|fact| text.contains(fact)),
        "{text}"
    );
}

#[test]
fn the_map_flags_apply() {
    let sandbox = with_grid();
    assert_fields(
        &sandbox,
        "map.asc --spacing 2x3 --height-scale 5",
        json!({ "spacing": [2.0, 3.0], "height_scale": 5.0, "max": 80.0 }),
    );
    assert_fields(&sandbox, "map.asc --resolution 0.5", json!({ "width": 2, "spacing": [20.0, 50.0] }));
    sandbox.write("map.r16", [1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 1]);
    assert_fields(&sandbox, "map.r16 --raw-size 3x2", json!({ "spacing": null, "corners": [1.0, 3.0, 4.0, 262.0] }));
}

#[test]
fn a_bad_flag_is_wrong_usage_and_a_bad_file_a_failure() {
    let sandbox = with_grid();
    for (flag, values) in [
        ("--spacing", &["0", "-1", "nan", "inf", "1e300", "3x0", "3x", "wide"][..]),
        ("--height-scale", &["0", "-2", "NaN", "1,5"]),
        ("--resolution", &["0", "-0.5", "1.5", "nan", "50%"]),
        ("--raw-size", &["0x5", "1x1", "-3x3", "129", "9999999x2"]),
        ("--encoding", &["purple"]),
    ] {
        for value in values {
            assert!(sandbox.fails(2, &format!("info map.asc {flag} {value}")).contains(flag));
        }
    }
    assert!(sandbox.fails(1, "info map.asc --resolution 0.1").contains("above 0.3333334"));
    assert!(sandbox.fails(1, "info absent.tif").contains("absent.tif"));
}

#[test]
fn index_sets_are_described_too() {
    let sandbox = with_grid();
    sandbox.succeeds("bake --block-size 8 --levels 2 --max-delta 1 --output sets.tbi");
    assert_fields(&sandbox, "sets.tbi", json!({ "block_size": 8, "levels": 2, "max_delta": 1, "variants": 2 * 16 }));
    let both: Value = serde_json::from_str(&sandbox.succeeds("info map.asc sets.tbi --json")).unwrap();
    assert_eq!([&both[0]["kind"], &both[1]["kind"]], ["heightmap", "index sets"]);
}

#[test]
fn a_pack_is_described_with_the_flags_that_made_it() {
    let sandbox = with_grid();
    sandbox.succeeds("pack map.asc --spacing 4 --output map.tbt");
    let facts = json!({ "kind": "pack", "width": 3, "min": 10.0, "max": 80.0, "spacing": [4.0, 4.0], "flags": ["--spacing 4"] });
    assert_fields(&sandbox, "map.tbt", facts);
}
