//! Hierarchical shrinkage (Agarwal, Tan, Ronen, Singh and Yu 2022). Each step down the tree counts
//! for less the lighter the parent t is: f(child) = f(t) + (v(child) − v(t))/(1 + λ/n(t)).

use super::outline::Outline;

pub(super) fn outputs(outline: &Outline, lambda: f64) -> Vec<f64> {
    let Outline { parents, weights, outputs, width } = outline;
    let mut shrunk = outputs.clone();
    for (node, &parent) in parents.iter().enumerate().skip(1) {
        let weight = weights[parent as usize];
        let trust = weight / (weight + lambda);
        for (own, above) in (node * width..(node + 1) * width).zip(parent as usize * width..) {
            shrunk[own] = shrunk[above] + (outputs[own] - outputs[above]) * trust;
        }
    }
    shrunk
}
