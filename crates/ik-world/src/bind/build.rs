//! Builds the character of one scope from the world as it is.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use hecs::{Entity, World};
use ik_core::{
    AnimationPlayer, Character, CharacterBuilder, ConstraintId, ConstraintKind, RigCache, WeaponRig,
};

use super::bound::{Bound, Held, Player};
use super::joints::Joints;
use super::kinds::constraints_on;
use super::names::{Linked, Lookups, Resolver};
use super::watch::Watch;
use crate::entity::id_of;
use crate::hierarchy::{Hierarchy, Id};
use crate::unmatched::no_such_clip;
use crate::{Diagnostic, Problem};

/// `actors` are the entities of one scope with a constraint or a player; there is at least one.
pub(super) fn bind(
    world: &World,
    hierarchy: &Hierarchy,
    actors: &BTreeSet<Id>,
    rigs: &mut RigCache,
    lookups: &mut Lookups,
) -> Bound {
    let root = hierarchy.scope(*actors.first().expect("a scope is bound for its actors"));
    let (mut resolver, mut linked) = (Resolver::new(hierarchy, lookups), Vec::new());
    for &on in actors {
        let constraints = constraints_on(world, hierarchy.record(on).entity);
        linked.extend(constraints.map(|constraint| resolver.link(on, constraint)));
    }
    let Resolver { diagnostics, watches: link_watches, .. } = resolver;

    let mut binder = Binder { world, hierarchy, diagnostics, watches: Vec::new() };
    let read = linked.iter().flat_map(Linked::entities);
    let joints = Joints::choose(hierarchy, root, actors, read, &mut binder.watches);
    let skeleton = joints.skeleton(hierarchy);
    let mut builder = Character::builder(&skeleton);
    // Colliders first, since a chain may name them.
    linked.sort_by_key(|linked| {
        let kind = linked.constraint.kind();
        (kind != ConstraintKind::SpringCollider, joints.index_of(linked.on), kind)
    });
    let mut constraints: Vec<_> =
        linked.into_iter().map(|linked| binder.hold(linked, &joints, &mut builder)).collect();
    constraints.sort_by_key(|held| (held.joint, held.kind));
    let players = binder.players(actors, &joints, &mut builder);

    binder.check_poses(&constraints, &players);

    let mut character = builder.build_sharing(rigs);
    let own_physics = binder.own_physics(&constraints, &mut character);
    let mut bound = Bound {
        outside: Vec::new(),
        character: Mutex::new(character),
        root,
        joints: joints.ids,
        constraints,
        players,
        own_physics,
        diagnostics: binder.diagnostics,
        link_watches,
        rig_watches: binder.watches,
    };
    bound.list_outside();
    bound
}

/// What the parts of one binding read, and what they note on the way.
struct Binder<'a> {
    world: &'a World,
    hierarchy: &'a Hierarchy,
    diagnostics: Vec<Diagnostic>,
    watches: Vec<Watch>,
}

impl Binder<'_> {
    fn entity(&self, id: Id) -> Entity {
        self.hierarchy.record(id).entity
    }

    fn hold(&mut self, linked: Linked, joints: &Joints, builder: &mut CharacterBuilder) -> Held {
        let joint = joints.index_of(linked.on).expect("every actor is a joint");
        let id = self.add(&linked, joint, joints, builder);
        let moved = id.map_or(&[][..], |id| builder.joints_moved_by(id));
        Held {
            entity: self.entity(linked.on),
            joint: joint as u32,
            kind: linked.constraint.kind(),
            links: linked.by_field(self.hierarchy),
            id: id.ok_or_else(|| Box::new(linked.constraint)),
            moves: Arc::from_iter(moved.iter().map(|&joint| self.entity(joints.ids[joint]))),
        }
    }

    fn add(
        &mut self,
        Linked { on, constraint, links, lacks_bone }: &Linked,
        joint: usize,
        joints: &Joints,
        builder: &mut CharacterBuilder,
    ) -> Option<ConstraintId> {
        if *lacks_bone {
            return None;
        }
        let links: Vec<_> =
            links.iter().map(|&link| joints.resolved(self.hierarchy, link)).collect();
        let report = |error: ik_core::SetupError| {
            let field = error.field();
            let diagnostic = self.hierarchy.diagnostic(*on, Problem::Setup(error));
            self.diagnostics.push(diagnostic.in_constraint(constraint.kind(), field));
        };
        builder.add_resolved(joint, constraint.clone(), &links).map_err(report).ok()
    }

    fn players(
        &mut self,
        actors: &BTreeSet<Id>,
        joints: &Joints,
        builder: &mut CharacterBuilder,
    ) -> Vec<Player> {
        let (hierarchy, mut players) = (self.hierarchy, Vec::new());
        for (joint, &on) in (0..).zip(&joints.ids).filter(|(_, on)| actors.contains(on)) {
            let entity = self.entity(on);
            if !self.world.satisfies::<&AnimationPlayer>(entity) {
                continue;
            }
            let model = hierarchy.model(on).map(|instance| {
                let joint_of =
                    |node| joints.index_of(hierarchy.id_of(*instance.nodes().get(node)?)?);
                (instance.clone(), builder.animate_mapped(instance.model(), joint_of))
            });
            if model.is_none() {
                self.diagnostics.push(hierarchy.diagnostic(on, Problem::NoModel));
            }
            players.push(Player { entity, joint, model, unmatched: None });
        }
        players
    }

    /// Notes each weapon's pose that no model with a player has.
    fn check_poses(&mut self, constraints: &[Held], players: &[Player]) {
        let models = || players.iter().filter_map(|player| Some(player.model.as_ref()?.0.model()));
        for held in constraints.iter().filter(|held| held.kind == ConstraintKind::WeaponRig) {
            let Ok(rig) = self.world.get::<&WeaponRig>(held.entity) else { continue };
            for weapon in &rig.weapons {
                let lacks = models().map(|model| no_such_clip(model, &weapon.pose, None));
                if let Some(problem) = lacks.reduce(|first, next| next.and(first)).flatten() {
                    let diagnostic = self.hierarchy.diagnostic(held.entity.id(), problem);
                    self.diagnostics.push(diagnostic.in_constraint(held.kind, None));
                }
            }
        }
    }

    /// For each constraint that asks the ground, the entities with colliders that it passes through.
    fn own_physics(
        &mut self,
        constraints: &[Held],
        character: &mut Character,
    ) -> Vec<(ConstraintId, Vec<Entity>)> {
        let (tree, mut lists) = (self.hierarchy, Vec::new());
        for held in constraints.iter().filter(|held| held.kind.asks_ground()) {
            let (Ok(id), on) = (&held.id, held.entity.id()) else { continue };
            character.caster_mut(*id).entity = Some(id_of(held.entity));
            self.watches.push(Watch::PhysicsUnder(on));
            let own = tree.lineage_in_scope(on).skip(1).chain(tree.subtree(on));
            let own = own.map(|id| tree.record(id)).filter(|record| record.has_physics());
            lists.push((*id, own.map(|record| record.entity).collect()));
        }
        lists
    }
}
