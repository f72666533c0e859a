//! A tidy layout (Reingold and Tilford 1981) for a tree that grows rightwards, in linear time.
//!
//! Each depth has a column. A subtree is laid out alone, then slid up against its elder siblings
//! until it meets them in some column, and a parent is centred on its children. In a tree too
//! tall for a screen it is level with its first child instead, so that the root is in view.

const SCREEN_HEIGHT: f64 = 900.0;

/// The top and bottom of a subtree in each of its columns, the deepest first, less `offset`.
#[derive(Default)]
struct Contour {
    spans: Vec<(f64, f64)>,
    offset: f64,
}

impl Contour {
    fn by_column(&self) -> impl Iterator<Item = (f64, f64)> {
        self.spans.iter().rev().map(|(top, bottom)| (top + self.offset, bottom + self.offset))
    }

    /// Joins `lower`, which is in place already. The work is that of the shallower of the two.
    fn above(self, lower: Self) -> Self {
        let (mut deep, shallow) =
            if self.spans.len() >= lower.spans.len() { (self, lower) } else { (lower, self) };
        for (span, (top, bottom)) in deep.spans.iter_mut().rev().zip(shallow.by_column()) {
            *span = (span.0.min(top - deep.offset), span.1.max(bottom - deep.offset));
        }
        deep
    }
}

/// The middle of each box, with the highest top at 0. Boxes are in preorder, each with its height
/// and its children. Siblings are `spacing` apart, and cousins half as far again.
pub(super) fn middles(boxes: &[(f64, &[usize])], spacing: f64) -> Vec<f64> {
    let centred = place(boxes, spacing, 0.5);
    if centred.iter().all(|&middle| middle < SCREEN_HEIGHT) {
        centred
    } else {
        place(boxes, spacing, 0.0)
    }
}

/// A parent lies the share `lean` of the way from its first child to its last.
fn place(boxes: &[(f64, &[usize])], spacing: f64, lean: f64) -> Vec<f64> {
    let mut contours: Vec<_> = boxes.iter().map(|_| Contour::default()).collect();
    // From the parent's middle, until the last loop.
    let mut middles = vec![0.0; boxes.len()];
    for (node, &(height, children)) in boxes.iter().enumerate().rev() {
        let mut family = Contour::default();
        for &child in children {
            let mut contour = std::mem::take(&mut contours[child]);
            let spacings = std::iter::once(spacing).chain(std::iter::repeat(1.5 * spacing));
            let facing = family.by_column().zip(contour.by_column()).zip(spacings);
            let overlaps = facing.map(|((upper, lower), spacing)| upper.1 + spacing - lower.0);
            middles[child] = overlaps.fold(0.0, f64::max);
            contour.offset += middles[child];
            family = family.above(contour);
        }
        let centre = children.last().map_or(0.0, |&last| (middles[last] * lean).round());
        children.iter().for_each(|&child| middles[child] -= centre);
        family.offset -= centre;
        family.spans.push((-height / 2.0 - family.offset, height / 2.0 - family.offset));
        contours[node] = family;
    }
    middles[0] = -contours[0].by_column().map(|(top, _)| top).fold(0.0, f64::min);
    for (node, &(_, children)) in boxes.iter().enumerate() {
        children.iter().for_each(|&child| middles[child] += middles[node]);
    }
    middles
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

        #[test]
        fn boxes_of_one_depth_keep_their_order_and_their_distance(
            steps in prop::collection::vec((0..3usize, 10..90u8), 1..60),
        ) {
            // Each box hangs from the path to the one before, some steps back up it.
            let (mut path, mut depths) = (vec![0], vec![0]);
            let mut children = vec![Vec::new(); steps.len()];
            for (node, &(back, _)) in steps.iter().enumerate().skip(1) {
                path.truncate(path.len().saturating_sub(back).max(1));
                children[path[path.len() - 1]].push(node);
                depths.push(path.len());
                path.push(node);
            }
            let boxes: Vec<_> =
                steps.iter().zip(&children).map(|(step, own)| (f64::from(step.1), own.as_slice())).collect();
            let mut floors = vec![0.0; steps.len()];
            for (node, middle) in middles(&boxes, 8.0).into_iter().enumerate() {
                prop_assert!(middle - boxes[node].0 / 2.0 >= floors[depths[node]]);
                floors[depths[node]] = middle + boxes[node].0 / 2.0 + 8.0;
            }
        }
    }
}
