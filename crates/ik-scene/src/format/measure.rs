//! What a quality report measures, and a scene can put a limit on.

use std::fmt;

use ik_core::{CustomMeasure, Unit};
use serde::de::{self, DeserializeSeed, EnumAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::custom::custom_types;

macro_rules! measures {
    ($($(#[$doc:meta])* $name:ident: $unit:ident,)+) => {
        /// Something that a quality report measures. It displays as it is written in a scene.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Measure {
            $($(#[$doc])* $name,)+
            /// One that a game's own constraint declares.
            Custom(CustomMeasure),
        }

        impl Measure {
            const BUILT_IN: &[Self] = &[$(Self::$name),+];

            /// Its name in scenes and reports.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)+
                    Self::Custom(custom) => custom.name,
                }
            }

            /// The unit of its measurements and limits.
            pub fn unit(self) -> Unit {
                match self {
                    $(Self::$name => Unit::$unit,)+
                    Self::Custom(custom) => custom.unit,
                }
            }
        }
    };
}

measures! {
    /// The distance from a limb's end to its target.
    ReachError: Metres,
    /// The angle between a look's aim and the direction to its target.
    AimError: Degrees,
    /// How deep a heel, sole or toe is in the ground.
    FootPenetration: Metres,
    /// How much higher above the ground a planted foot is than its clip has it.
    FootHover: Metres,
    /// How far a planted foot has moved over what it stands on, since it was planted.
    FootSlide: Metres,
    /// How much lower a hip or a shoulder is than its clip has it.
    HipDrop: Metres,
    /// How far a joint of a leg folds past both its clip's bend and 125°.
    JointOverfold: Degrees,
    /// How far a joint of a leg bends the wrong way, beyond its clip.
    JointReversal: Degrees,
    /// How much faster a joint of a leg bends or straightens than in its clip.
    ExcessJointSpeed: DegreesPerSecond,
    /// How deep a spring bone, or a link of a cloth, is in a collider.
    SpringPenetration: Metres,
    /// The angle between a spring bone and its animated direction.
    SpringSwing: Degrees,
    /// How long a chain goes on moving after it was last shaken.
    SettlingTime: Seconds,
    /// How far a joint is from where its velocity in the previous frame would have taken it.
    JointJump: Metres,
    /// How far a joint rotates relative to its parent in one frame.
    JointTurn: Degrees,
}

impl Measure {
    /// The built-in measures, and then those of the registered constraints.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let custom = custom_types().flat_map(|custom| custom.kind().custom_measures());
        Self::BUILT_IN.iter().copied().chain(custom.copied().map(Self::Custom))
    }
}

/// A custom constraint may also report one of the built-in measures, by its name and unit.
impl From<CustomMeasure> for Measure {
    fn from(custom: CustomMeasure) -> Self {
        let is_same =
            |built_in: &Self| (built_in.name(), built_in.unit()) == (custom.name, custom.unit);
        Self::BUILT_IN.iter().copied().find(is_same).unwrap_or(Self::Custom(custom))
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Measure {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_unit_variant("Measure", 0, self.name())
    }
}

impl<'de> Deserialize<'de> for Measure {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_enum("Measure", &[], ByName)
    }
}

/// Reads a measure as a variant without data, whose name may be a registered constraint's.
struct ByName;

impl<'de> Visitor<'de> for ByName {
    type Value = Measure;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a measure")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<Measure, A::Error> {
        let (measure, variant) = data.variant_seed(self)?;
        variant.unit_variant().map(|()| measure)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Measure, E> {
        let found = Measure::all().find(|measure| measure.name() == name);
        found.ok_or_else(|| E::unknown_variant(name, &[]))
    }
}

impl<'de> DeserializeSeed<'de> for ByName {
    type Value = Measure;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Measure, D::Error> {
        from.deserialize_identifier(self)
    }
}
