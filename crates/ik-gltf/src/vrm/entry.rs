//! A piece of an extension's JSON that knows its place.

use serde::Deserialize;
use serde_json::Value;

use crate::cause::excerpt;
use crate::document::{Document, typed};
use crate::error::Result;
use crate::{Cause, Error, Loss, Warning};

pub(super) struct Entry<'a> {
    pub document: &'a Document,
    /// Null if it is absent. Under a value that is no object, the fault of that one.
    value: Result<&'a Value>,
    place: String,
}

impl<'a> Entry<'a> {
    pub fn extensions(document: &'a Document) -> Self {
        let extensions = Some(&document.extensions).filter(|value| value.is_object());
        Self { document, value: Ok(extensions.unwrap_or(&Value::Null)), place: "extensions".into() }
    }

    pub fn is_present(&self) -> bool {
        !matches!(self.value, Ok(Value::Null))
    }

    pub fn member(&self, key: &str) -> Self {
        let value = self.value.clone().and_then(|value| match value {
            Value::Object(_) | Value::Null => Ok(&value[key]),
            _ => Err(self.expected("an object")),
        });
        let place = format!("{} > {}", self.place, excerpt(key).escape_debug());
        Self { document: self.document, value, place }
    }

    /// None if it is absent.
    pub fn keys(&self) -> Result<Vec<&'a str>> {
        match self.value.clone()? {
            Value::Object(members) => Ok(members.keys().map(String::as_str).collect()),
            Value::Null => Ok(Vec::new()),
            _ => Err(self.expected("an object")),
        }
    }

    /// None if it is absent.
    pub fn items(&self) -> Result<Vec<Self>> {
        let item = |(index, value)| Self {
            document: self.document,
            value: Ok(value),
            place: format!("{}[{index}]", self.place),
        };
        match self.value.clone()? {
            Value::Array(items) => Ok(items.iter().enumerate().map(item).collect()),
            Value::Null => Ok(Vec::new()),
            _ => Err(self.expected("an array")),
        }
    }

    pub fn read<T: Deserialize<'a>>(&self) -> Result<T> {
        match self.value.clone()? {
            Value::Null => Err(self.fault(Cause::Invalid("this is required, and missing"))),
            value => typed(value).map_err(|error| self.fault(error)),
        }
    }

    /// The index of a node that exists.
    pub fn node(&self) -> Result<usize> {
        let node = self.read()?;
        self.document.nodes.check(node).map_err(|cause| self.fault(cause))?;
        Ok(node)
    }

    /// What this index leads to in a list that has been read. `None` for an entry that was lost.
    pub fn lookup<'l, T>(
        &self,
        list: &'static str,
        entries: &'l [Option<T>],
    ) -> Result<Option<&'l T>> {
        let index: usize = self.read()?;
        let missing = || self.fault(Cause::NoSuchEntry { list, index });
        entries.get(index).map(Option::as_ref).ok_or_else(missing)
    }

    /// Reads each item of an array. Those that fail are `None`, so that the others keep their indices.
    pub fn each<T>(
        &self,
        loss: Loss,
        warnings: &mut Vec<Warning>,
        mut read: impl FnMut(&Self, &mut Vec<Warning>) -> Result<T>,
    ) -> Vec<Option<T>> {
        let items = self.items().or_lose(loss, warnings).unwrap_or_default();
        items.iter().map(|item| read(item, warnings).or_lose(loss, warnings)).collect()
    }

    /// Whether it is the index that 0.x's exporters write for no node.
    pub fn is_no_node(&self) -> bool {
        matches!(self.read::<f64>(), Ok(-1.0))
    }

    /// As [`node`](Self::node), where there need be none.
    pub fn optional_node(&self) -> Result<Option<usize>> {
        (self.is_present() && !self.is_no_node()).then(|| self.node()).transpose()
    }

    pub fn fault(&self, error: impl Into<Error>) -> Error {
        error.into().within(&self.place)
    }

    fn expected(&self, what: &str) -> Error {
        self.fault(Cause::Json(format!("expected {what}")))
    }
}

/// Turns a fault into a warning.
pub(super) trait OrLose<T> {
    fn or_lose(self, loss: Loss, warnings: &mut Vec<Warning>) -> Option<T>;
}

impl<T> OrLose<T> for Result<T> {
    fn or_lose(self, loss: Loss, warnings: &mut Vec<Warning>) -> Option<T> {
        self.map_err(|reason| warnings.push(loss.because(reason))).ok()
    }
}
