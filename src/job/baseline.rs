//! `[require] baseline`: the model that is shipped today, scored on this job's test rows.

use std::path::Path;

use crate::data::Schema;
use crate::eval::metrics::Scorer;
use crate::import::{self, ModelFormat};
use crate::model::{MetricSets, Metrics, Model, Predictor, file};
use crate::predict::{Answers, Batch};
use crate::spec::Job;
use crate::support::error::{Diagnostic, Result, Source, listed};

/// Fails before any training if the spec names a baseline that does not exist.
pub(super) fn expect_file(job: &Job) -> Result<(), Diagnostic> {
    let Some(path) = job.baseline.as_ref().filter(|path| !path.value.exists()) else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("there is no baseline `{}`", path.value.display()))
        .at(path.place.clone())
        .help("for the first one, leave out this key and its checks, and save the model with `treespec train -o`"))
}

/// It is scored by the costs and the positive class of `predictor`, which is to replace it.
pub(super) fn measure(job: &Job, predictor: &Predictor) -> Result<Option<Metrics>> {
    let Some(path) = &job.baseline else { return Ok(None) };
    let (test, source) = job
        .test
        .as_ref()
        .zip(job.test_source.as_ref())
        .expect("a spec with a baseline has test rows");
    let at_key = |mistake: Diagnostic| mistake.at(path.place.clone());
    let baseline = open(&path.value)?;
    let slots = matching_slots(&baseline.schema, &test.schema).map_err(at_key)?;
    // The baseline has its own columns and labels, so it reads the rows for itself.
    let columns = source.columns(&baseline.schema).map_err(|error| {
        let cause = error.diagnostics().first().map_or("", Diagnostic::message);
        at_key(Diagnostic::error(format!("the baseline cannot read the test rows: {cause}"))).help(
            "keep the columns that it reads in the data; `ignore` hides one from the new model",
        )
    })?;
    let Answers { outputs, classes } = Batch::new(&baseline.schema, &baseline.predictor)
        .cells(test.len(), |row, column| columns[column][row]);

    let mut scorer = Scorer::like(predictor, test);
    let mut output = vec![0.0; test.schema.width()];
    for (row, (own, class)) in outputs.chunks_exact(slots.len()).zip(classes).enumerate() {
        slots.iter().zip(own).for_each(|(&slot, &value)| output[slot] = value);
        scorer.add(row, &output, slots[class]);
    }
    Ok(Some(scorer.finish()))
}

/// A warning if the baseline does much better on these test rows than on its own, and about as well
/// as on its training rows. It then fails retrains that are no worse.
pub(super) fn seems_trained_on_test(job: &Job, sets: &MetricSets) -> Option<Diagnostic> {
    /// A loss above this share of the recorded one may be chance.
    const SUSPECT_SHARE: f64 = 0.8;
    let (path, now) = job.baseline.as_ref().zip(sets.baseline.as_ref())?;
    let recorded = open(&path.value).ok()?.record.metrics;
    let loss = |set: &Metrics| set.brier.or(set.rmse);
    let (now, train) = (loss(now)?, loss(&recorded.train)?);
    let unseen = loss(recorded.test.as_ref().or(recorded.oob.as_ref())?)?;
    (now < f64::midpoint(train, unseen).min(SUSPECT_SHARE * unseen)).then(|| {
        Diagnostic::warning("the baseline seems to have been trained on many of these test rows")
            .at(path.place.clone())
            .help("it scores far better on them than on its own held-out rows; a share in `data.test` draws other rows when the seed or the columns change")
            .help("compare on new rows, with `data.time` or a file as `data.test`")
    })
}

fn open(path: &Path) -> Result<Model> {
    if let Some(format) = ModelFormat::of_file(path) {
        return Ok(import::open(path, format)?.model);
    }
    let source = Source::read(path, "baseline", file::MAX_BYTES)?;
    file::from_json(&source.name, &source.text)
}

/// Where each of the baseline's outputs belongs among the new model's. Classes match by label.
fn matching_slots(baseline: &Schema, new: &Schema) -> Result<Vec<usize>, Diagnostic> {
    let (Some(old_labels), Some(new_labels)) = (baseline.classes(), new.classes()) else {
        let (old, new) = (baseline.task(), new.task());
        let mistake =
            format!("the baseline is for {}, and this spec is for {}", old.name(), new.name());
        return if old == new { Ok(vec![0]) } else { Err(Diagnostic::error(mistake)) };
    };
    let slot = |label: &String| {
        new_labels.iter().position(|known| known == label).ok_or_else(|| {
            let known = listed(new_labels.iter().map(String::as_str));
            Diagnostic::error(format!("the baseline answers `{label}`, but the classes are {known}"))
                .help("for another tool's model, name its classes under `[import]`, and save it with `train -o`")
        })
    };
    old_labels.iter().map(slot).collect()
}
