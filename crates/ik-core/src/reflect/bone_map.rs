//! A map from bone names to values.

use super::{FieldError, FieldTree, FieldType, Path, Schema, Value, parts_of};
use crate::query::Name;

/// A map from bone names to values. A scene writes it as `{"Spine": 0.5, "Neck": 1}`.
///
/// In a field path the bone's name follows the map's. A bone that is not listed reads as zero.
#[derive(Debug, Default, PartialEq)]
pub struct BoneMap<T>(Vec<(Name, T)>);

impl<T: Clone> BoneMap<T> {
    /// The value for the bone of exactly that name.
    pub fn get(&self, bone: &str) -> Option<T> {
        self.0.iter().find(|(name, _)| name == bone).map(|(_, value)| value.clone())
    }

    /// Replaces a bone's value, or adds the bone.
    pub fn insert(&mut self, bone: &str, value: T) {
        match self.0.iter_mut().find(|(name, _)| name == bone) {
            Some((_, old)) => *old = value,
            None => self.0.push((bone.into(), value)),
        }
    }

    /// Removes a bone's entry.
    pub fn remove(&mut self, bone: &str) {
        self.0.retain(|(name, _)| name != bone);
    }

    /// The entries, in insertion order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, T)> {
        self.0.iter().map(|(name, value)| (name, value.clone()))
    }
}

// A derived `clone_from` would allocate.
impl<T: Clone> Clone for BoneMap<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T: Clone, S: AsRef<str>> FromIterator<(S, T)> for BoneMap<T> {
    fn from_iter<I: IntoIterator<Item = (S, T)>>(entries: I) -> Self {
        let mut map = Self(Vec::new());
        entries.into_iter().for_each(|(bone, value)| map.insert(bone.as_ref(), value));
        map
    }
}

impl<T: Clone, const N: usize> From<[(&str, T); N]> for BoneMap<T> {
    fn from(entries: [(&str, T); N]) -> Self {
        Self::from_iter(entries)
    }
}

impl<T: FieldType + Copy + Default> FieldType for BoneMap<T> {
    fn field_schema() -> Schema {
        Schema::Map(T::field_schema)
    }

    fn to_value(&self) -> Value {
        Value::Record(self.iter().map(|(bone, value)| (bone.clone(), value.to_value())).collect())
    }

    fn to_tree(&mut self) -> FieldTree<'_> {
        FieldTree::Map(
            self.0.iter_mut().map(|(bone, value)| (bone.clone(), value.to_tree())).collect(),
        )
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        Self::default().with_parts(value.fields()?)
    }

    fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
        let path = rejoined(part, rest);
        let (bone, inner) = self.split_axis(&path);
        self.get(bone).unwrap_or_default().get_at(parts_of(inner))
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        let path = rejoined(part, rest);
        if *value == Value::Nil {
            self.remove(&path);
            return Ok(());
        }
        let is_whole = T::from_value(value).is_ok();
        let (bone, inner) = if is_whole { (&*path, "") } else { self.split_axis(&path) };
        let mut entry = self.get(bone).unwrap_or_default();
        entry.set_at(parts_of(inner), value)?;
        self.insert(bone, entry);
        Ok(())
    }

    fn merge(&mut self, before: &Self, after: &Self) {
        self.0.retain(|(bone, _)| before.get(bone).is_none() || after.get(bone).is_some());
        for (bone, value) in after.iter().filter(|&(bone, value)| before.get(bone) != Some(value)) {
            self.insert(bone, value);
        }
    }
}

impl<T: Copy> BoneMap<T> {
    /// Splits a path into a bone name and an optional axis. Bone names may contain dots too, as in
    /// `spine.001` or `neck.x`.
    fn split_axis<'p>(&self, path: &'p str) -> (&'p str, &'p str) {
        let by_axis = path.rsplit_once('.').filter(|(_, axis)| matches!(*axis, "x" | "y" | "z"));
        by_axis.filter(|_| self.get(path).is_none()).unwrap_or((path, ""))
    }
}

fn rejoined<'p>(part: &'p str, rest: Path) -> std::borrow::Cow<'p, str> {
    rest.fold(part.into(), |path, next| format!("{path}.{next}").into())
}

#[cfg(feature = "serde")]
mod text {
    use std::fmt;

    use serde::de::{MapAccess, Visitor};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    use super::{BoneMap, Name};

    impl<T: Clone + Serialize> Serialize for BoneMap<T> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.collect_map(self.iter())
        }
    }

    impl<'de, T: Clone + Deserialize<'de>> Deserialize<'de> for BoneMap<T> {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            from.deserialize_map(Reader(Self(Vec::new())))
        }
    }

    struct Reader<T>(BoneMap<T>);

    impl<'de, T: Clone + Deserialize<'de>> Visitor<'de> for Reader<T> {
        type Value = BoneMap<T>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("names of bones, each with a value")
        }

        fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<BoneMap<T>, A::Error> {
            while let Some((bone, value)) = entries.next_entry::<Name, T>()? {
                if self.0.get(&bone).is_some() {
                    return Err(de::Error::custom(format!("the bone {bone:?} is given twice")));
                }
                self.0.insert(&bone, value);
            }
            Ok(self.0)
        }
    }
}
