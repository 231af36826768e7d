//! Builds one character from the current world.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use hecs::{Entity, World};
use ik_core::integration::{BuilderExt, CharacterExt, ConstraintExt};
use ik_core::{
    AnimationPlayer, Character, CharacterBuilder, ConstraintId, ConstraintKind, Mover, RigCache,
};

use super::character::{CharacterBinding, ConstraintBinding, ModelBinding, OwnPhysics};
use super::joints::Joints;
use super::keys::SnapshotKeys;
use super::missing_names::no_such_clip;
use super::names::{LinkedConstraint, Lookups, Resolver};
use super::read::{constraints_on, packed_constraints};
use super::watch::{Watch, distinct};
use crate::components::id_of;
use crate::diagnostics::{Diagnostic, Problem};
use crate::hierarchy::{Enclosure, Hierarchy, Id, Region};

/// Builds a character. `actors` are its entities with a constraint or a player, and must
/// not be empty.
pub(super) fn bind(
    world: &World,
    hierarchy: &Hierarchy,
    actors: &BTreeSet<Id>,
    rigs: &mut RigCache,
    lookups: &mut Lookups,
) -> CharacterBinding {
    let root = hierarchy.character(*actors.first().expect("a character is bound for its actors"));
    let mut resolver = Resolver::new(hierarchy, lookups);
    let mut linked = Vec::new();
    for &on in actors {
        let on_entity =
            constraints_on(world, hierarchy.entity(on)).map(|constraint| (on, constraint));
        let all = on_entity.chain(packed_constraints(world, hierarchy.entity(on)));
        linked.extend(all.map(|(on, constraint)| resolver.link(on, constraint)));
    }
    let Resolver { diagnostics, watches: link_watches, .. } = resolver;

    let mut binder = Binder { world, hierarchy, diagnostics, watches: Vec::new() };
    let link_targets = linked.iter().flat_map(LinkedConstraint::entities);
    let joints = Joints::choose(
        hierarchy,
        Region::Character(root),
        actors,
        link_targets,
        &mut binder.watches,
    );
    let skeleton = joints.skeleton(hierarchy);
    let node_of = |joint: usize| hierarchy.model_node(joints.ids[joint]);
    let mut builder = Character::builder(&skeleton);
    builder.set_nodes(&node_of);
    builder.without_pose();
    // Data-only constraints first, since another may name them.
    linked.sort_by_key(|linked| {
        let kind = linked.constraint.kind();
        (!kind.is_data_only(), joints.index_of(linked.on), kind)
    });
    let mut constraints: Vec<_> = linked
        .into_iter()
        .map(|linked| binder.bind_constraint(linked, &joints, &mut builder))
        .collect();
    constraints.sort_by_key(|binding| (binding.joint, binding.kind));
    let keys = SnapshotKeys::new(&skeleton);
    let models = binder.models(actors, &joints, &keys, &mut builder);

    let mut character = builder.build_sharing(rigs);
    binder.check_clips(&constraints, &models, &character);
    let own_physics = binder.own_physics(&constraints, &mut character);
    for binding in &mut constraints {
        let moved = binding.id.as_ref().map_or(&[][..], |&id| character.joints_moved_by(id));
        let mut hasher = DefaultHasher::new();
        for &id in moved.iter().map(|&joint| &joints.ids[joint]) {
            (hierarchy.entity(id), id).hash(&mut hasher);
        }
        binding.moved_bones = hasher.finish() as u32;
        let named = binding.id.iter().flat_map(|&id| character.joints_named_by(id));
        binding.key = keys.of_constraint(binding.joint, binding.kind, named);
    }
    let entities = &joints.ids[..joints.ids.partition_point(|id| id.node().is_none())];
    character.reserve_authored(entities.len());
    let mut packed =
        (0..).zip(&models).filter(|(_, model)| model.is_packed).map(|(index, _)| index);
    let first_packed = packed.next();
    let only_packed = if packed.next().is_none() { first_packed } else { None };
    CharacterBinding {
        only_packed,
        character,
        root: hierarchy.entity(root),
        above: hierarchy.self_and_ancestors_in_scope(root).skip(1).collect(),
        joints: entities.into(),
        constraints: constraints.into(),
        models: models.into(),
        targets: Box::default(),
        root_parent: None,
        own_physics,
        diagnostics: binder.diagnostics,
        frame_diagnostics: Vec::new(),
        is_due: true,
        link_watches: distinct(link_watches),
        single_relinks: 0,
        rig_watches: distinct(binder.watches),
    }
}

/// The inputs of one binding, and the diagnostics and watches that it collects.
struct Binder<'a> {
    world: &'a World,
    hierarchy: &'a Hierarchy,
    diagnostics: Vec<Diagnostic>,
    watches: Vec<Watch>,
}

impl Binder<'_> {
    fn entity(&self, id: Id) -> Entity {
        self.hierarchy.entity(id)
    }

    fn bind_constraint(
        &mut self,
        linked: LinkedConstraint,
        joints: &Joints,
        builder: &mut CharacterBuilder,
    ) -> ConstraintBinding {
        let joint = joints.index_of(linked.on).expect("every actor is a joint");
        let id = self.add(&linked, joint, joints, builder);
        ConstraintBinding {
            entity: self.entity(linked.on),
            on: linked.on,
            joint: joint as u32,
            kind: linked.constraint.kind(),
            casts_at_ground: linked.constraint.casts_at_ground(),
            links: linked.by_field(self.hierarchy),
            id: id.ok_or_else(|| Box::new(linked.constraint)),
            moved_bones: 0,
            key: 0,
        }
    }

    fn add(
        &mut self,
        LinkedConstraint { on, constraint, links, lacks_bone }: &LinkedConstraint,
        joint: usize,
        joints: &Joints,
        builder: &mut CharacterBuilder,
    ) -> Option<ConstraintId> {
        if *lacks_bone {
            return None;
        }
        let kind = constraint.kind();
        if kind == ConstraintKind::Ragdoll && self.hierarchy.model(*on).is_none() {
            let diagnostic = self.hierarchy.diagnostic(*on, Problem::NoModel);
            self.diagnostics.push(diagnostic.in_constraint(kind, None));
            return None;
        }
        let links: Vec<_> = links.iter().map(|&link| joints.resolved(link)).collect();
        let report = |error: ik_core::SetupError| {
            let field = error.field();
            let diagnostic = self.hierarchy.diagnostic(*on, Problem::Setup(error));
            self.diagnostics.push(diagnostic.in_constraint(kind, field));
        };
        builder.add_resolved(joint, constraint.clone(), &links).map_err(report).ok()
    }

    fn models(
        &mut self,
        actors: &BTreeSet<Id>,
        joints: &Joints,
        keys: &SnapshotKeys,
        builder: &mut CharacterBuilder,
    ) -> Vec<ModelBinding> {
        let tree = self.hierarchy;
        let mut models = Vec::new();
        for (joint, &on) in (0..).zip(&joints.ids) {
            let entity = self.entity(on);
            let is_in_use = joints.model_owners.contains(&on);
            let has_player =
                actors.contains(&on) && self.world.satisfies::<&AnimationPlayer>(entity);
            if !has_player && !is_in_use {
                continue;
            }
            let model = tree.model(on);
            let joint_of = |node| joints.index_of(tree.node(on, node)?);
            if model.is_none() {
                self.diagnostics.push(tree.diagnostic(on, Problem::NoModel));
            }
            let node_count = model.map_or(0, |model| model.skeleton().nodes().len());
            let first_node = joint_of(0)
                .filter(|first| (0..node_count).all(|node| joint_of(node) == Some(first + node)));
            models.push(ModelBinding {
                entity,
                joint,
                key: keys.of_player(joint),
                model: model.cloned(),
                first_node: first_node.map(|first| first as u32),
                node_count: node_count as u32,
                is_packed: tree.is_packed(on),
                has_player,
                animation: model
                    .filter(|_| has_player)
                    .map(|model| builder.animate_mapped(model, joint_of)),
                missing_names: None,
            });
        }
        models
    }

    /// Reports each clip that a constraint names and that no model with a player has.
    fn check_clips(
        &mut self,
        constraints: &[ConstraintBinding],
        model_bindings: &[ModelBinding],
        character: &Character,
    ) {
        let models = || {
            model_bindings
                .iter()
                .filter(|binding| binding.has_player)
                .filter_map(|binding| binding.model.as_ref())
        };
        for binding in constraints {
            let constraint =
                binding.id.as_ref().map_or_else(|broken| &**broken, |&id| character.constraint(id));
            for clip in constraint.clips() {
                let problems = models().map(|model| no_such_clip(model, clip, None));
                // The first model's problem, but only if every model has one.
                if let Some(problem) = problems.reduce(|first, next| next.and(first)).flatten() {
                    let diagnostic = self.hierarchy.diagnostic(binding.on, problem);
                    self.diagnostics.push(diagnostic.in_constraint(binding.kind, None));
                }
            }
        }
    }

    /// For a ragdoll, its [root](crate::ragdoll_root) if that is above it.
    fn mover_above_ragdoll(&self, binding: &ConstraintBinding) -> Option<Id> {
        let tree = self.hierarchy;
        let above = tree.self_and_ancestors_in_scope(binding.on).skip(1);
        let mut own = above
            .take_while(|&id| binding.kind == ConstraintKind::Ragdoll && tree.model(id).is_none());
        own.find(|&id| self.world.satisfies::<&Mover>(tree.entity(id)))
    }

    /// For each constraint that casts at the ground, the entities whose colliders its casts ignore.
    fn own_physics(
        &mut self,
        constraints: &[ConstraintBinding],
        character: &mut Character,
    ) -> Box<[OwnPhysics]> {
        let tree = self.hierarchy;
        let mut lists = Vec::new();
        for binding in constraints.iter().filter(|binding| binding.casts_at_ground) {
            let Ok(id) = &binding.id else { continue };
            let on = binding.on;
            character.caster_mut(*id).entity = Some(id_of(binding.entity));
            self.watches.push(Watch::PhysicsUnder(on));
            let has_physics = |id: &Id| tree.has_physics(*id);
            let root = tree.character(on);
            // What only groups the parts of a body may as well be a level with one person in it.
            let is_group = tree.enclosure(root) == Enclosure::Sealed && !tree.is_marked(root);
            let (mut own, mut above) = (Vec::new(), Vec::new());
            for id in tree.self_and_ancestors_in_scope(on).skip(1).filter(has_physics) {
                self.watches.push(Watch::Entity(id));
                let is_inside = tree.character(id) == root;
                if is_inside && !(is_group && id == root) {
                    own.push(tree.entity(id));
                } else if is_inside || tree.is_outside_bodies(id) {
                    above.push(tree.entity(id));
                }
            }
            if let Some(mover) = self.mover_above_ragdoll(binding) {
                // What stands in for its mover would throw a ragdoll out of itself.
                self.watches.push(Watch::PhysicsUnder(mover));
                let is_prop = |id: &Id| tree.character(*id) == root || tree.is_outside_bodies(*id);
                let props = tree.subtree(mover).filter(has_physics).filter(is_prop);
                own.extend(props.filter(|&id| !tree.is_under(id, on)).map(|id| tree.entity(id)));
            }
            own.extend(tree.subtree(on).filter(has_physics).map(|id| tree.entity(id)));
            lists.push(OwnPhysics { constraint: *id, own: own.into(), above: above.into() });
        }
        lists.into()
    }
}
