//! A spec that was checked against its rows and, with `[import]`, against its model's file.

use std::sync::Arc;

use crate::data::Table;
use crate::import::{self, Imported};
use crate::job::{self, Purpose, Trained};
use crate::model::Model;
use crate::spec::{Job, Spec};
use crate::support::error::Result;
use crate::train::fit::Progress;

pub(crate) struct Checked {
    pub job: Job,
    /// The model of `[import]`, which takes the place of training.
    pub imported: Option<Model>,
}

impl Checked {
    /// `rows` stand in for `data.path`.
    pub fn new(spec: &Spec, rows: Option<Arc<Table>>) -> Result<Self> {
        let Some(plan) = &spec.import else {
            let job = rows.map_or_else(|| spec.check(), |rows| spec.check_table(rows))?;
            return Ok(Self { job, imported: None });
        };
        let Imported { mut model, warnings } = import::open_planned(plan)?;
        let mut job = spec.check_imported(&model.schema, rows)?;
        job.warnings.splice(..0, warnings);
        job.files.push(plan.path.value.clone());
        // ONNX saves no node statistics, so the spec's rows give those that SHAP values need.
        let rows: Vec<_> = std::iter::once(&job.train).chain(&job.test).collect();
        model.predictor.count_rows(&rows);
        Ok(Self { job, imported: Some(model) })
    }

    pub fn model(&self, purpose: Purpose, progress: &Progress) -> Result<Trained> {
        match &self.imported {
            Some(model) => job::finish(&self.job, model.clone()),
            None => job::train(&self.job, purpose, progress),
        }
    }
}
