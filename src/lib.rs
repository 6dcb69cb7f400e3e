//! A terrain renderer that spends memory to save time.

pub mod atomic_file;
pub mod camera;
pub mod heightmap;
#[cfg(feature = "render")]
pub mod render;
pub mod sets;
