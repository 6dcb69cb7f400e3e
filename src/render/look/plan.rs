//! What a lit frame draws and needs, decided without OpenGL.

use super::climate::{Census, Climate};
use super::mirror::{self, WaterInView};
use super::shading::{Conditions, Wanted};
use crate::camera::Camera;
use crate::render::Settings;
use crate::select::{DrawList, Needs, SelectOptions, Selector};
use crate::terrain::{Terrain, TerrainError};

/// Keeps its memory between frames.
pub(in crate::render) struct Planner {
    census: Census,
    mirrored: Selector,
    pub(super) wanted: Wanted,
}

impl Default for Planner {
    fn default() -> Self {
        Self { census: Census::default(), mirrored: Selector::lifting(), wanted: Wanted::default() }
    }
}

#[derive(Debug, Clone, Copy)]
pub(in crate::render) struct Plan {
    pub(super) climate: Climate,
    pub(super) conditions: Conditions,
    /// The water's level.
    pub(super) water: Option<f64>,
    /// Whether [`Planner::mirrored`] has blocks to draw.
    pub(super) reflects: bool,
    /// Whether all that it needs is in memory.
    pub loaded: bool,
}

impl Planner {
    /// The blocks that a plan's water mirrors.
    pub fn reflected(&self, plan: &Plan) -> Option<&DrawList> {
        plan.reflects.then(|| self.mirrored.list())
    }

    /// `list` was selected with `options`. What else the frame needs is added to `needs`.
    pub fn plan(
        &mut self,
        terrain: &Terrain,
        (list, options): (&DrawList, &SelectOptions),
        camera: &Camera,
        settings: &Settings,
        needs: &mut Needs,
    ) -> Result<Plan, TerrainError> {
        let climate = self.census.climate(terrain);
        let conditions = Conditions::new(terrain, settings, climate);
        let water = settings.water_level;
        let (mut reflects, mut loaded) = (false, true);
        if let Some(level) = water.filter(|&level| settings.effects.reflection && mirror::faces(camera, level)) {
            let in_view = water_in_view(terrain, list, camera, level);
            if !in_view.is_empty() {
                let from = settings.frozen.unwrap_or(*camera).mirrored(level, mirror::COARSENESS);
                let pixel_error = (options.pixel_error * mirror::ERROR).min(1e8);
                self.mirrored.select(terrain, &from, &SelectOptions { pixel_error, occlusion: false, ..*options })?;
                let is_under = camera.eye().y < level;
                self.mirrored.retain(|block| {
                    let [low, high] = mirror::height_range(terrain, block);
                    let [low, high] = if is_under { [low, high.min(level)] } else { [low.max(level), high] };
                    low <= high
                        && low + high != 2.0 * level
                        && in_view.meets(terrain, block, [low, high].map(|y| 2.0 * level - y))
                });
                needs.include(self.mirrored.list().needs());
                (reflects, loaded) = (!self.mirrored.list().blocks().is_empty(), self.mirrored.list().is_complete());
            }
        }
        let lists = [Some(list), reflects.then(|| self.mirrored.list())].into_iter().flatten();
        self.wanted.fill(terrain, lists.flat_map(|list| list.blocks().iter().chain(list.seams())));
        loaded &= self.wanted.record(terrain, &conditions, needs);
        Ok(Plan { climate, conditions, water, reflects, loaded })
    }
}

/// Seen from over the map, the sea beyond its outline has no terrain behind it to mirror.
fn water_in_view(terrain: &Terrain, list: &DrawList, camera: &Camera, level: f64) -> WaterInView {
    let (eye, extent) = (camera.eye(), terrain.extent());
    if eye.y < level || !(0.0..=extent[0]).contains(&eye.x) || !(0.0..=extent[1]).contains(&eye.z) {
        return WaterInView::everywhere(camera);
    }
    let mut in_view = WaterInView::nowhere(camera);
    for block in list.blocks() {
        let [low, _] = mirror::height_range(terrain, block);
        if low <= level + 1e-6 * level.abs() {
            in_view.include(terrain, block, [low, level]);
        }
    }
    in_view
}
