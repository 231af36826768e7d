//! The components that a scene or a profile can name.

use glam::Quat;
use hecs::{Entity, EntityRef, World};
use ik_core::{
    AnimationPlayer, ChainIk, CharacterSettings, Constraint, CopyPosition, CopyRotation,
    CopyTransform, Fields, FootIk, Lod, LookAt, ReverseFk, RotationLimit, SplineIk, SpringBones,
    SpringCollider, Target, TwistBones, TwoBoneIk, Value, Walker, WeaponRig,
};
use ik_world::{CharacterRoot, Mover, NavAgent};
use serde::{Deserialize, Serialize};

use super::fields::{explain, set_field};
use super::{Collider, Events, Keyframes, Motion, Script, Shape, Timeline, Tracks};
use crate::diagnostics::{Cause, Noun};

/// Declares every component. `constraints` and `runtime` are the runtime components: they go on an
/// entity unchanged, in a game too. The `scene` ones work only in a scene.
macro_rules! components {
    (constraints: $($kind:ident),+; runtime: $($runtime:ident),+; scene: $($scene:ident),+;) => {
        components!(@all $($runtime,)+ $($kind),+; $($scene),+);

        impl Component {
            pub fn constraint(&self) -> Option<Constraint> {
                match self {
                    $(Self::$kind(settings) => Some(settings.clone().into()),)+
                    _ => None,
                }
            }

            /// `None` for a kind of constraint that files do not support.
            pub fn from_constraint(constraint: &Constraint) -> Option<Self> {
                None$(.or_else(|| constraint.downcast_ref().cloned().map(Self::$kind)))+
            }
        }
    };
    (@all $($runtime:ident),+; $($scene:ident),+) => {
        #[derive(Clone, Debug, Deserialize, Serialize)]
        pub(crate) enum Component {
            $($runtime($runtime),)+
            CharacterRoot(),
            $($scene($scene),)+
        }

        impl Component {
            pub const NAMES: &[&str] = &[$(stringify!($runtime),)+ "CharacterRoot", $(stringify!($scene),)+];

            /// The component's name in a file.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$runtime(_) => stringify!($runtime),)+
                    Self::CharacterRoot() => "CharacterRoot",
                    $(Self::$scene(_) => stringify!($scene),)+
                }
            }

            pub fn is_runtime_component(&self) -> bool {
                !matches!(self, $(Self::$scene(_))|+)
            }

            /// Whether both are runtime components, and equal.
            pub fn has_settings_of(&self, other: &Self) -> bool {
                match (self, other) {
                    $((Self::$runtime(ours), Self::$runtime(theirs)) => ours == theirs,)+
                    _ => matches!((self, other), (Self::CharacterRoot(), Self::CharacterRoot())),
                }
            }

            /// As [`Fields::take_edits`], if all three are runtime components of one kind.
            pub fn take_edits(&mut self, before: &Self, after: &Self) {
                match (self, before, after) {
                    $((Self::$runtime(own), Self::$runtime(before), Self::$runtime(after)) => {
                        own.take_edits(before, after);
                    })+
                    _ => {}
                }
            }

            /// Sets the field at a dotted path. On an error, the component may be partly changed.
            pub fn set(&mut self, path: &str, value: &Value) -> Result<(), Cause> {
                match self {
                    $(Self::$runtime(settings) => settings.set(path, value).map_err(explain),)+
                    Self::CharacterRoot() => Err(Cause::unknown(Noun::Field, path, [])),
                    $(Self::$scene(settings) => set_field(settings, path, value),)+
                }
            }

            /// Copies of the runtime components on an entity.
            pub fn all_on(entity: EntityRef) -> impl Iterator<Item = Self> + use<> {
                let all = [
                    entity.has::<CharacterRoot>().then_some(Self::CharacterRoot()),
                    $(entity.get::<&$runtime>().map(|on| Self::$runtime($runtime::clone(&on))),)+
                ];
                all.into_iter().flatten()
            }

            /// Inserts a runtime component. Does nothing for a scene component or a despawned
            /// entity.
            pub fn insert_into(self, world: &mut World, entity: Entity) {
                match self {
                    $(Self::$runtime(settings) => _ = world.insert_one(entity, settings),)+
                    Self::CharacterRoot() => _ = world.insert_one(entity, CharacterRoot),
                    $(Self::$scene(_))|+ => {}
                }
            }

            /// Removes the runtime component of this kind from an entity, if it has one.
            pub fn remove_from(&self, world: &mut World, entity: Entity) {
                match self {
                    $(Self::$runtime(_) => _ = world.remove_one::<$runtime>(entity),)+
                    Self::CharacterRoot() => _ = world.remove_one::<CharacterRoot>(entity),
                    $(Self::$scene(_))|+ => {}
                }
            }
        }
    };
}

components! {
    constraints: CopyRotation, CopyPosition, FootIk, TwoBoneIk, LookAt, RotationLimit, SpringBones,
        SpringCollider, CopyTransform, ReverseFk, ChainIk, SplineIk, TwistBones, Walker, WeaponRig;
    runtime: Mover, NavAgent, AnimationPlayer, CharacterSettings, Lod;
    scene: Motion, Keyframes, Collider, Timeline, Script, Events, Tracks;
}

impl Component {
    /// The target fields. A game may set these to entities, whereas a file can only give names.
    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        match self {
            Self::TwoBoneIk(limb) => vec![&mut limb.target, &mut limb.pole_target],
            Self::ChainIk(chain) => vec![&mut chain.target, &mut chain.pole_target],
            Self::SplineIk(spline) => spline.points.iter_mut().collect(),
            Self::CopyTransform(copy) => {
                copy.sources.iter_mut().map(|each| &mut each.source).collect()
            }
            Self::Walker(walker) => {
                walker.legs.iter_mut().map(|leg| &mut leg.pole_target).collect()
            }
            Self::NavAgent(agent) => vec![&mut agent.target],
            Self::LookAt(look) => vec![&mut look.target],
            Self::CopyRotation(copy) => vec![&mut copy.source],
            Self::CopyPosition(copy) => vec![&mut copy.source],
            Self::SpringBones(chain) => vec![&mut chain.center],
            _ => Vec::new(),
        }
    }

    /// The `rest` rotation that the constraint measures from. `None` means the bone's own.
    pub fn rest(&self) -> Option<Quat> {
        match self {
            Self::RotationLimit(RotationLimit { rest, .. })
            | Self::TwistBones(TwistBones { rest, .. }) => *rest,
            _ => None,
        }
    }

    fn rest_mut(&mut self) -> Option<&mut Option<Quat>> {
        match self {
            Self::RotationLimit(RotationLimit { rest, .. })
            | Self::TwistBones(TwistBones { rest, .. }) => Some(rest),
            _ => None,
        }
    }

    /// Sets `rest` to the bone's rest rotation, unless it is already set.
    pub fn fill_rest(&mut self, of_bone: Option<Quat>) {
        if let Some(rest) = self.rest_mut() {
            *rest = rest.or(of_bone);
        }
    }

    /// Undoes [`fill_rest`](Self::fill_rest).
    pub fn forget_rest(&mut self, of_bone: Option<Quat>) {
        if let Some(rest) = self.rest_mut() {
            rest.take_if(|rest| Some(*rest) == of_bone);
        }
    }

    /// Drops playback progress: a player and its layers take their start times from `written`.
    pub fn with_start_times_of(self, written: Option<&Self>) -> Self {
        let Self::AnimationPlayer(live) = self else { return self };
        let written = match written {
            Some(Self::AnimationPlayer(written)) => written,
            _ => &AnimationPlayer::new(),
        };
        let mut player = written.clone().clip(live.clip).speed(live.speed).looping(live.looping);
        (player.root_motion, player.layers) = (live.root_motion, live.layers);
        let mut starts = Vec::from_iter(&written.layers);
        for layer in &mut player.layers {
            let start = starts.extract_if(.., |start| start.clip == layer.clip).next();
            layer.time = start.map_or(0.0, |start| start.time);
        }
        Self::AnimationPlayer(player)
    }

    /// The field that is written as Euler degrees and kept as a quaternion.
    pub fn rotation(&self) -> Option<(&'static str, Quat)> {
        match self {
            Self::TwoBoneIk(limb) => Some(("target_rotation", limb.target_rotation)),
            Self::ChainIk(chain) => Some(("target_rotation", chain.target_rotation)),
            Self::RotationLimit(limit) => Some(("rest", limit.rest?)),
            Self::TwistBones(twist) => Some(("rest", twist.rest?)),
            Self::CopyRotation(copy) => Some(("offset", copy.offset)),
            _ => None,
        }
    }

    /// The field that is a path, relative to the file that it is written in.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Collider(Collider { shape: Shape::Mesh(mesh), .. }) => Some(&mesh.model),
            Self::Script(script) => script.path.as_deref(),
            _ => None,
        }
    }

    pub fn path_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Collider(Collider { shape: Shape::Mesh(mesh), .. }) => Some(&mut mesh.model),
            Self::Script(script) => script.path.as_mut(),
            _ => None,
        }
    }

    /// The name of another component that this one may need on the same entity.
    pub fn depends_on(&self) -> Option<&'static str> {
        match self {
            Self::Mover(_) => Some("NavAgent"),
            Self::NavAgent(_) => Some("Mover"),
            Self::Timeline(_) => Some("AnimationPlayer"),
            Self::Events(_) => Some("Script"),
            _ => None,
        }
    }

    /// Lists the invalid values. Constraints are validated by the runtime instead.
    pub fn validate(&self) -> Vec<Cause> {
        match self {
            Self::Collider(collider) => collider.shape.validate(),
            Self::Mover(mover) => Vec::from_iter(mover.check().err().map(Cause::from)),
            Self::NavAgent(agent) => Vec::from_iter(agent.check().err().map(Cause::from)),
            Self::Keyframes(Keyframes { keys, .. }) if !keys.is_sorted_by_key(|key| key.time) => {
                vec![Cause::out_of_range("keys", "in the order of their times")]
            }
            Self::Script(Script { path, source }) if path.is_some() == source.is_some() => {
                vec![Cause::Needs { what: "`Script`", needs: "either a `path` or a `source`" }]
            }
            Self::Events(Events { list }) if !list.is_sorted_by_key(|event| event.time) => {
                vec![Cause::out_of_range("list", "in the order of its times")]
            }
            Self::Timeline(Timeline { list }) if !list.is_sorted_by_key(|cue| cue.time) => {
                vec![Cause::out_of_range("list", "in the order of its times")]
            }
            _ => Vec::new(),
        }
    }
}
