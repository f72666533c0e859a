//! Charts of a model's answers on labelled rows: the ROC, precision-recall and reliability curves
//! for two classes, and predicted against actual for numbers.

use askama::Template;

use super::plot::{Axis, Tick, from_top};
use crate::data::{Dataset, Truth};
use crate::eval::metrics::{Ranking, ScoreGroup, equal_bins, ranked_class};
use crate::model::{Model, printable};
use crate::predict::{Answers, Batch};
use crate::view::number::{count, short};

const RELIABILITY_BINS: usize = 10;
const MOST_DOTS: usize = 1_000;
/// A line is thinned to points at least this far apart, in percent of the chart.
const LEAST_SPACING: f64 = 0.4;

/// Rows with their targets.
pub(crate) struct ChartRows<'a> {
    /// Such as "the test set".
    pub source: &'a str,
    pub data: &'a Dataset,
}

#[derive(Template)]
#[template(path = "report/chart.html")]
pub(super) struct Chart {
    title: String,
    across: &'static str,
    up: &'static str,
    across_ticks: Vec<Tick>,
    up_ticks: Vec<Tick>,
    /// SVG paths, in percent from the top left.
    guide: String,
    line: String,
    dots: String,
    ring: Option<[f64; 2]>,
    caption: String,
}

/// What a chart shows, in the units of its one scale, which both axes share.
#[derive(Default)]
struct Series {
    /// A dashed line to compare with.
    guide: [[f64; 2]; 2],
    line: Vec<[f64; 2]>,
    dots: Vec<[f64; 2]>,
    ring: Option<[f64; 2]>,
}

/// None for more than two classes, or if the rows lack one of two.
pub(super) fn charts(model: &Model, rows: &ChartRows) -> Vec<Chart> {
    let answers = Batch::new(&model.schema, &model.predictor).dataset(rows.data);
    if model.schema.classes().is_none() {
        return vec![predicted_against_actual(&answers.outputs, rows)];
    }
    Curves::new(model, &answers, rows).map_or_else(Vec::new, |curves| {
        vec![curves.roc(), curves.precision_recall(), curves.reliability()]
    })
}

fn predicted_against_actual(predicted: &[f64], rows: &ChartRows) -> Chart {
    let pairs =
        rows.data.targets.iter().zip(predicted).map(|(&actual, &predicted)| [actual, predicted]);
    let dots: Vec<_> = pairs.step_by(predicted.len().div_ceil(MOST_DOTS).max(1)).collect();
    let values = || dots.iter().flatten().copied();
    let guide = [f64::min, f64::max].map(|extreme| [values().reduce(extreme).unwrap_or(0.0); 2]);
    let caption = format!(
        "{} of {} rows in {}. A perfect model's lie on the dashed line.",
        count(dots.len() as f64),
        count(predicted.len() as f64),
        rows.source
    );
    let series = Series { guide, dots, ..Series::default() };
    Chart::new("Predicted against actual".into(), ["actual", "predicted"], &series, caption)
}

/// Rows of two classes, ranked by the model.
struct Curves<'a> {
    source: &'a str,
    label: String,
    ranking: Ranking,
    all: ScoreGroup,
    /// The rows for which the model answers the positive class.
    flagged: ScoreGroup,
    threshold: Option<f64>,
}

impl<'a> Curves<'a> {
    fn new(model: &Model, answers: &Answers, rows: &ChartRows<'a>) -> Option<Self> {
        let (data, decision) = (rows.data, model.predictor.decision.as_ref());
        let positive = ranked_class(data, decision.map(|decision| decision.positive))?;
        let known = (0..data.len()).filter(|&row| data.truth(row) != Truth::UnseenClass);
        let of_row = |row: usize| {
            let is_positive = data.truth(row) == Truth::Class(positive);
            ScoreGroup::of_row(answers.outputs[2 * row + positive], is_positive, data.weight(row))
        };
        let ranking = Ranking::new(known.clone().map(of_row).collect());
        let flagged = known.filter(|&row| answers.classes[row] == positive).map(of_row);
        Some(Self {
            source: rows.source,
            label: printable(&model.schema.classes()?[positive]).into(),
            all: ranking.total()?,
            ranking,
            flagged: flagged.fold(ScoreGroup::default(), ScoreGroup::merged),
            threshold: decision.and_then(|decision| decision.threshold),
        })
    }

    fn roc(&self) -> Chart {
        let point = |above: ScoreGroup| [above.negatives / self.all.negatives, self.recall(above)];
        let series = Series {
            guide: [[0.0; 2], [1.0; 2]],
            line: [[0.0; 2]].into_iter().chain(self.ranking.cumulative().map(point)).collect(),
            ring: Some(point(self.flagged)),
            ..Series::default()
        };
        let caption = self.caption("AUC", self.ranking.auc(), "Dashed: a constant.", true);
        Chart::new(
            format!("ROC curve of {}", self.label),
            ["false positive rate", "recall"],
            &series,
            caption,
        )
    }

    /// In steps, so that the area under it is the average precision.
    fn precision_recall(&self) -> Chart {
        let step = |(tied, above): (&ScoreGroup, ScoreGroup)| {
            let end = self.recall(above);
            [[end - self.recall(*tied), above.rate()], [end, above.rate()]]
        };
        let steps = self.ranking.groups().iter().zip(self.ranking.cumulative());
        let series = Series {
            guide: [[0.0, self.all.rate()], [1.0, self.all.rate()]],
            line: steps.filter(|(tied, _)| tied.positives > 0.0).flat_map(step).collect(),
            ring: (self.flagged.weight() > 0.0)
                .then(|| [self.recall(self.flagged), self.flagged.rate()]),
            ..Series::default()
        };
        let area = self.ranking.average_precision();
        let caption =
            self.caption("Average precision", area, "Dashed: a constant.", series.ring.is_some());
        Chart::new(
            format!("Precision-recall curve of {}", self.label),
            ["recall", "precision"],
            &series,
            caption,
        )
    }

    /// Bins of equal weight would leave all the likely rows of a rare class in one.
    fn reliability(&self) -> Chart {
        let expected = |group: &ScoreGroup| group.at_rate(group.probability);
        let all = self
            .ranking
            .groups()
            .iter()
            .map(expected)
            .fold(ScoreGroup::default(), ScoreGroup::merged);
        let size = |group: &ScoreGroup| expected(group).balanced_share(all);
        let bins =
            equal_bins(self.ranking.groups(), RELIABILITY_BINS, size).map(ScoreGroup::of_all);
        let line: Vec<_> = bins.map(|bin| [bin.probability, bin.rate()]).collect();
        let top = line.iter().flatten().copied().chain(self.threshold).fold(0.0, f64::max);
        let ring = self.threshold.map(|threshold| [threshold; 2]);
        let series = Series { guide: [[0.0; 2], [top; 2]], dots: line.clone(), line, ring };
        let error = self.ranking.calibration_error();
        let caption =
            self.caption("Calibration error", error, "Dashed: true probabilities.", ring.is_some());
        Chart::new(
            format!("Reliability curve of {}", self.label),
            ["mean probability", "observed rate"],
            &series,
            caption,
        )
    }

    fn recall(&self, rows: ScoreGroup) -> f64 {
        rows.positives / self.all.positives
    }

    fn caption(&self, name: &str, value: Option<f64>, guide: &str, has_ring: bool) -> String {
        let ring = match self.threshold {
            _ if !has_ring => String::new(),
            Some(threshold) => format!(" Ringed: the threshold, {}.", short(threshold)),
            None => " Ringed: the model's answers.".into(),
        };
        format!("{name} {} in {}. {guide}{ring}", value.map_or("-".into(), short), self.source)
    }
}

impl Chart {
    fn new(
        title: String,
        [across, up]: [&'static str; 2],
        series: &Series,
        caption: String,
    ) -> Self {
        let axis = Axis::linear(series.guide.into_iter().flatten());
        let place = |&[x, y]: &[f64; 2]| [axis.place(x), from_top(axis.place(y))];
        let path = |points: &[[f64; 2]]| {
            let mut places: Vec<_> = points.iter().map(place).collect();
            places.dedup_by(|a, b| (a[0] - b[0]).abs().max((a[1] - b[1]).abs()) < LEAST_SPACING);
            let commands = ['M'].into_iter().chain(std::iter::repeat('L')).zip(places);
            commands.map(|(command, [x, y])| format!("{command}{x} {y}")).collect()
        };
        Self {
            title,
            across,
            up,
            across_ticks: axis.ticks(0.0),
            up_ticks: axis.ticks_from_top(),
            guide: path(&series.guide),
            line: path(&series.line),
            dots: series.dots.iter().map(place).map(|[x, y]| format!("M{x} {y}h0")).collect(),
            ring: series.ring.as_ref().map(place),
            caption,
        }
    }
}
