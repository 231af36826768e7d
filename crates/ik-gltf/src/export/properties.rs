//! Morph weights, colours and other animated properties that the runtime does not play, but that a
//! baked clip should keep.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::json::{integer, items, set};
use crate::Cause;
use crate::import::target::Target;

/// The names of the properties of glTF and its Khronos extensions whose default is not 0.
const DEFAULTS: [(&str, f32); 20] = [
    ("alphaCutoff", 0.5),
    ("attenuationColor", 1.0),
    ("attenuationDistance", f32::MAX),
    ("baseColorFactor", 1.0),
    ("color", 1.0),
    ("diffuseTransmissionColorFactor", 1.0),
    ("emissiveStrength", 1.0),
    ("intensity", 1.0),
    ("ior", 1.5),
    ("iridescenceIor", 1.3),
    ("iridescenceThicknessMaximum", 400.0),
    ("iridescenceThicknessMinimum", 100.0),
    ("metallicFactor", 1.0),
    ("outerConeAngle", std::f32::consts::FRAC_PI_4),
    ("roughnessFactor", 1.0),
    ("scale", 1.0),
    ("specularColorFactor", 1.0),
    ("specularFactor", 1.0),
    ("strength", 1.0),
    ("visible", 1.0),
];

/// The names of the properties that glTF limits to the range 0 to 1.
const NORMALIZED: [&str; 4] = ["baseColorFactor", "color", "metallicFactor", "roughnessFactor"];

/// Everything that a file's clips animate besides the nodes' transforms: morph weights, and the
/// targets of `KHR_animation_pointer`. Their values form one list of numbers, which only grows at
/// its end.
#[derive(Clone, Debug, Default)]
pub struct Properties {
    pub(super) by_target: BTreeMap<Target, Property>,
    rest: Vec<f32>,
}

#[derive(Clone, Debug)]
pub(super) struct Property {
    /// The property's range in the list.
    pub numbers: Range<usize>,
    pub format: KeyFormat,
}

/// How a property's keys are stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct KeyFormat {
    /// The accessor's components: 1 for an array of any length.
    pub components: usize,
    /// Whether every channel that animates the property uses step interpolation.
    pub is_stepped: bool,
    /// Whether all those channels also hold plain bytes, as for a boolean.
    pub is_byte: bool,
}

impl Properties {
    /// The list of values when no clip plays.
    pub fn rest(&self) -> &[f32] {
        &self.rest
    }

    /// Each property's range in the list, with the node that it belongs to, if any.
    pub fn parts(&self) -> impl Iterator<Item = (Option<usize>, Range<usize>)> {
        self.by_target.iter().map(|(target, property)| (target.node(), property.numbers.clone()))
    }

    /// Allocates a range in the list for a property of `width` numbers, unless it has one, and
    /// returns it.
    pub(super) fn register(
        &mut self,
        json: &mut Value,
        target: &Target,
        width: usize,
        format: KeyFormat,
    ) -> Result<Range<usize>, Cause> {
        if let Some(property) = self.by_target.get_mut(target) {
            if (property.numbers.len(), property.format.components) != (width, format.components) {
                return Err(Cause::Invalid("another channel gives this property another size"));
            }
            property.format.is_stepped &= format.is_stepped;
            property.format.is_byte &= format.is_byte;
            return Ok(property.numbers.clone());
        }
        let (authored, default) = match target {
            Target::Pointer(pointer) => authored(json, pointer)?,
            Target::Weights(node) | Target::Transform(node, _) => {
                let node_weights = &json["nodes"][node]["weights"];
                (
                    if node_weights.is_array() {
                        node_weights
                    } else {
                        &mesh_of(json, *node)["weights"]
                    },
                    0.0,
                )
            }
        };
        let number = |index: usize| match authored.get(index).unwrap_or(authored) {
            Value::Bool(flag) => f32::from(*flag),
            other => other.as_f64().map_or(default, |number| number as f32),
        };
        let numbers = self.rest.len()..self.rest.len() + width;
        self.rest.extend((0..width).map(number));
        self.by_target.insert(target.clone(), Property { numbers: numbers.clone(), format });
        Ok(numbers)
    }
}

/// The file's value at a pointer, and the default for each number that the file omits.
fn authored<'a>(json: &'a mut Value, pointer: &str) -> Result<(&'a Value, f32), Cause> {
    let (object, name) = pointer.rsplit_once('/').unwrap_or_default();
    // A material that omits this object still has its properties, at their defaults.
    if let Some(material) = object.strip_suffix("/pbrMetallicRoughness")
        && json.pointer(object).is_none()
        && let Some(material) = json.pointer_mut(material)
    {
        set(material, "pbrMetallicRoughness", json!({}));
    }
    if name.is_empty() || json.pointer(object).is_none() {
        return Err(Cause::no_counterpart(pointer));
    }
    let default = DEFAULTS.iter().find(|(key, _)| *key == name).map_or(0.0, |&(_, value)| value);
    Ok((json.pointer(pointer).unwrap_or(&Value::Null), default))
}

/// The minimum and maximum of each of a property's numbers.
pub(super) fn bounds_of(target: &Target) -> (f32, f32) {
    let name = match target {
        Target::Pointer(pointer) => pointer.rsplit('/').next(),
        _ => None,
    };
    let is_normalized = name.is_some_and(|name| NORMALIZED.contains(&name));
    if is_normalized { (0.0, 1.0) } else { (f32::NEG_INFINITY, f32::INFINITY) }
}

/// A node's mesh, or null.
pub(super) fn mesh_of(json: &Value, node: usize) -> &Value {
    integer(&json["nodes"][node]["mesh"]).map_or(&Value::Null, |mesh| &json["meshes"][mesh])
}

pub(super) fn morph_target_count(json: &Value, node: usize) -> usize {
    items(&mesh_of(json, node)["primitives"][0]["targets"]).len()
}
