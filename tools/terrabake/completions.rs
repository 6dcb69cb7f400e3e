//! `terrabake completions`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, output};

const EXAMPLES: &str = "Examples:
  terrabake completions bash > ~/.local/share/bash-completion/completions/terrabake
  terrabake completions fish > ~/.config/fish/completions/terrabake.fish
  source <(terrabake completions zsh)";

/// Print a script that teaches a shell to complete commands and flags
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generator panics if a write fails, so it gets a buffer in place of stdout.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "terrabake", &mut script);
    output::print(String::from_utf8(script)?.trim_end())
}
