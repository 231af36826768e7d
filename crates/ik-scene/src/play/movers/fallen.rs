//! Which movers a fallen ragdoll holds still.

use hecs::{Entity, World};
use ik_core::{Mover, RagdollStatus};

use crate::play::physics::Hierarchy;

/// Lists the nearest mover at or above each ragdoll that is limp or getting up, in order.
pub(super) fn list_fallen(world: &World, fallen: &mut Vec<Entity>) {
    fallen.clear();
    let mut statuses = world.query::<(Entity, &RagdollStatus)>();
    let mut hierarchy = None;
    for (entity, _) in statuses.iter().filter(|(_, status)| status.is_down()) {
        let mut upward = hierarchy.get_or_insert_with(|| Hierarchy::of(world)).upward_from(entity);
        fallen.extend(upward.find(|&entity| world.satisfies::<&Mover>(entity)));
    }
    fallen.sort_unstable();
}
