//! `bake`, and `export` of what it writes.

use terrabake::sets::{IndexSets, SetConfig, Variant, verify_variant};

use crate::sandbox::Sandbox;

const SMALL: &str = "--block-size 8 --levels 3 --max-delta 2";

#[test]
fn baking_gives_the_same_bytes_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let classic = "bake --block-size 64 --levels 4 --max-delta 2";
    let printed = sandbox.succeeds(&format!("{classic} --verify --output a.tbi"));
    assert!(printed.contains("324 variants") && printed.contains("5.19 MB") && printed.contains(" ms"), "{printed}");
    for threads in ["1", "5"] {
        let output = sandbox.command(&format!("{classic} -o b.tbi")).env("RAYON_NUM_THREADS", threads).output();
        assert!(output.unwrap().status.success());
        assert!(sandbox.read("a.tbi") == sandbox.read("b.tbi"));
    }
}

#[test]
fn without_an_output_the_sets_go_to_the_cache() {
    let sandbox = Sandbox::new();
    let printed = sandbox.succeeds("bake");
    let path = printed.lines().last().unwrap().strip_prefix("Wrote ").unwrap();
    assert!(std::path::Path::new(path).starts_with(sandbox.path("cache")));
    assert_eq!(IndexSets::load(path).unwrap().config(), SetConfig::default());
}

#[test]
fn impossible_and_huge_tables_are_wrong_usage() {
    let sandbox = Sandbox::new();
    assert!(sandbox.fails(2, "bake --block-size 48").contains("not 48"));
    assert!(sandbox.fails(2, "bake --block-size 8 --levels 5").contains("from 2 to 4 levels"));
    assert!(sandbox.fails(2, "bake --levels 3 --max-delta 3").contains("from 1 to 2"));
    assert!(sandbox.fails(2, "bake --block-size 128 --levels 8 --max-delta 7").contains("928.44 MB"));
    assert!(!sandbox.path("cache").exists());
}

#[test]
fn an_output_that_cannot_be_written_is_a_failure() {
    assert!(Sandbox::new().fails(1, "bake --output no/such.tbi").contains("cannot write no/such.tbi"));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("bake --output sets.tbi").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert!(sandbox.path("sets.tbi").exists());
}

#[test]
fn exported_sets_pass_the_verifier() {
    let sandbox = Sandbox::new();
    sandbox.succeeds(&format!("bake {SMALL} --output sets.tbi"));
    sandbox.succeeds("export sets.tbi --output sets.json");
    let table = sandbox.json("sets.json");
    let indices: Vec<u16> = sandbox.read("sets.bin").as_chunks().0.iter().map(|&b| u16::from_le_bytes(b)).collect();
    assert_eq!([&table["block_size"], &table["levels"], &table["max_delta"]], [8, 3, 2]);
    let entries = table["variants"].as_array().unwrap();
    assert_eq!(entries.len(), 81 + 81 + 16);
    for entry in entries {
        let variant: Variant = serde_json::from_value(entry.clone()).unwrap();
        let [first, count] = ["first", "count"].map(|field| entry[field].as_u64().unwrap() as usize);
        assert_eq!(verify_variant(8, variant, &indices[first..][..count]), Ok(()));
    }
}

#[test]
fn an_export_does_not_overwrite_its_input() {
    let sandbox = Sandbox::new();
    sandbox.succeeds(&format!("bake {SMALL} --output sets.bin"));
    assert!(sandbox.fails(2, "export sets.bin --output ./sets.json").contains("overwrite"));
    assert!(IndexSets::load(sandbox.path("sets.bin")).is_ok());
}

#[test]
fn a_cut_file_is_refused_with_a_command_that_mends_it() {
    let sandbox = Sandbox::new();
    sandbox.succeeds(&format!("bake {SMALL} --output 'my sets.tbi'"));
    let whole = sandbox.read("my sets.tbi");
    sandbox.write("my sets.tbi", &whole[..1000]);
    let message = sandbox.fails(1, "export 'my sets.tbi' --output sets.json");
    assert!(message.starts_with("error: my sets.tbi is cut short\n"), "{message}");
    sandbox.succeeds(message.split_once("with: terrabake ").unwrap().1);
    assert!(sandbox.read("my sets.tbi") == whole);
}
