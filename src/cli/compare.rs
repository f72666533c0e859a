//! `treespec compare`.

use clap::value_parser;

use super::input::SpecArg;
use super::{output, progress};
use crate::eval::compare::{Comparison, ErrorKind, MethodScore, compare};
use crate::frontend::checked::Checked;
use crate::support::error::{Diagnostic, Result};
use crate::view::Grid;
use crate::view::number::{count, counted, percent, short};
use crate::view::style::HEADING;

/// Cross-validates no pruning and every pruning method on the same folds
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec compare birds.toml --repeats 3")]
pub(super) struct Args {
    #[command(flatten)]
    spec: SpecArg,
    /// How many folds to split the training rows into
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = value_parser!(u16).range(2..=1000))]
    folds: u16,
    /// How often to repeat that, with other folds
    #[arg(long, value_name = "R", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1000))]
    repeats: u16,
    /// Print the table as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let Checked { job, imported: None } = args.spec.check()? else {
        let mistake =
            Diagnostic::error("`compare` trains and prunes, and this spec imports its model");
        return Err(mistake.help("`treespec diff` compares two models").into());
    };
    if job.tune.is_some() {
        let warning = Diagnostic::warning("`compare` does not run `[tune]`")
            .help("to compare at one of its points, give that point's keys with `--set`");
        output::report(&[warning]);
    }
    let (folds, repeats) = (args.folds.into(), args.repeats.into());
    let comparison =
        progress::watch(|progress| compare(&job.plan, &job.train, folds, repeats, progress))
            .ok_or_else(|| {
                Diagnostic::error("the training rows cannot be split into folds")
                    .help("cross-validation needs at least two rows, groups or times")
            })?;
    if args.json {
        output::print_json(&comparison)
    } else {
        output::print_styled(&text(&comparison))
    }
}

fn text(comparison: &Comparison) -> String {
    let Comparison { rows, folds, repeats, .. } = *comparison;
    let repeated = if repeats > 1 { format!(", repeated {repeats} times") } else { String::new() };
    let rows = counted(rows as f64, "row", "rows");
    let title = format!("{folds}-fold cross-validation on {rows}{repeated}");
    let mut text =
        format!("{HEADING}{title}{HEADING:#}\n\n{}\n* the spec's own\n", table(comparison));
    if let Some((best, smallest)) = comparison.leaders() {
        text += &format!("Least error: {}\n", best.method);
        text += &format!("Smallest within one standard error of it: {}\n", smallest.method);
    }
    text
}

fn table(comparison: &Comparison) -> Grid {
    type Figure = (&'static str, fn(&MethodScore) -> Option<f64>);
    let figures: [Figure; 3] = [("log loss", |m| m.log_loss), ("AUC", |m| m.auc), ("R²", |m| m.r2)];
    let methods = &comparison.methods;
    let figures =
        figures.iter().filter(|(_, of)| methods.iter().any(|method| of(method).is_some()));
    let (measure, spell): (_, fn(f64) -> String) = match comparison.measure {
        ErrorKind::ErrorRate => ("error", percent),
        ErrorKind::Rmse => ("RMSE", short),
        ErrorKind::Cost => ("cost", short),
    };
    let names = figures.clone().map(|(name, _)| *name);
    let mut grid =
        Grid::new(["method", measure, "±"].into_iter().chain(names).chain(["leaves", "depth"]));
    for method in methods {
        let name = format!("{}{}", method.method, if method.in_spec { " *" } else { "" });
        let mut cells = vec![name, spell(method.error), spell(method.standard_error)];
        cells.extend(
            figures
                .clone()
                .map(|(_, of)| of(method).map_or_else(String::new, |x| format!("{x:.3}"))),
        );
        cells.extend([method.leaves, method.depth].map(|mean| count(mean.round())));
        grid.row(cells);
    }
    grid
}
