//! `treespec check`.

use super::input::SpecArg;
use super::output;
use crate::data::{Column, Dataset, Kind, Schema};
use crate::frontend::checked::Checked;
use crate::model::printable;
use crate::spec::Job;
use crate::support::error::Result;
use crate::view::Grid;
use crate::view::number::{count, counted, percent, short};
use crate::view::style::{GOOD, HEADING, paint};

/// Checks a spec against its data without training, and prints how the data was understood
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec check birds.toml")]
pub(super) struct Args {
    #[command(flatten)]
    spec: SpecArg,
}

pub(super) fn run(args: Args) -> Result<()> {
    let Checked { job, imported } = args.spec.check()?;
    let verdict = format!("{} is valid", printable(&args.spec.path.to_string_lossy()));
    if let Some(model) = imported {
        let sets =
            job.test.iter().flat_map(|test| [rows(&job), columns(test, "test"), target(test)]);
        let title =
            format!("{}\nModel: {}\n", paint(GOOD, verdict), printable(&model.record.method));
        return output::print_styled(
            &[title].into_iter().chain(sets).collect::<Vec<_>>().join("\n"),
        );
    }
    let sections = [
        paint(GOOD, verdict) + "\n" + &rows(&job),
        columns(&job.train, "training"),
        target(&job.train),
    ];
    output::print_styled(&sections.join("\n"))
}

fn rows(job: &Job) -> String {
    let sets = [
        (Some(&job.train).filter(|train| train.len() > 0), "training"),
        (job.validation.as_ref(), "pruning"),
        (job.test.as_ref(), "testing"),
    ];
    let sets = || sets.iter().filter_map(|&(data, purpose)| Some((data?, purpose)));
    let sizes: Vec<_> = sets()
        .map(|(data, purpose)| format!("{} for {purpose}", count(data.total_size())))
        .collect();
    let causes = job.dropped.causes();
    let dropped = if causes.is_empty() { "none".into() } else { causes.join(", ") };
    let mut text = format!("Rows: {}\nRows dropped: {dropped}\n", sizes.join(", "));
    let train = &job.train;
    if train.schema.reading.weight.is_some() {
        let weights: Vec<_> =
            (0..train.len()).map(|row| train.weight(row) / train.row_size(row)).collect();
        text += &format!(
            "Weights, scaled to a mean of 1: {}
",
            range(&weights, short)
        );
    }
    if let Some(groups) = &train.groups {
        let what = if train.groups_are_copies {
            "Rows without their copies, which stay with them"
        } else {
            "Groups"
        };
        text += &format!(
            "{what}: {}
",
            count(distinct(groups.iter().copied()))
        );
    }
    if let Some(times) = &train.times {
        text += &format!(
            "Distinct times: {}
",
            count(distinct(times.iter().map(|time| time.to_bits())))
        );
    }
    for (data, purpose) in sets() {
        text.extend(data.time_span().map(|[first, last]| {
            format!(
                "Times for {purpose}: {first} to {last}
"
            )
        }));
    }
    text
}

fn distinct(values: impl Iterator<Item = u64>) -> f64 {
    values.collect::<rustc_hash::FxHashSet<_>>().len() as f64
}

fn columns(data: &Dataset, set: &str) -> String {
    let mut grid = Grid::new(["column", "type", "values", "missing"]).left(3);
    for (column, values) in data.schema.columns.iter().zip(&data.columns) {
        let shown = match &column.kind {
            Kind::Category { levels, ordered } => {
                labels(levels, if *ordered { " < " } else { ", " })
            }
            Kind::Bool => format!(
                "{} true",
                count(values.iter().filter(|&&value| value == 1.0).count() as f64)
            ),
            _ if column.formula.is_some() => range(values, short),
            _ => range(values, |value| data.schema.float.spell(value)),
        };
        let missing = values.iter().filter(|value| value.is_nan()).count();
        grid.row([&column.name, &kind(&data.schema, column), &shown, &count(missing as f64)]);
    }
    format!("{}\n{grid}", paint(HEADING, format!("Columns, in the {set} rows")))
}

fn kind(schema: &Schema, column: &Column) -> String {
    let kind = match &column.kind {
        Kind::Number => "number".into(),
        Kind::Integer(integer) => integer.spelling(),
        Kind::Bool => "bool".into(),
        Kind::Category { ordered: true, .. } => "ordered category".into(),
        _ if schema.reading.pooled.contains(&column.name) => "category, rare labels pooled".into(),
        Kind::Category { .. } => "category".into(),
    };
    let derived = if column.formula.is_some() { ", derived" } else { "" };
    format!("{kind}{derived}{}", if column.splittable { "" } else { ", not split on" })
}

/// As many as fit on a line.
fn labels(labels: &[String], separator: &str) -> String {
    const WIDTH: usize = 60;
    let mut width = 0;
    let fits = |label: &&String| {
        width += label.chars().count() + separator.len();
        width <= WIDTH
    };
    let mut shown: Vec<_> = labels.iter().take_while(fits).cloned().collect();
    if shown.len() < labels.len() {
        shown.push(format!("… ({})", counted(labels.len() as f64, "label", "labels")));
    }
    shown.join(separator)
}

/// Such as "32.1 to 59.6".
pub(super) fn range(values: &[f64], spell: impl Fn(f64) -> String) -> String {
    let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().fold(f64::NAN, pick);
    match (extreme(f64::min), extreme(f64::max)) {
        (none, _) if none.is_nan() => "none".into(),
        (least, greatest) if least == greatest => format!("only {}", spell(least)),
        (least, greatest) => format!("{} to {}", spell(least), spell(greatest)),
    }
}

fn target(data: &Dataset) -> String {
    let schema = &data.schema;
    let heading = paint(
        HEADING,
        format!("Target: {}, {}", printable(&schema.target.name), schema.task().name()),
    );
    let Some(classes) = schema.classes() else {
        let total: f64 = (0..data.len()).map(|row| data.targets[row] * data.row_size(row)).sum();
        let mean = total / data.total_size();
        return format!(
            "{heading}\n{}, mean {}\n",
            range(&data.targets, |value| schema.float.spell(value)),
            short(mean)
        );
    };
    let mut rows = vec![0.0; classes.len()];
    (0..data.len()).for_each(|row| rows[data.targets[row] as usize] += data.row_size(row));
    let mut grid = Grid::new(if schema.is_choice() {
        ["option", "cheapest on", "share"]
    } else {
        ["class", "rows", "share"]
    });
    for (label, rows) in classes.iter().zip(rows) {
        grid.row([label, &count(rows), &percent(rows / data.total_size())]);
    }
    format!("{heading}\n{grid}")
}
