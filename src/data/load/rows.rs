//! The one loader of rows that have a target: training, validation, test and `eval` rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::formulas::RowFormula;
use crate::data::cells::text::quoted;
use crate::data::infer::{Converter, RowStatus, target, totals};
use crate::data::sampling::keys::canonical_order;
use crate::data::source::{ColumnRequest, InputReader, RawBatch, RawColumn, ReadAs, RowOrigin};
use crate::data::{Choice, Dataset, Schema};
use crate::support::Float;
use crate::support::error::{Diagnostic, Error, Result};

/// The columns to read, by the part that each plays.
pub(super) struct Parts<'a> {
    pub inputs: Vec<ColumnRequest<'a>>,
    pub target: TargetPart<'a>,
    /// The classes that are known before the rows are read.
    pub classes: &'a [String],
    pub filter: Option<(&'a RowFormula, Vec<ColumnRequest<'a>>)>,
    pub weight: Option<ColumnRequest<'a>>,
    pub frequency: Option<ColumnRequest<'a>>,
    pub group: Option<ColumnRequest<'a>>,
    pub time: Option<ColumnRequest<'a>>,
}

pub(super) enum TargetPart<'a> {
    Column(ColumnRequest<'a>),
    /// The formula, its inputs, and how to take its values.
    Derived(&'a RowFormula, Vec<ColumnRequest<'a>>, ColumnRequest<'a>),
    Costs(Vec<ColumnRequest<'a>>, Choice),
}

pub(super) enum RawTarget<'a> {
    Column(RawColumn<'a>),
    /// Each row's cheapest option. The costs are in [`RowFacts`].
    Cheapest(Vec<f64>),
}

/// Rows whose inputs and target have no types yet.
pub(super) struct RawRows<'a> {
    pub inputs: Vec<RawColumn<'a>>,
    pub target: RawTarget<'a>,
    pub group: Option<RawColumn<'a>>,
    pub time: Option<RawColumn<'a>>,
    /// The filter and the derived target, with the types that their inputs have here.
    pub filter: Option<RowFormula>,
    pub target_formula: Option<RowFormula>,
    pub currencies: BTreeMap<String, String>,
    pub facts: RowFacts,
}

/// Where each row was, whether it is used, and how much it counts.
pub(super) struct RowFacts {
    pub origin: RowOrigin,
    statuses: Vec<RowStatus>,
    weights: Option<Vec<f64>>,
    frequencies: Option<Vec<f64>>,
    costs: Option<Vec<f64>>,
    pub groups: Option<Vec<u64>>,
    /// With whether they are dates.
    pub times: Option<(Vec<f64>, bool)>,
}

/// How many rows of an input were left out, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dropped {
    pub filtered: usize,
    pub without_target: usize,
    pub zero_weight: usize,
}

impl<'a> Parts<'a> {
    /// Reads the rows, and decides which are dropped.
    pub fn read(self, reader: InputReader) -> Result<RawRows<'a>> {
        let targets = match &self.target {
            TargetPart::Column(request) => std::slice::from_ref(request),
            TargetPart::Derived(_, requests, _) | TargetPart::Costs(requests, _) => requests,
        };
        let filter_inputs = self.filter.as_ref().map_or(&[][..], |(_, requests)| requests);
        let optional = [self.weight, self.frequency, self.group, self.time];
        let mut requests = [&self.inputs, targets, filter_inputs].concat();
        requests.extend(optional.iter().flatten());
        let RawBatch { columns, len, origin } = reader.read_all(&requests)?;
        let currency = |raw: &RawColumn| Some((raw.name.to_owned(), raw.currency.clone()?));
        let currencies = columns.iter().filter_map(currency).collect();
        let mut columns = columns.into_iter();
        let [inputs, mut targets, filter_inputs] =
            [self.inputs.len(), targets.len(), filter_inputs.len()]
                .map(|count| columns.by_ref().take(count).collect::<Vec<_>>());
        let [weights, frequencies, group, time] =
            optional.map(|request| request.and_then(|_| columns.next()));

        let mut facts = RowFacts::new(origin, len);
        let mut filter = None;
        if let Some((formula, _)) = self.filter {
            let (holds, typed) =
                formula.evaluate(&facts.converter(Float::F64, false), filter_inputs)?;
            facts.drop(RowStatus::Filtered, holds.iter().map(|&holds| holds != 1.0));
            filter = Some(typed);
        }
        let mut target_formula = None;
        let target = match self.target {
            TargetPart::Column(_) => RawTarget::Column(targets.remove(0)),
            TargetPart::Derived(formula, _, request) => {
                let (values, typed) =
                    formula.evaluate(&facts.converter(Float::F64, false), targets)?;
                let read_as = if typed.gives_bool { ReadAs::Labels } else { request.read_as };
                target_formula = Some(typed);
                RawTarget::Column(RawColumn::of_numbers(
                    &ColumnRequest { read_as, ..request },
                    &values,
                ))
            }
            TargetPart::Costs(_, choice) => RawTarget::Cheapest(facts.read_costs(targets, choice)?),
        };
        if let RawTarget::Column(raw) = &target {
            facts.drop(RowStatus::WithoutTarget, target::missing_rows(raw, self.classes));
        }
        facts.read_weights(weights, frequencies)?;
        Ok(RawRows { inputs, target, group, time, filter, target_formula, currencies, facts })
    }
}

impl RowFacts {
    fn new(origin: RowOrigin, len: usize) -> Self {
        let statuses = vec![RowStatus::Kept; len];
        Self {
            origin,
            statuses,
            weights: None,
            frequencies: None,
            costs: None,
            groups: None,
            times: None,
        }
    }

    pub fn converter(&self, float: Float, is_training: bool) -> Converter<'_> {
        Converter { origin: &self.origin, statuses: &self.statuses, float, is_training }
    }

    /// Drops the rows that are kept so far and for which `applies` holds.
    fn drop(&mut self, cause: RowStatus, applies: impl IntoIterator<Item = bool>) {
        for (status, applies) in self.statuses.iter_mut().zip(applies) {
            if applies && *status == RowStatus::Kept {
                *status = cause;
            }
        }
    }

    fn read_weights(
        &mut self,
        weights: Option<RawColumn>,
        frequencies: Option<RawColumn>,
    ) -> Result<()> {
        let converter = self.converter(Float::F64, true);
        let weights = weights.map(|raw| converter.weights(raw)).transpose()?;
        let frequencies = frequencies.map(|raw| converter.frequencies(raw)).transpose()?;
        for values in weights.iter().chain(&frequencies) {
            self.drop(RowStatus::ZeroWeight, values.iter().map(|&value| value == 0.0));
        }
        (self.weights, self.frequencies) = (weights, frequencies);
        Ok(())
    }

    /// Keeps the costs, and returns each row's cheapest option, the first on a tie.
    fn read_costs(&mut self, options: Vec<RawColumn>, choice: Choice) -> Result<Vec<f64>> {
        let (converter, width) = (self.converter(Float::F64, true), options.len());
        let mut costs = vec![0.0; self.statuses.len() * width];
        for (option, raw) in options.into_iter().enumerate() {
            let name = raw.name;
            let values = converter.numbers(raw)?;
            for (row, value) in values.iter().enumerate().filter(|&(row, _)| converter.is_kept(row))
            {
                let cost = Some(*value).filter(|cost| !cost.is_nan()).or(choice.missing_cost);
                costs[row * width + option] = cost.ok_or_else(|| {
                    (self.origin.error_in(row, |row| format!("the cost {} is missing on {row}", quoted(name))))
                        .help("say what a time-out or a failure costs, as in `missing_cost = 3600` under `[data]`")
                })?;
            }
            target::check_scale(&converter, name, &values)?;
        }
        let cheapest = |costs: &[f64]| {
            (0..width).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0) as f64
        };
        let targets = costs.chunks(width).map(cheapest).collect();
        self.costs = Some(costs);
        Ok(targets)
    }

    /// Counts the rows that are dropped. It is an error if none is left.
    pub fn dropped(&self) -> Result<Dropped, Diagnostic> {
        let count = |cause| self.statuses.iter().filter(|&&status| status == cause).count();
        let dropped = Dropped {
            filtered: count(RowStatus::Filtered),
            without_target: count(RowStatus::WithoutTarget),
            zero_weight: count(RowStatus::ZeroWeight),
        };
        if self.statuses.contains(&RowStatus::Kept) {
            return Ok(dropped);
        }
        Err(self.origin.error(format!("every row is dropped: {}", dropped.causes().join(", "))))
    }

    /// The rows that are kept, in their canonical order. Their weights are not yet scaled.
    pub fn into_dataset(
        self,
        schema: Arc<Schema>,
        columns: Vec<Vec<f64>>,
        targets: Vec<f64>,
    ) -> Result<Dataset> {
        let Self { origin, statuses, weights, frequencies, costs, groups, times } = self;
        let converter = Converter {
            origin: &origin,
            statuses: &statuses,
            float: schema.float,
            is_training: true,
        };
        let times_are_dates = times.as_ref().is_some_and(|&(_, are_dates)| are_dates);
        let times = times.map(|(times, _)| times);
        let mut data = Dataset {
            weights,
            frequencies,
            costs,
            groups,
            times,
            times_are_dates,
            ..Dataset::new(schema, columns, targets)
        };
        totals::refuse(&converter, &data)?;
        let kept: Vec<_> =
            (0..data.len() as u32).filter(|&row| converter.is_kept(row as usize)).collect();
        let order = canonical_order(&data, &kept);
        data.rearrange(&order);
        data.positions = Some(order);
        data.spread_frequencies();
        Ok(data)
    }
}

impl Dropped {
    /// A phrase for each cause that dropped a row, such as "2 without a target".
    pub fn causes(&self) -> Vec<String> {
        let causes = [
            (self.filtered, "by `filter`"),
            (self.without_target, "without a target"),
            (self.zero_weight, "with weight 0"),
        ];
        causes
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, cause)| format!("{count} {cause}"))
            .collect()
    }
}

/// The result for every column, or the first few errors.
pub(super) fn all_or_errors<T>(results: Vec<Result<T, Diagnostic>>) -> Result<Vec<T>> {
    const MOST_REPORTED: usize = 8;
    let errors = results.iter().filter_map(|result| result.as_ref().err());
    Error::unless_empty(errors.take(MOST_REPORTED).cloned().collect())?;
    Ok(results.into_iter().flatten().collect())
}
