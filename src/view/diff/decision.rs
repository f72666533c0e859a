//! A change in how probabilities become a class.

use serde::Serialize;

use crate::model::{Calibration, Model};
use crate::view::Grid;

#[derive(Serialize)]
pub(super) struct Change<'a> {
    old: Policy<'a>,
    new: Policy<'a>,
}

/// A model's `[decision]`. Every part is absent if it has none.
#[derive(PartialEq, Serialize)]
struct Policy<'a> {
    positive: Option<&'a str>,
    threshold: Option<f64>,
    calibration: Option<&'a Calibration>,
}

impl<'a> Policy<'a> {
    fn of(model: &'a Model) -> Self {
        let decision = model.predictor.decision.as_ref();
        let classes = model.schema.classes().unwrap_or_default();
        Self {
            positive: decision.map(|decision| classes[decision.positive].as_str()),
            threshold: decision.and_then(|decision| decision.threshold),
            calibration: decision.and_then(|decision| decision.calibration.as_ref()),
        }
    }
}

pub(super) fn change<'a>(old: &'a Model, new: &'a Model) -> Option<Change<'a>> {
    let (old, new) = (Policy::of(old), Policy::of(new));
    (old != new).then_some(Change { old, new })
}

impl Change<'_> {
    pub fn text(&self) -> String {
        let Self { old, new } = self;
        let threshold = |policy: &Policy| policy.threshold.map_or("-".into(), |at| at.to_string());
        let calibrated = match (old.calibration, new.calibration) {
            (Some(before), Some(now)) if before != now => ["yes", "yes, refitted"],
            (before, now) => [before, now].map(|map| if map.is_some() { "yes" } else { "no" }),
        };
        let mut grid = Grid::new(["", "old", "new"]).left(3);
        grid.row(["positive", old.positive.unwrap_or("-"), new.positive.unwrap_or("-")]);
        grid.row(["threshold".into(), threshold(old), threshold(new)]);
        grid.row(["calibrated", calibrated[0], calibrated[1]]);
        grid.to_string()
    }
}
