//! Opening, reloading and fitting the map, in the background.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::Result;
use terrabake::terrain::{Progress, Terrain};

use super::task::Task;
use super::watch::Watch;
use crate::output;
use crate::scene_flags::{Inputs, SceneFlags};

pub enum Arrival {
    Opened(Inputs),
    Reloaded(Inputs),
    Fitted(Terrain),
}

/// A map's files, watched from before they are first read so that no change is missed.
struct Files {
    flags: SceneFlags,
    watch: Option<Watch>,
}

pub struct Loader {
    window: egui::Context,
    shown: Files,
    opening: Option<(Files, Task<Inputs>)>,
    reloading: Option<Task<Inputs>>,
    fitting: Option<Task<Terrain>>,
    fitted_percent: Arc<AtomicU32>,
}

impl Loader {
    pub fn new(flags: SceneFlags, window: &egui::Context) -> Self {
        let mut loader = Self {
            window: window.clone(),
            shown: Files { flags: flags.clone(), watch: None },
            opening: None,
            reloading: None,
            fitting: None,
            fitted_percent: Arc::default(),
        };
        loader.start_opening(flags);
        loader
    }

    /// The flags of the map that is shown.
    pub fn flags(&self) -> &SceneFlags {
        &self.shown.flags
    }

    pub fn open(&mut self, maps: Vec<PathBuf>) {
        self.start_opening(self.flags().for_other_maps(maps));
    }

    /// Starts to fit the terrain, unless that is under way.
    pub fn fit(&mut self, terrain: &Terrain) {
        if self.fitting.is_some() {
            return;
        }
        self.fitted_percent = Arc::default();
        let (terrain, percent, window) = (terrain.clone(), self.fitted_percent.clone(), self.window.clone());
        self.fitting = Some(Task::spawn(&self.window, move || {
            let report = |work: Progress| {
                let now = (work.done * 100 / work.total.max(1)) as u32;
                if percent.fetch_max(now, Ordering::Relaxed) < now {
                    window.request_repaint_after_secs(0.2);
                }
            };
            // A pool of its own leaves the window a core, and the shared pool free.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().max(2) - 1).build()?;
            Ok(pool.install(|| terrain.fitted(report))?)
        }));
    }

    /// Whatever has just become ready, or failed.
    pub fn poll(&mut self) -> Option<Result<Arrival>> {
        if self.reloading.is_none() && self.shown.watch.as_mut().is_some_and(|watch| watch.has_changed(&self.window)) {
            self.reloading = Some(self.read(self.flags().clone()));
        }
        if let Some(opened) = self.opening.as_ref().and_then(|(_, task)| task.poll()) {
            let (files, _) = self.opening.take()?;
            if opened.is_ok() {
                (self.shown, self.reloading, self.fitting) = (files, None, None);
            }
            return Some(opened.map(Arrival::Opened));
        }
        if let Some(reloaded) = Task::take_finished(&mut self.reloading) {
            self.fitting.take_if(|_| reloaded.is_ok());
            return Some(reloaded.map(Arrival::Reloaded));
        }
        Task::take_finished(&mut self.fitting).map(|fitted| fitted.map(Arrival::Fitted))
    }

    /// What is under way, for the user.
    pub fn states(&self) -> impl Iterator<Item = String> {
        let percent = self.fitted_percent.load(Ordering::Relaxed);
        let states = [
            self.opening.as_ref().map(|(files, _)| format!("Opening {}…", name(&files.flags))),
            self.reloading.as_ref().map(|_| format!("Reloading {}…", name(self.flags()))),
            self.fitting.as_ref().map(|_| format!("Fitting index sets to this map… {percent}%")),
        ];
        states.into_iter().flatten()
    }

    fn start_opening(&mut self, flags: SceneFlags) {
        let watch = Watch::new(flags.maps.iter().chain(&flags.texture), &self.window)
            .inspect_err(|error| output::note(format_args!("note: the map will not reload when it changes: {error}")));
        let task = self.read(flags.clone());
        self.opening = Some((Files { flags, watch: watch.ok() }, task));
    }

    fn read(&self, flags: SceneFlags) -> Task<Inputs> {
        Task::spawn(&self.window, move || flags.read())
    }
}

/// A short name for the map.
pub fn name(flags: &SceneFlags) -> String {
    match &flags.maps[..] {
        [] => "Built-in island".into(),
        [map] => map.file_name().unwrap_or(map.as_os_str()).to_string_lossy().into_owned(),
        tiles => format!("{} tiles", tiles.len()),
    }
}
