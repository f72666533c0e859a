//! Tells the user of targets that training will winsorise.

use crate::data::{Dataset, UsualRange};
use crate::support::error::Diagnostic;

pub(in crate::spec) fn warning(data: &Dataset) -> Option<Diagnostic> {
    let UsualRange { low, high } = data.usual_range()?;
    let outliers = data.quantities().iter().filter(|value| !(low..=high).contains(value));
    let outliers: Vec<_> = outliers.map(f64::to_string).collect();
    let what = if data.schema.is_choice() { "costs" } else { "targets" };
    let message = format!(
        "the {what} run from {low} to {high}, except for {}, far outside that range",
        outliers.join(" and ")
    );
    Some(
        Diagnostic::warning(message)
            .help("whatever is chosen on held-out rows treats it as the nearest of the others")
            .help("if it is a mistake, correct it or leave its row out with `data.filter`"),
    )
}
