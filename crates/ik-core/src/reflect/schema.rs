//! What a component's fields are, with their docs, for editors.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::{FieldType, Value, parts_of};

/// The words in a field's doc that name its unit, each before any that it contains.
const UNITS: [(&str, &str); 15] = [
    ("metres per second squared", "m/s²"),
    ("metres a second squared", "m/s²"),
    ("metres per second", "m/s"),
    ("metres a second", "m/s"),
    ("degrees per second", "°/s"),
    ("degrees a second", "°/s"),
    ("leg lengths per second", "legs/s"),
    ("units a second", "units/s"),
    ("per second squared", "/s²"),
    ("per second", "/s"),
    ("hertz", "Hz"),
    ("metres", "m"),
    ("degrees", "°"),
    ("seconds", "s"),
    ("kilograms", "kg"),
];

/// The type of a field, which tells an editor how to show its [`Value`].
///
/// ```
/// use ik_core::{Fields, LookAt};
///
/// let fields = LookAt::schema().into_fields();
/// let max_angle = fields.iter().find(|field| field.name == "max_angle").unwrap();
/// assert_eq!(max_angle.unit(), Some("°"));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Schema {
    /// True or false.
    Bool,
    /// A real number.
    Number,
    /// A whole number, 0 or more.
    Integer,
    /// A position or a direction.
    Vector,
    /// A list of this many numbers, one for each axis.
    Axes(usize),
    /// A vector of Euler degrees.
    Rotation,
    /// Free text.
    Text,
    /// A [`Name`](crate::Name): a bone's, unless the field is called `name`.
    Name,
    /// The name of an entity or a bone.
    Target,
    /// The name of a clip.
    Clip,
    /// One of these words.
    Variants(&'static [&'static str]),
    /// `Value::Nil`, or the inner type.
    Optional(fn() -> Self),
    /// A list of the inner type.
    List(fn() -> Self),
    /// A record from names of bones to the inner type.
    Map(fn() -> Self),
    /// A record of these fields.
    Struct {
        /// The type's doc comment.
        doc: &'static str,
        /// In the order that they are declared.
        fields: Vec<FieldInfo>,
    },
    /// A record whose field `kind` chooses which other fields it has.
    Choice(Vec<(&'static str, Vec<FieldInfo>)>),
    /// Any value without parts.
    Any,
    /// Something that only code can make.
    Opaque,
}

/// One field of a struct.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FieldInfo {
    /// Its name in a path.
    pub name: &'static str,
    /// Its doc comment, on one line.
    pub doc: &'static str,
    /// Its type.
    pub schema: Schema,
    /// The value that it has if it is left out.
    pub default: Value,
}

impl Schema {
    /// The fields of a struct. Any other type has none.
    pub fn into_fields(self) -> Vec<FieldInfo> {
        if let Self::Struct { fields, .. } = self { fields } else { Vec::new() }
    }

    /// A value for a new list item, or for an optional field that is turned on.
    pub fn initial_value(&self) -> Value {
        match self {
            Self::Bool => false.into(),
            Self::Number | Self::Integer | Self::Any => 0.0.into(),
            Self::Vector | Self::Rotation => Vec3::ZERO.into(),
            Self::Axes(_) => 1.0.into(),
            Self::Text | Self::Name | Self::Target | Self::Clip => "".into(),
            Self::Variants(names) => names.first().map_or(Value::Nil, |&name| name.into()),
            Self::Optional(_) | Self::Opaque => Value::Nil,
            Self::List(_) => Value::List(Vec::new()),
            Self::Map(_) | Self::Struct { .. } => Value::Record(Vec::new()),
            Self::Choice(kinds) => kinds
                .first()
                .map_or(Value::Nil, |&(kind, _)| Value::record([("kind", kind.into())])),
        }
    }

    /// The schema of the struct `S`, from each field's name, doc and type.
    #[doc(hidden)]
    pub fn of_struct<S: FieldType>(
        doc: &'static str,
        fields: Vec<(&'static str, &'static str, Self)>,
    ) -> Self {
        let defaults = S::from_value(&Value::Record(Vec::new())).ok();
        Self::Struct { doc: doc.trim(), fields: FieldInfo::all(defaults.as_ref(), fields) }
    }

    /// The schema of the field that `_field` selects.
    #[doc(hidden)]
    pub fn of_field<S, T: FieldType>(_field: fn(&S) -> &T) -> Self {
        T::field_schema()
    }
}

impl FieldInfo {
    pub(crate) fn all(
        defaults: Option<&impl FieldType>,
        fields: Vec<(&'static str, &'static str, Schema)>,
    ) -> Vec<Self> {
        let info = |(name, doc, schema): (_, &'static str, _)| {
            let default = defaults.and_then(|defaults| defaults.get_at(parts_of(name)).ok());
            Self { name, doc: doc.trim(), schema, default: default.unwrap_or_default() }
        };
        fields.into_iter().map(info).collect()
    }

    /// The symbol of the first unit that the first sentence of its doc names, as in "in metres".
    pub fn unit(&self) -> Option<&'static str> {
        let summary = self.summary();
        let found = UNITS.iter().filter_map(|&(words, unit)| Some((summary.find(words)?, unit)));
        found.min_by_key(|&(at, _)| at).map(|(_, unit)| unit)
    }

    /// The range that the first sentence of its doc gives, as in "from 0, the animation, to 1".
    pub fn range(&self) -> Option<RangeInclusive<f32>> {
        let summary = self.summary();
        let words = Vec::from_iter(summary.split([' ', ',', ':']));
        let mut pairs = words.windows(2);
        let mut number_after = |word: &str| {
            pairs.find_map(|pair| {
                pair[1].trim_end_matches('.').parse().ok().filter(|_| pair[0] == word)
            })
        };
        Some(number_after("from")?..=number_after("to")?)
    }

    fn summary(&self) -> String {
        self.doc.split(". ").next().unwrap_or_default().to_lowercase()
    }
}
