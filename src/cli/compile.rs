//! `treespec compile`.

use std::fs;
use std::path::{Path, PathBuf};

use super::input::ModelArg;
use super::output;
use crate::codegen;
use crate::job::Purpose;
use crate::support::error::{Diagnostic, Place, Result};

/// Writes a model as a Rust module that depends on nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec compile birds.toml -o src/birds.rs")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE.rs")]
    output: Option<PathBuf>,
    /// Writes nothing, and fails if the file is out of date
    #[arg(long, requires = "output")]
    check: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let opened = args.model.open(Purpose::Emit)?;
    let source = codegen::body(&opened.model)?;
    match args.output.as_deref() {
        Some(file) if args.check => check(file, &source),
        file => output::write(file, &opened.files, |out| out.write_all(source.as_bytes())),
    }
}

/// Compares lines, since a checkout may have changed their endings.
fn check(file: &Path, source: &str) -> Result<()> {
    let name = file.display().to_string();
    let problem = match fs::read_to_string(file) {
        Ok(found) if found.lines().eq(source.lines()) => return Ok(()),
        Ok(found) => {
            let equal = found.lines().zip(source.lines()).take_while(|(a, b)| a == b).count();
            Diagnostic::error(format!("`{name}` is out of date"))
                .at(Place::File(name.into(), Some(equal + 1)))
        }
        Err(cause) => Diagnostic::error(format!("cannot read `{name}`: {cause}")),
    };
    Err(problem.help("run the same command without `--check` to write it").into())
}
