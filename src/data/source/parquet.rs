//! Reads the flat columns of a Parquet file. Each value becomes what a CSV export of it would be
//! read as, so both files give the same model.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::block::{ColumnCells, RowBlock, RowSource, TOO_MUCH_TEXT, TextCells, rows_per_block};
use super::input::{Bytes, unreadable};
use crate::data::cells::text::{quoted, toml_string};
use crate::support::error::Diagnostic;

pub(super) struct ParquetSource {
    name: Arc<str>,
    file: Box<dyn FileReader>,
    names: Vec<String>,
    /// For each column, its place among the file's leaf columns; none if it is nested.
    leaves: Vec<Option<usize>>,
    next_group: usize,
    /// The readers of the current row group, and how many of its rows are left.
    readers: Vec<ColumnReader>,
    rows_left: usize,
}

/// What the bits of a column stand for.
#[derive(Clone, Copy)]
enum Meaning {
    Plain,
    Unsigned,
    /// With this many digits after the point.
    Decimal(i32),
    /// In units of this many nanoseconds from the start of 1970.
    Moment(i128),
    HalfFloat,
    Uuid,
}

impl ParquetSource {
    /// The source, and the names of its columns. An input that is no `file` is read into memory,
    /// since a Parquet file is read from its end.
    pub fn open(
        name: &Arc<str>,
        mut bytes: Bytes,
        file: Option<Arc<File>>,
    ) -> Result<(Self, Vec<String>), Diagnostic> {
        let mut open = || -> Result<Box<dyn FileReader>> {
            if let Some(file) = &file {
                return Ok(Box::new(SerializedFileReader::new(file.try_clone()?)?));
            }
            let mut all = Vec::new();
            bytes.read_to_end(&mut all)?;
            Ok(Box::new(SerializedFileReader::new(bytes::Bytes::from(all))?))
        };
        let file = open().map_err(|cause| unreadable(name, &cause))?;
        let schema = file.metadata().file_metadata().schema_descr();
        let names: Vec<String> =
            schema.root_schema().get_fields().iter().map(|it| it.name().into()).collect();
        let mut leaves = vec![None; names.len()];
        for (leaf, column) in schema.columns().iter().enumerate() {
            if column.path().parts().len() == 1 && column.max_rep_level() == 0 {
                leaves[schema.get_column_root_idx(leaf)] = Some(leaf);
            }
        }
        let name = Arc::clone(name);
        Ok((
            Self {
                name,
                file,
                names: names.clone(),
                leaves,
                next_group: 0,
                readers: Vec::new(),
                rows_left: 0,
            },
            names,
        ))
    }

    fn read(&mut self, leaves: &[usize]) -> Result<Option<RowBlock>> {
        while self.rows_left == 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(None);
            }
            let group = self.file.get_row_group(self.next_group)?;
            self.readers =
                leaves.iter().map(|&leaf| group.get_column_reader(leaf)).collect::<Result<_>>()?;
            self.rows_left = usize::try_from(group.metadata().num_rows())?;
            self.next_group += 1;
        }
        let rows = rows_per_block(leaves.len()).min(self.rows_left);
        self.rows_left -= rows;
        let schema = self.file.metadata().file_metadata().schema_descr();
        let columns = self
            .readers
            .iter_mut()
            .zip(leaves)
            .map(|(reader, &leaf)| cells(reader, &schema.column(leaf), rows));
        Ok(Some(RowBlock::Columns { columns: columns.collect::<Result<_>>()?, rows }))
    }
}

impl RowSource for ParquetSource {
    fn next_block(&mut self, positions: &[usize]) -> Result<Option<RowBlock>, Diagnostic> {
        let leaf = |&position: &usize| {
            self.leaves[position].ok_or_else(|| {
                let name = &self.names[position];
                Diagnostic::error(format!(
                    "column {} of `{}` holds lists or records",
                    quoted(name),
                    self.name
                ))
                .help(format!("leave it out with `ignore = [{}]`", toml_string(name)))
            })
        };
        let leaves: Vec<_> = positions.iter().map(leaf).collect::<Result<_, _>>()?;
        self.read(&leaves).map_err(|cause| unreadable(&self.name, &cause))
    }

    fn estimated_rows(&self) -> Option<usize> {
        self.file.metadata().file_metadata().num_rows().try_into().ok()
    }
}

/// The next `rows` cells of a column.
fn cells(reader: &mut ColumnReader, column: &ColumnDescriptor, rows: usize) -> Result<ColumnCells> {
    let meaning = Meaning::of(column);
    let is_unsigned = matches!(meaning, Meaning::Unsigned);
    Ok(match reader {
        ColumnReader::BoolColumnReader(reader) => {
            texts(values(reader, rows)?, |it| Ok(it.to_string()))?
        }
        ColumnReader::Int32ColumnReader(reader) => {
            integers(values(reader, rows)?, meaning, |it| {
                if is_unsigned { (it as u32).into() } else { it.into() }
            })?
        }
        ColumnReader::Int64ColumnReader(reader) => {
            integers(values(reader, rows)?, meaning, |it| {
                if is_unsigned { (it as u64).into() } else { it.into() }
            })?
        }
        ColumnReader::Int96ColumnReader(reader) => {
            integers(values(reader, rows)?, Meaning::Moment(1_000), |it| it.to_micros().into())?
        }
        // The `f32` nearest to 0.1 is exported as `0.1`, which is not that `f32` as an `f64`.
        ColumnReader::FloatColumnReader(reader) => {
            numbers(values(reader, rows)?, |it| it.to_string().parse().unwrap_or(f64::NAN))
        }
        ColumnReader::DoubleColumnReader(reader) => numbers(values(reader, rows)?, |it| it),
        ColumnReader::ByteArrayColumnReader(reader) => {
            texts(values(reader, rows)?, |it| meaning.spell_bytes(it.as_bytes(), column))?
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            texts(values(reader, rows)?, |it| meaning.spell_bytes(it.as_bytes(), column))?
        }
    })
}

/// The next `rows` values, with none for a null.
fn values<T: DataType>(reader: &mut ColumnReaderImpl<T>, rows: usize) -> Result<Vec<Option<T::T>>> {
    let (mut levels, mut present) = (Vec::new(), Vec::new());
    let (read, ..) = reader.read_records(rows, Some(&mut levels), None, &mut present)?;
    if read != rows {
        return Err(ParquetError::EOF("a column ends before the others".into()));
    }
    // A column that cannot have nulls has no levels.
    let mut present = present.into_iter();
    Ok((0..rows)
        .map(|row| if levels.get(row) == Some(&0) { None } else { present.next() })
        .collect())
}

fn numbers<T>(values: Vec<Option<T>>, number: impl Fn(T) -> f64) -> ColumnCells {
    ColumnCells::Numbers(values.into_iter().map(|value| value.map_or(f64::NAN, &number)).collect())
}

fn texts<T>(values: Vec<Option<T>>, text: impl Fn(T) -> Result<String>) -> Result<ColumnCells> {
    let mut cells = TextCells::column();
    for value in values {
        cells
            .push(&value.map(&text).transpose()?.unwrap_or_default())
            .ok_or_else(|| ParquetError::General(TOO_MUCH_TEXT.into()))?;
    }
    Ok(ColumnCells::Text(cells))
}

fn integers<T: Copy>(
    values: Vec<Option<T>>,
    meaning: Meaning,
    integer: impl Fn(T) -> i128,
) -> Result<ColumnCells> {
    let are_exact =
        values.iter().flatten().all(|&value| integer(value).abs() < 1 << f64::MANTISSA_DIGITS);
    match meaning {
        Meaning::Plain | Meaning::Unsigned if are_exact => {
            Ok(numbers(values, |value| integer(value) as i64 as f64))
        }
        _ => texts(values, |value| meaning.spell_integer(integer(value))),
    }
}

impl Meaning {
    fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        match (column.converted_type(), column.logical_type_ref()) {
            (Old::DECIMAL, _) => Self::Decimal(column.type_scale()),
            (Old::UINT_32 | Old::UINT_64, _) => Self::Unsigned,
            (Old::DATE, _) => Self::Moment(86_400_000_000_000),
            (Old::TIMESTAMP_MILLIS, _) => Self::Moment(1_000_000),
            (Old::TIMESTAMP_MICROS, _) => Self::Moment(1_000),
            (_, Some(LogicalType::Timestamp(timestamp))) => Self::Moment(match timestamp.unit {
                TimeUnit::MILLIS => 1_000_000,
                TimeUnit::MICROS => 1_000,
                TimeUnit::NANOS => 1,
            }),
            (_, Some(LogicalType::Float16)) => Self::HalfFloat,
            (_, Some(LogicalType::Uuid)) => Self::Uuid,
            _ => Self::Plain,
        }
    }

    fn spell_integer(self, value: i128) -> Result<String> {
        match self {
            Self::Decimal(scale @ 1..=38) => {
                let digits = format!("{:01$}", value.unsigned_abs(), scale as usize + 1);
                let (whole, decimals) = digits.split_at(digits.len() - scale as usize);
                Ok(format!("{}{whole}.{decimals}", if value < 0 { "-" } else { "" }))
            }
            Self::Moment(unit) => {
                let since_1970 = SignedDuration::try_from_nanos_i128(value * unit);
                let moment = since_1970.and_then(|it| Timestamp::from_duration(it).ok());
                let moment =
                    moment.ok_or_else(|| ParquetError::General("a date is out of range".into()))?;
                let format = if value * unit % 86_400_000_000_000 == 0 { "%F" } else { "%F %T%.f" };
                Ok(Offset::UTC.to_datetime(moment).strftime(format).to_string())
            }
            _ => Ok(value.to_string()),
        }
    }

    fn spell_bytes(self, bytes: &[u8], column: &ColumnDescriptor) -> Result<String> {
        let unusable = || {
            let name = quoted(column.name());
            ParquetError::General(format!(
                "column {name} holds bytes that are no text or number; add it to `ignore`"
            ))
        };
        match (self, bytes) {
            (Self::Decimal(_), [first, rest @ ..]) if bytes.len() <= 16 => {
                self.spell_integer(rest.iter().fold((*first as i8).into(), |value: i128, &byte| {
                    value << 8 | i128::from(byte)
                }))
            }
            (Self::Uuid, _) => Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect()),
            (Self::Plain, _) => String::from_utf8(bytes.into()).map_err(|_| unusable()),
            _ => Err(unusable()),
        }
    }
}
