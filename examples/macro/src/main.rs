//! Names a penguin's species with a tree that is trained while this crate compiles.

treespec_macros::include_tree!("../../specs/penguins.toml");

use penguins::{Features, Island, Sex};

fn main() {
    let bird = Features {
        island: Some(Island::Dream),
        bill_length_mm: 49.0,
        bill_depth_mm: 18.9,
        flipper_length_mm: 195.0,
        body_mass_g: f64::NAN, // Not weighed.
        sex: Sex::from_label("female"),
    };
    println!("{}, because {}", penguins::predict(&bird), penguins::rule(&bird));
}
