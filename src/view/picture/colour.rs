//! Colours that readers with any common colour blindness can tell apart, on light and dark pages.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::view) struct Colour(u32);

/// Okabe and Ito's palette, with grey for their black.
const CLASSES: [u32; 8] =
    [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xf0e442, 0x8c8c8c];
/// From low to high: blue, through grey, to vermilion.
const SCALE: [u32; 3] = [0x1683d0, 0x9c9ca4, 0xe0620d];
pub(in crate::view) const WHITE: Colour = Colour(0xffffff);
const BLACK: Colour = Colour(0);

/// How many classes have a colour of their own.
pub(in crate::view) const DISTINCT_CLASSES: usize = 3 * CLASSES.len();

impl Colour {
    /// The palette, then lighter and darker copies of it.
    pub fn of_class(class: usize) -> Self {
        let colour = Self(CLASSES[class % CLASSES.len()]);
        match class % DISTINCT_CLASSES / CLASSES.len() {
            0 => colour,
            1 => colour.towards(WHITE, 0.5),
            _ => colour.towards(BLACK, 0.4),
        }
    }

    /// For a place from 0, the least value, to 1, the greatest.
    pub fn on_scale(place: f64) -> Self {
        let [low, middle, high] = SCALE.map(Self);
        middle.towards(if place < 0.5 { low } else { high }, (2.0 * place - 1.0).abs())
    }

    pub fn towards(self, other: Self, share: f64) -> Self {
        let (from, to) = (self.0.to_be_bytes(), other.0.to_be_bytes());
        let mix = |at: usize| f64::from(from[at]) * (1.0 - share) + f64::from(to[at]) * share;
        Self(u32::from_be_bytes(std::array::from_fn(|at| mix(at).round() as u8)))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}
