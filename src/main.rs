//! The `treespec` command.

fn main() -> std::process::ExitCode {
    treespec::cli::main()
}
