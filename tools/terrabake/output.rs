//! Results on stdout, remarks on stderr, and files.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use terrabake::atomic_file;

/// Prints a result and a newline. If the reader has left, the command carries on, as it may have files to write.
pub fn print(result: impl Display) -> Result<()> {
    match writeln!(io::stdout().lock(), "{result}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a remark and a newline on stderr.
pub fn note(remark: impl Display) {
    // There is nowhere left to report a failure.
    let _ = writeln!(io::stderr().lock(), "{remark}");
}

/// Writes a whole file atomically.
pub fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    atomic_file::write(path, |out| out.write_all(contents.as_ref()))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A size for people, such as `5.09 MB`.
pub fn bytes(count: u64) -> String {
    indicatif::DecimalBytes(count).to_string()
}
