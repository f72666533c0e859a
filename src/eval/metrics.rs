//! How well predictions match their rows' targets.

use crate::data::Dataset;
use crate::model::{Metrics, Predictor};

pub(crate) fn measure(_predictor: &Predictor, _data: &Dataset) -> Metrics {
    todo!()
}
