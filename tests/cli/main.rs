//! The program, run as a user would.

#![cfg(feature = "cli")]

mod bake;
mod bench;
mod help;
mod info;
mod mesh;
mod pack;
mod sandbox;
