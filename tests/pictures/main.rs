//! The library, with OpenGL.

#![cfg(feature = "render")]

mod embedding;
mod look;
mod frames;
#[path = "../support/mod.rs"]
mod support;
