//! The JSON, as lists of typed entries.
//!
//! Each entry is deserialized separately, so that a malformed one only fails what uses it.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::cause::excerpt;
use crate::error::{Result, Within};
use crate::{Cause, Error, schema};

pub(crate) struct Document {
    pub generator: String,
    /// Every `uri` other than a `data:` URI, anywhere in the JSON, including extensions.
    pub file_uris: BTreeSet<String>,
    pub extensions_required: List<String>,
    /// Untyped, since an error in an extension must not fail the file.
    pub extensions: Value,
    pub default_scene: Result<usize>,
    pub scenes: List<schema::Scene>,
    pub nodes: List<schema::Node>,
    pub skins: List<schema::Skin>,
    pub animations: List<schema::Animation>,
    pub meshes: List<schema::Mesh>,
    pub materials: List<schema::Material>,
    /// These three are errors if they are no arrays, which matters only to textures.
    pub textures: Result<List<schema::Texture>>,
    pub samplers: Result<List<schema::TextureSampler>>,
    pub images: Result<List<schema::Image>>,
    pub accessors: List<schema::Accessor>,
    pub views: List<schema::View>,
    pub buffers: List<schema::Buffer>,
}

impl Document {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let mut root: Value =
            serde_json::from_slice(json).map_err(|error| Cause::Json(error.to_string()))?;
        check_version(&root)?;
        normalize_json(&mut root);
        let mut file_uris = BTreeSet::new();
        gather_file_uris(&root, &mut file_uris);
        Ok(Self {
            generator: root["asset"]["generator"].as_str().unwrap_or_default().into(),
            file_uris,
            extensions_required: List::take(&mut root, "extensionsRequired")?,
            extensions: root.get_mut("extensions").map(Value::take).unwrap_or_default(),
            default_scene: root.get("scene").map_or(Ok(0), typed).within("scene"),
            scenes: List::take(&mut root, "scenes")?,
            nodes: List::take(&mut root, "nodes")?,
            skins: List::take(&mut root, "skins")?,
            animations: List::take(&mut root, "animations")?,
            meshes: List::take(&mut root, "meshes")?,
            materials: List::take(&mut root, "materials")?,
            textures: List::take(&mut root, "textures"),
            samplers: List::take(&mut root, "samplers"),
            images: List::take(&mut root, "images"),
            accessors: List::take(&mut root, "accessors")?,
            views: List::take(&mut root, "bufferViews")?,
            buffers: List::take(&mut root, "buffers")?,
        })
    }
}

/// One of the top-level arrays. Errors that pass through it gain the entry's JSON path.
pub(crate) struct List<T> {
    name: &'static str,
    entries: Vec<Result<T>>,
}

impl<T: DeserializeOwned> List<T> {
    fn take(root: &mut Value, name: &'static str) -> Result<Self> {
        let entries = match root.get_mut(name).map(Value::take) {
            Some(Value::Array(entries)) => entries,
            Some(_) => return Err(Cause::Json("expected an array".into())).within(name),
            None => Vec::new(),
        };
        Ok(Self { name, entries: entries.into_iter().map(typed).collect() })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Fails if there is no such entry.
    pub fn check(&self, index: usize) -> Result<(), Cause> {
        if index < self.len() { Ok(()) } else { Err(Cause::NoSuchEntry { list: self.name, index }) }
    }

    pub fn read<'a, R>(&'a self, index: usize, read: impl FnOnce(&'a T) -> Result<R>) -> Result<R> {
        self.check(index)?;
        let entry = self.entries[index].as_ref().map_err(Error::clone);
        entry.and_then(read).map_err(|error| self.locate(index, error))
    }

    /// Reads every entry in order, stopping at the first failure.
    pub fn read_all<R>(&self, mut read: impl FnMut(usize, &T) -> Result<R>) -> Result<Vec<R>> {
        (0..self.len()).map(|index| self.read(index, |entry| read(index, entry))).collect()
    }

    pub fn locate(&self, index: usize, error: impl Into<Error>) -> Error {
        error.into().within(format_args!("{}[{index}]", self.name))
    }
}

pub(crate) fn typed<'de, T: Deserialize<'de>>(entry: impl Deserializer<'de>) -> Result<T> {
    serde_path_to_error::deserialize(entry).map_err(|error| {
        let json_error = Error::from(Cause::Json(excerpt(&error.inner().to_string())));
        match error.path().iter().next() {
            // The path may hold a key from the file.
            Some(_) => json_error.within(excerpt(&error.path().to_string()).escape_debug()),
            None => json_error,
        }
    })
}

/// What follows the scheme of a `data:` URI.
pub(crate) fn data_uri_payload(uri: &str) -> Option<&str> {
    uri.split_once(':')
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("data"))
        .map(|(_, data)| data)
}

fn gather_file_uris(value: &Value, uris: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather_file_uris(item, uris)),
        Value::Object(members) => {
            let file_uri = value["uri"].as_str().filter(|uri| data_uri_payload(uri).is_none());
            uris.extend(file_uri.map(String::from));
            members.values().for_each(|member| gather_file_uris(member, uris));
        }
        _ => {}
    }
}

fn check_version(root: &Value) -> Result<(), Cause> {
    let stated = |key: &str| match &root["asset"][key] {
        Value::String(version) => Some(version.clone()),
        Value::Number(version) => Some(version.to_string()),
        _ => None,
    };
    let version = stated("version")
        .ok_or(Cause::Invalid("this JSON has no asset.version, so it is not glTF"))?;
    let (major, _) = major_and_minor(&version);
    if major != 2 {
        return Err(Cause::Version(excerpt(&version)));
    }
    // A later 2.x is read as 2.0, unless its `minVersion` forbids that.
    match stated("minVersion") {
        Some(min_version) if major_and_minor(&min_version) > (2, 0) => {
            Err(Cause::Version(excerpt(&min_version)))
        }
        _ => Ok(()),
    }
}

/// Parses a version. A part that is absent or not a number counts as 0.
fn major_and_minor(version: &str) -> (u32, u32) {
    let part = |at| version.split('.').nth(at).and_then(|part| part.parse().ok()).unwrap_or(0);
    (part(0), part(1))
}

/// Makes `3.0` an integer, as glTF counts it, and drops the nulls that some exporters write for
/// absent properties. The parser's limit on nesting bounds the recursion.
fn normalize_json(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(normalize_json),
        Value::Object(members) => members.retain(|_, member| {
            normalize_json(member);
            !member.is_null()
        }),
        Value::Number(number) => {
            if let Some(real) = number.as_f64()
                && real.to_bits() == f64::from(real as u32).to_bits()
            {
                *number = (real as u32).into();
            }
        }
        _ => {}
    }
}
