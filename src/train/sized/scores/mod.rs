//! The rows' scores under a sum of trees, and the loss's derivatives there.

mod one;
mod softmax;
mod term;

use self::one::OneScore;
use self::softmax::Softmax;
pub(super) use self::term::{Scores, Term};
use super::examples::Examples;

/// The scores of the best constant model.
pub(super) fn constant<'a>(examples: &'a Examples<'a>) -> Box<dyn Scores + 'a> {
    match examples.schema().classes() {
        None => Box::new(OneScore::of_number(examples)),
        Some([_, _]) => Box::new(OneScore::of_two_classes(examples)),
        Some(_) => Box::new(Softmax::new(examples)),
    }
}
