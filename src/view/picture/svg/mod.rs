//! The tree as a picture: a card per node, joined by bands as wide as their rows.
//!
//! It grows rightwards, so that long labels stay level and many leaves make a page that scrolls.
//! All text is in the cards, where no band or other text can cross it.

mod layout;

use askama::Template;

use super::colour::{Colour, DISTINCT_CLASSES};
use super::mix::Mixes;
use crate::model::printable;
use crate::view::Subject;
use crate::view::outline::{ShownNode, outline};
use crate::view::subject::Answer;
use crate::view::wrap::{width, wrap};

/// The widest that a monospaced digit is at the template's font size.
const DIGIT: f64 = 7.25;
const LINE: f64 = 16.0;
/// From the top of a line to its baseline.
const ASCENT: f64 = 12.0;
const MARGIN: f64 = 20.0;
const PADDING: f64 = 9.0;
const CARD_SPACING: f64 = 10.0;
const COLUMN_SPACING: f64 = 52.0;
const WIDEST_BAND: f64 = 34.0;
const THINNEST_COLOURED: f64 = 3.0;
const SHORTEST_BAR: f64 = 48.0;
/// A card's text wraps at this many digits, and keeps this many lines of each label.
const CARD_ROOM: f64 = 34.0;
const MOST_LINES: usize = 5;
const TOOLTIP_ROOM: f64 = 120.0;
/// Notes and the legend wrap at the tree's width, kept within these.
const PROSE_WIDTH: (f64, f64) = (420.0, 1000.0);

#[derive(Template)]
#[template(path = "tree.svg")]
struct Picture {
    title: String,
    width: f64,
    height: f64,
    prose: Vec<Text>,
    swatches: Vec<(f64, f64, Colour)>,
    bands: Vec<Band>,
    cards: Vec<Card>,
}

struct Text {
    x: f64,
    y: f64,
    /// A class of the template's style sheet.
    look: &'static str,
    text: String,
}

struct Band {
    path: String,
    width: f64,
    /// None for a band so thin that a pale colour would hide it.
    colour: Option<Colour>,
}

struct Card {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    /// Set where rows end.
    tint: Option<Colour>,
    is_folded: bool,
    tooltip: String,
    /// Placed from the card's corner, as the rest is.
    lines: Vec<Text>,
    rows: String,
    bar_length: f64,
    /// Each part's colour, start and length.
    bar: Vec<(Colour, f64, f64)>,
}

pub(crate) fn svg(subject: Subject, max_depth: Option<usize>) -> String {
    let entries = outline(subject, max_depth, |condition| subject.wording(condition));
    let mixes = Mixes::new(subject);
    let mut cards: Vec<_> = entries.iter().map(|entry| Card::new(entry, subject, &mixes)).collect();
    let tree_width = place_columns(&entries, &mut cards) - MARGIN;
    let room = tree_width.clamp(PROSE_WIDTH.0, PROSE_WIDTH.1);
    let mut picture = Picture {
        title: format!("Decision tree for {}", printable(&subject.schema.target.name)),
        width: tree_width.max(room) + 2.0 * MARGIN,
        height: MARGIN,
        prose: Vec::new(),
        swatches: Vec::new(),
        bands: Vec::new(),
        cards: Vec::new(),
    };
    picture.add_paragraph(&subject.answer_name(), "strong", room);
    picture.add_legend(legend(subject, &mixes), room);
    for note in subject.notes() {
        picture.add_paragraph(&note, "soft", room);
    }
    let boxes: Vec<_> = cards
        .iter()
        .zip(&entries)
        .map(|(card, entry)| (card.height, &entry.children[..]))
        .collect();
    let top = picture.height + LINE;
    for ((card, entry), middle) in
        cards.iter_mut().zip(&entries).zip(layout::middles(&boxes, CARD_SPACING))
    {
        card.y = top + middle - card.height / 2.0;
        card.fill_bar(mixes.bar(entry.node));
        picture.height = picture.height.max(card.y + card.height + MARGIN);
    }
    picture.bands = bands(&entries, &cards, &mixes);
    picture.cards = cards;
    format!("{picture}\n")
}

/// Gives the cards of each depth one left edge and one width. Returns the last right edge.
fn place_columns(entries: &[ShownNode], cards: &mut [Card]) -> f64 {
    let (mut column, mut x) = (vec![0], MARGIN);
    while !column.is_empty() {
        let widest = column.iter().map(|&card| cards[card].width).fold(0.0, f64::max);
        for &card in &column {
            (cards[card].x, cards[card].width) = (x, widest);
        }
        x += widest + COLUMN_SPACING;
        column = column.iter().flat_map(|&card| entries[card].children.iter().copied()).collect();
    }
    x - COLUMN_SPACING
}

/// The bands leave a card side by side, as its rows divide.
fn bands(entries: &[ShownNode], cards: &[Card], mixes: &Mixes) -> Vec<Band> {
    let mut bands = Vec::new();
    for (entry, card) in entries.iter().zip(cards) {
        let width_of = |child: usize| tenths(mixes.edge_width(entries[child].node, WIDEST_BAND));
        let total: f64 = entry.children.iter().map(|&child| width_of(child)).sum();
        let squeeze = (WIDEST_BAND / total).min(1.0);
        let (left, mut edge) = (card.x + card.width, card.middle() - total * squeeze / 2.0);
        for &child in &entry.children {
            let width = width_of(child);
            let (from, to) = (tenths(edge + width * squeeze / 2.0), cards[child].middle());
            let path = course(left, from, to);
            let colour = (width >= THINNEST_COLOURED).then(|| mixes.colour(entries[child].node));
            bands.push(Band { path, width, colour });
            edge += width * squeeze;
        }
    }
    bands
}

/// The way across the space between two columns. A long drop runs down the middle, clear of the cards.
fn course(left: f64, from: f64, to: f64) -> String {
    let (half, right) = (left + COLUMN_SPACING / 2.0, left + COLUMN_SPACING);
    if (to - from).abs() < COLUMN_SPACING {
        format!("M{left} {from}C{half} {from} {half} {to} {right} {to}")
    } else {
        let bend = (COLUMN_SPACING / 2.0).copysign(to - from);
        let [first, second] = [from + bend, to - bend].map(tenths);
        format!("M{left} {from}Q{half} {from} {half} {first}V{second}Q{half} {to} {right} {to}")
    }
}

/// The classes, or both ends of the scale. Colours that repeat would tell nothing.
fn legend(subject: Subject, mixes: &Mixes) -> Vec<(Colour, String)> {
    match subject.classes() {
        Some(labels) if labels.len() > DISTINCT_CLASSES => Vec::new(),
        Some(labels) => (labels.iter().enumerate())
            .map(|(class, label)| (Colour::of_class(class), printable(label).into_owned()))
            .collect(),
        None if mixes.range.0 == mixes.range.1 => Vec::new(),
        None => vec![
            (Colour::on_scale(0.0), format!("low: {}", subject.number(mixes.range.0))),
            (Colour::on_scale(1.0), format!("high: {}", subject.number(mixes.range.1))),
        ],
    }
}

impl Picture {
    fn add_paragraph(&mut self, text: &str, look: &'static str, room: f64) {
        for text in wrap(text, room / DIGIT, MOST_LINES) {
            self.prose.push(Text { x: MARGIN, y: self.height + ASCENT, look, text });
            self.height += LINE;
        }
        self.height += LINE / 4.0;
    }

    fn add_legend(&mut self, items: Vec<(Colour, String)>, room: f64) {
        let (mut x, mut top) = (MARGIN, self.height);
        for (colour, label) in items {
            let lines = wrap(&label, (room - LINE) / DIGIT, MOST_LINES);
            let needed = LINE + widest(&lines);
            if x + needed > MARGIN + room {
                (x, top) = (MARGIN, self.height);
            }
            self.swatches.push((x, top + 3.0, colour));
            let mut y = top;
            for text in lines {
                self.prose.push(Text { x: x + LINE, y: y + ASCENT, look: "plain", text });
                y += LINE;
            }
            self.height = self.height.max(y + LINE / 4.0);
            x += needed + LINE;
        }
    }
}

impl Card {
    /// A card of the size that its text needs, not yet placed.
    fn new(entry: &ShownNode, subject: Subject, mixes: &Mixes) -> Self {
        let (node, ends) = (entry.node, entry.children.is_empty());
        let label = &entry.label;
        let answer = subject.answer(node).map(Answer::in_full);
        let is_number = subject.classes().is_none();
        let paragraphs = [
            ("plain", Some(label.text.clone())),
            ("soft", label.or_missing.then(|| "or missing".into())),
            (if ends { "strong" } else { "soft" }, answer.clone().filter(|_| ends || is_number)),
            ("soft", entry.folded.as_ref().map(|leaves| format!("… {leaves}"))),
        ];
        let mut lines = Vec::new();
        for (look, paragraph) in paragraphs {
            for text in paragraph.iter().flat_map(|text| wrap(text, CARD_ROOM, MOST_LINES)) {
                let y = PADDING - 2.0 + lines.len() as f64 * LINE + ASCENT;
                lines.push(Text { x: PADDING, y, look, text });
            }
        }
        let rows = subject.rows(node).unwrap_or_default();
        let footer = SHORTEST_BAR + PADDING + widest([&rows]);
        let surrogates = subject.surrogates(node);
        let tooltip = [label.to_string()]
            .into_iter()
            .chain(answer)
            .chain(mixes.words(node))
            .chain(surrogates);
        Self {
            x: 0.0,
            y: 0.0,
            width: widest(lines.iter().map(|line| &line.text)).max(footer) + 2.0 * PADDING,
            height: (lines.len() + 1) as f64 * LINE + 2.0 * (PADDING - 2.0),
            tint: ends.then(|| mixes.colour(node)),
            is_folded: entry.folded.is_some(),
            tooltip: tooltip
                .flat_map(|text| wrap(&text, TOOLTIP_ROOM, MOST_LINES))
                .collect::<Vec<_>>()
                .join("\n"),
            lines,
            rows,
            bar_length: 0.0,
            bar: Vec::new(),
        }
    }

    fn fill_bar(&mut self, parts: Vec<(Colour, f64)>) {
        self.bar_length = self.width - 3.0 * PADDING - widest([&self.rows]);
        let mut start = PADDING;
        for (colour, share) in parts {
            let length = share * self.bar_length;
            if tenths(length) > 0.0 {
                self.bar.push((colour, tenths(start), tenths(length)));
            }
            start += length;
        }
    }

    fn middle(&self) -> f64 {
        self.y + self.height / 2.0
    }
}

fn widest<'a>(lines: impl IntoIterator<Item = &'a String>) -> f64 {
    lines.into_iter().map(|line| (width(line) * DIGIT).ceil()).fold(0.0, f64::max)
}

fn tenths(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}
