//! The `Tracks` component, which animates fields of runtime components with keyframes.

use ik_core::{Name, Value};
use ron::value::RawValue;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::field_value::parse_simple_value;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tracks {
    pub list: Vec<Track>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Track {
    pub bone: Name,
    pub path: String,
    pub keys: Vec<TrackKey>,
    pub looping: bool,
    pub ease: Ease,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TrackKey {
    #[serde(default)]
    pub time: f64,
    #[serde(deserialize_with = "read_value", serialize_with = "write_value")]
    pub value: Value,
}

/// How numbers and vectors are interpolated between keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub(crate) enum Ease {
    #[default]
    Linear,
    Smooth,
    Step,
}

/// Parses the raw text, since serde drops the name of a variant whose type it does not know.
fn read_value<'de, D: Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
    let raw = Box::<RawValue>::deserialize(from)?;
    parse_simple_value(raw.trim().get_ron()).ok_or_else(|| {
        de::Error::custom(
            "a key's `value` is a number, `(x, y, z)`, `true`, `false`, a name or `None`",
        )
    })
}

fn write_value<S: Serializer>(value: &Value, to: S) -> Result<S::Ok, S::Error> {
    match value {
        Value::Bool(switch) => switch.serialize(to),
        Value::Number(number) => number.serialize(to),
        Value::Vector(vector) => vector.serialize(to),
        Value::Text(text) => text.serialize(to),
        _ => to.serialize_none(),
    }
}
