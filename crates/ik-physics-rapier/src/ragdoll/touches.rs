//! What a powered body does about the things that it touches.
//!
//! Whatever moves strikes it, as a hit does. The level only holds it back: an animation puts limbs
//! through walls and ledges all the time, so a part that is caught there soon slips through.

use ik_core::glam::Vec3;
use rapier3d::prelude::ColliderHandle;

use super::RapierSets;
use super::doll::Doll;
use super::part::Part;

// Lengths are metres and times seconds, for a person.

/// The level holds a limb back by up to this much, and the trunk or the head by this much.
const LIMB_GIVE: f32 = 0.12;
const TRUNK_GIVE: f32 = 0.4;
/// The firmness with which a part that has slipped catches up.
const SLIP_FIRMNESS: f32 = 0.5;
/// A body counts as propped for this long after the level last held it back.
const PROPPED_TIME: f32 = 0.5;

impl Doll {
    /// Reacts to the contacts of the last step, as `time` passes.
    pub fn feel_touches(&mut self, time: f32, physics: &mut RapierSets) {
        self.propped = (self.propped - time).max(0.0);
        for index in 0..self.parts.len() {
            if self.parts[index].is_slipping {
                let slips_on = self.parts[index].strength == 1.0 && !self.is_free(index, physics);
                self.parts[index].slip(slips_on, physics);
            } else if self.feel_contacts(index, physics) {
                self.hold_back(index, physics);
            }
        }
    }

    /// Whether a part that slips has caught up, and is out of the level.
    fn is_free(&self, index: usize, physics: &RapierSets) -> bool {
        let part = &self.parts[index];
        let pairs = physics.narrow_phase.intersection_pairs_with(part.collider);
        let mut overlapped = pairs.filter(|&(.., overlaps)| overlaps).flat_map(|(a, b, _)| [a, b]);
        part.offset().length() < 0.5 * LIMB_GIVE * self.scale
            && !overlapped.any(|collider| self.is_foreign(collider, physics))
    }

    /// Takes the blows of what moves against a part, and returns whether the level presses on it.
    fn feel_contacts(&mut self, index: usize, physics: &RapierSets) -> bool {
        let (collider, mut is_blocked) = (self.parts[index].collider, false);
        for pair in physics.narrow_phase.contact_pairs_with(collider) {
            let (other, sign) = match pair.collider1 == collider {
                true => (pair.collider2, -1.0),
                false => (pair.collider1, 1.0),
            };
            let impulse = pair.total_impulse() * sign;
            if impulse == Vec3::ZERO || !self.is_foreign(other, physics) {
                continue;
            }
            match physics.colliders[other].parent().and_then(|body| physics.bodies.get(body)) {
                Some(body) if body.is_dynamic() => {
                    self.shove += impulse / self.mass;
                    self.loosen(index, impulse.length());
                }
                // What it stands on may move too.
                Some(body) if body.is_moving() && !self.parts[index].shape.is_foot => {
                    self.loosen(index, impulse.length());
                }
                _ => is_blocked = true,
            }
        }
        is_blocked
    }

    /// Lets a part give way to the level. Once it has given enough it slips through, with its limb.
    fn hold_back(&mut self, index: usize, physics: &mut RapierSets) {
        let part = &self.parts[index];
        if part.looseness > 0.0 || part.strength < 1.0 {
            return;
        }
        let give = if part.shape.is_limb { LIMB_GIVE } else { TRUNK_GIVE };
        let limb = part.limb;
        // Feet touch the ground all the time.
        if !part.shape.is_foot {
            self.propped = PROPPED_TIME;
            let others = self.parts.iter_mut().filter(|it| !(it.shape.is_foot || it.is_slipping));
            others.for_each(|part| part.firmness = 0.0);
        }
        let is_held_back = |part: &Part, give: f32| part.offset().length() > give * self.scale;
        // The hips never slip, so that a body which is moved into a wall falls, and not into it.
        if index > 0
            && !is_held_back(&self.parts[0], LIMB_GIVE)
            && self.parts.iter().any(|part| part.limb == limb && is_held_back(part, give))
        {
            for part in self.parts.iter_mut().filter(|part| part.limb == limb) {
                part.slip(true, physics);
                part.firmness = part.firmness.max(SLIP_FIRMNESS);
            }
        }
    }

    /// Whether a collider is solid, and none of its own parts.
    fn is_foreign(&self, collider: ColliderHandle, physics: &RapierSets) -> bool {
        physics
            .colliders
            .get(collider)
            .is_some_and(|it| !it.is_sensor() && !self.contacts.is_own(it))
            && self.parts.iter().all(|part| part.collider != collider)
    }
}
