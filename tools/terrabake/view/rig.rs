//! The camera that the user steers: flying, orbiting or walking, and never under the ground.

use cgmath::{InnerSpace, MetricSpace, Point3, Vector3};
use terrabake::path::Pose;
use terrabake::terrain::Terrain;

/// Travel is summed in steps this short, in seconds, so that the frame rate does not change where it ends.
const STEP: f64 = 1.0 / 500.0;
const STEEPEST_PITCH: f64 = 89.5;
/// How far the eye may leave the map, in lengths of the map.
const LEASH: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gait {
    Fly,
    Orbit,
    Walk,
}

impl Gait {
    pub const ALL: [Self; 3] = [Self::Fly, Self::Orbit, Self::Walk];

    pub fn name(self) -> &'static str {
        ["fly", "orbit", "walk"][self as usize]
    }

    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}

#[derive(Clone, Debug)]
pub struct Rig {
    gait: Gait,
    eye: Point3<f64>,
    /// Degrees clockwise from north.
    heading: f64,
    /// Degrees above level.
    pitch: f64,
    /// The distance to the point that an orbit turns about.
    reach: f64,
}

impl Rig {
    pub fn flying_from(pose: Pose) -> Self {
        let ahead = Point3::from(pose.target) - Point3::from(pose.eye);
        let pitch = ahead.y.atan2(ahead.x.hypot(ahead.z)).to_degrees();
        let heading = ahead.x.atan2(-ahead.z).to_degrees();
        Self { gait: Gait::Fly, eye: pose.eye.into(), heading, pitch, reach: ahead.magnitude() }
    }

    pub fn pose(&self) -> Pose {
        Pose { eye: self.eye.into(), target: self.pivot().into() }
    }

    pub fn gait(&self) -> Gait {
        self.gait
    }

    pub fn heading(&self) -> f64 {
        self.heading.rem_euclid(360.0)
    }

    /// An orbit turns about the ground in the middle of the picture, and a walk from high above starts there.
    pub fn set_gait(&mut self, gait: Gait, terrain: &Terrain) {
        let seen = terrain.loaded().cast_ray(self.eye, self.forward());
        if gait == Gait::Walk && self.gait != Gait::Walk {
            let is_high = self.eye.distance(nearest_ground(terrain, self.eye)) > span(terrain) / 50.0;
            self.eye = seen.filter(|_| is_high).unwrap_or(self.eye);
            self.pitch = 0.0;
        }
        self.gait = gait;
        self.aim_at(seen, terrain);
        self.settle(terrain);
    }

    /// Moves the centre of the orbit along the view axis, to the depth of `point`.
    pub fn aim_at(&mut self, point: Option<Point3<f64>>, terrain: &Terrain) {
        self.reach = point.map_or(self.reach, |point| (point - self.eye).dot(self.forward())).max(eye_height(terrain));
    }

    pub fn turn(&mut self, degrees_right: f64, degrees_up: f64) {
        let pivot = self.pivot();
        self.heading += degrees_right;
        self.pitch = (self.pitch + degrees_up).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
        if self.gait == Gait::Orbit {
            self.eye = pivot - self.forward() * self.reach;
        }
    }

    /// Slides the eye across the picture, by fractions of the distance to the centre of the orbit.
    pub fn pan(&mut self, right: f64, up: f64) {
        self.eye += (self.right() * right + self.right().cross(self.forward()) * up) * self.reach;
    }

    /// Shrinks the distance to the ground along `ray` by `factor`, so that this point keeps its place in the picture.
    pub fn zoom(&mut self, ray: Vector3<f64>, factor: f64, terrain: &Terrain) {
        let point = terrain.loaded().cast_ray(self.eye, ray).unwrap_or(self.eye + ray * self.reach);
        self.eye = point + (self.eye - point) * factor;
        self.aim_at(Some(point), terrain);
    }

    /// Moves right, up and forward for so many `seconds` each, at `boost` times the speed that suits the height.
    pub fn travel(&mut self, seconds: Vector3<f64>, boost: f64, terrain: &Terrain) {
        let duration = seconds.x.abs().max(seconds.y.abs()).max(seconds.z.abs());
        let level = Vector3::unit_y().cross(self.right());
        let forward = if self.gait == Gait::Fly { self.forward() } else { level };
        let direction = self.right() * seconds.x + Vector3::unit_y() * seconds.y + forward * seconds.z;
        if direction.magnitude() == 0.0 {
            return;
        }
        let steps = (duration / STEP).ceil();
        let slowest = (5.0 * eye_height(terrain)).max(cell(terrain) / 2.0);
        for _ in 0..steps as u32 {
            let speed = slowest + 0.8 * self.eye.distance(nearest_ground(terrain, self.eye));
            self.eye += direction.normalize_to(speed * boost * duration / steps);
            self.settle(terrain);
        }
    }

    /// Keeps the eye's place in the landscape when all heights are multiplied by `factor`.
    pub fn follow_stretch(&mut self, factor: f64, terrain: &Terrain) {
        self.eye.y += nearest_ground(terrain, self.eye).y * (1.0 - 1.0 / factor);
    }

    /// Lifts the eye out of the ground, and stands a walker on it.
    pub fn settle(&mut self, terrain: &Terrain) {
        let ground = nearest_ground(terrain, self.eye);
        let standing = ground + Vector3::unit_y() * eye_height(terrain);
        if self.gait == Gait::Walk {
            self.eye = standing;
        }
        self.eye.y = self.eye.y.max(standing.y);
        let leash = LEASH * span(terrain);
        if self.eye.distance(ground) > leash {
            self.eye = ground + (self.eye - ground).normalize_to(leash);
        }
    }

    fn pivot(&self) -> Point3<f64> {
        self.eye + self.forward() * self.reach
    }

    fn forward(&self) -> Vector3<f64> {
        let ((east, north), (up, level)) = (self.heading.to_radians().sin_cos(), self.pitch.to_radians().sin_cos());
        Vector3::new(east * level, up, -north * level)
    }

    fn right(&self) -> Vector3<f64> {
        let (south, east) = self.heading.to_radians().sin_cos();
        Vector3::new(east, 0.0, south)
    }
}

/// The ground below `eye`, or the closest point of the map's edge.
fn nearest_ground(terrain: &Terrain, eye: Point3<f64>) -> Point3<f64> {
    let [width, depth] = terrain.extent();
    let (x, z) = (eye.x.clamp(0.0, width), eye.z.clamp(0.0, depth));
    Point3::new(x, terrain.loaded().height_at(x, z).unwrap_or(terrain.height_range()[0]), z)
}

/// A person's, if world units are metres and the map is not a miniature.
fn eye_height(terrain: &Terrain) -> f64 {
    (span(terrain) / 2000.0).min(2.0)
}

fn cell(terrain: &Terrain) -> f64 {
    let [east, south] = terrain.scale().spacing;
    east.min(south).min(span(terrain) / 100.0)
}

fn span(terrain: &Terrain) -> f64 {
    let ([width, depth], [low, high]) = (terrain.extent(), terrain.height_range());
    width.max(depth).max(high - low)
}

#[cfg(test)]
mod tests {
    use terrabake::builtin::small_terrain;

    use super::*;

    fn height_above_ground(rig: &Rig, terrain: &Terrain) -> f64 {
        rig.eye.y - terrain.loaded().height_at(rig.eye.x, rig.eye.z).unwrap()
    }

    #[test]
    fn the_frame_rate_does_not_change_where_a_flight_ends() {
        let terrain = small_terrain();
        let start = Rig::flying_from(Pose::overview(&terrain));
        let [slow, fast] = [4, 288].map(|frames| {
            let mut rig = start.clone();
            (0..frames).for_each(|_| rig.travel(Vector3::unit_z() * 2.0 / f64::from(frames), 1.0, &terrain));
            rig.eye
        });
        assert!(slow.distance(fast) < 0.001 * slow.distance(start.eye));
    }

    #[test]
    fn a_dive_ends_above_the_ground() {
        let terrain = small_terrain();
        let mut rig = Rig::flying_from(Pose { eye: [9000.0, 4000.0, 9000.0], target: [9000.0, 0.0, 8990.0] });
        rig.travel(Vector3::unit_z() * 30.0, 4.0, &terrain);
        assert!((height_above_ground(&rig, &terrain) - 2.0).abs() < 1e-6);
    }

    #[test]
    fn a_walker_follows_the_ground_and_stops_at_the_edge() {
        let terrain = small_terrain();
        let mut rig = Rig::flying_from(Pose::overview(&terrain));
        rig.set_gait(Gait::Walk, &terrain);
        for _ in 0..20 {
            rig.travel(Vector3::new(0.0, 1.0, 1.0), 20.0, &terrain);
            assert!((height_above_ground(&rig, &terrain) - 2.0).abs() < 1e-6);
        }
        assert_eq!(rig.eye.z, 0.0);
    }

    #[test]
    fn an_orbit_keeps_its_centre_and_zooms_towards_the_cursor() {
        let terrain = small_terrain();
        let mut rig = Rig::flying_from(Pose::overview(&terrain));
        rig.set_gait(Gait::Orbit, &terrain);
        let (eye, centre) = (rig.eye, rig.pivot());
        rig.turn(70.0, -20.0);
        assert!(rig.pivot().distance(centre) < 1e-6 && rig.eye.distance(eye) > 1000.0);

        let ray = rig.pose().camera([400, 300]).unwrap().ray_through([250.0, 180.0]);
        let (eye, point) = (rig.eye, terrain.loaded().cast_ray(rig.eye, ray).unwrap());
        rig.zoom(ray, 0.5, &terrain);
        assert!(rig.eye.distance(eye + (point - eye) / 2.0) < 1e-6);
    }
}
