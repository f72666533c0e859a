//! Results go to stdout or a file, and diagnostics to stderr.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use annotate_snippets::Renderer;

use crate::support::atomic;
use crate::support::error::{Diagnostic, Result};
use crate::view::screen;

/// Buffers what `fill` writes to stdout. A closed pipe is no error.
pub(super) fn print(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    finish(atomic::buffered(io::stdout().lock(), fill))
}

/// Prints text that has `anstyle` colours, which only a terminal gets. Lines keep to its width.
pub(super) fn print_styled(text: &str) -> Result<()> {
    let fitted = screen::width().map(|width| screen::fit(text, width));
    let text = fitted.as_deref().unwrap_or(text);
    finish(atomic::buffered(anstream::stdout().lock(), |out| out.write_all(text.as_bytes())))
}

pub(super) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

fn finish(printed: io::Result<()>) -> Result<()> {
    match printed {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write the output: {cause}")).into())
        }
        _ => Ok(()),
    }
}

/// Replaces the file that `-o` names, unless it is one of `inputs`. Without one, prints.
pub(super) fn write(
    file: Option<&Path>,
    inputs: &[PathBuf],
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    match file {
        Some(file) if !is_stdout(file) => {
            refuse_input(file, inputs)?;
            atomic::write(file, fill)
        }
        _ => print(fill),
    }
}

/// These may link to a file that the shell has open, which must not be replaced.
pub(super) fn is_stdout(file: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|name| file == Path::new(name))
}

pub(super) fn refuse_input(file: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Ok(target) = fs::canonicalize(file) else { return Ok(()) };
    if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)) {
        let message = format!("`{}` is an input, and would be overwritten", file.display());
        return Err(Diagnostic::error(message).help("give `-o` another path").into());
    }
    Ok(())
}

/// Prints warnings or errors to stderr.
pub(super) fn report(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        note(&format!("{}\n", diagnostic.render(&Renderer::styled())));
    }
}

/// Prints a line to stderr. If that fails, there is nowhere left to say so.
pub(super) fn note(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
