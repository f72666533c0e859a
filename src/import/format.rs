//! Tells other tools' model files apart, by their first bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// How much of a file [`ModelFormat::of`] looks at.
const HEAD_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ModelFormat {
    XgboostJson,
    XgboostUbjson,
    Lightgbm,
    Onnx,
    /// A file that is easily mistaken for one of the others.
    Unreadable {
        what: &'static str,
        remedy: &'static str,
    },
}

const XGBOOST_DUMP: ModelFormat = ModelFormat::Unreadable {
    what: "the output of XGBoost's `dump_model`",
    remedy: "it lacks the base score and the objective: use `save_model(\"model.json\")`",
};
const XGBOOST_BINARY: ModelFormat = ModelFormat::Unreadable {
    what: "a model in XGBoost's old binary format",
    remedy: "load it in XGBoost, and call `save_model(\"model.json\")`",
};
const LIGHTGBM_DUMP: ModelFormat = ModelFormat::Unreadable {
    what: "the output of LightGBM's `dump_model`",
    remedy: "use `save_model(\"model.txt\")`",
};
const PICKLE: ModelFormat = ModelFormat::Unreadable {
    what: "a Python pickle",
    remedy: "load it in Python, and save it with XGBoost's or LightGBM's `save_model`, or convert \
             it with `skl2onnx.to_onnx`",
};
const CATBOOST: ModelFormat = ModelFormat::Unreadable {
    what: "a CatBoost model",
    remedy: "treespec imports XGBoost, LightGBM and ONNX models",
};

impl ModelFormat {
    /// Looks only into a regular file, since a pipe can be read but once.
    pub fn of_file(path: &Path) -> Option<Self> {
        let mut head = Vec::new();
        let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
        file.take(HEAD_BYTES as u64).read_to_end(&mut head).ok()?;
        Self::of(path, &head)
    }

    /// The format of a file that starts with `bytes`. None for a spec or one of our own models.
    pub fn of(path: &Path, bytes: &[u8]) -> Option<Self> {
        let head = without_bom(&bytes[..bytes.len().min(HEAD_BYTES)]);
        let compact: Vec<_> = head.iter().copied().filter(|it| !it.is_ascii_whitespace()).collect();
        let opens = |starts: &[&str]| starts.iter().any(|it| compact.starts_with(it.as_bytes()));
        match head {
            [b't', b'r', b'e', b'e', b'\n' | b'\r', ..] => Some(Self::Lightgbm),
            // The type of the first key's length.
            [b'{', b'L' | b'l' | b'I' | b'i' | b'U', ..] => Some(Self::XgboostUbjson),
            // The tag of `ir_version`, the first field.
            [0x08, ..] => Some(Self::Onnx),
            [0x80, 2..=5, ..] => Some(PICKLE),
            _ if opens(&["{\"learner\"", "{\"version\":["]) => Some(Self::XgboostJson),
            _ if opens(&["[{\"nodeid\"", "booster[0]"]) => Some(XGBOOST_DUMP),
            _ if opens(&["{\"name\":\"tree\""]) => Some(LIGHTGBM_DUMP),
            _ if opens(&["binf"]) => Some(XGBOOST_BINARY),
            _ if opens(&["CBM1"]) => Some(CATBOOST),
            _ => match path.extension()?.to_str()? {
                "onnx" => Some(Self::Onnx),
                "ubj" => Some(Self::XgboostUbjson),
                _ => None,
            },
        }
    }

    pub(super) fn tool(self) -> &'static str {
        match self {
            Self::XgboostJson | Self::XgboostUbjson => "XGBoost",
            Self::Lightgbm => "LightGBM",
            Self::Onnx => "ONNX",
            Self::Unreadable { .. } => "imported",
        }
    }
}

pub(super) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
