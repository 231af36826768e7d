//! What each written component puts on an entity.

use std::sync::Arc;

use glam::Vec3;
use ik_core::{AnimationPlayer, ClipRef, Constraint, Driver, Lod, Model, Mover, Name};

use super::{Host, OnBones, Resolver, Socket};
use crate::diagnostics::{Cause, Place, Placed, Problems};
use crate::format::{ClipCue, Collider, Component, Events, Motion, Shape, Timeline, Tracks};
use crate::load::models::{Use, check_clip};
use crate::load::world_pose::scale_of;
use crate::load::{KeyedPath, Program, Solid};

/// A component, ready to be put on any number of copies.
pub(crate) struct Fitting {
    /// The node of the model that takes it, if the entity itself does not.
    pub node: Option<usize>,
    pub name: &'static str,
    pub place: Place,
    pub data: ComponentData,
}

/// What spawning needs to add a component to an entity. The copies in a crowd share it.
pub(crate) enum ComponentData {
    /// A runtime component, which is inserted as it is.
    Runtime(Component),
    /// A constraint on a bone of a packed model.
    Packed(Constraint),
    Lod(Lod),
    Player(AnimationPlayer, Arc<Model>),
    /// Clips to play, each with its time in seconds.
    Timeline(Arc<[(f64, ClipCue)]>),
    /// Events for the script, each with its time in seconds.
    Events(Arc<[(f64, Name)]>),
    Tracks(Arc<Placed<Tracks>>),
    Script(Program),
    Collider(Solid),
    Motion(Motion),
    Keyframes(KeyedPath),
}

impl Resolver<'_> {
    pub(super) fn fitting(
        &mut self,
        host: &Host,
        bone: Option<Socket>,
        Placed { value: component, place }: &Placed<Component>,
        beside: &OnBones,
    ) -> Option<Fitting> {
        let sibling = |kind| {
            let mut on_same_bone =
                beside.iter().filter(|(on, _)| *on == bone).map(|(_, other)| other);
            on_same_bone.find(|other| other.value.name() == kind)
        };
        let is_packed = host.is_packed && bone.is_some();
        let data = match component.clone() {
            of_bone
                if is_packed
                    && of_bone.constraint().is_none()
                    && !matches!(of_bone, Component::Collider(_)) =>
            {
                let what = "on a bone, all but a constraint or a `Collider`";
                return self.refuse(place, what, "a model that is not `packed`");
            }
            Component::Lod(lod) => ComponentData::Lod(lod),
            Component::AnimationPlayer(player) => self.player(player, host, bone, place)?,
            Component::Timeline(_) if sibling("AnimationPlayer").is_none() => {
                return self.refuse(place, "`Timeline`", "an `AnimationPlayer` on the same entity");
            }
            Component::Timeline(timeline) => self.timeline(timeline, host, place)?,
            Component::Tracks(tracks) => {
                ComponentData::Tracks(Arc::new(Placed { value: tracks, place: place.clone() }))
            }
            Component::Script(script) => {
                ComponentData::Script(Program::load(&script, place, self.problems)?)
            }
            Component::Events(events) => self.events(events, sibling("Script"), place)?,
            Component::Collider(collider) => {
                let world = bone.map_or(host.world, |bone| host.world_at(bone));
                self.collider(&collider, scale_of(&world), place)?
            }
            Component::Motion(motion) => ComponentData::Motion(motion),
            Component::Keyframes(keyframes) => ComponentData::Keyframes(KeyedPath::new(&keyframes)),
            Component::Mover(_) if cfg!(not(feature = "rapier")) => {
                return self.refuse(place, "`Mover`", "ik-scene's `rapier` feature");
            }
            Component::Mover(Mover { driver: Driver::Ai, .. }) if sibling("NavAgent").is_none() => {
                return self.refuse(place, "`driver: Ai`", "a `NavAgent` on the same entity");
            }
            Component::NavAgent(_) if cfg!(not(feature = "nav")) => {
                return self.refuse(place, "`NavAgent`", "ik-scene's `nav` feature");
            }
            Component::NavAgent(_) if sibling("Mover").is_none() => {
                return self.refuse(place, "`NavAgent`", "a `Mover` on the same entity");
            }
            mut of_runtime => {
                of_runtime.fill_rest(Some(host.rest_of(bone)));
                match of_runtime.constraint().filter(|_| is_packed) {
                    Some(constraint) => ComponentData::Packed(constraint),
                    None => ComponentData::Runtime(of_runtime),
                }
            }
        };
        let node = bone.map(|bone| bone.node);
        Some(Fitting { node, name: component.name(), place: place.clone(), data })
    }

    fn refuse<T>(&mut self, place: &Place, what: &'static str, needs: &'static str) -> Option<T> {
        self.problems.or_add(place, Err(Cause::Needs { what, needs }))
    }

    fn events(
        &mut self,
        events: Events,
        script: Option<&Placed<Component>>,
        place: &Place,
    ) -> Option<ComponentData> {
        let Some(Placed { value: Component::Script(script), place: script_place }) = script else {
            return self.problems.or_add(place, Err(Cause::NoScript));
        };
        // What is wrong with the script is reported for the script.
        let program = Program::load(script, script_place, &mut Problems::default())?;
        for (event, place) in events.list.iter().zip(place.field("list").items()) {
            if !program.handles(&event.name) {
                self.problems.add(&place.field("name"), Cause::UnhandledEvent(event.name.clone()));
            }
        }
        let events = events.list.into_iter().map(|event| (event.time, event.name));
        Some(ComponentData::Events(events.collect()))
    }

    fn timeline(
        &mut self,
        timeline: Timeline,
        host: &Host,
        place: &Place,
    ) -> Option<ComponentData> {
        let model = &host.model.as_ref()?.model;
        let mut cues = Vec::new();
        for (cue, place) in timeline.list.into_iter().zip(place.field("list").items()) {
            if check_clip(model, &cue.clip, &place, self.problems) {
                cues.push((cue.time, cue));
            }
        }
        Some(ComponentData::Timeline(cues.into()))
    }

    fn player(
        &mut self,
        mut player: AnimationPlayer,
        host: &Host,
        bone: Option<Socket>,
        place: &Place,
    ) -> Option<ComponentData> {
        let model = host.model.as_ref().filter(|_| bone.is_none());
        let needs =
            Cause::Needs { what: "`AnimationPlayer`", needs: "a `model` on the same entity" };
        let model = &self.problems.or_add(place, model.ok_or(needs))?.model;
        if !check_clip(model, &player.clip, place, self.problems) {
            // Its layers, a timeline or a script may still play something.
            player.clip = ClipRef::None;
        }
        Some(ComponentData::Player(player, model.clone()))
    }

    fn collider(
        &mut self,
        collider: &Collider,
        scale: Vec3,
        place: &Place,
    ) -> Option<ComponentData> {
        let mut model = None;
        if let Shape::Mesh(mesh) = &collider.shape {
            let place = place.field("model");
            model = Some(self.models.get(&mesh.model, &place, Use::Meshes, self.problems)?);
        }
        self.problems
            .or_add(place, Solid::new(collider, scale, model.as_ref()))
            .map(ComponentData::Collider)
    }
}
