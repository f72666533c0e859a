//! Decides a file's decimal mark from its numbers, and never guesses what `1,234` means.

use super::column::RawColumn;
use super::input::FileDialect;
use super::origin::RowOrigin;
use crate::data::cells::number::{self, Notation};
use crate::data::cells::text::quoted;
use crate::data::reading::DECIMAL_REMEDY;
use crate::support::error::Diagnostic;

/// What is known of the decimal mark of one input.
pub(super) struct DecimalMark {
    /// From the `decimal` key.
    pub given: Option<Notation>,
    /// The training file's `decimal` key.
    remembered: Option<char>,
    /// Whether the delimiter is that of the training file too.
    is_like_training: bool,
    /// Whether a decimal comma is likely enough that `1.234` may be a thousand: the file has
    /// semicolons, or the training file had that mark and this one has no commas between its cells.
    doubts_point: bool,
    /// What earlier batches have proved.
    proved: Option<char>,
}

/// The numbers that use one of the two marks.
#[derive(Default)]
struct MarkEvidence<'a> {
    /// How many columns have a number that could not be read otherwise.
    proofs: usize,
    /// A column, and the index of a spelling in it.
    example: Option<(&'a RawColumn<'a>, usize)>,
}

impl DecimalMark {
    pub fn new(dialect: &FileDialect, delimiter: Option<char>) -> Self {
        let training = dialect.remembered.as_ref();
        Self {
            given: dialect.given.decimal.map(|mark| Notation { mark, has_groups: true }),
            remembered: training.and_then(|format| format.decimal),
            is_like_training: match training.map(|format| (format.delimiter, format.decimal)) {
                Some((None, mark)) => mark.is_some() && mark != delimiter,
                Some((known, _)) => known == delimiter,
                None => false,
            },
            doubts_point: match delimiter {
                Some(';') => true,
                Some(',') | None => false,
                Some(_) => training.is_some_and(|format| format.decimal == Some(',')),
            },
            proved: None,
        }
    }

    /// Whether `1.234` has a decimal point even if no other number proves it.
    pub fn prefers_point(&self) -> bool {
        !self.doubts_point && self.remembered != Some(',')
    }

    /// The notation of `columns`, which hold numbers.
    pub fn settle(
        &mut self,
        columns: &[&RawColumn],
        origin: &RowOrigin,
    ) -> Result<Notation, Diagnostic> {
        if let Some(given) = self.given {
            return Ok(given);
        }
        let [mut points, mut commas] = evidence(columns);
        points.proofs += usize::from(self.proved == Some('.'));
        commas.proofs += usize::from(self.proved == Some(','));
        let proved = match (points.proofs, commas.proofs) {
            (0, 0) => None,
            (points, commas) => Some(if commas > points { ',' } else { '.' }),
        };
        self.proved = proved;
        let is_unanimous = points.proofs == 0 || commas.proofs == 0;
        if let Some(mark) = self.remembered
            && proved.map_or(self.is_like_training, |proved| proved == mark && is_unanimous)
        {
            return Ok(Notation { mark, has_groups: true });
        }
        let ((column, at), problem) = match (proved, points.example, commas.example) {
            (Some(','), Some(point), _) => {
                (point, "has a point, but other numbers have a decimal comma")
            }
            (Some(','), None, _) => return Ok(Notation { mark: ',', has_groups: false }),
            (None, None, Some(comma)) => (comma, "could be thousands or have a decimal comma"),
            (_, _, Some(comma)) => (comma, "has a comma, but other numbers have a decimal point"),
            (None, Some(point), _) if self.doubts_point => {
                (point, "could be thousands or have a decimal point")
            }
            _ => return Ok(Notation::PLAIN),
        };
        let (cell, name) = (quoted(&column.spellings[at]), quoted(column.name));
        let row = column.text_cells().position(|cell| cell == Some(at)).unwrap_or(0);
        let message = |row: &str| format!("{cell} in column {name} on {row} {problem}");
        Err(origin.error_in(row, message).help(DECIMAL_REMEDY))
    }
}

/// For the point, and for the comma.
fn evidence<'a>(columns: &[&'a RawColumn]) -> [MarkEvidence<'a>; 2] {
    let mut evidence = [MarkEvidence::default(), MarkEvidence::default()];
    for &column in columns {
        let mut is_proved = [false; 2];
        for (at, text) in column.spellings.iter().enumerate() {
            if text.contains(['.', ',', '．', '，'])
                && !column.markers.is_missing_number(text)
                && let Some(hint) = number::mark_hint(&column.bare_number(text))
            {
                let side = usize::from(hint.mark == ',');
                evidence[side].example.get_or_insert((column, at));
                is_proved[side] |= hint.is_certain;
            }
        }
        evidence
            .iter_mut()
            .zip(is_proved)
            .for_each(|(it, proves)| it.proofs += usize::from(proves));
    }
    evidence
}
