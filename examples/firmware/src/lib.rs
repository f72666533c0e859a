//! Tells what a wearer is doing from a window of accelerometer samples, with no float arithmetic,
//! no allocator and no `std`.
#![no_std]

treespec_macros::include_tree!("activity.toml");

pub use activity::{Class as Activity, Features as Window};

/// Out of 255.
const LEAST_CONFIDENCE: u8 = 180;

/// The activity, unless the model is unsure of it.
pub fn recognise(window: &Window) -> Option<Activity> {
    let activity = activity::predict(window);
    (activity::predict_proba_u8(window)[activity.index()] >= LEAST_CONFIDENCE).then_some(activity)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_differs_from_a_rest() {
        let run = Window { mean_x: 200, mean_z: 880, swing: 900, crossings: 16 };
        let rest = Window { mean_x: 650, mean_z: 720, swing: 20, crossings: 1 };
        assert_eq!(recognise(&run), Some(Activity::Running));
        assert_eq!(recognise(&rest), Some(Activity::Sitting));
    }
}
