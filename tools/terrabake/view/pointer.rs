//! What the mouse does over the landscape.

use cgmath::Point3;
use egui::{CursorIcon, PointerButton, Pos2, Sense};
use terrabake::terrain::Terrain;

use super::rig::{Gait, Rig};

const DEGREES_PER_POINT: f64 = 0.2;
/// A notch of the wheel is 40 points, and takes a fifth off the distance.
const ZOOM_PER_POINT: f64 = 0.0056;

/// Steers the camera, and gives the ground under the cursor.
pub fn steer(window: &egui::Context, rig: &mut Rig, terrain: &Terrain, viewport: [u32; 2]) -> Option<Point3<f64>> {
    let background = egui::CentralPanel::default().frame(egui::Frame::NONE);
    let mouse = background.show(window, |ui| ui.allocate_rect(ui.max_rect(), Sense::DRAG)).inner;
    let camera = rig.pose().camera(viewport).ok()?;
    let pixels_per_point = f64::from(window.pixels_per_point());
    let ray =
        |cursor: Pos2| camera.ray_through([cursor.x, cursor.y].map(|points| f64::from(points) * pixels_per_point));
    let ground = mouse.hover_pos().and_then(|cursor| terrain.loaded().cast_ray(camera.eye(), ray(cursor)));

    let [right, down] = <[f32; 2]>::from(mouse.drag_delta()).map(f64::from);
    if mouse.dragged_by(PointerButton::Primary) {
        rig.turn(right * DEGREES_PER_POINT, -down * DEGREES_PER_POINT);
    } else if mouse.dragged() {
        if mouse.drag_started() {
            rig.aim_at(ground, terrain);
        }
        let scale = pixels_per_point / camera.focal_pixels();
        rig.pan(-right * scale, down * scale);
    }
    if mouse.dragged() {
        window.set_cursor_icon(CursorIcon::Grabbing);
    }

    let wheel = f64::from(window.input(|input| input.smooth_scroll_delta.y));
    if let Some(cursor) = mouse.hover_pos().filter(|_| wheel != 0.0) {
        match rig.gait() {
            Gait::Walk => rig.travel(cgmath::Vector3::unit_z() * wheel / 100.0, 1.0, terrain),
            Gait::Fly | Gait::Orbit => rig.zoom(ray(cursor), (-wheel * ZOOM_PER_POINT).exp(), terrain),
        }
    }
    ground
}
