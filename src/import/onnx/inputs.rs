//! Follows each input of the graph through a pipeline's operators, to the columns that trees read.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::proto::{DOUBLE, FLOAT, GraphProto, INT32, INT64, NodeProto, STRING, ValueInfoProto};
use super::unknown_operator;
use crate::data::{ColumnId, Kind};
use crate::import::draft::{Feature, MAX_FEATURES};
use crate::import::refusal::{Outcome, Refusal, ensure, item};
use crate::support::Float;

/// How many columns all of a graph's tensors may have together. Each `Concat` can double them.
const MAX_COLUMNS: usize = 16 * MAX_FEATURES;

pub(super) struct Inputs {
    pub features: Vec<Feature>,
    /// The columns of the trees' input.
    pub columns: Rc<[Traced]>,
    pub float: Float,
}

/// One column of a tensor.
#[derive(Clone, Copy)]
pub(super) struct Traced {
    pub feature: ColumnId,
    pub encoding: Encoding,
}

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    /// The feature's value, rounded to `float`. A missing value becomes `imputed`, which may be NaN.
    Number { float: Float, imputed: f64 },
    /// Text, or a float cut to a whole number. Only `OneHotEncoder` can make use of it.
    Label,
    /// 1 if the feature has this level, and otherwise 0.
    OneHot(u32),
}

/// A tensor with a row for each row of the input. Its other axes are laid end to end.
#[derive(Clone)]
struct Tensor {
    columns: Rc<[Traced]>,
    axes: usize,
    is_whole: bool,
}

struct Tracer<'a> {
    features: Vec<Feature>,
    tensors: BTreeMap<&'a str, Tensor>,
    constants: BTreeMap<&'a str, Vec<i64>>,
    column_count: usize,
}

/// Follows the inputs through the operators `before` the `trees`.
pub(super) fn trace(
    graph: &GraphProto,
    before: &[NodeProto],
    trees: &NodeProto,
) -> Outcome<Inputs> {
    let constants = graph.initializer.iter().map(|it| (it.name.as_str(), it.ints())).collect();
    let mut tracer =
        Tracer { features: Vec::new(), tensors: BTreeMap::new(), constants, column_count: 0 };
    // Old graphs list their constants among their inputs.
    let inputs = graph.input.iter().filter(|it| !tracer.constants.contains_key(it.name.as_str()));
    let inputs: Vec<_> = inputs.collect();
    for input in &inputs {
        let tensor = tracer.input(input, inputs.len() == 1, trees)?;
        tracer.store(&input.name, tensor)?;
    }
    for node in before {
        let tensor = tracer.operator(node)?;
        tracer.store(item(&node.output, 0, "output")?, tensor)?;
    }
    let columns = tracer.operand(trees, 0)?.columns;
    let float = precision(&columns, &tracer.features)?;
    Ok(Inputs { features: tracer.features, columns, float })
}

/// The precision in which the trees see numbers.
fn precision(columns: &[Traced], features: &[Feature]) -> Outcome<Float> {
    let mut common = None;
    for column in columns {
        let Feature { name, kind, .. } = &features[column.feature];
        let problem = match column.encoding {
            Encoding::OneHot(_) => continue,
            Encoding::Label => "without a `OneHotEncoder`",
            Encoding::Number { .. } if *kind != Kind::Number => {
                "both as a number and as a category"
            }
            Encoding::Number { float, .. } if *common.get_or_insert(float) == float => continue,
            Encoding::Number { .. } => "in another precision than the other inputs",
        };
        return Err(Refusal::unsupported(
            format!("the ONNX trees read `{name}` {problem}"),
            "give every number the same float type, and pass each category to `OneHotEncoder` alone",
        ));
    }
    Ok(common.unwrap_or(Float::F32))
}

impl<'a> Tracer<'a> {
    fn store(&mut self, name: &'a str, tensor: Tensor) -> Outcome<()> {
        self.reserve(tensor.columns.len())?;
        self.tensors.insert(name, tensor);
        Ok(())
    }

    fn reserve(&mut self, columns: usize) -> Outcome<()> {
        self.column_count += columns;
        ensure!(self.column_count <= MAX_COLUMNS, "its tensors have too many columns");
        Ok(())
    }

    /// A lone input has no names for its columns. Each of several is named, and is usually one.
    fn input(
        &mut self,
        input: &ValueInfoProto,
        is_lone: bool,
        trees: &NodeProto,
    ) -> Outcome<Tensor> {
        let name = &input.name;
        let tensor = input.r#type.clone().and_then(|it| it.tensor_type).unwrap_or_default();
        let sizes: Vec<_> =
            tensor.shape.iter().flat_map(|it| &it.dim).map(|it| it.dim_value).collect();
        let width = match sizes[..] {
            [_] => 1,
            [_, width] if width > 0 => width as usize,
            [] | [_, 0] if is_lone => {
                let greatest = trees.ints("nodes_featureids").iter().max();
                greatest.map_or(0, |&it| it.max(0) as usize + 1)
            }
            _ => return Err(unusable_input(name, "shape")),
        };
        let encoding = match tensor.elem_type {
            FLOAT => Encoding::Number { float: Float::F32, imputed: f64::NAN },
            DOUBLE => Encoding::Number { float: Float::F64, imputed: f64::NAN },
            // onnxruntime compares whole numbers as `f32`.
            INT32 | INT64 => Encoding::Number { float: Float::F32, imputed: f64::NAN },
            STRING => Encoding::Label,
            _ => return Err(unusable_input(name, "type")),
        };
        let first = self.features.len();
        ensure!(width <= MAX_FEATURES - first, "it has more than {MAX_FEATURES} features");
        self.features.extend(match width {
            1 if !is_lone || encoding.is_label() => vec![Feature::number(name.clone())],
            _ if is_lone => Feature::unnamed(width)?,
            _ => (0..width).map(|index| Feature::number(format!("{name}_{index}"))).collect(),
        });
        Ok(Tensor {
            columns: (first..first + width).map(|feature| Traced { feature, encoding }).collect(),
            axes: sizes.len().max(2),
            is_whole: [INT32, INT64].contains(&tensor.elem_type),
        })
    }

    fn operand(&self, node: &NodeProto, position: usize) -> Outcome<Tensor> {
        let name = item(&node.input, position, "input")?;
        self.tensors.get(name.as_str()).cloned().ok_or_else(|| match self.constants.get(&**name) {
            Some(_) => unknown_operator(node),
            None => Refusal::damaged(format!("nothing computes `{name}` before it is used")),
        })
    }

    /// The second operand, which must be a constant list of whole numbers.
    fn constant(&self, node: &NodeProto) -> Outcome<&[i64]> {
        let constant = node.input.get(1).and_then(|name| self.constants.get(name.as_str()));
        constant
            .filter(|it| !it.is_empty())
            .map(Vec::as_slice)
            .ok_or_else(|| unknown_operator(node))
    }

    fn operator(&mut self, node: &NodeProto) -> Outcome<Tensor> {
        let operand = self.operand(node, 0).map_err(|refusal| match node.input.is_empty() {
            true => unknown_operator(node),
            false => refusal,
        })?;
        let axis = node.get("axis").map_or(0, |axis| axis.i);
        let is_last_axis = axis == -1 || axis == operand.axes as i64 - 1;
        let result = match node.op_type.as_str() {
            "Identity" => Some(operand),
            "Cast" => cast(operand, node.get("to").map_or(0, |to| to.i as i32)),
            "Reshape" => reshape(operand, self.constant(node)?),
            "Gather" if is_last_axis => select(operand, self.constant(node)?),
            "ArrayFeatureExtractor" => select(operand, self.constant(node)?),
            "Imputer" => impute(operand, node),
            "OneHotEncoder" => self.one_hot(&operand, node.labels("cats"))?,
            "Concat" if axis == 1 || is_last_axis => {
                let mut columns = Vec::new();
                for position in 0..node.input.len() {
                    let part = self.operand(node, position)?.columns;
                    self.reserve(part.len())?;
                    columns.extend_from_slice(&part);
                }
                Some(Tensor { columns: columns.into(), ..operand })
            }
            _ => None,
        };
        result.ok_or_else(|| unknown_operator(node))
    }

    fn one_hot(&mut self, operand: &Tensor, labels: Vec<String>) -> Outcome<Option<Tensor>> {
        let [Traced { feature, encoding }] = operand.columns[..] else { return Ok(None) };
        let is_plain = match encoding {
            Encoding::Number { imputed, .. } => imputed.is_nan(),
            other => other.is_label(),
        };
        if !is_plain || self.features[feature].kind != Kind::Number {
            return Ok(None);
        }
        let levels = 0..labels.len() as u32;
        let columns = levels.map(|level| Traced { feature, encoding: Encoding::OneHot(level) });
        let tensor = Tensor { columns: columns.collect(), axes: operand.axes + 1, is_whole: false };
        self.features[feature].label(labels, false)?;
        Ok(Some(tensor))
    }
}

impl Encoding {
    fn is_label(self) -> bool {
        matches!(self, Self::Label)
    }
}

fn unusable_input(name: &str, what: &str) -> Refusal {
    Refusal::unsupported(
        format!("treespec cannot use the {what} of the ONNX input `{name}`"),
        "an input is a table of floats, whole numbers or text, with a fixed number of columns",
    )
}

fn cast(operand: Tensor, to: i32) -> Option<Tensor> {
    let encoded = |column: &Traced| {
        let encoding = match (column.encoding, to) {
            (Encoding::Number { imputed, .. }, FLOAT) => {
                Encoding::Number { float: Float::F32, imputed: Float::F32.round(imputed) }
            }
            (Encoding::Number { imputed, .. }, DOUBLE) if operand.is_whole => {
                Encoding::Number { float: Float::F64, imputed }
            }
            (Encoding::Number { imputed, .. }, INT32 | INT64) if !operand.is_whole => {
                imputed.is_nan().then_some(Encoding::Label)?
            }
            (same, FLOAT | DOUBLE | INT32 | INT64) => same,
            _ => return None,
        };
        Some(Traced { encoding, ..*column })
    };
    let columns = operand.columns.iter().map(encoded).collect::<Option<_>>()?;
    Some(Tensor { columns, is_whole: [INT32, INT64].contains(&to), ..operand })
}

/// Only a shape that keeps each row whole, such as `[-1, 3]`.
fn reshape(operand: Tensor, shape: &[i64]) -> Option<Tensor> {
    let width = shape[1..].iter().try_fold(1_i64, |width, &size| width.checked_mul(size));
    let keeps_rows =
        shape[0] <= 0 && width == Some(operand.columns.len() as i64) || shape == [0, -1];
    let is_flat = shape.len() < 3 || shape[1..shape.len() - 1].iter().all(|&size| size == 1);
    (keeps_rows && is_flat).then(|| Tensor { axes: shape.len().max(2), ..operand })
}

fn select(operand: Tensor, indices: &[i64]) -> Option<Tensor> {
    let column = |&index: &i64| {
        let from_start = if index < 0 { index + operand.columns.len() as i64 } else { index };
        operand.columns.get(usize::try_from(from_start).ok()?).copied()
    };
    Some(Tensor { columns: indices.iter().map(column).collect::<Option<_>>()?, ..operand })
}

/// Only an imputer that replaces NaN in numbers.
fn impute(operand: Tensor, node: &NodeProto) -> Option<Tensor> {
    node.get("replaced_value_float").filter(|replaced| replaced.f.is_nan())?;
    let values = node.floats("imputed_value_floats");
    let filled = |(index, column): (usize, &Traced)| {
        let value = *values.get(if values.len() == 1 { 0 } else { index })?;
        let encoding = match column.encoding {
            Encoding::Number { float, imputed } if imputed.is_nan() => {
                Encoding::Number { float, imputed: value }
            }
            Encoding::Label => return None,
            never_missing => never_missing,
        };
        Some(Traced { encoding, ..*column })
    };
    let columns = operand.columns.iter().enumerate().map(filled).collect::<Option<_>>()?;
    Some(Tensor { columns, ..operand })
}
