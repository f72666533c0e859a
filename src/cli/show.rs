//! `treespec show`.

use std::path::{Path, PathBuf};

use super::input::ModelArg;
use super::output;
use crate::job::Purpose;
use crate::model::{Labels, Model};
use crate::support::error::{Diagnostic, Result};
use crate::view::{self, Subject};

/// Prints or draws a tree
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec show birds.toml --format svg --depth 3 -o birds.svg")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// The form to show it in [default: as `-o` ends, or else text]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    part: Part,
    /// Lists every label of a long set, not only the first few
    #[arg(long)]
    all: bool,
    /// The file to write [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// Which tree to show, and how much of it.
#[derive(clap::Args)]
pub(super) struct Part {
    /// Folds away what lies deeper; the root is at depth 0
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// Which tree of an ensemble, counting from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    tree: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// An indented tree
    Text,
    /// A rule per leaf
    Rules,
    /// A decision table
    Table,
    /// Input for Graphviz
    Dot,
    /// A picture
    Svg,
}

pub(super) fn run(args: Args) -> Result<()> {
    let file = args.output.as_deref();
    let opened = args.model.open(Purpose::Use)?;
    let labels = if args.all { Labels::All } else { Labels::Few };
    let (subject, depth) = (args.part.of(&opened.model)?.with_labels(labels), args.part.depth);
    let width = view::screen::width().filter(|_| file.is_none());
    let format = args.format.unwrap_or_else(|| Format::for_file(file));
    let shown = match format {
        Format::Text => view::text::tree(subject, depth, width),
        Format::Rules => view::rules::list(subject, depth),
        Format::Table => view::decision_table(subject, depth, width)?,
        Format::Dot => view::dot(subject, depth),
        Format::Svg => view::svg(subject, depth),
    };
    if file.is_none() && !matches!(format, Format::Dot | Format::Svg) {
        return output::print_styled(&shown);
    }
    output::write(file, &opened.files, |out| {
        write!(out, "{}", anstream::adapter::strip_str(&shown))
    })
}

impl Part {
    pub fn of<'a>(&self, model: &'a Model) -> Result<Subject<'a>> {
        let trees = model.predictor.members.len();
        if self.tree < trees {
            return Ok(Subject::new(model, self.tree));
        }
        let remedy = match trees {
            ..=1 => "the model is not an ensemble: leave `--tree` out".into(),
            _ => format!("`--tree` counts from 0 to {}", trees - 1),
        };
        Err(Diagnostic::error(format!("there is no tree {}", self.tree)).help(remedy).into())
    }
}

impl Format {
    fn for_file(file: Option<&Path>) -> Self {
        let extension = file.and_then(Path::extension).unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("svg") => Self::Svg,
            Some("dot" | "gv") => Self::Dot,
            _ => Self::Text,
        }
    }
}
