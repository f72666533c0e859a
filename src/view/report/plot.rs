//! Axes for charts that stretch to the page. Places are percentages, and text does not stretch.

use crate::view::number::{count, significant};
use crate::view::subject::extent;

/// Few enough that their labels fit on a phone.
const MOST_TICKS: f64 = 6.0;
const MOST_POWERS: usize = 4;

pub(super) struct Axis {
    low: f64,
    high: f64,
    is_logarithmic: bool,
}

pub(super) struct Tick {
    pub place: f64,
    pub label: String,
}

impl Axis {
    /// Spans the finite `values`, with a margin.
    pub fn linear(values: impl IntoIterator<Item = f64>) -> Self {
        let (least, greatest) = extent(values.into_iter().filter(|value| value.is_finite()));
        let (least, greatest) = if least <= greatest { (least, greatest) } else { (0.0, 0.0) };
        let margins = [greatest - least, greatest.abs(), 1.0].map(|span| span / 20.0);
        let margin = margins.into_iter().find(|margin| margin.is_normal()).unwrap_or(1.0);
        Self { low: least - margin, high: greatest + margin, is_logarithmic: false }
    }

    /// For values of 0 or more: logarithmic in 1 + value, if they reach far.
    pub fn for_sizes(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (least, greatest) = extent(values.clone());
        if greatest <= 40f64.max(20.0 * least) {
            return Self::linear(values);
        }
        Self { is_logarithmic: true, ..Self::linear(values.map(libm::log1p)) }
    }

    /// From 0 to 100, to a tenth.
    pub fn place(&self, value: f64) -> f64 {
        let value = if self.is_logarithmic { libm::log1p(value) } else { value };
        let share = (value - self.low) / (self.high - self.low);
        (share.clamp(0.0, 1.0) * 1000.0).round() / 10.0
    }

    /// Round values along the axis, at least `finest` apart.
    pub fn ticks(&self, finest: f64) -> Vec<Tick> {
        let ticks = if self.is_logarithmic { self.powers() } else { self.multiples(finest) };
        let ticks =
            ticks.into_iter().map(|(value, label)| Tick { place: self.place(value), label });
        ticks.filter(|tick| 0.0 < tick.place && tick.place < 100.0).collect()
    }

    /// For an upright axis, since the page counts from the top.
    pub fn ticks_from_top(&self) -> Vec<Tick> {
        let flip = |tick: Tick| Tick { place: from_top(tick.place), ..tick };
        self.ticks(0.0).into_iter().map(flip).collect()
    }

    fn powers(&self) -> Vec<(f64, String)> {
        let decades = (self.high / std::f64::consts::LN_10) as usize + 1;
        let powers = (0..decades).step_by(decades.div_ceil(MOST_POWERS));
        let values = powers.map(|power| libm::exp10(power as f64));
        let values = values
            .flat_map(|value| if decades <= 3 { vec![value, 3.0 * value] } else { vec![value] });
        values.map(|value| (value, count(value))).collect()
    }

    fn multiples(&self, finest: f64) -> Vec<(f64, String)> {
        let least_step = ((self.high - self.low) / MOST_TICKS).max(finest);
        let unit = libm::exp10(libm::log10(least_step).floor());
        let steps = [1.0, 2.0, 5.0].map(|multiple| multiple * unit);
        let step = steps.into_iter().find(|&step| step >= least_step).unwrap_or(10.0 * unit);
        let first = (self.low / step).ceil();
        let values = (0..=MOST_TICKS as u8).map(|index| (first + f64::from(index)) * step);
        values.map(|value| (value, significant(value, 6))).collect()
    }
}

/// A place on an upright axis, as the page counts it.
pub(super) fn from_top(place: f64) -> f64 {
    (1000.0 - place * 10.0).round() / 10.0
}
