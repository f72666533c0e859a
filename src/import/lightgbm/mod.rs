//! LightGBM's `save_model` files.
//!
//! LightGBM works in `f64`. A row's scores start at 0, and the trees add to them in turn. The
//! starting score, the learning rate and dart's weights are already in the leaves.

mod features;
mod text;
mod tree;

use text::Document;

use super::draft::{Draft, MAX_CLASSES, numbered};
use super::format::without_bom;
use super::refusal::{Outcome, Refusal, ensure};
use super::trees::Builder;
use crate::model::{Link, Role};
use crate::support::Float;

pub(super) fn read(bytes: &[u8]) -> Outcome<Draft> {
    let text = str::from_utf8(without_bom(bytes));
    let document = Document::parse(text.map_err(|_| Refusal::damaged("it is not UTF-8 text"))?)?;
    let header = &document.header;
    let scores = header.count("num_tree_per_iteration")?;
    ensure!((1..=MAX_CLASSES).contains(&scores), "it cannot have {scores} trees in a round");
    let sizes = header.words("tree_sizes").count();
    let count = document.trees.len();
    ensure!(count > 0, "it has no trees");
    ensure!([0, count].contains(&sizes) && count % scores == 0, "some of its trees are absent");

    let words: Vec<_> = header.words("objective").collect();
    let Objective { mut link, mut scale, has_classes } = Objective::parse(&words)?;
    let is_average = header.text("average_output").is_some();
    if is_average && link == Link::Identity {
        link = Link::Mean;
    } else if is_average {
        scale /= (count / scores) as f64;
    }

    let sources = document.trees.iter().enumerate().map(|(index, section)| {
        tree::Source::new(section).map_err(|refusal| refusal.in_tree(index))
    });
    let sources = sources.collect::<Outcome<Vec<_>>>()?;
    let mut warnings = Vec::new();
    let (features, codes) = features::read(&document, &sources, &mut warnings)?;
    let mut columns = tree::Columns::new(codes);
    let mut trees = Builder::for_file_of(bytes.len());
    for (index, source) in sources.iter().enumerate() {
        let role = if link == Link::Mean { Role::Answer } else { Role::Score(index % scores) };
        let node = |number| source.node(number, &mut columns);
        trees.add(role, 1, 0, node).map_err(|refusal| refusal.in_tree(index))?;
    }

    Ok(Draft {
        origin: format!("LightGBM, {}", words[0]),
        float: Float::F64,
        features,
        derived: columns.derived,
        classes: has_classes.then(|| numbered(scores.max(2))),
        base: vec![0.0; scores],
        scale,
        link,
        trees,
        warnings,
    })
}

struct Objective {
    link: Link,
    scale: f64,
    has_classes: bool,
}

impl Objective {
    /// From words such as `binary sigmoid:0.7`.
    fn parse(words: &[&str]) -> Outcome<Self> {
        let name = words.first().copied().unwrap_or("custom");
        let (link, has_classes) = match name {
            "regression" | "regression_l1" | "huber" | "fair" | "quantile" | "mape" => {
                (if words.contains(&"sqrt") { Link::SignedSquare } else { Link::Identity }, false)
            }
            "lambdarank" | "rank_xendcg" => (Link::Identity, false),
            "poisson" | "gamma" | "tweedie" => (Link::Exp, false),
            "cross_entropy" => (Link::Sigmoid, false),
            "cross_entropy_lambda" => (Link::Softplus, false),
            "binary" => (Link::Logistic, true),
            "multiclass" => (Link::Softmax, true),
            "multiclassova" => (Link::Sigmoid, true),
            _ => {
                return Err(Refusal::unsupported(
                    format!("treespec does not know LightGBM's objective `{name}`"),
                    "docs/importing.md lists the objectives that it reproduces",
                ));
            }
        };
        let sigmoid = words.iter().find_map(|word| word.strip_prefix("sigmoid:")).unwrap_or("1");
        let scale = sigmoid.parse().ok().filter(|scale: &f64| scale.is_normal() && *scale > 0.0);
        let scale = scale.ok_or_else(|| Refusal::damaged("`sigmoid` is not a number above 0"))?;
        Ok(Self { link, scale, has_classes })
    }
}
