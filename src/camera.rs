//! Where the terrain is seen from.

use cgmath::{Deg, InnerSpace, Point3, Rad, Vector3};

/// The largest picture, in pixels along a side.
pub const MAX_VIEWPORT_SIDE: u32 = 16384;

/// Why a camera cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CameraError {
    /// A coordinate is NaN, infinite or absurdly large.
    #[error("the eye and the target need finite coordinates below 1e15")]
    NotFinite,
    /// The eye and the target are one point.
    #[error("the camera looks at itself; move the target away from the eye")]
    LooksAtItself,
    /// A side of the picture is zero or too long.
    #[error("a picture of {0} x {1} pixels is not possible; each side must be from 1 to {MAX_VIEWPORT_SIDE}")]
    Viewport(u32, u32),
    /// The field of view is not between 1 and 170 degrees.
    #[error("the field of view must be from 1 to 170 degrees")]
    FieldOfView,
}

/// A pinhole camera in world units: x is east, y is up and z is south.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    eye: Point3<f64>,
    right: Vector3<f64>,
    up: Vector3<f64>,
    forward: Vector3<f64>,
    tan_half_fov: f64,
    viewport: [u32; 2],
}

impl Camera {
    /// An upright camera with a vertical field of view of 60 degrees. One that looks straight down has north on top.
    pub fn look_at(eye: [f64; 3], target: [f64; 3], viewport: [u32; 2]) -> Result<Self, CameraError> {
        if !eye.iter().chain(&target).all(|coordinate| coordinate.abs() < 1e15) {
            return Err(CameraError::NotFinite);
        }
        if !viewport.iter().all(|side| (1..=MAX_VIEWPORT_SIDE).contains(side)) {
            return Err(CameraError::Viewport(viewport[0], viewport[1]));
        }
        let forward = direction(Point3::from(target) - Point3::from(eye)).ok_or(CameraError::LooksAtItself)?;
        let right = direction(forward.cross(Vector3::unit_y())).unwrap_or(Vector3::unit_x());
        let tan_half_fov = 30f64.to_radians().tan();
        Ok(Self { eye: eye.into(), right, up: right.cross(forward), forward, tan_half_fov, viewport })
    }

    /// The same camera with another vertical field of view.
    pub fn with_field_of_view(self, degrees: f64) -> Result<Self, CameraError> {
        if !(1.0..=170.0).contains(&degrees) {
            return Err(CameraError::FieldOfView);
        }
        Ok(Self { tan_half_fov: (degrees / 2.0).to_radians().tan(), ..self })
    }

    /// The same camera, turned clockwise about its view axis.
    pub fn rolled(self, degrees: f64) -> Result<Self, CameraError> {
        if !degrees.is_finite() {
            return Err(CameraError::NotFinite);
        }
        let (sin, cos) = Rad::from(Deg(degrees)).0.sin_cos();
        Ok(Self { right: self.right * cos - self.up * sin, up: self.up * cos + self.right * sin, ..self })
    }

    /// The camera that sees what this one sees in a level mirror, but with left and right swapped. Its picture is
    /// `coarseness` times smaller, and may be a little wider than this one's.
    #[cfg(feature = "render")]
    pub(crate) fn mirrored(self, level: f64, coarseness: u32) -> Self {
        let flip = |axis: Vector3<f64>| Vector3::new(axis.x, -axis.y, axis.z);
        let eye = Point3::new(self.eye.x, 2.0 * level - self.eye.y, self.eye.z);
        let ([width, height], rows) = (self.viewport, self.viewport[1].div_ceil(coarseness));
        let viewport = [(width * rows).div_ceil(height), rows];
        Self { eye, right: -flip(self.right), up: flip(self.up), forward: flip(self.forward), viewport, ..self }
    }

    /// The position.
    pub fn eye(&self) -> Point3<f64> {
        self.eye
    }

    /// The unit vectors that point right, up and forward.
    pub fn axes(&self) -> [Vector3<f64>; 3] {
        [self.right, self.up, self.forward]
    }

    /// The picture's width and height in pixels.
    pub fn viewport(&self) -> [u32; 2] {
        self.viewport
    }

    /// Half of the picture's width and height, one world unit in front of the eye.
    pub fn half_extent(&self) -> [f64; 2] {
        [self.tan_half_fov * f64::from(self.viewport[0]) / f64::from(self.viewport[1]), self.tan_half_fov]
    }

    /// How many pixels a world unit covers, one world unit in front of the eye.
    pub fn focal_pixels(&self) -> f64 {
        f64::from(self.viewport[1]) / 2.0 / self.tan_half_fov
    }

    /// The direction of the ray through a point of the picture, in pixels from its top left corner.
    /// It advances one world unit along the view axis.
    pub fn ray_through(&self, pixel: [f64; 2]) -> Vector3<f64> {
        let [across, down] = [0, 1].map(|axis| pixel[axis] - f64::from(self.viewport[axis]) / 2.0);
        self.forward + (self.right * across - self.up * down) / self.focal_pixels()
    }
}

fn direction(vector: Vector3<f64>) -> Option<Vector3<f64>> {
    (vector.magnitude() > 1e-12).then(|| vector.normalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looking_straight_down_puts_north_on_top() {
        let [right, up, _] = Camera::look_at([5.0, 9.0, 5.0], [5.0, 0.0, 5.0], [4, 3]).unwrap().axes();
        assert_eq!((right, up), (Vector3::unit_x(), -Vector3::unit_z()));
    }

    #[test]
    fn impossible_cameras_are_refused() {
        assert_eq!(Camera::look_at([1.0; 3], [1.0; 3], [4, 3]), Err(CameraError::LooksAtItself));
        assert_eq!(Camera::look_at([f64::NAN; 3], [1.0; 3], [4, 3]), Err(CameraError::NotFinite));
        assert_eq!(Camera::look_at([0.0; 3], [1.0; 3], [0, 3]), Err(CameraError::Viewport(0, 3)));
    }
}
