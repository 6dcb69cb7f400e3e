//! Camera paths, one pose a frame: made to suit a terrain, or read from a CSV file.

mod courses;
mod file;

pub use file::PathError;

use crate::camera::{Camera, CameraError};

/// Where an upright camera is and what it looks at, in world units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// The camera's position.
    pub eye: [f64; 3],
    /// A point in the middle of the picture.
    pub target: [f64; 3],
}

impl Pose {
    /// The camera that takes a picture of this size from here.
    pub fn camera(&self, viewport: [u32; 2]) -> Result<Camera, CameraError> {
        Camera::look_at(self.eye, self.target, viewport)
    }
}

/// A pose for each frame.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CameraPath {
    /// The poses, in order.
    pub poses: Vec<Pose>,
}

impl CameraPath {
    /// A camera for each frame.
    pub fn cameras(&self, viewport: [u32; 2]) -> Result<Vec<Camera>, CameraError> {
        self.poses.iter().map(|pose| pose.camera(viewport)).collect()
    }
}
