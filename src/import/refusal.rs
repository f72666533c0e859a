//! Why a file cannot be imported.

use super::ModelFormat;
use crate::model::printable;
use crate::support::error::Diagnostic;

pub(super) type Outcome<T> = Result<T, Refusal>;

#[derive(Debug)]
pub(super) enum Refusal {
    /// The file is not as its tool writes it. This holds the cause, as the end of a sentence.
    Damaged(String),
    /// The file is sound, but treespec cannot give its answers.
    Unsupported { message: String, remedy: String },
}

/// Returns [`Refusal::Damaged`] unless a condition holds.
macro_rules! ensure {
    ($holds:expr, $($cause:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err($crate::import::Refusal::Damaged(format!($($cause)+)));
        }
    }};
}
pub(super) use ensure;

impl Refusal {
    pub fn damaged(cause: impl Into<String>) -> Self {
        Self::Damaged(cause.into())
    }

    pub fn unsupported(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Unsupported { message: message.into(), remedy: remedy.into() }
    }

    /// The same, with any damage said to be in the given tree.
    pub fn in_tree(self, tree: impl std::fmt::Display) -> Self {
        match self {
            Self::Damaged(cause) => Self::Damaged(format!("in tree {tree}, {cause}")),
            unsupported => unsupported,
        }
    }

    pub fn diagnostic(self, format: ModelFormat) -> Diagnostic {
        /// Messages quote the file, which may hold anything.
        const MOST_CHARACTERS: usize = 300;
        let (message, remedy) = match self {
            Self::Damaged(cause) => (
                format!("the {} model is damaged: {cause}", format.tool()),
                "restore the file, or save the model again".to_owned(),
            ),
            Self::Unsupported { message, remedy } => (message, remedy),
        };
        let message: String = message.chars().take(MOST_CHARACTERS).collect();
        Diagnostic::error(printable(&message)).help(remedy)
    }
}

/// The item at an index that the file gave. `list` is the file's name for the items.
pub(super) fn item<'a, T>(items: &'a [T], index: usize, list: &str) -> Outcome<&'a T> {
    items.get(index).ok_or_else(|| Refusal::damaged(format!("`{list}` has no item {index}")))
}
