//! The precision that a model computes in.

use serde::{Deserialize, Serialize};

/// The spec's `float`: the type that the generated code takes and computes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Float {
    /// Single precision.
    F32,
    /// Double precision.
    #[default]
    F64,
}

impl Float {
    /// The nearest value of this precision. Rounding after each `+ - * /` on rounded operands
    /// gives exactly what `f32` arithmetic does, so the trainer holds every value as an `f64`.
    #[inline]
    pub(crate) fn round(self, value: f64) -> f64 {
        match self {
            Self::F32 => f64::from(value as f32),
            Self::F64 => value,
        }
    }

    /// Every whole number up to 2 to this power is exact.
    pub(crate) fn significant_bits(self) -> u32 {
        match self {
            Self::F32 => f32::MANTISSA_DIGITS,
            Self::F64 => f64::MANTISSA_DIGITS,
        }
    }

    /// The shortest spelling that reads back as `value` in this precision.
    pub(crate) fn spell(self, value: f64) -> String {
        let plain = value == 0.0 || (1e-5..1e16).contains(&value.abs());
        match (self, plain) {
            (Self::F32, true) => format!("{}", value as f32),
            (Self::F32, false) => format!("{:e}", value as f32),
            (Self::F64, true) => format!("{value}"),
            (Self::F64, false) => format!("{value:e}"),
        }
    }
}
