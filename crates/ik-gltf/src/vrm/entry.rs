//! A value in an extension's JSON, with its path for error messages.

use serde::Deserialize;
use serde_json::Value;

use crate::cause::excerpt;
use crate::document::{Document, typed};
use crate::error::Result;
use crate::{Cause, Error, Loss, Warning};

pub(super) struct Entry<'a> {
    pub document: &'a Document,
    /// Null if the entry is absent. An error if an enclosing value is not an object.
    value: Result<&'a Value>,
    path: String,
}

impl<'a> Entry<'a> {
    pub fn extensions(document: &'a Document) -> Self {
        Self::of_extensions(document, Some(&document.extensions), "extensions".into())
    }

    pub fn node_extensions(document: &'a Document, node: usize) -> Self {
        let extensions = document.nodes.read(node, |node| Ok(&node.extensions)).ok();
        Self::of_extensions(document, extensions, format!("nodes[{node}] > extensions"))
    }

    fn of_extensions(document: &'a Document, extensions: Option<&'a Value>, path: String) -> Self {
        let extensions = extensions.filter(|value| value.is_object());
        Self { document, value: Ok(extensions.unwrap_or(&Value::Null)), path }
    }

    pub fn is_present(&self) -> bool {
        !matches!(self.value, Ok(Value::Null))
    }

    pub fn member(&self, key: &str) -> Self {
        let value = self.value.clone().and_then(|value| match value {
            Value::Object(_) | Value::Null => Ok(&value[key]),
            _ => Err(self.expected("an object")),
        });
        let path = format!("{} > {}", self.path, excerpt(key).escape_debug());
        Self { document: self.document, value, path }
    }

    /// The keys of an object. Empty if the entry is absent.
    pub fn keys(&self) -> Result<Vec<&'a str>> {
        match self.value.clone()? {
            Value::Object(members) => Ok(members.keys().map(String::as_str).collect()),
            Value::Null => Ok(Vec::new()),
            _ => Err(self.expected("an object")),
        }
    }

    /// The items of an array. Empty if the entry is absent.
    pub fn items(&self) -> Result<Vec<Self>> {
        let item = |(index, value)| Self {
            document: self.document,
            value: Ok(value),
            path: format!("{}[{index}]", self.path),
        };
        match self.value.clone()? {
            Value::Array(items) => Ok(items.iter().enumerate().map(item).collect()),
            Value::Null => Ok(Vec::new()),
            _ => Err(self.expected("an array")),
        }
    }

    pub fn read<T: Deserialize<'a>>(&self) -> Result<T> {
        match self.value.clone()? {
            Value::Null => Err(self.locate(Cause::Invalid("this is required, and missing"))),
            value => typed(value).map_err(|error| self.locate(error)),
        }
    }

    /// Reads a node index, and checks that the node exists.
    pub fn node(&self) -> Result<usize> {
        let node = self.read()?;
        self.document.nodes.check(node).map_err(|cause| self.locate(cause))?;
        Ok(node)
    }

    /// Reads an index, and looks it up in a list that has been read. `None` if that entry was
    /// dropped.
    pub fn lookup<'l, T>(
        &self,
        list: &'static str,
        entries: &'l [Option<T>],
    ) -> Result<Option<&'l T>> {
        let index: usize = self.read()?;
        let missing = || self.locate(Cause::NoSuchEntry { list, index });
        entries.get(index).map(Option::as_ref).ok_or_else(missing)
    }

    /// Reads each item of an array. Items that fail become `None`, so that the others keep their
    /// indices.
    pub fn each<T>(
        &self,
        loss: Loss,
        warnings: &mut Vec<Warning>,
        mut read: impl FnMut(&Self, &mut Vec<Warning>) -> Result<T>,
    ) -> Vec<Option<T>> {
        let items = self.items().or_warn(loss, warnings).unwrap_or_default();
        items.iter().map(|item| read(item, warnings).or_warn(loss, warnings)).collect()
    }

    /// Whether this is -1, which VRM 0.x exporters write for no node.
    pub fn is_no_node(&self) -> bool {
        matches!(self.read::<f64>(), Ok(-1.0))
    }

    /// Like [`node`](Self::node), for a node that may be absent.
    pub fn optional_node(&self) -> Result<Option<usize>> {
        (self.is_present() && !self.is_no_node()).then(|| self.node()).transpose()
    }

    pub fn locate(&self, error: impl Into<Error>) -> Error {
        error.into().within(&self.path)
    }

    fn expected(&self, what: &str) -> Error {
        self.locate(Cause::Json(format!("expected {what}")))
    }
}

/// Turns an error into a warning.
pub(super) trait OrWarn<T> {
    fn or_warn(self, loss: Loss, warnings: &mut Vec<Warning>) -> Option<T>;
}

impl<T> OrWarn<T> for Result<T> {
    fn or_warn(self, loss: Loss, warnings: &mut Vec<Warning>) -> Option<T> {
        self.map_err(|reason| warnings.push(loss.because(reason))).ok()
    }
}
