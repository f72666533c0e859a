//! `treespec completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, output};
use crate::support::error::Result;

/// Prints a script that completes treespec's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(treespec completions bash)")]
pub(super) struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub(super) fn run(args: Args) -> Result<()> {
    // `generate` panics if it cannot write, as it cannot to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "treespec", &mut script);
    output::print(|out| out.write_all(&script))
}
