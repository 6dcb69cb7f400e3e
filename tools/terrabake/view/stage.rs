//! A loaded map: its scene, its camera and its settings. It is drawn again only when one of them changes.

use std::time::Instant;

use anyhow::Result;
use glium::backend::Facade;
use terrabake::camera::Camera;
use terrabake::path::Pose;
use terrabake::render::{FrameStats, Mode, Scene, Settings};
use terrabake::terrain::Terrain;

use super::rig::Rig;
use super::timeline::{STEADY_FRAMES, Timeline};
use crate::comparison::Frame;
use crate::scene_flags::Inputs;

/// Water moves no further than this in a frame, in seconds, so that it does not leap after a rest.
const LONGEST_RIPPLE_STEP: f32 = 0.2;

pub struct Stage {
    pub scene: Scene,
    pub rig: Rig,
    /// What the user asks for. The mode may be `fitted` before the terrain is.
    pub settings: Settings,
    pub timeline: Timeline,
    pub stats: Option<FrameStats>,
    /// Where the water is, or was before it was switched off.
    pub water_level: f64,
    /// The height scale that the map was loaded with.
    pub own_height_scale: f64,
    /// The camera and the settings of the picture in the scene's target.
    drawn: Option<(Camera, Settings)>,
    last_frame: Instant,
    /// Frames still to draw so that the plot shows a new mode.
    encores: usize,
}

impl Stage {
    pub fn new(context: &impl Facade, inputs: Inputs, settings: Settings) -> Result<Self> {
        let [low, high] = inputs.terrain.height_range();
        Ok(Self {
            rig: Rig::flying_from(Pose::overview(&inputs.terrain)),
            water_level: settings.water_level.unwrap_or(low + 0.2 * (high - low)),
            settings,
            timeline: Timeline::default(),
            stats: None,
            own_height_scale: inputs.terrain.scale().height,
            scene: inputs.into_scene(context)?,
            drawn: None,
            last_frame: Instant::now(),
            encores: 0,
        })
    }

    /// Shows the map as it is now, and keeps the camera, the settings and the exaggeration of heights.
    pub fn reload(&mut self, context: &impl Facade, mut inputs: Inputs) -> Result<()> {
        let own_height_scale = inputs.terrain.scale().height;
        inputs.terrain.set_height_scale(own_height_scale * (self.terrain().scale().height / self.own_height_scale))?;
        (self.scene, self.own_height_scale, self.drawn) = (inputs.into_scene(context)?, own_height_scale, None);
        Ok(())
    }

    /// Takes the same terrain with fitted sets. The height scale may have changed while they were made.
    pub fn adopt_fitted(&mut self, mut terrain: Terrain) -> Result<()> {
        terrain.set_height_scale(self.terrain().scale().height)?;
        self.scene.set_terrain(terrain);
        self.drawn = None;
        Ok(())
    }

    pub fn terrain(&self) -> &Terrain {
        self.scene.terrain()
    }

    /// The water and the camera keep their places in the landscape.
    pub fn set_height_scale(&mut self, height_scale: f64) -> Result<()> {
        let factor = height_scale / self.terrain().scale().height;
        self.scene.set_height_scale(height_scale)?;
        self.rig.follow_stretch(factor, self.scene.terrain());
        self.water_level *= factor;
        self.settings.water_level = self.settings.water_level.map(|level| level * factor);
        self.drawn = None;
        Ok(())
    }

    pub fn toggle_freeze(&mut self) {
        let seen_from = self.drawn.as_ref().map(|(camera, _)| *camera);
        self.settings.frozen = seen_from.filter(|_| self.settings.frozen.is_none());
    }

    pub fn awaits_fitting(&self) -> bool {
        self.settings.mode == Mode::Fitted && !self.terrain().is_fitted()
    }

    /// The mode that is drawn.
    pub fn mode(&self) -> Mode {
        if self.awaits_fitting() { Mode::Baked } else { self.settings.mode }
    }

    /// Whether the picture is not yet what the rig and the settings ask for.
    pub fn is_behind(&self, viewport: [u32; 2]) -> bool {
        let wanted = self.rig.pose().camera(viewport).ok().map(|camera| (camera, self.drawable_settings()));
        self.drawn != wanted || self.encores > 0 || self.is_streaming()
    }

    /// Whether the last frame lacked tiles that are on their way.
    pub fn is_streaming(&self) -> bool {
        self.stats.is_some_and(|stats| !stats.complete && stats.sharpening)
    }

    /// The mode of the last frame, which a comparison chooses.
    pub fn drawn_mode(&self) -> Mode {
        self.drawn.as_ref().map_or(self.mode(), |(_, settings)| settings.mode)
    }

    /// The size of the last frame.
    pub fn viewport(&self) -> [u32; 2] {
        self.drawn.as_ref().map_or([1, 1], |(camera, _)| camera.viewport())
    }

    /// Draws the user's view, and moves the water on.
    pub fn draw_view(&mut self, viewport: [u32; 2]) -> Result<()> {
        self.encores = match &self.drawn {
            // A scene's first frame compiles shaders, and says little about the next.
            None => 2,
            Some((_, settings)) if settings.mode != self.mode() => STEADY_FRAMES,
            Some(_) => self.encores.saturating_sub(1),
        };
        self.settings.time +=
            std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32().min(LONGEST_RIPPLE_STEP);
        self.draw(self.rig.pose().camera(viewport)?, self.drawable_settings()).map(drop)
    }

    /// Draws and times a frame. The clock stops when the GPU has finished and before the buffers are swapped, so vsync
    /// is no part of the time.
    pub fn draw(&mut self, camera: Camera, settings: Settings) -> Result<Frame> {
        (self.drawn, self.stats) = (Some((camera, settings.clone())), None);
        // The last swap may still be waiting for the display.
        self.scene.finish();
        let start = Instant::now();
        let stats = self.scene.draw(&camera, &settings)?;
        self.scene.finish();
        let time = start.elapsed();
        self.timeline.push(settings.mode, time.as_secs_f64() * 1e3);
        self.stats = Some(stats);
        Ok(Frame { time, stats })
    }

    fn drawable_settings(&self) -> Settings {
        Settings { mode: self.mode(), ..self.settings.clone() }
    }
}
