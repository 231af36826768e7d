//! Builds the character of one scope from the world as it is.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;

use hecs::{Entity, World};
use ik_core::{
    AnimationPlayer, Character, Constraint, ConstraintKind, Field, Link, Node, Resolved, RigCache,
    Skeleton, Transform,
};

use super::bound::{Bound, Held, Player};
use super::kinds::constraints_on;
use super::names::{Found, Resolver, Suggestions};
use super::watch::Watch;
use crate::entity::id_of;
use crate::hierarchy::{Hierarchy, Id};
use crate::{Diagnostic, ModelInstance, Problem, entity_of};

/// A constraint whose links have been looked up.
struct Linked {
    on: Id,
    constraint: Constraint,
    links: Vec<Found>,
    lacks_bone: bool,
}

/// `actors` are the entities of one scope with a constraint or a player; there is at least one.
pub(super) fn bind(
    world: &World,
    hierarchy: &Hierarchy,
    actors: &BTreeSet<Id>,
    rigs: &mut RigCache,
    suggestions: &mut Suggestions,
) -> Bound {
    let root = hierarchy.scope(*actors.first().expect("a scope is bound for its actors"));
    let entity = |id: Id| hierarchy.record(id).entity;
    let mut resolver = Resolver { world, hierarchy, suggestions, watches: Vec::new() };
    let mut diagnostics = Vec::new();
    let constraints = actors
        .iter()
        .flat_map(|&on| constraints_on(world, entity(on)).map(move |constraint| (on, constraint)));
    let mut linked: Vec<_> = constraints
        .map(|(on, constraint)| link(&mut resolver, on, constraint, &mut diagnostics))
        .collect();
    let mut watches = resolver.watches;

    let read = linked.iter().flat_map(|linked| &linked.links);
    let read =
        read.filter_map(|found| if let Found::Entity(id) = found { Some(*id) } else { None });
    let models = models_in_use(world, hierarchy, actors);
    let joints =
        Joints::gather(hierarchy, root, &models, actors.iter().copied().chain(read), &mut watches);
    let skeleton = joints.skeleton(hierarchy);
    let mut builder = Character::builder(&skeleton);

    linked.sort_by_key(|linked| (joints.index[&linked.on], linked.constraint.kind()));
    let mut hold = |Linked { on, constraint, links, lacks_bone }| {
        let (joint, kind) = (joints.index[&on], constraint.kind());
        let links: Vec<_> = links.iter().map(|found| joints.resolved(hierarchy, found)).collect();
        let id = (!lacks_bone)
            .then(|| builder.add_resolved(joint, constraint.clone(), &links))
            .and_then(|added| {
                let report = |error: ik_core::SetupError| {
                    let field: Option<Field> = error.field();
                    diagnostics.push(
                        hierarchy.diagnostic(on, Problem::Setup(error)).in_constraint(kind, field),
                    );
                };
                added.map_err(report).ok()
            });
        Held {
            entity: entity(on),
            joint: joint as u32,
            kind,
            id: id.ok_or_else(|| Box::new(constraint)),
        }
    };
    let constraints: Vec<_> = linked.into_iter().map(&mut hold).collect();

    let mut players = Vec::new();
    for (joint, &on) in (0..)
        .zip(&joints.ids)
        .filter(|&(_, &on)| actors.contains(&on) && world.satisfies::<&AnimationPlayer>(entity(on)))
    {
        let model = world.get::<&ModelInstance>(entity(on)).ok().map(|instance| {
            let joint_of =
                |node| joints.index.get(&hierarchy.id_of(*instance.nodes().get(node)?)?).copied();
            (ModelInstance::clone(&instance), builder.animate_mapped(instance.model(), joint_of))
        });
        if model.is_none() {
            diagnostics.push(hierarchy.diagnostic(on, Problem::NoModel));
        }
        players.push(Player { entity: entity(on), joint, model, lacks_clip: None });
    }

    let mut character = builder.build_sharing(rigs);
    let mut own_physics = Vec::new();
    for held in constraints.iter().filter(|held| held.kind == ConstraintKind::FootIk) {
        let Ok(id) = held.id else { continue };
        character.caster_mut(id).entity = Some(id_of(held.entity));
        watches.push(Watch::PhysicsUnder(held.entity.id()));
        own_physics.push((id, with_own_physics(hierarchy, held.entity.id())));
    }
    let outside =
        character.outside().iter().filter_map(|&id| entity_of(id)).map(Entity::id).collect();
    let character = Mutex::new(character);
    Bound {
        character,
        root,
        joints: joints.ids,
        constraints,
        players,
        outside,
        own_physics,
        diagnostics,
        watches,
        met: 0,
    }
}

fn link(
    resolver: &mut Resolver,
    on: Id,
    constraint: Constraint,
    diagnostics: &mut Vec<Diagnostic>,
) -> Linked {
    let (mut links, mut lacks_bone) = (Vec::new(), false);
    for (field, link) in constraint.links() {
        let (found, problem) = resolver.resolve(on, field, link);
        let diagnostic = problem.map(|problem| resolver.hierarchy.diagnostic(on, problem));
        diagnostics.extend(
            diagnostic.map(|diagnostic| diagnostic.in_constraint(constraint.kind(), Some(field))),
        );
        lacks_bone |= matches!(found, Found::Missing) && !matches!(link, Link::Target(_));
        links.push(found);
    }
    Linked { on, constraint, links, lacks_bone }
}

/// The models that an actor holds or is a node of. Any other in the scope is a prop.
fn models_in_use(
    world: &World,
    hierarchy: &Hierarchy,
    actors: &BTreeSet<Id>,
) -> Vec<ModelInstance> {
    let (mut holders, mut models) = (BTreeSet::new(), Vec::new());
    for &actor in actors {
        for above in
            hierarchy.lineage_in_scope(actor).filter(|&above| hierarchy.record(above).has_model())
        {
            if !holders.contains(&above)
                && let Ok(instance) = world.get::<&ModelInstance>(hierarchy.record(above).entity)
                && (above == actor || instance.node_of(hierarchy.record(actor).entity).is_some())
            {
                holders.insert(above);
                models.push(ModelInstance::clone(&instance));
            }
        }
    }
    models
}

/// The entities with colliders that the casts of a constraint on `id` pass through.
fn with_own_physics(hierarchy: &Hierarchy, id: Id) -> Vec<Entity> {
    let own = hierarchy
        .lineage_in_scope(id)
        .skip(1)
        .chain(hierarchy.subtree(id))
        .map(|id| hierarchy.record(id));
    own.filter(|record| record.has_physics()).map(|record| record.entity).collect()
}

/// The entities of a rig.
struct Joints {
    ids: Vec<Id>,
    index: HashMap<Id, usize>,
}

impl Joints {
    /// The models' nodes and `wanted`, as far as they are in the scope, and their ancestors.
    fn gather(
        hierarchy: &Hierarchy,
        scope: Id,
        models: &[ModelInstance],
        wanted: impl Iterator<Item = Id>,
        watches: &mut Vec<Watch>,
    ) -> Self {
        let mut nodes = HashMap::new();
        for (node, &entity) in models.iter().flat_map(|model| model.nodes().iter().enumerate()) {
            match hierarchy.id_of(entity).filter(|&id| hierarchy.scope(id) == scope) {
                Some(id) => _ = nodes.insert(id, node),
                // It may come back.
                None => watches.push(Watch::Entity(entity.id())),
            }
        }
        let mut members = BTreeSet::new();
        for id in nodes.keys().copied().chain(wanted).filter(|&id| hierarchy.scope(id) == scope) {
            _ = hierarchy.lineage_in_scope(id).all(|above| members.insert(above));
        }
        // An order that ignores how they were spawned, so that characters alike share a rig.
        let mut ids = Vec::from_iter(members);
        ids.sort_by_cached_key(|&id| {
            (nodes.get(&id), hierarchy.record(id).name.as_str(), hierarchy.lineage(id).count())
        });
        Self { index: ids.iter().copied().zip(0..).collect(), ids }
    }

    /// Its rest pose is not used: the authored pose is read in every frame.
    fn skeleton(&self, hierarchy: &Hierarchy) -> Skeleton {
        let node = |&id: &Id| {
            let parent = hierarchy.parent(id).and_then(|parent| self.index.get(&parent).copied());
            Node::new(hierarchy.record(id).name.clone(), parent, Transform::IDENTITY)
        };
        Skeleton::new(self.ids.iter().map(node).collect()).expect("the hierarchy has no cycles")
    }

    fn resolved(&self, hierarchy: &Hierarchy, found: &Found) -> Resolved {
        match *found {
            Found::Unset => Resolved::Unset,
            Found::Missing => Resolved::Missing,
            Found::Entity(id) => match self.index.get(&id) {
                Some(&joint) => Resolved::Joint(joint),
                None => Resolved::Outside(id_of(hierarchy.record(id).entity)),
            },
        }
    }
}
