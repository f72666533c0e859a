//! Leaf-based shrinkage (Agarwal, Tan, Ronen, Singh and Yu 2022). A leaf moves towards the root the
//! lighter it is: f(t) = v(root) + (v(t) − v(root))/(1 + λ/n(t)).

use super::outline::Outline;

/// Inner nodes are shrunk too, since a later step may make leaves of them.
pub(super) fn outputs(outline: &Outline, lambda: f64) -> Vec<f64> {
    let Outline { parents, weights, outputs, width } = outline;
    let mut shrunk = outputs.clone();
    for (node, output) in shrunk.chunks_exact_mut(*width).enumerate() {
        // An empty leaf answers as its parent.
        let weight = weights[if weights[node] > 0.0 { node } else { parents[node] as usize }];
        let trust = weight / (weight + lambda);
        for (output, root) in output.iter_mut().zip(outputs) {
            *output = root + (*output - root) * trust;
        }
    }
    shrunk
}
