//! The library, without OpenGL.

mod selection;
mod set_file;
#[path = "../support/mod.rs"]
mod support;
