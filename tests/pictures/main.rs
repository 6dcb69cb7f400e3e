//! The library, with OpenGL.

#![cfg(feature = "render")]

mod embedding;
#[path = "../support/mod.rs"]
mod support;
