//! The program, run as a user would.

#![cfg(feature = "cli")]

mod bake;
mod help;
mod mesh;
mod sandbox;
