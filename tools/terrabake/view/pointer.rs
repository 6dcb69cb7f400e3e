//! What the mouse does over the landscape.

use cgmath::{Point3, Vector3};
use egui::{CursorIcon, Event, Order, PointerButton, Pos2};
use terrabake::terrain::Terrain;

use super::rig::{Gait, Rig};

const DEGREES_PER_POINT: f64 = 0.2;
/// A notch of the wheel is 40 points, and takes a fifth off the distance.
const ZOOM_PER_POINT: f64 = 0.0056;
const WALKING_SECONDS_PER_POINT: f64 = 0.01;

#[derive(Default)]
pub struct Pointer {
    /// The button that went down over the landscape, and where the cursor last was.
    drag: Option<(PointerButton, Pos2)>,
}

impl Pointer {
    /// Steers the camera, and gives the ground under the cursor.
    pub fn steer(
        &mut self,
        window: &egui::Context,
        rig: &mut Rig,
        terrain: &Terrain,
        viewport: [u32; 2],
    ) -> Option<Point3<f64>> {
        let camera = rig.pose().camera(viewport).ok()?;
        let pixels_per_point = f64::from(window.pixels_per_point());
        let ray = |cursor: Pos2| camera.ray_through([cursor.x, cursor.y].map(|at| f64::from(at) * pixels_per_point));
        let ground_at = |cursor| terrain.loaded().cast_ray(camera.eye(), ray(cursor));
        let is_landscape = |cursor| window.layer_id_at(cursor).is_none_or(|layer| layer.order == Order::Background);

        // A frame's sum of motion would count what came before the press, so each event is taken by itself.
        for event in window.input(|input| input.events.clone()) {
            match (event, &mut self.drag) {
                (Event::PointerButton { pos, button, pressed: true, .. }, _) if is_landscape(pos) => {
                    self.drag = Some((button, pos));
                    if button != PointerButton::Primary {
                        rig.aim_at(ground_at(pos), terrain);
                    }
                }
                (Event::PointerButton { .. } | Event::WindowFocused(false), _) => self.drag = None,
                (Event::PointerMoved(cursor), Some((button, last))) => {
                    let [right, down] = <[f32; 2]>::from(cursor - std::mem::replace(last, cursor)).map(f64::from);
                    if *button == PointerButton::Primary {
                        rig.turn(right * DEGREES_PER_POINT, -down * DEGREES_PER_POINT);
                    } else {
                        let scale = pixels_per_point / camera.focal_pixels();
                        rig.pan(-right * scale, down * scale);
                    }
                }
                _ => {}
            }
        }
        // The release may have come while a comparison had the camera.
        self.drag.take_if(|(button, _)| !window.input(|input| input.pointer.button_down(*button)));
        if self.drag.is_some() {
            window.set_cursor_icon(CursorIcon::Grabbing);
        }

        let cursor = window.pointer_hover_pos().filter(|&cursor| is_landscape(cursor))?;
        let wheel = f64::from(window.input(|input| input.smooth_scroll_delta.y));
        match rig.gait() {
            _ if wheel == 0.0 => {}
            Gait::Walk => rig.travel(Vector3::unit_z() * wheel * WALKING_SECONDS_PER_POINT, 1.0, terrain),
            Gait::Fly | Gait::Orbit => rig.zoom(ray(cursor), (-wheel * ZOOM_PER_POINT).exp(), terrain),
        }
        ground_at(cursor)
    }
}
