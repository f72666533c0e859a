//! `treespec init`.

use std::path::{Path, PathBuf};

use super::output;
use crate::data::{
    self, Dataset, Declared, DeclaredKind, Format, Input, Kind, Placed, Request, Survey, Task,
    toml_key, toml_string,
};
use crate::model::printable;
use crate::support::error::{Diagnostic, Result};
use crate::view::number::short;

/// With fewer rows, a test set says little and leaves too little to learn from.
const FEWEST_ROWS_TO_TEST: usize = 50;
const MOST_PINNED_LABELS: usize = 32;
const LINE_WIDTH: usize = 100;

/// Writes a commented starter spec for a data file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec init birds.csv --target species -o birds.toml")]
pub(super) struct Args {
    /// The CSV or Parquet file to learn from
    #[arg(value_name = "DATA")]
    data: PathBuf,
    /// The column to predict
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// Whether a target of numbers holds classes or quantities
    #[arg(long, value_parser = ["classification", "regression"])]
    task: Option<String>,
    /// Writes to this new file instead of the standard output
    #[arg(short, long, value_name = "SPEC")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(args: Args) -> Result<()> {
    let file = args.output.as_deref().filter(|file| !output::is_stdout(file));
    if let Some(file) = file.filter(|file| file.is_file()) {
        let message = format!("`{}` already exists", file.display());
        return Err(Diagnostic::error(message).help("delete it, or give `-o` another path").into());
    }
    let mut request = Request::new(Input::file(&args.data), Placed::nowhere(args.target.clone()));
    request.format = args.format.clone();
    let survey = data::survey(&request)?;
    let given = args
        .task
        .as_ref()
        .map(|task| if task == "regression" { Task::Regression } else { Task::Classification });
    request.task = given.or(survey.task).map(Placed::nowhere);
    request.ignore = survey.ignored.iter().map(|(name, _)| Placed::nowhere(name.clone())).collect();
    request.group = survey.group.clone().map(Placed::nowhere);
    let number = Declared { kind: Some(DeclaredKind::Number), missing: None };
    request.columns =
        survey.amounts.iter().map(|name| (Placed::nowhere(name.clone()), number.clone())).collect();
    let warnings: Vec<_> = survey.errors.iter().map(ignored).collect();
    output::report(&warnings);
    let loaded = data::load(&request)?;
    output::report(&loaded.warnings);

    let path = file.map_or_else(|| args.data.clone(), |file| relative_to(file, &args.data));
    let spec = [
        data_keys(&args, &path, &survey, &loaded.train),
        columns(&loaded.train),
        hints(&loaded.train),
    ]
    .join("\n");
    output::write(file, &loaded.files, |out| out.write_all(spec.as_bytes()))
}

fn ignored(fault: &Diagnostic) -> Diagnostic {
    Diagnostic::warning(fault.message()).at(fault.place().clone()).help(
        "the spec ignores this column: mend it or give it a type, then take it out of `ignore`",
    )
}

/// The path of `data` as seen from the folder of `spec`.
fn relative_to(spec: &Path, data: &Path) -> PathBuf {
    let Some(folder) = spec.parent().filter(|folder| !folder.as_os_str().is_empty()) else {
        return data.into();
    };
    let (Ok(folder), Ok(data)) = (folder.canonicalize(), data.canonicalize()) else {
        return data.into();
    };
    // Folders that share only the root are unlikely to move together.
    let is_near = folder.iter().take(2).eq(data.iter().take(2));
    pathdiff::diff_paths(&data, folder).filter(|_| is_near).unwrap_or(data)
}

fn data_keys(args: &Args, path: &Path, survey: &Survey, data: &Dataset) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let mut lines = vec![
        "# `treespec train` sums up the model of this spec, and `treespec compile` turns it into Rust.\n".into(),
        "[data]".into(),
        format!("path = {}  # relative to this file", toml_string(&path)),
        format!("target = {}", toml_string(&data.schema.target.name)),
    ];
    let task = data.schema.task().name();
    lines.push(match (&args.task, survey.task) {
        (None, Some(_)) => format!("task = \"{task}\"  # a guess: the target's few whole numbers could be classes or quantities"),
        _ => format!("task = \"{task}\""),
    });
    let Format { delimiter, decimal, encoding, header } = &args.format;
    let given = [
        ("delimiter", delimiter.map(String::from)),
        ("decimal", decimal.map(String::from)),
        ("encoding", encoding.clone()),
    ];
    lines.extend(
        given
            .iter()
            .filter_map(|(key, value)| Some(format!("{key} = {}", toml_string(value.as_ref()?)))),
    );
    lines.extend(header.iter().map(|names| list("header = ", names, "")));
    lines.extend(survey.group.iter().map(|name| {
        format!("group = {}  # the rows of each id stay together in hold-outs", toml_string(name))
    }));
    let off = if data.len() < FEWEST_ROWS_TO_TEST { "# " } else { "" };
    lines.push(format!(
        "{off}test = 0.2  # the share of rows that is only scored, never trained on"
    ));
    if survey.ignored.is_empty() {
        lines.push(list("features = ", data.schema.columns.iter().map(|column| &column.name), ""));
    } else {
        lines.push("ignore = [".into());
        lines.extend(
            survey.ignored.iter().map(|(name, reason)| {
                format!("    {},  # {}", toml_string(name), printable(reason))
            }),
        );
        lines.push("]".into());
    }
    lines.join("\n") + "\n"
}

fn columns(data: &Dataset) -> String {
    let mut text = "# With its labels listed, a category refuses any other in training, so the generated enums\n\
        # change only when this file does. A plain list, such as [\"low\", \"high\"], also orders them.\n\
        [data.columns]\n"
        .to_owned();
    let category = |name: &str, labels: &[String]| match labels.len() {
        ..=MOST_PINNED_LABELS => {
            list(&format!("{} = {{ labels = ", toml_key(name)), labels, " }\n")
        }
        count => format!("{} = \"category\"  # {count} labels\n", toml_key(name)),
    };
    // That key would give its type to every other column.
    for (column, values) in
        data.schema.columns.iter().zip(&data.columns).filter(|(column, _)| column.name != "*")
    {
        text += &match &column.kind {
            Kind::Category { levels, .. }
                if levels.len() > MOST_PINNED_LABELS
                    || data.schema.reading.pooled.contains(&column.name) =>
            {
                format!("{} = \"category\"  # too many labels to list\n", toml_key(&column.name))
            }
            Kind::Category { levels, .. } => category(&column.name, levels),
            _ => format!(
                "{} = \"number\"  # {}\n",
                toml_key(&column.name),
                super::check::range(values, short)
            ),
        };
    }
    let target = &data.schema.target;
    if data.schema.reading.currencies.contains_key(&target.name) {
        text += &format!("{} = \"number\"\n", toml_key(&target.name));
    }
    text.extend(
        target
            .classes
            .iter()
            .filter(|_| target.name != "*")
            .map(|classes| category(&target.name, classes)),
    );
    text
}

fn hints(data: &Dataset) -> String {
    let check = if data.schema.classes().is_some() { "accuracy >= 0.9" } else { "r2 >= 0.8" };
    let rows = if data.len() < FEWEST_ROWS_TO_TEST { "train" } else { "test" };
    format!(
        "# The tree grows fully, and is then pruned by cross-validation. To keep it small:\n\
         # [stop]\n\
         # max_depth = 4\n\n\
         # To fail the build when a retrained model is too weak:\n\
         # [require]\n\
         # checks = [\"{rows}.{check}\"]\n"
    )
}

/// A TOML array of strings, on one line if that is short enough.
fn list<'a>(before: &str, items: impl IntoIterator<Item = &'a String>, after: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| toml_string(item)).collect();
    let line = format!("{before}[{}]{after}", items.join(", "));
    if line.len() <= LINE_WIDTH {
        return line;
    }
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| line.len() + item.len() + 2 <= LINE_WIDTH) {
            Some(line) => *line += &format!(" {item},"),
            None => lines.push(format!("    {item},")),
        }
    }
    format!("{before}[\n{}\n]{after}", lines.join("\n"))
}
