//! `terrabake export`

mod mesh;
mod sets;

use std::path::PathBuf;

use anyhow::{Result, bail};
use terrabake::heightmap::MapOptions;

use crate::UsageError;
use crate::map_flags::MapFlags;

const EXAMPLES: &str = "Examples:
  terrabake export sets.tbi --output sets.json     also writes sets.bin
  terrabake export N42E001.hgt --max-error 5 --output pyrenees.glb
  terrabake export map.png --spacing 20 --height-scale 0.1 --max-error 1 --output map.glb";

/// Write index sets, or a terrain as one mesh, in a form that other programs read
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .tbi file; or a heightmap, several tiles of one grid, or a pack
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The file to write: .json for index sets, .glb for a mesh
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How far the mesh may pass above or below any sample, in world units
    #[arg(long, value_name = "E", value_parser = mesh::parse_max_error, allow_hyphen_values = true)]
    max_error: Option<f64>,
    #[command(flatten)]
    map: MapFlags,
}

pub fn run(args: Args) -> Result<()> {
    let (extension, options) = (args.output.extension().unwrap_or_default().to_ascii_lowercase(), args.map.options());
    match (extension.to_str(), args.inputs.as_slice(), args.max_error) {
        (Some("json"), [input], None) if options == MapOptions::default() => sets::export(input, &args.output),
        (Some("glb"), maps, Some(max_error)) => mesh::export(maps, &options, max_error, &args.output),
        (Some("glb"), _, None) => bail!(UsageError("a mesh needs --max-error E, in world units".into())),
        _ => bail!(UsageError(
            "export takes one .tbi file and --output FILE.json, or a map, --max-error E and --output FILE.glb".into()
        )),
    }
}
