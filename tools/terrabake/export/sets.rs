//! Index sets as a JSON table beside a file of plain indices.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;
use terrabake::sets::{IndexSets, Variant};

use crate::{UsageError, output};

#[derive(Serialize)]
struct Table {
    block_size: u32,
    levels: u32,
    max_delta: u32,
    variants: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    variant: Variant,
    first: u32,
    count: usize,
}

pub fn export(input: &Path, json: &Path) -> Result<()> {
    let sets = IndexSets::load(input)?;
    let bin = json.with_extension("bin");
    if [json, &bin].iter().any(|path| same_file::is_same_file(path, input).unwrap_or(false)) {
        bail!(UsageError(format!("the export would overwrite {}; choose another --output", input.display())));
    }
    let config = sets.config();
    let table = Table {
        block_size: config.block_size(),
        levels: config.levels(),
        max_delta: config.max_delta(),
        variants: sets.ranges().map(|(variant, at)| Entry { variant, first: at.start, count: at.len() }).collect(),
    };
    let little_endian: Vec<[u8; 2]> = sets.indices().iter().map(|index| index.to_le_bytes()).collect();
    output::save(&bin, little_endian.as_flattened())?;
    output::save(json, serde_json::to_string(&table)? + "\n")?;
    output::print(format_args!("Wrote {} variants to {} and {}", table.variants.len(), json.display(), bin.display()))
}
