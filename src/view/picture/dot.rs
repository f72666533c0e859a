//! The tree in Graphviz's language.

use super::colour::WHITE;
use super::mix::Mixes;
use crate::view::Subject;
use crate::view::outline::outline;
use crate::view::wrap::wrap;

const WIDEST_EDGE: f64 = 10.0;
const LABEL_ROOM: f64 = 32.0;
const NOTE_ROOM: f64 = 100.0;
/// Graphviz refuses very long strings.
const MOST_LINES: usize = 10;

pub(crate) fn dot(subject: Subject, max_depth: Option<usize>) -> String {
    let entries = outline(subject, max_depth, |condition| subject.brief(condition));
    let mixes = Mixes::new(subject);
    let mut lines = vec![
        "digraph tree {".to_owned(),
        format!(
            "  graph [ordering=out, fontname=Helvetica, label={}];",
            quoted(subject.notes(), NOTE_ROOM)
        ),
        r#"  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica];"#
            .into(),
        "  edge [arrowhead=none, fontname=Helvetica];".into(),
    ];
    for entry in &entries {
        let (node, colour) = (entry.node, mixes.colour(entry.node));
        let split = subject.tree.split(node).filter(|_| !entry.children.is_empty());
        let (title, look) = match split {
            Some(split) => (subject.column_name(split.column), String::new()),
            None => {
                let fill = colour.towards(WHITE, 0.7);
                let dashes =
                    entry.folded.as_ref().map_or("", |_| r#", style="rounded,filled,dashed""#);
                (
                    subject.answer(node).unwrap_or_default().in_full(),
                    format!(r#", fillcolor="{fill}"{dashes}"#),
                )
            }
        };
        let label = ([title].into_iter().chain(subject.rows(node)).chain(mixes.words(node)))
            .chain(entry.folded.as_ref().map(|leaves| format!("… {leaves}")))
            .chain(split.iter().flat_map(|_| subject.surrogates(node)));
        lines.push(format!("  n{node} [label={}{look}];", quoted(label, LABEL_ROOM)));
        for child in entry.children.iter().map(|&child| &entries[child]) {
            lines.push(format!(
                r#"  n{node} -> n{} [label={}, penwidth={:.1}, color="{}80"];"#,
                child.node,
                quoted([child.label.to_string()], LABEL_ROOM),
                mixes.edge_width(child.node, WIDEST_EDGE),
                mixes.colour(child.node),
            ));
        }
    }
    lines.join("\n") + "\n}\n"
}

/// A string in which Graphviz finds no escape or entity but those that end lines.
fn quoted(paragraphs: impl IntoIterator<Item = String>, room: f64) -> String {
    let escape =
        |line: String| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    let lines = paragraphs.into_iter().flat_map(|text| wrap(&text, room, MOST_LINES)).map(escape);
    format!("\"{}\"", lines.collect::<Vec<_>>().join(r"\n"))
}
