//! `terrabake view`

mod capture;
mod flight;
mod keys;
mod loader;
mod notices;
mod panel;
mod pointer;
mod rig;
mod sheets;
mod stage;
mod task;
mod timeline;
mod viewer;
mod watch;
mod window;

use anyhow::Result;
use terrabake::render::Mode;

use crate::scene_flags::SceneFlags;
use crate::values;

const EXAMPLES: &str = "Examples:
  terrabake view
  terrabake view N46E007.hgt
  terrabake view heights.png --spacing 160 --height-scale 0.1 --mode dynamic

In the window, H lists the keys.";

/// Fly over a map in a window
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where the indices come from at first [default: fitted for a pack, else baked]
    #[arg(long, value_name = "M", value_parser = values::mode())]
    mode: Option<Mode>,
    #[command(flatten)]
    scene: SceneFlags,
}

pub fn run(args: Args) -> Result<()> {
    window::run(args.scene, args.mode)
}
