//! The command line: one file per command, and the helpers that they share.

mod input;
#[cfg(unix)]
mod interrupt;
mod output;
mod progress;
mod sheet;

mod check;
mod compare;
mod compile;
mod completions;
mod diff;
mod eval;
mod explain;
mod init;
mod predict;
mod report;
mod schema;
mod show;
mod train;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;

use crate::support::error::Result;
use crate::support::threads;

/// Trains and prunes a decision tree from a TOML spec and compiles it to branch-only Rust.
#[derive(Parser)]
#[command(name = "treespec", version, after_help = EXAMPLE)]
pub(super) struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use; results do not depend on it [default: one per core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<NonZeroUsize>,
}

const EXAMPLE: &str = "\
Example:
  treespec init birds.csv --target species > birds.toml
  treespec train birds.toml
  treespec compile birds.toml -o src/birds.rs";

// Each command's help is the doc comment on its `Args`.
#[derive(clap::Subcommand)]
enum Command {
    Init(init::Args),
    Check(check::Args),
    Train(train::Args),
    Compile(compile::Args),
    Predict(predict::Args),
    Eval(eval::Args),
    Explain(explain::Args),
    Show(show::Args),
    Compare(compare::Args),
    Diff(diff::Args),
    Report(report::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Self::Init(args) => init::run(args),
            Self::Check(args) => check::run(args),
            Self::Train(args) => train::run(args),
            Self::Compile(args) => compile::run(args),
            Self::Predict(args) => predict::run(args),
            Self::Eval(args) => eval::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Show(args) => show::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Report(args) => report::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}

/// Runs the command that the process's arguments name. The status is 1 for a fault in the input or
/// a failed check, and 2 for a wrong call.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    #[cfg(unix)]
    interrupt::discard_drafts_on_signal();
    match threads::scoped(cli.threads, || cli.command.run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::report(error.diagnostics());
            ExitCode::FAILURE
        }
    }
}
