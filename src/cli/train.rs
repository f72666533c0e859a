//! `treespec train`.

use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args) -> Result<()> {
    todo!()
}
