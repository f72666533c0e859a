//! Splits lines into records with the `csv` crate, and guards against its leniency with quotes:
//! it lets a stray one swallow the rows below it without a word.

use csv::{ByteRecord, ReaderBuilder};

/// Readies whole lines for [`CsvRecords`].
pub(super) fn prepare(mut text: String, delimiter: u8) -> String {
    if delimiter != b' ' && memchr::memmem::find(text.as_bytes(), b" \"").is_some() {
        text = without_spaces_before_quotes(&text, delimiter.into());
    }
    // Only a record whose quote is never closed takes in this last, blank line.
    text.push('\n');
    text
}

/// People write `a, "b"`, but a quote opens a cell only as its first character.
fn without_spaces_before_quotes(text: &str, delimiter: char) -> String {
    let (mut parts, mut is_quoted) = (Vec::new(), false);
    let mut follows_closing_quote = true;
    for part in text.split('"') {
        let bare = part.trim_end_matches(' ');
        let starts_cell = bare.ends_with([delimiter, '\n']) || parts.is_empty() && bare.is_empty();
        let opens = !is_quoted && (starts_cell || follows_closing_quote && part.is_empty());
        parts.push(if opens { bare } else { part });
        (follows_closing_quote, is_quoted) = (is_quoted, opens);
    }
    parts.join("\"")
}

pub(super) struct CsvRecords<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    cells: ByteRecord,
    /// The byte and the line after the last record.
    end: usize,
    line: usize,
}

pub(super) struct CsvRecord<'a> {
    pub cells: &'a ByteRecord,
    /// As the file has it, without the line end.
    pub text: &'a str,
    /// Its first line, and how many lines it has.
    pub line: usize,
    pub line_count: usize,
}

impl<'a> CsvRecords<'a> {
    /// `text` comes from [`prepare`], and starts on `line`.
    pub fn new(text: &'a str, delimiter: u8, line: usize) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self { text: &text[..text.len() - 1], reader, cells: ByteRecord::new(), end: 0, line }
    }

    /// The next whole record. Blank lines are skipped.
    #[inline]
    pub fn next(&mut self) -> Option<CsvRecord<'_>> {
        let blank_lines = self.text[self.end..].bytes().take_while(|&byte| byte == b'\n').count();
        let (start, line) = (self.end + blank_lines, self.line + blank_lines);
        (self.end, self.line) = (start, line);
        let lines_before = self.reader.position().line() as usize + blank_lines;
        // Text in memory leaves the reader nothing to fail on.
        self.reader.read_byte_record(&mut self.cells).ok().filter(|&has_record| has_record)?;
        let after = self.reader.position();
        let text = self.text.get(start..after.byte() as usize)?;
        let line_count = after.line() as usize - lines_before;
        (self.end, self.line) = (start + text.len(), line + line_count);
        Some(CsvRecord { cells: &self.cells, text: &text[..text.len() - 1], line, line_count })
    }

    /// The line after the last record, or after the blank lines that end the text.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Once the records have ended, the text of one whose quote is still open.
    pub fn unclosed(&self) -> &'a str {
        &self.text[self.end..]
    }
}

impl CsvRecord<'_> {
    /// The cells. They are always valid text, since the file's is.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| str::from_utf8(cell).unwrap_or_default())
    }

    /// What is wrong, if the record has several lines only because a cell starts with a quote by
    /// accident, as an inch mark or a ditto mark does.
    #[inline]
    pub fn stray_quote(&self, delimiter: u8) -> Option<&'static str> {
        if self.line_count == 1 {
            return None;
        }
        let delimiter = char::from(delimiter);
        let long_cells = || self.texts().filter(|cell| cell.contains('\n'));
        let is_in_quotes =
            |cell: &str| self.text.contains(&format!("{}\"", cell.replace('"', "\"\"")));
        if !long_cells()
            .all(|cell| is_in_quotes(cell.trim_end_matches([' ', '\t'])) || is_in_quotes(cell))
        {
            return Some("runs on into the middle of a later line");
        }
        // Prose can have a comma on each of two lines, but hardly starts with one.
        let delimiters = self.cells.len() - 1;
        let lines_are_rows =
            self.text.lines().all(|line| line.matches(delimiter).count() == delimiters);
        let is_unlikely = delimiters * (self.line_count - 1) >= 3
            || long_cells().any(|cell| cell.starts_with([delimiter, '\n']));
        (lines_are_rows && is_unlikely).then_some("joins it with the rows below it")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each record's line and cells, or what is wrong with it; then the text that is left.
    fn split(text: &str) -> (Vec<String>, String) {
        let text = prepare(text.into(), b',');
        let (mut records, mut rows) = (CsvRecords::new(&text, b',', 1), Vec::new());
        while let Some(record) = records.next() {
            let cells = record.texts().collect::<Vec<_>>().join("|");
            rows.push(format!("{}:{}", record.line, record.stray_quote(b',').unwrap_or(&cells)));
        }
        (rows, records.unclosed().into())
    }

    #[test]
    fn quotes_are_taken_as_people_mean_them() {
        let (rows, rest) =
            split(" \"a\", \"b, \"\"c\"\"\",5\" pipe\n\n\"Hi,\nyou\",1\n7,\"b\nc,d\n");
        assert_eq!(rows, ["1:a|b, \"c\"|5\" pipe", "3:Hi,\nyou|1"]);
        assert_eq!(rest, "7,\"b\nc,d\n");
    }

    #[test]
    fn a_stray_quote_swallows_no_rows() {
        assert_eq!(split("a,\"b\nc,\"d\n").0, ["1:runs on into the middle of a later line"]);
        for text in ["\",1\n\",2\n", "1,\"\n2,b\n3,\"\n", "\"6,1,a\nx,2,b\n5\",3,c\n"] {
            assert_eq!(split(text).0, ["1:joins it with the rows below it"], "{text}");
        }
    }
}
