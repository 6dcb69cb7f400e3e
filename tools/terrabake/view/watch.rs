//! Noticing that a map's files have changed.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// A file is taken to be written once it has been left alone for this long.
const QUIET: Duration = Duration::from_millis(250);

pub struct Watch {
    _watcher: RecommendedWatcher,
    changes: Receiver<Instant>,
    last_change: Option<Instant>,
}

impl Watch {
    /// Watches files, and the files in folders.
    pub fn new<'a>(paths: impl Iterator<Item = &'a PathBuf>, window: &egui::Context) -> notify::Result<Self> {
        // A link can be pointed elsewhere, and what it points to can be rewritten.
        let paths: Vec<_> = paths.flat_map(|path| [in_real_folder(path), path.canonicalize().ok()]).flatten().collect();
        let (sender, changes) = mpsc::channel();
        let (watched, window) = (paths.clone(), window.clone());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return };
            let concerns_map = event.paths.iter().any(|changed| watched.iter().any(|path| changed.starts_with(path)));
            if concerns_map && !matches!(event.kind, EventKind::Access(_)) && sender.send(Instant::now()).is_ok() {
                window.request_repaint_after(QUIET);
            }
        })?;
        for path in &paths {
            // Many programs save by renaming a new file over the old one, which only its folder sees.
            let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(path);
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        Ok(Self { _watcher: watcher, changes, last_change: None })
    }

    /// True once after each burst of changes.
    pub fn has_changed(&mut self, window: &egui::Context) -> bool {
        self.last_change = self.changes.try_iter().last().or(self.last_change);
        if let Some(wait) = self.last_change.and_then(|change| QUIET.checked_sub(change.elapsed())) {
            window.request_repaint_after(wait);
            return false;
        }
        self.last_change.take().is_some()
    }
}

fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
