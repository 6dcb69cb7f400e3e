//! The `terrabake` program.

fn main() {}
