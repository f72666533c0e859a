//! `treespec compile`.

use std::fs;
use std::path::{Path, PathBuf};

use super::input::ModelArg;
use super::output;
use crate::codegen::{self, sql::Dialect};
use crate::job::Purpose;
use crate::plan::EmitOptions;
use crate::support::error::{Diagnostic, Place, Result};

/// Writes a model as a Rust module, a C header or a SQL query, none of which depends on anything
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The language to write [default: as `-o` ends, or else rust]
    #[arg(long)]
    language: Option<Language>,
    /// For SQL, the engine that will run it
    #[arg(long)]
    dialect: Option<Dialect>,
    /// For SQL, the table or view to score, such as `birds` or `survey.birds`
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Writes nothing, and fails if the file is out of date
    #[arg(long, requires = "output")]
    check: bool,
}

const EXAMPLES: &str = "\
Examples:
  treespec compile birds.toml -o src/birds.rs
  treespec compile birds.toml -o birds.h
  treespec compile birds.toml -o birds.sql --dialect duckdb --table birds";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Rust,
    C,
    Sql,
}

/// A language, with what it needs to know.
#[derive(Clone, Copy)]
enum Target<'a> {
    Rust,
    C,
    Sql(Dialect, &'a str),
}

pub(super) fn run(args: Args) -> Result<()> {
    let target = args.target()?;
    let opened = args.model.open(Purpose::Emit)?;
    let source = match target {
        Target::Rust => codegen::body(&opened.model)?,
        Target::C => codegen::c::header(&opened.model)?,
        Target::Sql(dialect, table) => codegen::sql::select(&opened.model, dialect, table)?,
    };
    if !matches!(target, Target::Rust) {
        output::report(&only_in_rust(&opened.model.emit));
    }
    match args.output.as_deref() {
        Some(file) if args.check => check(file, &source),
        file => output::write(file, &opened.files, |out| out.write_all(source.as_bytes())),
    }
}

impl Args {
    fn target(&self) -> Result<Target<'_>> {
        let extension = self.output.as_deref().and_then(Path::extension).unwrap_or_default();
        let of_file = match extension.to_ascii_lowercase().to_str() {
            Some("h" | "hh" | "hpp" | "c") => Language::C,
            Some("sql") => Language::Sql,
            _ => Language::Rust,
        };
        let mistake = match (self.language.unwrap_or(of_file), self.dialect, self.table.as_deref())
        {
            (Language::Rust, None, None) => return Ok(Target::Rust),
            (Language::C, None, None) => return Ok(Target::C),
            (Language::Sql, Some(dialect), Some(table)) => return Ok(Target::Sql(dialect, table)),
            (Language::Sql, None, _) => Diagnostic::error("SQL needs `--dialect`")
                .help("name the engine: `duckdb`, `postgres`, `sqlite` or `spark`"),
            (Language::Sql, _, None) => Diagnostic::error("SQL needs `--table`")
                .help("name the table or view whose rows the query scores"),
            _ => Diagnostic::error("`--dialect` and `--table` are only for SQL")
                .help("add `--language sql`, or leave them out"),
        };
        Err(mistake.into())
    }
}

/// These are not errors, since one spec or model file may be compiled to several languages.
fn only_in_rust(emit: &EmitOptions) -> Vec<Diagnostic> {
    let keys = [("serde", emit.serde), ("contributions", emit.contributions)]
        .into_iter()
        .filter(|(_, is_set)| *is_set);
    keys.map(|(key, _)| Diagnostic::warning(format!("`emit.{key}` applies only to Rust"))).collect()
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
