//! What a caller can do with a trained model.

use std::path::Path;
use std::sync::Arc;

use super::{Evaluation, Explanations, Prediction, Predictions, Rows};
use crate::codegen;
use crate::data::{Format, Kind, read_labelled, stream_rows};
use crate::eval::explain::Explainer;
use crate::eval::metrics::measure;
use crate::frontend::load;
use crate::import::{self, ModelFormat};
use crate::model::{self, Importance, MetricSets, file};
use crate::predict::{Answers, Batch, Prepared};
use crate::support::atomic;
use crate::support::error::{Diagnostic, Error};

/// A tree or an ensemble, with all that is needed to predict, explain and generate code.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) inner: model::Model,
    prepared: Arc<Prepared>,
}

impl Model {
    pub(super) fn new(inner: model::Model) -> Self {
        Self { inner, prepared: Arc::default() }
    }

    fn batch(&self) -> Batch<'_> {
        Batch::of(&self.inner).sharing(&self.prepared)
    }
}

/// Saving and loading.
impl Model {
    /// Reads a model file, as written by [`save`](Self::save) or `treespec train -o`, or imports
    /// an XGBoost, LightGBM or ONNX file. A [`Spec`](crate::Spec) with `[import]` also gives the
    /// import's warnings.
    ///
    /// # Errors
    /// If the file is unreadable, damaged or from a newer version.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if let Some(format) = ModelFormat::of_file(path) {
            return Ok(Self::new(import::open(path, format)?.model));
        }
        file::from_json(&path.to_string_lossy(), &load::read_model(path)?).map(Self::new)
    }

    /// Reads the contents of any file that [`open`](Self::open) takes.
    ///
    /// # Errors
    /// If they are damaged, from a newer version, or of a model that cannot be imported.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let name = Path::new("model");
        match ModelFormat::of(name, bytes) {
            Some(format) => {
                Ok(Self::new(import::import(name, format, bytes, &Default::default())?.model))
            }
            None => Self::from_json(&String::from_utf8_lossy(bytes)),
        }
    }

    /// Reads the text of a model file.
    ///
    /// # Errors
    /// If it is damaged or from a newer version.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        file::from_json("model", text).map(Self::new)
    }

    /// Writes a model file, by convention `NAME.tree.json`.
    ///
    /// # Errors
    /// If it cannot be written. Any file that was there is then intact.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        atomic::write(path.as_ref(), |out| out.write_all(self.to_json().as_bytes()))
    }

    /// The text of a model file.
    pub fn to_json(&self) -> String {
        file::to_json(&self.inner)
    }

    /// The text of a Rust module file, as `treespec compile` writes it.
    ///
    /// ```
    /// let model = treespec::Spec::open("specs/penguins.toml")?.train()?.model;
    /// assert!(model.to_rust()?.contains("pub const fn predict("));
    /// # Ok::<(), treespec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the model is larger than `[emit] max_nodes`, or `[emit]` gives a name that Rust forbids.
    pub fn to_rust(&self) -> Result<String, Error> {
        codegen::body(&self.inner)
    }

    /// The text of a C99 header, as `treespec compile --language c` writes it.
    ///
    /// ```
    /// let model = treespec::Spec::open("specs/penguins.toml")?.train()?.model;
    /// assert!(model.to_c()?.contains("int penguins_predict_row(const double *x)"));
    /// # Ok::<(), treespec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the model is larger than `[emit] max_nodes`, or `[emit] rename` gives one name twice.
    #[cfg(feature = "c-and-sql")]
    pub fn to_c(&self) -> Result<String, Error> {
        codegen::c::header(&self.inner)
    }

    /// A `SELECT` that scores every row of `table`, as `treespec compile --language sql` writes it.
    ///
    /// ```
    /// let model = treespec::Spec::open("specs/penguins.toml")?.train()?.model;
    /// let sql = model.to_sql(treespec::Dialect::Postgres, "survey.birds")?;
    /// assert!(sql.contains(r#"FROM "survey"."birds""#));
    /// # Ok::<(), treespec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the model is larger than `[emit] max_nodes`, or the engine cannot take one of the names.
    #[cfg(feature = "c-and-sql")]
    pub fn to_sql(&self, dialect: crate::Dialect, table: &str) -> Result<String, Error> {
        codegen::sql::select(&self.inner, dialect, table)
    }
}

/// What the model takes, what it answers and how well it did.
impl Model {
    /// The names of the input columns, in the order that [`predict_row`](Self::predict_row) takes.
    pub fn features(&self) -> impl ExactSizeIterator<Item = &str> {
        self.inner.schema.inputs().iter().map(|column| column.name.as_str())
    }

    /// The labels of a categorical feature, each at the index that stands for it in a row.
    pub fn levels(&self, feature: &str) -> Option<&[String]> {
        match &self.inner.schema.inputs().iter().find(|column| column.name == feature)?.kind {
            Kind::Category { levels, .. } => Some(levels),
            _ => None,
        }
    }

    /// The labels that a classifier answers, in the order of its probabilities.
    pub fn classes(&self) -> Option<&[String]> {
        self.inner.schema.classes()
    }

    /// The number of leaves, in all trees.
    pub fn leaves(&self) -> usize {
        self.inner.predictor.leaf_count()
    }

    /// The depth of the deepest tree. A lone leaf has depth 0.
    pub fn depth(&self) -> usize {
        self.inner.predictor.depth()
    }

    /// What training measured, on the training rows and on any that the spec held out.
    pub fn metrics(&self) -> &MetricSets {
        &self.inner.record.metrics
    }

    /// How much each column matters.
    pub fn importance(&self) -> &[Importance] {
        &self.inner.record.importance
    }
}

/// Answering rows, with the same bits as the generated code.
impl Model {
    /// Answers one row, given in the order of [`features`](Self::features). A category is its index
    /// in [`levels`](Self::levels), a `bool` is 0 or 1, and NaN is a missing value.
    ///
    /// ```
    /// let model = treespec::Spec::open("specs/penguins.toml")?.train()?.model;
    /// assert_eq!(model.levels("island").unwrap()[1], "Dream");
    ///
    /// let bird = [1.0, 49.0, 18.9, 195.0, f64::NAN, 0.0];
    /// assert_eq!(model.predict_row(&bird)?.label(), Some("Chinstrap"));
    /// # Ok::<(), treespec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the row's length is not the number of features.
    pub fn predict_row(&self, row: &[f64]) -> Result<Prediction<'_>, Error> {
        self.expect_widths([row.len()].into_iter())?;
        let mut cells = Vec::with_capacity(self.inner.schema.columns.len());
        self.inner.schema.complete_row(row, &mut cells);
        let mut output = vec![0.0; self.inner.schema.width()];
        let class = self.inner.predictor.predict(|column| cells[column], &mut output);
        Ok(Prediction::new(&self.inner.schema, class, output))
    }

    /// Answers many rows of the kind that [`predict_row`](Self::predict_row) takes, in parallel.
    ///
    /// # Errors
    /// If a row's length is not the number of features.
    pub fn predict_rows(&self, rows: &[impl AsRef<[f64]> + Sync]) -> Result<Predictions, Error> {
        self.expect_widths(rows.iter().map(|row| row.as_ref().len()))?;
        let answers = self.batch().inputs(rows.len(), |row, column| rows[row].as_ref()[column]);
        Ok(Predictions { schema: Arc::clone(&self.inner.schema), answers, warnings: Vec::new() })
    }

    /// Answers every row of a [`Table`](crate::Table) or a CSV file.
    ///
    /// ```
    /// let model = treespec::Spec::open("specs/penguins.toml")?.train()?.model;
    /// let predictions = model.predict("specs/data/penguins.csv")?;
    /// let gentoos = predictions.iter().filter(|row| row.label() == Some("Gentoo")).count();
    /// assert!((110..140).contains(&gentoos));
    /// # Ok::<(), treespec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a column is absent, or a cell is not of its column's type.
    pub fn predict(&self, rows: impl Into<Rows>) -> Result<Predictions, Error> {
        let batch = self.batch();
        let mut answers = Answers { outputs: Vec::new(), classes: Vec::new() };
        let warnings = stream_rows(
            &rows.into().0,
            &self.inner.schema,
            &self.inner.columns_read(),
            Format::default(),
            |rows| {
                let more = batch.cells(rows.len, |row, column| rows.columns[column][row]);
                answers.outputs.extend(more.outputs);
                answers.classes.extend(more.classes);
                Ok(())
            },
        )?;
        Ok(Predictions { schema: Arc::clone(&self.inner.schema), answers, warnings })
    }

    /// Scores the model on rows that include the target column.
    ///
    /// ```
    /// let model = treespec::Spec::open("specs/penguins.toml")?.train()?.model;
    /// let metrics = model.evaluate("specs/data/penguins.csv")?.metrics;
    /// assert!(metrics.rows == 344 && metrics.accuracy > Some(0.9));
    /// # Ok::<(), treespec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a column is absent, or a cell is not of its column's type.
    pub fn evaluate(&self, rows: impl Into<Rows>) -> Result<Evaluation, Error> {
        let labelled = read_labelled(
            &rows.into().0,
            &self.inner.schema,
            &self.inner.columns_read(),
            Format::default(),
        )?;
        let metrics = measure(&self.batch(), &labelled.data);
        Ok(Evaluation { metrics, warnings: labelled.warnings })
    }

    /// Splits each row's output among its columns, as `treespec explain` does.
    ///
    /// A classifier explains `class`, or else the class that it gives each row. Gradient boosting
    /// explains the score, before it becomes a probability.
    ///
    /// ```
    /// let model = treespec::Spec::open("specs/penguins.toml")?.train()?.model;
    /// let shap = model.explain("specs/data/penguins.csv", Some("Adelie"))?;
    /// let probability = model.predict("specs/data/penguins.csv")?.outputs()[0];
    /// let explained = shap.bases[0] + shap.values[0].iter().sum::<f64>();
    /// assert!((explained - probability).abs() < 1e-9);
    /// # Ok::<(), treespec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the model has no such class, a column is absent, or a cell is not of its column's type.
    pub fn explain(
        &self,
        rows: impl Into<Rows>,
        class: Option<&str>,
    ) -> Result<Explanations, Error> {
        let class = class.map(|label| self.class_index(label)).transpose()?;
        self.inner.predictor.expect_weights()?;
        let explainer = Explainer::new(&self.inner);
        let batch = self.batch();
        let columns: Vec<_> =
            self.inner.schema.columns.iter().map(|column| column.name.clone()).collect();
        let (mut bases, mut values) = (Vec::new(), Vec::new());
        let warnings = stream_rows(
            &rows.into().0,
            &self.inner.schema,
            &self.inner.columns_read(),
            Format::default(),
            |rows| {
                let classes = match class {
                    Some(class) => vec![class; rows.len],
                    None => batch.cells(rows.len, |row, column| rows.columns[column][row]).classes,
                };
                let cells: Vec<_> =
                    (0..rows.len).flat_map(|row| (0..columns.len()).map(rows.cells(row))).collect();
                bases.extend(classes.iter().map(|&class| explainer.base(class)));
                values.extend(
                    explainer.explain(&cells, &classes).chunks(columns.len()).map(Vec::from),
                );
                Ok(())
            },
        )?;
        Ok(Explanations { columns, bases, values, warnings })
    }

    fn class_index(&self, label: &str) -> Result<usize, Diagnostic> {
        let labels =
            self.classes().ok_or_else(|| Diagnostic::error("a regression has no classes"))?;
        crate::data::find_class(labels, label)
    }

    fn expect_widths(&self, mut widths: impl Iterator<Item = usize>) -> Result<(), Diagnostic> {
        let features = self.inner.schema.inputs().len();
        let Some(width) = widths.find(|&width| width != features) else { return Ok(()) };
        let message = format!("a row has {width} values, but the model has {features} features");
        Err(Diagnostic::error(message).help("`Model::features` lists them in order"))
    }
}
