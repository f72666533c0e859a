//! The label orders of one tree's wide categories, each fitted when a node first asks for it.

use std::sync::{Arc, OnceLock};

use super::context::GrowContext;
use crate::data::ColumnId;
use crate::train::grow::columns::{
    LabelOrder, OrderSettings, Sample, WideCategory, squares_by_row, sums_by_row,
};
use crate::train::grow::criterion::SplitObjective;

pub(crate) struct TreeOrders<'a> {
    context: &'a GrowContext<'a>,
    settings: OrderSettings<'a>,
    /// The root's.
    samples: Vec<Sample>,
    /// By column, and then by class.
    orders: Vec<Vec<OnceLock<Option<Arc<LabelOrder>>>>>,
}

impl<'a> TreeOrders<'a> {
    /// None if there is no wide category.
    pub fn new(
        context: &'a GrowContext<'a>,
        objective: SplitObjective,
        samples: &[Sample],
        seed: u64,
    ) -> Option<Self> {
        let settings = context.order_settings(objective, seed)?;
        let of_column = |column: ColumnId| {
            let count = context.wide(column).map_or(0, |_| context.data.schema.width());
            vec![OnceLock::new(); count]
        };
        let orders = (0..context.columns.len()).map(of_column).collect();
        Some(Self { context, settings, samples: samples.to_vec(), orders })
    }

    /// The order by the share of `class`, or else by the mean target.
    pub fn get(&self, category: &WideCategory, class: Option<usize>) -> Option<&Arc<LabelOrder>> {
        let fit = || {
            // Any target near the rest will do as a centre; the least is the same in any row order.
            let targets = self.samples.iter().map(|sample| sample.target);
            let centre = targets.reduce(f64::min).unwrap_or(0.0);
            let target = |sample: &Sample| {
                let is_class = |class: usize| f64::from(sample.target == class as f64);
                class.map_or(sample.target - centre, is_class)
            };
            let squares = squares_by_row(self.context.data, &self.samples, target);
            let rows = sums_by_row(&self.samples, target);
            LabelOrder::fit(category, rows, squares, self.settings).map(Arc::new)
        };
        self.orders[category.column][class.unwrap_or(0)].get_or_init(fit).as_ref()
    }
}
