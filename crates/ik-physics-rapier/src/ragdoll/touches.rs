//! What a powered body does about the things that it touches.
//!
//! Whatever moves strikes it, as a hit does. The level only holds it back: an animation puts limbs
//! through walls and ledges all the time, so a part that is caught there soon slips through.

use ik_core::glam::Vec3;
use rapier3d::prelude::ColliderHandle;

use super::RapierSets;
use super::doll::Doll;

// Lengths are metres and times seconds, for a person.

/// The level holds a limb back by up to this much, and the trunk or the head by this much.
const LIMB_GIVE: f32 = 0.12;
const TRUNK_GIVE: f32 = 0.4;
/// A body counts as propped for this long after the level last held it back.
const PROPPED_TIME: f32 = 0.5;

impl Doll {
    /// Reacts to the contacts of the last step, as `time` passes.
    pub fn feel_touches(&mut self, time: f32, physics: &mut RapierSets) {
        self.propped = (self.propped - time).max(0.0);
        for index in 0..self.parts.len() {
            let collider = self.parts[index].collider;
            if self.parts[index].is_slipping {
                let mut overlaps = physics.narrow_phase.intersection_pairs_with(collider);
                let is_caught = overlaps.any(|(first, second, is_inside)| {
                    is_inside
                        && self.is_foreign(if first == collider { second } else { first }, physics)
                });
                let part = &mut self.parts[index];
                part.slip(
                    part.strength == 1.0
                        && (is_caught || part.offset().length() > 0.5 * LIMB_GIVE * self.scale),
                    physics,
                );
            } else if self.feel_contacts(index, physics) {
                self.hold_back(index, physics);
            }
        }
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

    /// Lets a part give way to the level, or slip through if it has given enough.
    fn hold_back(&mut self, index: usize, physics: &mut RapierSets) {
        let part = &mut self.parts[index];
        let give = if part.shape.is_limb { LIMB_GIVE } else { TRUNK_GIVE };
        if part.looseness > 0.0 || part.strength < 1.0 {
            return;
        }
        // The hips never slip, so that a body which is walked into a wall falls.
        part.slip(index > 0 && part.offset().length() > give * self.scale, physics);
        // Feet touch the ground all the time.
        if !part.shape.is_foot {
            self.propped = PROPPED_TIME;
            let others = self.parts.iter_mut().filter(|part| !part.shape.is_foot);
            others.for_each(|part| part.firmness = 0.0);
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
