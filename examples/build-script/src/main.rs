//! Names a batch of penguins with a tree that `build.rs` trains.

include!(concat!(env!("OUT_DIR"), "/penguins.rs"));

use penguins::{Class, Island};

fn main() {
    // In the order of `Features::NAMES`. A category is its index, and NaN is missing.
    let rows = [
        [Island::Dream.index() as f64, 49.0, 18.9, 195.0, 3700.0, f64::NAN],
        [Island::Biscoe.index() as f64, 47.5, 14.2, 217.0, 5100.0, f64::NAN],
    ];
    let mut species = [Class::Adelie; 2];
    penguins::predict_batch(&rows, &mut species);
    println!("{} and {}", species[0], species[1]);
}
