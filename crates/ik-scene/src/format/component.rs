//! The components that a scene or a profile can name.

use glam::Quat;
use hecs::{Entity, EntityRef, World};
use ik_core::{
    AnimationPlayer, AnyFields, BlendSpace, CharacterSettings, ClipEvents, Constraint, CustomStep,
    FieldTree, Lod, LodViewpoint, Settings, Target, Value, Wind, with_constraints,
};
use ik_world::{CharacterRoot, Mover, NavAgent};
use serde::{Deserialize, Serialize};

use super::custom::{StepSettings, custom_type, custom_types, read_fields, term_of_constraint};
use super::fields::explain;
use super::ron_text::{ReadError, RonText};
use super::term::{Term, in_memory};
use super::{Collider, Events, Keyframes, Motion, Script, Shape, Timeline, Tracks};
use crate::diagnostics::{Cause, Noun, SaveError};

/// Declares every component, given the list of constraints. Constraints and the `runtime`
/// components go on an entity unchanged, in a game too. The `scene` ones work only in a scene.
macro_rules! components {
    ($($kind:ident: $solver:ident,)+) => {
        use ik_core::{$($kind),+};

        components! {
            runtime: [Mover, NavAgent, AnimationPlayer, ClipEvents, CharacterSettings, Lod, LodViewpoint, Wind, $($kind),+],
            scene: [Motion, Keyframes, Collider, Timeline, Script, Events, Tracks]
        }

        impl Component {
            /// `None` unless it is a whole constraint.
            pub fn constraint(&self) -> Option<Constraint> {
                match self {
                    $(Self::$kind(settings) => Some(settings.clone().into()),)+
                    Self::Custom(constraint) => Some(constraint.clone()),
                    _ => None,
                }
            }

            pub fn from_constraint(constraint: &Constraint) -> Self {
                let step = constraint.downcast_ref().map(StepSettings::of).map(Self::CustomStep);
                step$(.or_else(|| constraint.downcast_ref().cloned().map(Self::$kind)))+
                    .unwrap_or_else(|| Self::Custom(constraint.clone()))
            }

            /// The `rest` field of a constraint that has one.
            fn rest_mut(&mut self) -> Option<&mut Option<Quat>> {
                match self {
                    $(Self::$kind(settings) => $kind::REST.map(|rest| rest(settings)),)+
                    _ => None,
                }
            }
        }
    };
    (runtime: [$($runtime:ident),+], scene: [$($scene:ident),+]) => {
        #[derive(Clone, Debug, Deserialize, Serialize)]
        pub(crate) enum Component {
            $($runtime($runtime),)+
            CustomStep(StepSettings),
            CharacterRoot(),
            $($scene($scene),)+
            /// A game's own constraint. [`parse`](Self::parse) and [`term`](Self::term) handle it.
            #[serde(skip)]
            Custom(Constraint),
        }

        impl Component {
            /// The name of every component that a file can hold.
            pub fn names() -> impl Iterator<Item = &'static str> {
                let runtime = [$(stringify!($runtime),)+ "CustomStep", "CharacterRoot"];
                let custom = custom_types().map(|custom| custom.kind().name());
                runtime.into_iter().chain([$(stringify!($scene)),+]).chain(custom)
            }

            /// The component's name in a file.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$runtime(_) => stringify!($runtime),)+
                    Self::CustomStep(_) => "CustomStep",
                    Self::CharacterRoot() => "CharacterRoot",
                    $(Self::$scene(_) => stringify!($scene),)+
                    Self::Custom(constraint) => constraint.kind().name(),
                }
            }

            pub fn is_runtime_component(&self) -> bool {
                !matches!(self, $(Self::$scene(_))|+)
            }

            /// `None` for a component that is only a mark.
            pub fn fields(&self) -> Option<&dyn AnyFields> {
                match self {
                    $(Self::$runtime(settings) => Some(settings),)+
                    $(Self::$scene(settings) => Some(settings),)+
                    Self::CustomStep(settings) => Some(settings),
                    Self::Custom(constraint) => Some(constraint.fields()),
                    Self::CharacterRoot() => None,
                }
            }

            fn fields_mut(&mut self) -> Option<&mut dyn AnyFields> {
                match self {
                    $(Self::$runtime(settings) => Some(settings),)+
                    $(Self::$scene(settings) => Some(settings),)+
                    Self::CustomStep(settings) => Some(settings),
                    Self::Custom(constraint) => Some(constraint.fields_mut()),
                    Self::CharacterRoot() => None,
                }
            }

            /// Whether both are runtime components, and equal.
            pub fn has_settings_of(&self, other: &Self) -> bool {
                match (self, other) {
                    $((Self::$runtime(left), Self::$runtime(right)) => left == right,)+
                    (Self::CustomStep(left), Self::CustomStep(right)) => left == right,
                    (Self::Custom(left), Self::Custom(right)) => left == right,
                    _ => matches!((self, other), (Self::CharacterRoot(), Self::CharacterRoot())),
                }
            }

            /// Copies of the runtime components on an entity.
            pub fn all_on(entity: EntityRef) -> Vec<Self> {
                let step = entity.get::<&CustomStep>();
                let built_in = [
                    entity.has::<CharacterRoot>().then_some(Self::CharacterRoot()),
                    $(entity.get::<&$runtime>().map(|live| Self::$runtime($runtime::clone(&live))),)+
                    step.map(|step| Self::CustomStep(StepSettings::of(&step))),
                ];
                let custom = custom_types().map(|custom| custom.read(entity).map(Self::Custom));
                built_in.into_iter().chain(custom).flatten().collect()
            }

            /// Inserts a runtime component. Does nothing for a scene component, a despawned
            /// entity, or the settings of a step that the entity lacks.
            pub fn insert_into(self, world: &mut World, entity: Entity) {
                match self {
                    $(Self::$runtime(settings) => _ = world.insert_one(entity, settings),)+
                    Self::CustomStep(settings) => {
                        if let Ok(step) = world.query_one_mut::<&mut CustomStep>(entity) {
                            settings.apply_to(step);
                        }
                    }
                    Self::CharacterRoot() => _ = world.insert_one(entity, CharacterRoot),
                    Self::Custom(constraint) => {
                        if let Some(custom) = custom_type(constraint.kind().name()) {
                            custom.insert(world, entity, &constraint);
                        }
                    }
                    $(Self::$scene(_))|+ => {}
                }
            }

            /// Removes the runtime component of this kind from an entity, if it has one. A custom
            /// step stays, since no file has put it there.
            pub fn remove_from(&self, world: &mut World, entity: Entity) {
                match self {
                    $(Self::$runtime(_) => _ = world.remove_one::<$runtime>(entity),)+
                    Self::CharacterRoot() => _ = world.remove_one::<CharacterRoot>(entity),
                    Self::Custom(constraint) => {
                        if let Some(custom) = custom_type(constraint.kind().name()) {
                            custom.remove(world, entity);
                        }
                    }
                    Self::CustomStep(_) $(| Self::$scene(_))+ => {}
                }
            }
        }
    };
}
with_constraints!(components);

impl Component {
    pub(super) fn parse(text: RonText) -> Result<Self, Box<ReadError>> {
        let Some(mut custom) =
            custom_type(text.leading_word()).and_then(|custom| custom.new_default())
        else {
            return text.parse();
        };
        read_fields(&mut custom, text).map(|()| Self::Custom(custom))
    }

    /// The component of this name, with its defaults.
    pub fn with_defaults(name: &str) -> Result<Self, Cause> {
        let text = in_memory(&format!("{name}()"));
        Self::parse(RonText::at(&text)).map_err(|error| error.value)
    }

    /// Sets the field at a dotted path.
    pub fn set(&mut self, path: &str, value: &Value) -> Result<(), Cause> {
        let fields = self.fields_mut().ok_or_else(|| Cause::unknown(Noun::Field, path, []))?;
        fields.set_field(path, value).map_err(explain)
    }

    /// Its syntax tree, with all of its fields.
    pub(super) fn term(&self) -> Result<Term, SaveError> {
        if let Self::Custom(constraint) = self {
            term_of_constraint(constraint)
        } else {
            Term::of(self)
        }
    }

    /// As `Fields::take_edits`, if all three are of one kind.
    pub fn take_edits(&mut self, old: &Self, new: &Self) {
        if let (Some(fields), Some(old), Some(new)) =
            (self.fields_mut(), old.fields(), new.fields())
        {
            fields.take_edits_of(old, new);
        }
    }

    /// Its fields, to walk through them.
    pub(super) fn field_tree(&mut self) -> Option<FieldTree<'_>> {
        self.fields_mut().map(AnyFields::field_tree)
    }

    /// The target fields. A game may set these to entities, whereas a file can only give names.
    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        self.field_tree().map(FieldTree::into_targets).unwrap_or_default()
    }

    /// The `rest` rotation that the constraint measures from. `None` means the bone's own.
    pub fn rest(&self) -> Option<Quat> {
        *self.clone().rest_mut()?
    }

    /// Sets `rest` to the bone's rest rotation, unless it is already set.
    pub fn fill_rest(&mut self, bone_rest: Option<Quat>) {
        if let Some(rest) = self.rest_mut() {
            *rest = rest.or(bone_rest);
        }
    }

    /// Undoes [`fill_rest`](Self::fill_rest).
    pub fn forget_rest(&mut self, bone_rest: Option<Quat>) {
        if let Some(rest) = self.rest_mut() {
            rest.take_if(|rest| Some(*rest) == bone_rest);
        }
    }

    /// Drops playback progress: a player and its layers take their start times from `authored`.
    pub fn with_start_times_of(self, authored: Option<&Self>) -> Self {
        let Self::AnimationPlayer(live) = self else { return self };
        let authored = match authored {
            Some(Self::AnimationPlayer(authored)) => authored,
            _ => &AnimationPlayer::new(),
        };
        let mut player = live.settled().time(authored.time);
        let mut starts = Vec::from_iter(&authored.layers);
        for layer in &mut player.layers {
            let start = starts.extract_if(.., |start| start.clip == layer.clip).next();
            layer.time = start.map_or(0.0, |start| start.time);
        }
        Self::AnimationPlayer(player)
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
            Self::AnimationPlayer(player) if !player.spaces.iter().all(BlendSpace::is_valid) => {
                vec![Cause::out_of_range("spaces", "blend spaces with from 1 to 64 points each")]
            }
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
