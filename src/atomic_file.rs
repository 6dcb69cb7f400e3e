//! Writing a file so that nobody ever sees half of it.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

/// Runs `fill` on a temporary file beside `path`, and renames that to `path` once it is whole and on the disk.
/// On any failure what was at `path` stays. On Linux the temporary file has no name, so not even a kill leaves it behind.
pub fn write<T, E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<T, E>,
) -> Result<T, E> {
    let file = AtomicWriteFile::open(path)?;
    let mut writer = BufWriter::new(file.as_file());
    let value = fill(&mut writer)?;
    writer.into_inner().map_err(io::IntoInnerError::into_error)?;
    file.commit()?;
    Ok(value)
}

/// The folder that holds `path`, which is `.` for a bare file name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write(&path, |out| out.write_all(b"old")).unwrap();
        let failed: io::Result<()> = write(&path, |out| {
            out.write_all(b"new")?;
            Err(io::Error::other("disk full"))
        });
        assert!(failed.is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
