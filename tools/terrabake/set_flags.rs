//! The flags that pick a table of index sets, and the user's cache of those tables.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use terrabake::sets::{IndexSets, SetConfig, SetError, bake_command};

use crate::{UsageError, output};

/// Only blocks of 128 cells with deltas of 6 or 7 go beyond this.
const REASONABLE_TABLE_BYTES: usize = 500_000_000;

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Index sets")]
pub struct SetFlags {
    #[arg(long, value_name = "N", help = help("Cells along a block's side: 8, 16, 32, 64 or 128", SetConfig::block_size))]
    block_size: Option<u32>,
    #[arg(long, value_name = "L", help = help("Levels of detail, from 2 to log2(N) + 1", SetConfig::levels))]
    levels: Option<u32>,
    #[arg(long, value_name = "D", help = help("Most levels by which a neighbour may be coarser, from 1 to L - 1", SetConfig::max_delta))]
    max_delta: Option<u32>,
    /// Accept a table of more than 500 MB
    #[arg(long)]
    allow_large_table: bool,
}

/// Clap must not fill in the defaults itself: a flag that is left out follows the other flags, or the file.
fn help(text: &str, value: fn(SetConfig) -> u32) -> String {
    format!("{text} [default: {}]", value(SetConfig::default()))
}

impl SetFlags {
    /// The table that the flags ask for.
    pub fn config(&self) -> Result<SetConfig> {
        let config = SetConfig::completing(self.block_size, self.levels, self.max_delta)
            .map_err(|error| UsageError(error.to_string()))?;
        if config.table_bytes() > REASONABLE_TABLE_BYTES && !self.allow_large_table {
            bail!(UsageError(format!(
                "{config} would make a table of {}\nlower --max-delta or --block-size, or pass --allow-large-table",
                output::bytes(config.table_bytes() as u64),
            )));
        }
        Ok(config)
    }

    /// The sets in the file `indices`, which must agree with the flags; without one, those in the user's cache.
    pub fn load(&self, indices: Option<&Path>) -> Result<Arc<IndexSets>> {
        Ok(Arc::new(match indices {
            Some(path) => self.load_file(path)?,
            None => load_cached(self.config()?),
        }))
    }

    fn load_file(&self, path: &Path) -> Result<IndexSets> {
        let sets = match IndexSets::load(path) {
            Err(SetError::Unusable { path, damage, config }) => {
                bail!(SetError::Unusable { path, damage, config: Some(self.applied_to(config)?) })
            }
            loaded => loaded?,
        };
        let (found, wanted) = (sets.config(), self.applied_to(Some(sets.config()))?);
        if found != wanted {
            bail!(
                "{} was baked with {found}, which contradicts the flags\nleave them out, or rebake it with: {}",
                path.display(),
                bake_command(Some(wanted), path),
            );
        }
        Ok(sets)
    }

    /// A file's table, changed as the flags say.
    fn applied_to(&self, file: Option<SetConfig>) -> Result<SetConfig> {
        let changed = file.and_then(|file| {
            let block_size = self.block_size.unwrap_or(file.block_size());
            let levels = self.levels.unwrap_or(file.levels());
            SetConfig::new(block_size, levels, self.max_delta.unwrap_or(file.max_delta())).ok()
        });
        changed.map_or_else(|| self.config(), Ok)
    }
}

/// Where a table lives in the user's cache folder, which this creates.
pub fn cache_path(config: SetConfig) -> Result<PathBuf> {
    let folders = directories::ProjectDirs::from("", "", "terrabake").context("this user has no cache folder")?;
    let folder = folders.cache_dir();
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder.join(format!("sets-{}-{}-{}.tbi", config.block_size(), config.levels(), config.max_delta())))
}

/// Processes that bake at once need no lock: each renames a whole file with the same bytes into place.
fn load_cached(config: SetConfig) -> IndexSets {
    let path = cache_path(config);
    let cached = path.as_ref().ok().and_then(|path| IndexSets::load(path).ok());
    cached.filter(|sets| sets.config() == config).unwrap_or_else(|| {
        let sets = IndexSets::bake(config);
        if let Err(error) = path.and_then(|path| Ok(sets.save(path)?)) {
            output::note(format_args!("note: the index sets are not cached: {error:#}"));
        }
        sets
    })
}
