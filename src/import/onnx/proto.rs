//! The parts of `onnx.proto` that tree models use, under its names and field numbers.

use prost::Message;

// Values of `TensorProto.DataType`.
pub(super) const FLOAT: i32 = 1;
pub(super) const INT32: i32 = 6;
pub(super) const INT64: i32 = 7;
pub(super) const STRING: i32 = 8;
pub(super) const DOUBLE: i32 = 11;

#[derive(Clone, PartialEq, Message)]
pub(super) struct ModelProto {
    #[prost(string, tag = "2")]
    pub producer_name: String,
    #[prost(message, optional, tag = "7")]
    pub graph: Option<GraphProto>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct GraphProto {
    #[prost(message, repeated, tag = "1")]
    pub node: Vec<NodeProto>,
    #[prost(message, repeated, tag = "5")]
    pub initializer: Vec<TensorProto>,
    #[prost(message, repeated, tag = "11")]
    pub input: Vec<ValueInfoProto>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct NodeProto {
    #[prost(string, repeated, tag = "1")]
    pub input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub output: Vec<String>,
    #[prost(string, tag = "4")]
    pub op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub attribute: Vec<AttributeProto>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct AttributeProto {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(float, tag = "2")]
    pub f: f32,
    #[prost(int64, tag = "3")]
    pub i: i64,
    #[prost(string, tag = "4")]
    pub s: String,
    #[prost(message, optional, boxed, tag = "5")]
    pub t: Option<Box<TensorProto>>,
    #[prost(float, repeated, tag = "7")]
    pub floats: Vec<f32>,
    #[prost(int64, repeated, tag = "8")]
    pub ints: Vec<i64>,
    #[prost(string, repeated, tag = "9")]
    pub strings: Vec<String>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct TensorProto {
    #[prost(int32, tag = "2")]
    pub data_type: i32,
    #[prost(float, repeated, tag = "4")]
    pub float_data: Vec<f32>,
    #[prost(int64, repeated, tag = "7")]
    pub int64_data: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(bytes = "vec", tag = "9")]
    pub raw_data: Vec<u8>,
    #[prost(double, repeated, tag = "10")]
    pub double_data: Vec<f64>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct ValueInfoProto {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, tag = "2")]
    pub r#type: Option<TypeProto>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct TypeProto {
    #[prost(message, optional, tag = "1")]
    pub tensor_type: Option<TensorType>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct TensorType {
    #[prost(int32, tag = "1")]
    pub elem_type: i32,
    #[prost(message, optional, tag = "2")]
    pub shape: Option<TensorShapeProto>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct TensorShapeProto {
    #[prost(message, repeated, tag = "1")]
    pub dim: Vec<Dimension>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Dimension {
    /// 0 if it is not fixed.
    #[prost(int64, tag = "1")]
    pub dim_value: i64,
}

impl NodeProto {
    pub fn get(&self, name: &str) -> Option<&AttributeProto> {
        self.attribute.iter().find(|attribute| attribute.name == name)
    }

    pub fn ints(&self, name: &str) -> &[i64] {
        self.get(name).map_or(&[], |attribute| &attribute.ints)
    }

    pub fn strings(&self, name: &str) -> &[String] {
        self.get(name).map_or(&[], |attribute| &attribute.strings)
    }

    /// A list of labels, which is one attribute for text and another for whole numbers.
    pub fn labels(&self, prefix: &str) -> Vec<String> {
        let numbers = self.ints(&format!("{prefix}_int64s")).iter().map(i64::to_string);
        self.strings(&format!("{prefix}_strings")).iter().cloned().chain(numbers).collect()
    }

    /// A list of floats, which is in an attribute of another name if they are `f64`.
    pub fn floats(&self, name: &str) -> Vec<f64> {
        let singles = self.get(name).into_iter().flat_map(|it| &it.floats).map(|&it| it.into());
        let tensor = self.get(&format!("{name}_as_tensor")).and_then(|it| it.t.as_ref());
        singles.chain(tensor.into_iter().flat_map(|tensor| tensor.floats())).collect()
    }
}

impl TensorProto {
    fn raw<const N: usize>(&self, data_type: i32) -> impl Iterator<Item = [u8; N]> {
        let bytes = if self.data_type == data_type { &self.raw_data[..] } else { &[] };
        bytes.as_chunks().0.iter().copied()
    }

    pub fn ints(&self) -> Vec<i64> {
        self.int64_data.iter().copied().chain(self.raw(INT64).map(i64::from_le_bytes)).collect()
    }

    fn floats(&self) -> Vec<f64> {
        let singles =
            self.float_data.iter().copied().chain(self.raw(FLOAT).map(f32::from_le_bytes));
        let doubles =
            self.double_data.iter().copied().chain(self.raw(DOUBLE).map(f64::from_le_bytes));
        singles.map(f64::from).chain(doubles).collect()
    }
}
