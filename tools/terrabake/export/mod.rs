//! `terrabake export`

mod sets;

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::UsageError;

const EXAMPLES: &str = "Examples:
  terrabake export sets.tbi --output sets.json     also writes sets.bin";

/// Write index sets in a form that other engines read
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .tbi file
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The file to write; its extension picks the format
    #[arg(short, long, value_name = "FILE.json")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let extension = args.output.extension().unwrap_or_default().to_ascii_lowercase();
    match (extension.to_str(), args.inputs.as_slice()) {
        (Some("json"), [input]) => sets::export(input, &args.output),
        _ => bail!(UsageError("export takes one .tbi file and --output FILE.json".into())),
    }
}
