//! Imported models give the answers that their own tools gave. tests/imports holds both.

mod damaged;
mod variants;

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{ModelFormat, open};
use crate::data::{Format, Input, stream_rows};
use crate::eval::explain::Explainer;
use crate::model::{Link, Model, file};
use crate::predict::Batch;
use crate::support::Float;

const CASES: &str = "tests/imports";

pub(crate) struct Case {
    name: String,
    pub model: Model,
    /// Each row's cells, the derived ones too.
    rows: Vec<Vec<f64>>,
    answers: Answers,
}

/// The tool's answers, one row's after another's.
#[derive(Deserialize)]
struct Answers {
    outputs: Vec<f64>,
    /// Before the link.
    scores: Option<Vec<f64>>,
    /// For each score, a value for each feature and then the base.
    shap: Option<Vec<f64>>,
}

/// The folder of each case that this build can read.
fn folders() -> Vec<PathBuf> {
    let root = std::env::var_os("TREESPEC_IMPORT_CASES").unwrap_or(CASES.into());
    let mut folders: Vec<_> = fs::read_dir(root).unwrap().map(|it| it.unwrap().path()).collect();
    folders.retain(|folder| folder.join("answers.json").exists());
    folders.retain(|folder| cfg!(feature = "onnx") || !folder.join("model.onnx").exists());
    folders.sort();
    assert!(folders.len() >= 13, "the cases are absent");
    folders
}

fn model_path(folder: &Path) -> PathBuf {
    let paths = ["json", "ubj", "txt", "onnx"].map(|end| folder.join("model").with_extension(end));
    paths.into_iter().find(|path| path.exists()).unwrap()
}

pub(crate) fn cases() -> Vec<Case> {
    folders().iter().map(|folder| Case::read(folder)).collect()
}

impl Case {
    fn read(folder: &Path) -> Self {
        let path = model_path(folder);
        let model = open(&path, ModelFormat::of_file(&path).unwrap()).unwrap().model;
        let (mut rows, width) = (Vec::new(), model.schema.columns.len());
        let input = Input::file(&folder.join("rows.csv"));
        stream_rows(&input, &model.schema, &model.columns_read(), Format::default(), |batch| {
            rows.extend((0..batch.len).map(|row| (0..width).map(batch.cells(row)).collect()));
            Ok(())
        })
        .unwrap();
        let answers = serde_json::from_slice(&fs::read(folder.join("answers.json")).unwrap());
        Self { name: folder.display().to_string(), model, rows, answers: answers.unwrap() }
    }

    /// The rows as a caller gives them.
    pub fn inputs(&self) -> Vec<Vec<f64>> {
        self.rows.iter().map(|row| row[..self.model.schema.inputs().len()].to_vec()).collect()
    }

    /// `tolerance` is for `f32` and for `f64`, as a share of the greatest value.
    fn assert_close(&self, ours: &[f64], theirs: &[f64], tolerance: [f64; 2]) {
        assert_eq!(ours.len(), theirs.len(), "{}", self.name);
        let greatest = theirs.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let slack = greatest * tolerance[usize::from(self.model.schema.float == Float::F64)];
        for (at, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
            assert!((ours - theirs).abs() <= slack, "{}, {at}: {ours}, not {theirs}", self.name);
        }
    }
}

#[test]
fn raw_scores_have_the_bits_of_the_tools() {
    for case in cases() {
        let Some(theirs) = &case.answers.scores else { continue };
        let mut raw = case.model.predictor.clone();
        (raw.link, raw.scale) = (Link::Identity, 1.0);
        let mut ours = vec![0.0; case.rows.len() * raw.base.len()];
        for (row, scores) in case.rows.iter().zip(ours.chunks_mut(raw.base.len())) {
            raw.predict(|column| row[column], scores);
        }
        case.assert_close(&ours, theirs, [0.0; 2]);
    }
}

#[test]
fn outputs_are_those_of_the_tools() {
    for case in cases() {
        let (inputs, theirs) = (case.inputs(), &case.answers.outputs);
        let mut ours =
            Batch::of(&case.model).inputs(inputs.len(), |row, id| inputs[row][id]).outputs;
        // XGBoost and LightGBM give only the second of two probabilities.
        if ours.len() == 2 * theirs.len() {
            ours = ours.into_iter().skip(1).step_by(2).collect();
        }
        let is_onnx = case.answers.scores.is_none();
        case.assert_close(&ours, theirs, [1e-6, if is_onnx { 1e-6 } else { 1e-14 }]);
    }
}

#[test]
fn shap_values_are_those_of_the_tools() {
    for case in cases() {
        let Case { model, rows, answers: Answers { shap: Some(theirs), .. }, .. } = &case else {
            continue;
        };
        let (explainer, features) = (Explainer::new(model), model.schema.inputs().len());
        let first = usize::from(model.predictor.link.boundary().is_some());
        let mut ours = Vec::new();
        for (row, class) in
            rows.iter().flat_map(|it| (first..model.schema.width()).map(move |k| (it, k)))
        {
            let mut values = explainer.explain(row, &[class]);
            // A column that stands in for a feature has that feature's value.
            for (column, value) in
                model.schema.columns[features..].iter().zip(values.split_off(features))
            {
                let formula = column.formula.as_ref().unwrap();
                values[(0..features).find(|&id| formula.reads(id)).unwrap()] += value;
            }
            ours.extend(values.into_iter().chain([explainer.base(class)]));
        }
        case.assert_close(&ours, theirs, [1e-5, 1e-12]);
    }
}

#[test]
fn an_imported_model_is_saved_and_read_back_whole() {
    for Case { name, model, .. } in cases() {
        assert!(file::from_json(&name, &file::to_json(&model)).unwrap() == model, "{name}");
    }
}

#[test]
fn no_statistic_is_invented() {
    for Case { name, model, .. } in cases() {
        let tree = &model.predictor.members[0].tree;
        assert_eq!(tree.has_rows(), name.contains("lightgbm_"), "{name}");
        assert_eq!(tree.has_weights(), !name.contains("onnx_"), "{name}");
        assert!(tree.nodes().iter().all(|node| node.stats.impurity == 0.0), "{name}");
        assert!(model.record.metrics.train.is_empty(), "{name}");
    }
}
