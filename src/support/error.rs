//! Errors and warnings that point at the user's file, drawn as rustc draws them.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::{Deserialize, Serialize};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Text that a diagnostic can quote: a whole spec, or one line of a data file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Source {
    /// The file as the user named it.
    pub name: Arc<str>,
    pub text: Arc<str>,
    /// The number, from 1, of the line that `text` starts on.
    pub first_line: usize,
}

/// Reads a whole file, unless it is too large. Messages call it `what`.
pub(crate) fn read_bytes(path: &Path, what: &str, max_bytes: usize) -> Result<Vec<u8>> {
    let name = path.to_string_lossy();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| {
            // A device or a pipe has no size to check beforehand.
            let size = file.metadata()?.len();
            if size <= max_bytes as u64 {
                file.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
            }
            Ok(bytes.len().max(size.try_into().unwrap_or(usize::MAX)))
        })
        .map_err(|error| {
            Diagnostic::error(format!("cannot read the {what} `{name}`: {error}")).into()
        })
        .and_then(|size| Source::check_size(&name, what, size, max_bytes))?;
    Ok(bytes)
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), first_line: 1 }
    }

    /// Reads a small file of text: UTF-8, or UTF-16 with a BOM. Messages call it `what`.
    pub fn read(path: &Path, what: &str, max_bytes: usize) -> Result<Self> {
        let name: Arc<str> = path.to_string_lossy().into();
        let bytes = read_bytes(path, what, max_bytes)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if let Some(at) = text.find(|c| c == '\0' || is_malformed && c == '\u{fffd}') {
            return Err(Diagnostic::error(format!("the {what} is not UTF-8 text"))
                .at(Place::File(name, Some(text[..at].matches('\n').count() + 1)))
                .help("save it with the encoding UTF-8")
                .into());
        }
        Ok(Self { name, text: text.into(), first_line: 1 })
    }

    pub fn check_size(name: &str, what: &str, bytes: usize, max_bytes: usize) -> Result<()> {
        if bytes <= max_bytes {
            return Ok(());
        }
        let message = format!("the {what} is larger than the limit of {} MiB", max_bytes >> 20);
        Err(Diagnostic::error(message).at(Place::File(name.into(), None)).into())
    }

    /// The place that a range of bytes in the text covers.
    pub fn at(&self, span: Range<usize>) -> Place {
        Place::Text(self.clone(), span)
    }
}

/// Where a mistake is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Place {
    /// Nowhere in particular, as with columns in memory.
    Nowhere,
    /// A file, and perhaps a line that cannot be quoted.
    File(Arc<str>, Option<usize>),
    Text(Source, Range<usize>),
}

/// One error or warning: its cause, its place and a remedy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnostic {
    is_warning: bool,
    message: String,
    place: Place,
    remedies: Vec<String>,
}

impl Diagnostic {
    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self {
            is_warning: false,
            message: message.into(),
            place: Place::Nowhere,
            remedies: Vec::new(),
        }
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::error(message) }
    }

    pub(crate) fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub(crate) fn help(mut self, remedy: impl Into<String>) -> Self {
        self.remedies.push(remedy.into());
        self
    }

    pub(crate) fn place(&self) -> &Place {
        &self.place
    }

    /// The cause, without its place or remedy.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let group = Group::with_title(level.primary_title(&self.message));
        let group = match &self.place {
            Place::Nowhere => group,
            Place::File(name, None) => group.element(Origin::path(&**name)),
            Place::File(name, Some(line)) => group.element(Origin::path(&**name).line(*line)),
            Place::Text(source, span) if source.text.get(span.clone()).is_none() => {
                group.element(Origin::path(&*source.name))
            }
            Place::Text(source, span) => group.element(
                Snippet::source(&*source.text)
                    .path(&*source.name)
                    .line_start(source.first_line)
                    .annotation(AnnotationKind::Primary.span(span.clone())),
            ),
        };
        // The renderer makes titles and quoted lines safe for a terminal, but not messages.
        let is_unsafe = |c: char| c.is_control() && c != '\n';
        let remedies = self.remedies.iter().map(|text| text.replace(is_unsafe, "\u{fffd}"));
        renderer.render(&[group.elements(remedies.map(|text| Level::HELP.message(text)))])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

/// One or more mistakes in the input. `Debug` prints them as `Display` does, so that a build
/// script can return the error from `main`.
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Fails with all of `diagnostics`, if there are any.
    pub(crate) fn unless_empty(diagnostics: Vec<Diagnostic>) -> Result<()> {
        if diagnostics.is_empty() { Ok(()) } else { Err(Self { diagnostics }) }
    }

    /// Each mistake, in the order found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}

/// The one of `known` that `typed` is likely a slip for.
pub(crate) fn nearest<'a>(
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 200;
    if typed.len() > LONGEST_COMPARED {
        return None;
    }
    let typed = typed.to_lowercase();
    let known = known.into_iter().filter(|name| name.len() <= LONGEST_COMPARED);
    let known: Vec<_> = known.map(|name| (name.to_lowercase(), name)).collect();
    let distances = known.iter().map(|(lower, name)| (strsim::osa_distance(&typed, lower), *name));
    let misspelt = distances.min().filter(|(slips, _)| *slips <= (typed.chars().count() + 1) / 3);
    misspelt.map(|(_, name)| name).or_else(|| {
        // Such as `stopping` for `stop`, or `body_mass` for `body_mass_g`.
        let extends = |long: &str, short: &str| short.len() >= 3 && long.starts_with(short);
        let mut alike = known.iter().filter(|(it, _)| extends(it, &typed) || extends(&typed, it));
        alike.next().filter(|_| alike.next().is_none()).map(|(_, name)| *name)
    })
}

/// A remedy for a name that is none of `known`: the nearest of them, or else a list.
pub(crate) fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    match (nearest(typed, known.iter().copied()), known.as_slice()) {
        (Some(name), _) => format!("did you mean `{name}`?"),
        (None, []) => "there are none to choose from".to_owned(),
        (None, [only]) => format!("expected `{only}`"),
        (None, _) => format!("expected one of {}", listed(known)),
    }
}

/// The first of `names`, each in back-quotes.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 16;
    let mut names = names.into_iter();
    let first: Vec<_> = names.by_ref().take(MOST_LISTED).map(|name| format!("`{name}`")).collect();
    first.join(", ") + if names.next().is_some() { ", …" } else { "" }
}
