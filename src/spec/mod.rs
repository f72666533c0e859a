//! A spec and its data are checked into a [`Job`].
//!
//! The TOML becomes a [`syntax::document`], which is checked against the table of [`keys`]. Its `[data]`
//! becomes a [`request`] for rows, and the rest goes through [`review`]: once before the rows are
//! loaded, so that most mistakes cost no wait, and once after.

mod job;
#[cfg(feature = "cli")]
mod json_schema;
mod resolve;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use job::{Check, GridPoint, Job, Quantity, RowSet, Tune};
#[cfg(feature = "cli")]
pub(crate) use json_schema::json_schema;

use crate::data::{self, HeldOut, Input, Loaded, Placed, Request, Schema, Table};
use crate::plan::ImportPlan;
use crate::support::error::{Diagnostic, Error, Place, Result, Source};
use resolve::grid::Grid;
use resolve::review::{Review, review};
use resolve::{emit, import, request};
use syntax::document::Node;
use syntax::{keys, setting};

pub(crate) const MAX_BYTES: usize = 4 << 20;

/// Whether the spec that a model records, with its overrides, gives `key` a value.
#[cfg(feature = "cli")]
pub(crate) fn sets_key(text: &str, overrides: &[String], key: &str) -> bool {
    let Ok(mut root) = Node::parse(&Source::new("spec", text)) else { return false };
    let mut settings = overrides.iter().flat_map(|argument| setting::parse_override(argument));
    settings.all(|(path, value)| setting::set(&mut root, &path, value).is_ok())
        && root.get(key).is_some()
}

/// A spec in which nothing is wrong, as far as can be told without its data.
pub(crate) struct Spec {
    source: Source,
    overrides: Vec<String>,
    root: Node,
    grid: Grid,
    /// None if the rows are to come from memory.
    file: Option<Input>,
    /// None if an imported model has no rows to be scored on.
    request: Option<Request>,
    pub import: Option<ImportPlan>,
    baseline: Option<Placed<PathBuf>>,
    /// Whether a check reads the pruning set, which is then held out of training.
    scores_validation: bool,
}

impl Spec {
    /// Messages call the spec `name`, and its paths start from `base`.
    pub fn parse(text: &str, name: &str, base: &Path, overrides: &[String]) -> Result<Self> {
        Source::check_size(name, "spec", text.len(), MAX_BYTES)?;
        // Line ends are made alike, so that they never show in the model or the generated code.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let source = Source::new(name, &text);
        let mut root = Node::parse(&source)?;
        let (mut mistakes, mut pinned) = (Vec::new(), Vec::new());
        for argument in overrides {
            let applied = setting::parse_override(argument).and_then(|(path, value)| {
                setting::set(&mut root, &path, value).map(|()| pinned.push(path))
            });
            mistakes.extend(applied.err());
        }
        keys::SPEC.admit("", &mut root, &mut mistakes);
        let has_rows = !import::has_no_rows(&root);
        let mut request = has_rows.then(|| request::request(&root, base, &mut mistakes)).flatten();
        let import = import::plan(&root, base, request.as_ref(), &mut mistakes);
        let grid = Grid::read(&root, &pinned, &mut mistakes);
        let Review { task, plan, checks, .. } = review(&root, &grid, None, &mut mistakes);
        if import.is_some() {
            import::check_row_sets(&root, &checks, &mut mistakes);
        }
        emit::options(&root, name, None, &mut mistakes);
        refuse(mistakes)?;

        if let Some(request) = &mut request {
            request.task = task;
            grid.widen(request);
        }
        let file = root.get("data.path").and_then(|node| request::file(node, base));
        let (overrides, scores_validation) = (overrides.to_vec(), plan.scores_validation);
        let baseline = root.get("require.baseline");
        let baseline = baseline.and_then(|node| Some(node.placed(base.join(node.text()?))));
        Ok(Self {
            source,
            overrides,
            root,
            grid,
            file,
            request,
            import,
            baseline,
            scores_validation,
        })
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// What training depends on. Two specs that differ only in comments, layout, the order of their
    /// keys, their checks or `[emit]` have the same meaning.
    pub fn meaning(&self) -> impl Hash {
        let has_flash_budget = self.root.get("budget.flash").is_some();
        let is_used_in_training = |table: &str, key: &str| match (table, key) {
            ("emit", "form") => has_flash_budget,
            ("emit", _) | ("require", "checks") => false,
            _ => true,
        };
        let mut settings = BTreeMap::new();
        for table in self.root.entries() {
            let name = table.key.value.as_str();
            for (step, node) in table.node.items().iter().chain([&table.node]).enumerate() {
                let used =
                    node.entries().iter().filter(|it| is_used_in_training(name, &it.key.value));
                settings.extend(used.map(|it| ((name, step, &it.key.value), it.node.to_toml())));
            }
        }
        // `prune = []` has no keys, and yet differs from no `prune` at all.
        (settings, self.root.get("prune").is_some(), self.scores_validation)
    }

    /// The files that checking will read.
    pub fn data_files(&self) -> Vec<PathBuf> {
        let test = match self.request.as_ref().and_then(|request| request.test.as_ref()) {
            Some(HeldOut::Input(input)) => Some(input),
            _ => None,
        };
        let validation = self.request.as_ref().and_then(|request| request.validation.as_ref());
        let inputs = [self.file.as_ref(), validation, test];
        let models = self.import.iter().map(|import| &import.path).chain(&self.baseline);
        let models = models.map(|path| path.value.clone());
        inputs.into_iter().flatten().filter_map(Input::path).chain(models).collect()
    }

    /// Loads the rows of `data.path`, and checks the spec against them.
    pub fn check(&self) -> Result<Job> {
        let request = self.request_for(None)?;
        self.job(&request, data::load(&request)?)
    }

    /// Checks a spec that has no `data.path` against columns in memory.
    pub fn check_table(&self, rows: Arc<Table>) -> Result<Job> {
        let request = self.request_for(Some(rows))?;
        self.job(&request, data::load(&request)?)
    }

    /// Checks a spec with `[import]` against its model's columns, and loads any rows to score.
    pub fn check_imported(&self, schema: &Arc<Schema>, rows: Option<Arc<Table>>) -> Result<Job> {
        if !import::names_a_file(&self.root) && rows.is_none() {
            let target = self.root.placed(schema.target.name.clone());
            return self.job(
                &Request::new(Input::Table(Arc::default()), target),
                import::rows(None, schema)?,
            );
        }
        let request = self.request_for(rows)?;
        self.job(&request, import::rows(Some(&request), schema)?)
    }

    fn request_for(&self, rows: Option<Arc<Table>>) -> Result<Request, Diagnostic> {
        let data = self.root.get("data").unwrap_or(&self.root);
        let input = match (rows, self.root.get("data.path")) {
            (Some(_), Some(path)) => {
                return Err(path
                    .error("`path` is not used, since the rows are in memory")
                    .help("remove it"));
            }
            (Some(rows), None) => Input::Table(rows),
            (None, _) => self.file.clone().ok_or_else(|| {
                data.error("`[data]` needs a `path`")
                    .help("name the CSV file, as in `path = \"rows.csv\"`")
            })?,
        };
        let request =
            self.request.clone().ok_or_else(|| data.error("`[data]` needs a `target`"))?;
        Ok(Request { input, ..request })
    }

    fn job(&self, request: &Request, mut loaded: Loaded) -> Result<Job> {
        let mut mistakes = Vec::new();
        let review = review(&self.root, &self.grid, Some((request, &loaded.train)), &mut mistakes);
        let file_name =
            Path::new(&*self.source.name).file_name().unwrap_or_default().to_string_lossy();
        let stem = file_name.split('.').next().unwrap_or_default();
        let emit = emit::options(&self.root, stem, Some(&loaded.train.schema), &mut mistakes);
        refuse(mistakes)?;
        loaded.warnings.extend(self.grid.axes.iter().filter_map(|axis| {
            let replaced = self.root.get(&axis.name)?;
            let warning = Diagnostic::warning(format!("`[tune]` replaces this `{}`", axis.name));
            Some(warning.at(replaced.place.clone()).help("remove it, or add it to the grid's list"))
        }));
        if review.tune.is_some() || review.plan.uses_held_out_rows() {
            loaded.warnings.extend(resolve::outliers::warning(&loaded.train));
        }
        Ok(Job {
            spec_text: self.text().to_owned(),
            overrides: self.overrides.clone(),
            plan: review.plan,
            tune: review.tune,
            budget: review.budget,
            decision: review.decision,
            checks: review.checks,
            baseline: self.baseline.clone(),
            emit,
            train: loaded.train,
            validation: loaded.validation,
            test: loaded.test,
            test_source: loaded.test_source,
            unseen: loaded.unseen,
            dropped: loaded.dropped,
            warnings: loaded.warnings,
            files: loaded.files,
        })
    }
}

/// Fails with the first screens of `mistakes`, in the order of their lines.
fn refuse(mut mistakes: Vec<Diagnostic>) -> Result<()> {
    const MOST_SHOWN: usize = 20;
    let position = |mistake: &Diagnostic| match mistake.place() {
        Place::Text(source, span) => (&*source.name == setting::SOURCE_NAME, span.start),
        _ => (false, 0),
    };
    // Each value of a tuned key may have found the same fault in it.
    let mut seen = BTreeSet::new();
    mistakes.retain(|mistake| seen.insert((position(mistake), mistake.message().to_owned())));
    mistakes.sort_by_key(|mistake| match position(mistake) {
        (true, _) => usize::MAX,
        (false, start) => start,
    });
    if mistakes.len() > MOST_SHOWN + 1 {
        let hidden = mistakes.drain(MOST_SHOWN..).len();
        mistakes.push(Diagnostic::error(format!("{hidden} more mistakes are not shown")));
    }
    Error::unless_empty(mistakes)
}
