//! Moves the root of a ragdoll that gets up to where it lies.

use hecs::{Entity, World};
use ik_core::glam::{Affine3, Quat, Vec3};
use ik_core::{Mover, RagdollStatus, Transform};

use super::ancestry::parent_to_ancestor;
use super::model_instance::{AnyModel, model_of};
use super::{DefaultHost, Host, WritableHost, ancestry};

/// Gives each ragdoll that began to get up in this frame the `position` and the `heading` of its
/// [`RagdollStatus`]. Call it between the physics and the next update.
///
/// It moves the ragdoll's [root](ragdoll_root).
pub fn apply_ragdoll_roots(world: &mut World) {
    apply_ragdoll_roots_with::<DefaultHost>(world);
}

/// As [`apply_ragdoll_roots`], with a game's own components.
pub fn apply_ragdoll_roots_with<H: WritableHost>(world: &mut World) {
    let statuses = world.query_mut::<(Entity, &RagdollStatus)>().into_iter();
    let risen = statuses.filter(|(_, status)| status.rose);
    for (entity, status) in Vec::from_iter(risen.map(|(entity, status)| (entity, status.clone()))) {
        if let Some((root, placed)) = place::<H>(world, entity, &status)
            && let Ok(local) = world.query_one_mut::<&mut H::Local>(root)
        {
            H::set_local(local, placed);
        }
    }
}

/// The entity that a ragdoll's getting up moves: the nearest with a [`Mover`] at or above it, or else
/// its own. A mover that carries it by way of another model, such as a mount's, does not count.
pub fn ragdoll_root<H: Host>(world: &World, ragdoll: Entity) -> Entity {
    let has_model = |entity| world.satisfies::<AnyModel>(entity);
    let mut own = ancestry::<H>(world, ragdoll).take_while(|&it| it == ragdoll || !has_model(it));
    own.find(|&entity| world.satisfies::<&Mover>(entity)).unwrap_or(ragdoll)
}

/// The entity to move, and its new local transform.
fn place<H: Host>(
    world: &World,
    entity: Entity,
    status: &RagdollStatus,
) -> Option<(Entity, Transform)> {
    let mut model = world.query_one::<AnyModel>(entity);
    let model = model_of(model.get().ok()?);
    let root = ragdoll_root::<H>(world, entity);
    let levels = ancestry::<H>(world, entity).position(|it| it == root)?;
    let local = |entity: Entity| world.get::<&H::Local>(entity).map(|it| H::local(&it)).ok();

    // In the space of the moved entity's parent.
    let to_parent = parent_to_ancestor::<H>(world, root, usize::MAX).inverse();
    let own = Affine3::from(local(entity).unwrap_or(Transform::IDENTITY).to_affine());
    let own = parent_to_ancestor::<H>(world, entity, levels) * own;
    let facing = model.body().facing_in_clips;
    let up = own.transform_vector3(facing.up).try_normalize()?;
    let level = |direction: Vec3| direction.reject_from_normalized(up).try_normalize();
    let from = level(own.transform_vector3(facing.forward))?;
    let to = level(to_parent.transform_vector3(status.heading)).unwrap_or(from);
    // Half a turn has no halfway direction, so it takes either.
    let halfway = (from + to).try_normalize().unwrap_or(up.cross(from));
    let turn = Quat::from_vec4((up * up.dot(from.cross(halfway))).extend(from.dot(halfway)));

    let old = local(root)?;
    let pivot = Transform::at(to_parent.transform_point3(status.position)).with_rotation(turn);
    let step = Transform { translation: old.translation - own.translation, ..old };
    let placed = pivot.stepped(&step).with_scale(old.scale);
    placed.translation.is_finite().then_some((root, placed))
}
