//! What can go wrong with index sets, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use super::{Flaw, SetConfig, Variant};

/// Why index sets cannot be made, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetError {
    /// The block size is not a power of two from 8 to 128.
    #[error("the block size must be 8, 16, 32, 64 or 128, not {0}")]
    BlockSize(u32),
    /// The block cannot have this many levels.
    #[error("a block of {block_size} cells has from 2 to {} levels, not {levels}", block_size.ilog2() + 1)]
    Levels {
        /// What was asked for.
        levels: u32,
        /// Cells along the block's side.
        block_size: u32,
    },
    /// The maximum delta is zero, or not below the number of levels.
    #[error("with {levels} levels the maximum delta must be from 1 to {}, not {max_delta}", levels - 1)]
    MaxDelta {
        /// What was asked for.
        max_delta: u32,
        /// How many levels there are.
        levels: u32,
    },
    /// The system could not read a file.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The system could not write a file.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file is not a sound `.tbi` file.
    // The command keeps clear of a file of another kind, such as a heightmap given by mistake.
    #[error("{} {damage}\nrebake it with: {}", path.display(), bake_command(*config, &path.with_extension("tbi")))]
    Unusable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        damage: Damage,
        /// The table it claims to hold, if that much can be read.
        config: Option<SetConfig>,
    },
    /// A triangle list failed verification.
    #[error("the set for {variant} is wrong: {flaw}")]
    Flawed {
        /// Which list.
        variant: Variant,
        /// What is wrong with it.
        flaw: Flaw,
    },
}

/// What is wrong with a `.tbi` file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Damage {
    /// It does not start with the magic number.
    #[error("is not a file of index sets")]
    Foreign,
    /// It has a format version that this program does not know.
    #[error("has format version {0}, which this terrabake cannot read")]
    Version(u32),
    /// It ends too early.
    #[error("is cut short")]
    Cut,
    /// Its checksum or its contents are wrong.
    #[error("is damaged")]
    Altered,
}

/// The shell command that bakes a table, or the default one, into `path`.
#[doc(hidden)]
pub fn bake_command(config: Option<SetConfig>, path: &Path) -> String {
    let flags = config.map(|config| format!(" {config}")).unwrap_or_default();
    format!("terrabake bake{flags} --output {}", shlex::try_quote(&path.to_string_lossy()).unwrap_or_default())
}
