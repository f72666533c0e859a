//! `treespec schema`.

use super::output;
use crate::spec::json_schema;
use crate::support::error::Result;

/// Prints the JSON Schema of a spec, with which editors complete and check it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec schema > treespec.schema.json\n  \
    then start a spec with the line  #:schema ./treespec.schema.json")]
pub(super) struct Args {}

pub(super) fn run(_args: Args) -> Result<()> {
    output::print_json(&json_schema())
}
