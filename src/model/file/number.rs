//! For `#[serde(with)]`: statistics may overflow or be undefined, which JSON's numbers cannot say.
//! Such a value is the text `inf`, `-inf` or `nan`.

use std::fmt;

use serde::de::{self, DeserializeOwned, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) fn serialize<S: Serializer>(value: &impl Numbers, out: S) -> Result<S::Ok, S::Error> {
    value.store().serialize(out)
}

pub(crate) fn deserialize<'de, T: Numbers, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    T::Stored::deserialize(input).map(T::restore)
}

/// A float, or something that holds floats.
pub(crate) trait Numbers {
    type Stored: Serialize + DeserializeOwned;
    fn store(&self) -> Self::Stored;
    fn restore(stored: Self::Stored) -> Self;
}

impl Numbers for f64 {
    type Stored = Number;
    fn store(&self) -> Number {
        Number(*self)
    }
    fn restore(stored: Number) -> Self {
        stored.0
    }
}

impl<T: Numbers> Numbers for Option<T> {
    type Stored = Option<T::Stored>;
    fn store(&self) -> Self::Stored {
        self.as_ref().map(T::store)
    }
    fn restore(stored: Self::Stored) -> Self {
        stored.map(T::restore)
    }
}

impl<T: Numbers> Numbers for Vec<T> {
    type Stored = Vec<T::Stored>;
    fn store(&self) -> Self::Stored {
        self.iter().map(T::store).collect()
    }
    fn restore(stored: Self::Stored) -> Self {
        stored.into_iter().map(T::restore).collect()
    }
}

impl<T: Numbers> Numbers for (String, T) {
    type Stored = (String, T::Stored);
    fn store(&self) -> Self::Stored {
        (self.0.clone(), self.1.store())
    }
    fn restore((name, stored): Self::Stored) -> Self {
        (name, T::restore(stored))
    }
}

pub(crate) struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            f64::INFINITY => out.serialize_str("inf"),
            f64::NEG_INFINITY => out.serialize_str("-inf"),
            undefined if undefined.is_nan() => out.serialize_str("nan"),
            finite => out.serialize_f64(finite),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(NumberVisitor).map(Self)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        match text {
            "inf" => Ok(f64::INFINITY),
            "-inf" => Ok(f64::NEG_INFINITY),
            "nan" => Ok(f64::NAN),
            _ => Err(E::invalid_value(Unexpected::Str(text), &self)),
        }
    }
}
