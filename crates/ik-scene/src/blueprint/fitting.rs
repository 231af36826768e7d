//! What each written component puts on an entity.

use glam::Vec3;
use hecs::{Entity, World};
use ik_core::{AnimationPlayer, ClipRef};
use ik_world::CharacterRoot;

use super::crowd::Member;
use super::{Host, Resolver, Socket};
use crate::Cause;
use crate::format::{Collider, Component, Shape, span_of_field};
use crate::models::{Use, find_clip};
use crate::movement::{KeyedPath, Mover};
use crate::physics::{Physics, Solid};
use crate::pose::scale_of;
use crate::source::{Span, Spanned};

/// A component, ready to be put on any number of copies.
pub(crate) struct Fitting {
    /// The node of the model that takes it, if the entity itself does not.
    pub node: Option<usize>,
    pub name: &'static str,
    pub span: Span,
    pub attach: Attach,
}

type Attach = Box<dyn Fn(Site)>;

/// The entity that a fitting goes on.
pub(crate) struct Site<'a> {
    pub world: &'a mut World,
    pub physics: &'a mut Physics,
    pub entity: Entity,
    pub is_top_level: bool,
    pub member: Member,
}

impl Site<'_> {
    fn insert(&mut self, component: impl hecs::Component) {
        self.world.insert_one(self.entity, component).expect("the entity was just spawned");
    }
}

impl Resolver<'_> {
    pub(super) fn fitting(
        &mut self,
        host: &Host,
        bone: Option<Socket>,
        component: Spanned<Component>,
    ) -> Option<Fitting> {
        let (name, span) = (component.value.name(), component.span);
        let attach: Attach = match component.value {
            Component::TwoBoneIk(settings) => as_written(settings),
            Component::LookAt(settings) => as_written(settings),
            Component::FootIk(settings) => as_written(settings),
            Component::CharacterRoot() => as_written(CharacterRoot),
            Component::AnimationPlayer(player) => self.player(player, host, bone, &span)?,
            Component::Collider(collider) => {
                let world = bone.map_or(host.world, |bone| host.world_at(bone));
                self.collider(&collider, scale_of(&world), &span)?
            }
            Component::Motion(motion) => Box::new(move |mut site| {
                site.insert(Mover::new(motion));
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
        };
        Some(Fitting { node: bone.map(|bone| bone.node), name, span, attach })
    }

    fn player(
        &mut self,
        player: AnimationPlayer,
        host: &Host,
        bone: Option<Socket>,
        span: &Span,
    ) -> Option<Attach> {
        let model = host.model.as_ref().filter(|_| bone.is_none());
        let needs =
            Cause::Needs { what: "`AnimationPlayer`", needs: "a `model` on the same entity" };
        let model = &self.problems.or_add(span, model.ok_or(needs))?.model;
        if player.clip == ClipRef::None {
            return Some(as_written(player));
        }
        let span = span_of_field(&self.problems.source, span, "clip");
        let duration =
            model.clips()[self.problems.or_add(&span, find_clip(model, &player.clip))?].duration();
        Some(Box::new(move |mut site| {
            site.insert(player.clone().time(player.time + site.member.phase() * duration));
        }))
    }

    fn collider(&mut self, collider: &Collider, scale: Vec3, span: &Span) -> Option<Attach> {
        let mut model = None;
        if let Shape::Mesh(mesh) = &collider.shape {
            let span = span_of_field(&self.problems.source, span, "model");
            model = Some(self.models.get(&mesh.model, &span, Use::Meshes, self.problems)?);
        }
        let solid = self.problems.or_add(span, Solid::new(collider, scale, model.as_ref()))?;
        Some(Box::new(move |site| site.physics.add(site.world, site.entity, &solid)))
    }
}

fn as_written(component: impl hecs::Component + Clone) -> Attach {
    Box::new(move |mut site| site.insert(component.clone()))
}
