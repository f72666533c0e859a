//! What a retrain changed. Columns and labels are matched by their text, never by position.

mod flips;
mod interface;

use anstyle::Style;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use flips::Decisions;

use super::number::{count, counted, short};
use super::rules::{self, Rule};
use super::style::{BAD, DIM, GOOD, join, paint, section};
use super::tables::named_sets;
use super::{Grid, Subject};
use crate::model::{Model, printable};

/// How long a list is, unless all is asked for.
const MOST_LISTED: usize = 20;
const LISTS_ALL: &str = "`--all` lists";

/// `decisions` are the old and the new model's, on the same rows.
pub(crate) fn diff(
    old: &Model,
    new: &Model,
    decisions: Option<&[Decisions; 2]>,
    all: bool,
) -> String {
    let most = if all { usize::MAX } else { MOST_LISTED };
    let rows = match decisions {
        Some([old, new]) => flips::flips(old, new, most),
        None => {
            paint(DIM, "Name a CSV file after the two models to see which answers change.") + "\n"
        }
    };
    join(vec![
        section("Interface", interface(old, new)),
        section("Spec", spec(old, new, most)),
        section("Size and metrics", figures(old, new).to_string()),
        section("Rules", trees(old, new, most)),
        section("Rows", rows),
    ])
}

fn interface(old: &Model, new: &Model) -> String {
    let changes = interface::changes(old, new);
    let verdict = changes.breaking.is_empty().then(|| paint(GOOD, "Nothing breaks callers."));
    let breaking =
        changes.breaking.iter().map(|change| format!("{} {change}", paint(BAD, "breaking:")));
    let harmless =
        changes.harmless.iter().map(|change| format!("{} {change}", paint(DIM, "note:")));
    verdict.into_iter().chain(breaking).chain(harmless).map(|line| line + "\n").collect()
}

/// The settings that only one model has, each after the header of its table.
fn spec(old: &Model, new: &Model, most: usize) -> String {
    let settings = |model: &Model| -> Vec<String> {
        let mut table = "";
        let mut settings = Vec::new();
        for line in model.record.spec_text.lines().map(str::trim) {
            match line.chars().next() {
                None | Some('#') => {}
                Some('[') => table = line,
                Some(_) => settings.push(format!("{table} {line}")),
            }
        }
        settings.extend(model.record.overrides.iter().map(|setting| format!("--set {setting}")));
        settings.iter().map(|setting| printable(setting.trim()).into_owned()).collect()
    };
    let (old, new) = (settings(old), settings(new));
    let only = |ours: &[String], theirs: &[String]| {
        let theirs: FxHashSet<_> = theirs.iter().collect();
        ours.iter().filter(|line| !theirs.contains(line)).cloned().collect::<Vec<_>>()
    };
    marked(BAD, '-', &only(&old, &new), most, Clone::clone)
        + &marked(GOOD, '+', &only(&new, &old), most, Clone::clone)
}

fn marked<T>(
    style: Style,
    sign: char,
    items: &[T],
    most: usize,
    line: impl Fn(&T) -> String,
) -> String {
    let lines =
        items.iter().take(most).map(|item| format!("{} {}\n", paint(style, sign), line(item)));
    let rest = items.len().checked_sub(most).filter(|&rest| rest > 0).map(|rest| {
        paint(DIM, format_args!("{sign} … and {} more, which {LISTS_ALL}", count(rest as f64)))
            + "\n"
    });
    lines.chain(rest).collect()
}

/// A figure, and whether it is better for being greater. Sizes are neither.
struct Figure {
    name: String,
    value: f64,
    greater_is_better: Option<bool>,
}

fn figures_of(model: &Model) -> Vec<Figure> {
    let size = |name: &str, value: usize| Figure {
        name: name.into(),
        value: value as f64,
        greater_is_better: None,
    };
    let predictor = &model.predictor;
    let mut figures = vec![
        size("trees", predictor.members.len()),
        size("leaves", predictor.leaf_count()),
        size("depth", predictor.depth()),
    ];
    for (set, metrics) in named_sets(&model.record.metrics) {
        figures.push(size(&format!("{set} rows"), metrics.rows));
        figures.extend(metrics.figures().into_iter().filter_map(|(name, value)| {
            let greater_is_better = Some(matches!(name, "accuracy" | "auc" | "r2"));
            Some(Figure { name: format!("{set}.{name}"), value: value?, greater_is_better })
        }));
    }
    figures
}

fn figures(old: &Model, new: &Model) -> Grid {
    let (old, new) = (figures_of(old), figures_of(new));
    let value = |figures: &[Figure], name: &str| {
        figures.iter().find(|figure| figure.name == name).map(|figure| figure.value)
    };
    let mut grid = Grid::new(["", "old", "new", "change"]);
    for figure in new.iter().chain(old.iter().filter(|figure| value(&new, &figure.name).is_none()))
    {
        let spell = if figure.greater_is_better.is_some() { short } else { count };
        let values = [value(&old, &figure.name), value(&new, &figure.name)];
        let change = match values {
            [Some(before), Some(now)] if before != now => {
                let is_better = figure.greater_is_better.map(|greater| greater == (now > before));
                let style =
                    is_better.map_or(Style::new(), |better| if better { GOOD } else { BAD });
                let sign = if now > before { '+' } else { '-' };
                Some((style, format!("{sign}{}", spell((now - before).abs()))))
            }
            _ => None,
        };
        let values = values.map(|value| value.map_or("-".into(), spell));
        let plain =
            [figure.name.clone()].into_iter().chain(values).map(|text| (Style::new(), text));
        grid.styled_cells(plain.chain(change));
    }
    grid
}

/// The rules that came, went or answer differently. An ensemble has too many to read.
fn trees(old: &Model, new: &Model, most: usize) -> String {
    if old.predictor.only_tree().and(new.predictor.only_tree()).is_none() {
        let pairs = old.predictor.members.iter().zip(&new.predictor.members);
        let same =
            pairs.filter(|(ours, theirs)| old.schema == new.schema && ours == theirs).count();
        let trees = counted(new.predictor.members.len() as f64, "tree", "trees");
        return format!(
            "Unchanged: {same} of {trees}. Rules are compared only between single trees.\n"
        );
    }
    let (old, new) = (Subject::new(old, 0), Subject::new(new, 0));
    let (old_rules, new_rules) = (rules::of(old, None), rules::of(new, None));
    let mut unmatched: FxHashMap<_, _> =
        old_rules.iter().map(|rule| (premise(rule), rule)).collect();
    let (mut added, mut changed) = (Vec::new(), Vec::new());
    for rule in &new_rules {
        match unmatched.remove(&premise(rule)) {
            None => added.push(rule),
            Some(before) if before.answer.text != rule.answer.text => changed.push((rule, before)),
            Some(_) => {}
        }
    }
    let mut removed: Vec<_> = unmatched.into_values().collect();
    removed.sort_by(|a, b| by_rows(old, a, b));
    added.sort_by(|a, b| by_rows(new, a, b));
    changed.sort_by(|a, b| by_rows(new, a.0, b.0));
    let kept = new_rules.len() - added.len() - changed.len();
    let [kept, lost, gained, other] =
        [kept, removed.len(), added.len(), changed.len()].map(|rules| count(rules as f64));
    format!("{kept} kept, {lost} removed, {gained} added, {other} with another answer\n")
        + &marked(BAD, '-', &removed, most, |rule| rule.line(old))
        + &marked(GOOD, '+', &added, most, |rule| rule.line(new))
        + &marked(Style::new(), '~', &changed, most, |(rule, before)| {
            format!("{}, was {}", rule.line(new), before.answer.text)
        })
}

/// A rule's conditions, whatever order its tree asks them in.
fn premise(rule: &Rule) -> Vec<&String> {
    let mut conditions: Vec<_> = rule.conditions.iter().collect();
    conditions.sort_unstable();
    conditions
}

/// The rule that covers more rows comes first.
fn by_rows(subject: Subject, a: &Rule, b: &Rule) -> std::cmp::Ordering {
    let rows = |rule: &Rule| subject.tree.stats(rule.node).rows;
    rows(b).total_cmp(&rows(a)).then(a.node.cmp(&b.node))
}
