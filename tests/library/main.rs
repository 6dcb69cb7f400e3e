//! The library, without OpenGL.

mod set_file;
