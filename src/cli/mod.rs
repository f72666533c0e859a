//! The command line: one file per command.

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

/// Runs the command that the process's arguments name.
pub fn main() -> std::process::ExitCode {
    todo!()
}
