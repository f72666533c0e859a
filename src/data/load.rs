use super::{Loaded, Request};
use crate::error::Result;

pub(crate) fn load(_request: &Request) -> Result<Loaded> {
    todo!()
}
