//! A terrain renderer that spends memory to save time.

pub mod atomic_file;
mod binary;
pub mod builtin;
pub mod camera;
mod fit;
pub mod heightmap;
pub mod mesh;
pub mod path;
#[cfg(feature = "render")]
pub mod render;
pub mod select;
pub mod sets;
pub mod terrain;
