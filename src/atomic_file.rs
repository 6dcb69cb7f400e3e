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
    let buffered = |file: &File| {
        let mut writer = BufWriter::new(file);
        let value = fill(&mut writer)?;
        writer.into_inner().map_err(io::IntoInnerError::into_error)?;
        Ok::<T, E>(value)
    };
    // A rename would put a file in the place of a device, a pipe or a link, instead of writing to it.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return buffered(&File::options().write(true).open(path)?);
    }
    let file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    let value = buffered(file.as_file())?;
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

    #[cfg(unix)]
    #[test]
    fn links_and_special_files_are_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link, socket] = ["file", "link", "socket"].map(|name| folder.path().join(name));
        std::fs::write(&file, "old").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        write(&link, |out| out.write_all(b"new")).unwrap();
        assert_eq!((link.is_symlink(), std::fs::read(&file).unwrap()), (true, b"new".to_vec()));
        let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
        assert!(write(&socket, |out| out.write_all(b"new")).is_err() && !socket.is_file());
    }
}
