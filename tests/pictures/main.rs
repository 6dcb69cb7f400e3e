//! The library, with OpenGL.

#![cfg(feature = "render")]

mod embedding;
mod frames;
mod look;
#[path = "../support/mod.rs"]
mod support;
