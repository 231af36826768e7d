//! What each written component puts on an entity.

use std::sync::Arc;

use glam::Vec3;
use hecs::{Entity, World};
use ik_core::{AnimationPlayer, ClipRef, Constraint, Driver, Mover, Transform};
use ik_world::{GlobalTransform, PackedModel, Parent};

use super::crowd::Member;
use super::{Host, OnBones, Resolver, Socket};
use crate::Cause;
use crate::format::{Collider, Component, Events, Shape, Timeline};
use crate::models::{Use, check_clip};
use crate::movement::{KeyedPath, RunningMotion};
use crate::physics::{Physics, Solid};
use crate::place::{Place, Placed};
use crate::pose::scale_of;
use crate::problem::Problems;
use crate::scripting::{Program, Scripting};
use crate::timeline::Schedule;
use crate::tracks::Untried;

/// A component, ready to be put on any number of copies.
pub(crate) struct Fitting {
    /// The node of the model that takes it, if the entity itself does not.
    pub node: Option<usize>,
    pub name: &'static str,
    pub place: Place,
    pub attach: Attach,
}

type Attach = Box<dyn Fn(Site)>;

/// The entity that a fitting goes on.
pub(crate) struct Site<'a> {
    pub world: &'a mut World,
    pub physics: &'a mut Physics,
    pub scripting: &'a mut Scripting,
    pub entity: Entity,
    /// Of that entity's packed model, if the fitting is for one.
    pub node: Option<usize>,
    pub is_top_level: bool,
    pub member: Member,
}

impl Site<'_> {
    fn insert(&mut self, component: impl hecs::Component) {
        self.world.insert_one(self.entity, component).expect("the entity was just spawned");
    }

    fn pack(self, constraint: Constraint) {
        if let (Ok(mut packed), Some(node)) =
            (self.world.get::<&mut PackedModel>(self.entity), self.node)
        {
            _ = packed.insert(node, constraint);
        }
    }

    /// For what needs an entity: a packed bone gets one on a socket.
    fn own_entity(&mut self) -> Entity {
        self.node.map_or(self.entity, |node| {
            let on = (Parent(self.entity), ik_world::Socket(node));
            self.world.spawn((Transform::IDENTITY, GlobalTransform::default(), on.0, on.1))
        })
    }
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
        let attach: Attach = match component.clone() {
            of_bone
                if is_packed
                    && of_bone.constraint().is_none()
                    && !matches!(of_bone, Component::Collider(_)) =>
            {
                let what = "on a bone, all but a constraint or a `Collider`";
                return self.refuse(place, what, "a model that is not `packed`");
            }
            // Copies take turns, so that each frame has its share of them.
            Component::Lod(lod) => Box::new(move |mut site| {
                site.insert(lod.clone().phase(lod.phase.wrapping_add(site.member.number as u32)));
            }),
            Component::AnimationPlayer(player) => self.player(player, host, bone, place)?,
            Component::Timeline(_) if sibling("AnimationPlayer").is_none() => {
                return self.refuse(place, "`Timeline`", "an `AnimationPlayer` on the same entity");
            }
            Component::Timeline(timeline) => self.timeline(timeline, host, place)?,
            Component::Tracks(tracks) => {
                as_written(Untried(Arc::new(Placed { value: tracks, place: place.clone() })))
            }
            Component::Script(script) => {
                let program = Program::load(&script, place, self.problems)?;
                Box::new(move |site| site.scripting.add(site.world, site.entity, &program))
            }
            Component::Events(events) => self.events(events, sibling("Script"), place)?,
            Component::Collider(collider) => {
                let world = bone.map_or(host.world, |bone| host.world_at(bone));
                self.collider(&collider, scale_of(&world), place)?
            }
            Component::Motion(motion) => Box::new(move |mut site| {
                site.insert(RunningMotion::new(motion));
                if motion.follow_ground {
                    site.physics.keep_on_ground(site.entity);
                }
            }),
            Component::Keyframes(keyframes) => {
                let path = KeyedPath::new(&keyframes);
                Box::new(move |mut site| {
                    site.insert(path.shifted(if site.is_top_level {
                        site.member.offset
                    } else {
                        Vec3::ZERO
                    }));
                })
            }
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
                    // The copies share its settings, until one is changed.
                    Some(shared) => Box::new(move |site| site.pack(shared.clone())),
                    None => {
                        Box::new(move |site| of_runtime.clone().put_on(site.world, site.entity))
                    }
                }
            }
        };
        let node = bone.map(|bone| bone.node);
        Some(Fitting { node, name: component.name(), place: place.clone(), attach })
    }

    fn refuse<T>(&mut self, place: &Place, what: &'static str, needs: &'static str) -> Option<T> {
        self.problems.or_add(place, Err(Cause::Needs { what, needs }))
    }

    fn events(
        &mut self,
        events: Events,
        script: Option<&Placed<Component>>,
        place: &Place,
    ) -> Option<Attach> {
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
        Some(as_written(Schedule::new(
            events.list.into_iter().map(|event| (event.time, event.name)),
        )))
    }

    fn timeline(&mut self, timeline: Timeline, host: &Host, place: &Place) -> Option<Attach> {
        let model = &host.model.as_ref()?.model;
        let mut cues = Vec::new();
        for (cue, place) in timeline.list.into_iter().zip(place.field("list").items()) {
            if check_clip(model, &cue.clip, &place, self.problems) {
                cues.push((cue.time, cue));
            }
        }
        Some(as_written(Schedule::new(cues)))
    }

    fn player(
        &mut self,
        mut player: AnimationPlayer,
        host: &Host,
        bone: Option<Socket>,
        place: &Place,
    ) -> Option<Attach> {
        let model = host.model.as_ref().filter(|_| bone.is_none());
        let needs =
            Cause::Needs { what: "`AnimationPlayer`", needs: "a `model` on the same entity" };
        let model = &self.problems.or_add(place, model.ok_or(needs))?.model;
        if !check_clip(model, &player.clip, place, self.problems) {
            // Its layers, a timeline or a script may still play something.
            player.clip = ClipRef::None;
        }
        let model = model.clone();
        Some(Box::new(move |mut site| {
            let lead = |clip: &ClipRef| {
                let clip = model.find_clip(clip).map(|clip| &model.clips()[clip]);
                clip.map_or(0.0, |clip| site.member.phase() * clip.duration())
            };
            let mut player = player.clone().time(player.time + lead(&player.clip));
            for layer in player.layers.iter_mut().filter(|layer| layer.looping) {
                layer.time += lead(&layer.clip);
            }
            site.insert(player);
        }))
    }

    fn collider(&mut self, collider: &Collider, scale: Vec3, place: &Place) -> Option<Attach> {
        let mut model = None;
        if let Shape::Mesh(mesh) = &collider.shape {
            let place = place.field("model");
            model = Some(self.models.get(&mesh.model, &place, Use::Meshes, self.problems)?);
        }
        let solid = self.problems.or_add(place, Solid::new(collider, scale, model.as_ref()))?;
        Some(Box::new(move |mut site| {
            let entity = site.own_entity();
            site.physics.add(site.world, entity, &solid);
        }))
    }
}

fn as_written(component: impl hecs::Component + Clone) -> Attach {
    Box::new(move |mut site| site.insert(component.clone()))
}
