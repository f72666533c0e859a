//! Errors and warnings that point at the user's file, drawn as rustc draws them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Text that a diagnostic can quote: a whole spec, or one line of a data file.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// The file as the user named it.
    pub name: Arc<str>,
    pub text: Arc<str>,
    /// The number, from 1, of the line that `text` starts on.
    pub first_line: usize,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), first_line: 1 }
    }

    /// The place that a range of bytes in the text covers.
    pub fn at(&self, span: Range<usize>) -> Place {
        Place::Text(self.clone(), span)
    }
}

/// Where a mistake is.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// Nowhere in particular, as with columns in memory.
    Nowhere,
    /// A file, and perhaps a line that cannot be quoted.
    File(Arc<str>, Option<usize>),
    Text(Source, Range<usize>),
}

/// One error or warning: its cause, its place and a remedy.
#[derive(Clone, Debug)]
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
            Place::Text(source, span) => group.element(
                Snippet::source(&*source.text)
                    .path(&*source.name)
                    .line_start(source.first_line)
                    .annotation(AnnotationKind::Primary.span(span.clone())),
            ),
        };
        renderer
            .render(&[group.elements(self.remedies.iter().map(|text| Level::HELP.message(text)))])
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

/// A remedy for a name that is none of `known`: the nearest of them, or else a list.
pub(crate) fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 12;
    let known: Vec<_> = known.into_iter().collect();
    let typed = typed.to_lowercase();
    let nearest = known
        .iter()
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .min()
        .filter(|(distance, _)| *distance <= typed.chars().count().div_ceil(3));
    if let Some((_, name)) = nearest {
        return format!("did you mean `{name}`?");
    }
    let listed: Vec<_> = known.iter().take(MOST_LISTED).map(|name| format!("`{name}`")).collect();
    let rest = if known.len() > MOST_LISTED { ", …" } else { "" };
    format!("expected one of {}{rest}", listed.join(", "))
}
