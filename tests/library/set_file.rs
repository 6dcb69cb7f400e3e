//! The `.tbi` file.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use terrabake::sets::{Damage, Flaw, IndexSets, SetConfig, SetError, Variant, verify_variant};

/// `--block-size 8 --levels 2 --max-delta 1`, as the first release wrote it.
const VERSION_1: &[u8] = include_bytes!("../samples/sets-v1.tbi");

fn load(bytes: &[u8]) -> Result<IndexSets, SetError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    IndexSets::load(&file)
}

fn damage(bytes: &[u8]) -> Damage {
    match load(bytes) {
        Err(SetError::Unusable { damage, .. }) => damage,
        other => panic!("expected a refusal, not {other:?}"),
    }
}

/// The sample with some bytes replaced, under a checksum that fits them.
fn forged(at: usize, replacement: &[u8]) -> Vec<u8> {
    let mut bytes = VERSION_1[..VERSION_1.len() - 4].to_vec();
    bytes[at..at + replacement.len()].copy_from_slice(replacement);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_version_1_file_still_loads() {
    let sets = load(VERSION_1).unwrap();
    assert_eq!(sets.config(), SetConfig::new(8, 2, 1).unwrap());
    sets.verify().unwrap();
}

#[test]
fn the_layout_is_as_documented() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sets.tbi");
    let sets = IndexSets::bake(SetConfig::new(8, 2, 1).unwrap());
    sets.save(&path).unwrap();

    let mut expected = b"\x89TBI\r\n\x1a\n".to_vec();
    expected.extend([1u32, 8, 2, 1].map(u32::to_le_bytes).as_flattened());
    expected.extend(32u64.to_le_bytes());
    for (variant, range) in sets.ranges() {
        expected.push(variant.level);
        expected.extend(variant.deltas);
        expected.extend([range.start, range.end - range.start].map(u32::to_le_bytes).as_flattened());
    }
    expected.extend((sets.indices().len() as u64).to_le_bytes());
    expected.extend(sets.indices().iter().flat_map(|index| index.to_le_bytes()));
    expected.extend(crc32fast::hash(&expected).to_le_bytes());
    assert_eq!(fs::read(&path).unwrap(), expected);
    assert_eq!(IndexSets::load(&path).unwrap(), sets);
}

#[test]
fn each_kind_of_bad_file_is_named() {
    assert_eq!(damage(b"\x89PNG\r\n\x1a\n and a picture of some length"), Damage::Foreign);
    assert_eq!(damage(&forged(8, &[2])), Damage::Version(2));
    assert_eq!(damage(&[VERSION_1, b"\n"].concat()), Damage::Altered);
    assert!(matches!(IndexSets::load("no/such.tbi"), Err(SetError::Read { .. })));
}

#[test]
fn a_right_checksum_does_not_excuse_wrong_contents() {
    let (entry_count, first_entry) = (24, 32);
    let (index_count, last_index) = (first_entry + 32 * 13, VERSION_1.len() - 6);
    assert!(load(&forged(last_index, &80u16.to_le_bytes())).is_ok());
    assert_eq!(damage(&forged(last_index, &81u16.to_le_bytes())), Damage::Altered);
    assert_eq!(damage(&forged(first_entry + 5, &[3])), Damage::Altered);
    for length in [entry_count, index_count] {
        assert_eq!(damage(&forged(length, &u64::MAX.to_le_bytes())), Damage::Altered);
        assert_eq!(damage(&forged(length, &3u64.to_le_bytes())), Damage::Altered);
    }
}

fn triangles(variant: Index) -> (Variant, Vec<u16>) {
    let sets = IndexSets::bake(SetConfig::new(8, 4, 3).unwrap());
    let (variant, range) = variant.get(&sets.ranges().collect::<Vec<_>>()).clone();
    (variant, sets.indices()[range.start as usize..range.end as usize].to_vec())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_cut_file_is_refused(length in prop_oneof![0..40usize, 0..VERSION_1.len(), VERSION_1.len() - 6..VERSION_1.len()]) {
        prop_assert_eq!(damage(&VERSION_1[..length]), Damage::Cut);
    }

    #[test]
    fn an_altered_file_is_refused(at in prop_oneof![0..40usize, 0..VERSION_1.len()], flip in 1..=255u8) {
        let mut bytes = VERSION_1.to_vec();
        bytes[at] ^= flip;
        prop_assert!(load(&bytes).is_err());
    }

    #[test]
    fn the_verifier_catches_any_one_wrong_index(variant: Index, at: Index, offset in 1..81u16) {
        let (variant, mut indices) = triangles(variant);
        let index = at.get_mut(&mut indices);
        *index = (*index + offset) % 81;
        prop_assert!(verify_variant(8, variant, &indices).is_err());
    }

    #[test]
    fn the_verifier_catches_a_set_made_for_other_neighbours(made_for: Index, deltas in [0..4u8, 0..4, 0..4, 0..4]) {
        let (made_for, indices) = triangles(made_for);
        let verdict = verify_variant(8, Variant { deltas, ..made_for }, &indices);
        prop_assert_eq!(verdict.is_ok(), deltas == made_for.deltas);
        prop_assert!(matches!(verdict, Ok(()) | Err(Flaw::Crack(..) | Flaw::NoSuchVariant)), "{:?}", verdict);
    }
}
