//! The library, without OpenGL.

mod arguments;
mod heightmap;
mod queries;
mod selection;
mod set_file;
#[path = "../support/mod.rs"]
mod support;
