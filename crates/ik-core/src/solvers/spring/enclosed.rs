//! Keeps the legs inside a skirt, however suddenly they get into a pose.
//!
//! A contact takes the nearest way out, which is the wrong one for a leg that is already through
//! the cloth. So a skirt starts with its legs hanging in its middle, from where they move into
//! place, and starts again if one is ever found to pierce it.

use super::capsule::Capsule;
use super::simulation::Simulation;
use crate::math::{Lane, Vec3};

/// The steps in which the legs move into place.
const STAGES: u8 = 20;

impl<F: Lane> Simulation<'_, F> {
    /// Pushes the cloth in `positions` out to where the legs are at the end of this frame.
    #[inline(always)]
    pub(super) fn move_legs_into_place(&mut self, active: F::Mask) {
        let strands = self.topology.strands;
        let zero = Vec3::splat(self.lanes, glam::Vec3::ZERO);
        let (mut waist, mut down) = (zero, zero);
        for root in 0..strands {
            waist = waist + self.animated.get(root) * self.lanes.splat((strands as f32).recip());
        }
        for index in self.topology.swinging() {
            down = down + self.animated_bone(index);
        }
        let down = down.normalize_or(down);
        for stage in 1..=STAGES {
            let fraction = self.lanes.splat(f32::from(stage) / f32::from(STAGES));
            self.colliders.place_each(
                #[inline(always)]
                |capsule, is_enclosed| {
                    let head = waist + on_arc(down, capsule.head - waist, fraction);
                    let tail = waist + on_arc(down, capsule.tail - waist, fraction);
                    if is_enclosed { Capsule { head, tail, ..capsule } } else { capsule }
                },
            );
            self.settle(active);
        }
    }

    /// The lanes in which a leg's axis passes through a face of the cloth.
    #[inline(always)]
    pub(super) fn is_pierced(&self) -> F::Mask {
        let mut is_pierced = self.lanes.mask(|_| false);
        for solid in 0..self.colliders.solid_count {
            let Some((Capsule { head, tail, .. }, is_there)) = self.colliders.enclosed(solid)
            else {
                continue;
            };
            let axis = tail - head;
            for link in self.topology.links.iter().filter(|link| link.is_in_one_row) {
                let [a, b] = link.ends;
                let (above_a, above_b) =
                    (self.topology.nodes[a].parent, self.topology.nodes[b].parent);
                let (a, b) = (self.positions.get(a) - head, self.positions.get(b) - head);
                let (c, d) =
                    (self.positions.get(above_b) - head, self.positions.get(above_a) - head);
                // The line is inside the face if it passes all four edges on the same side.
                let (around_a, around_c) = (a.cross(axis), c.cross(axis));
                let sides = [around_a.dot(b), -around_c.dot(b), around_c.dot(d), -around_a.dot(d)];
                let mut is_inside = is_there;
                for &side in &sides[1..] {
                    is_inside = is_inside & (side * sides[0]).over(0.0);
                }
                let normal = (c - a).cross(d - b);
                let along = (a + b + c + d).dot(normal) * 0.25 / axis.dot(normal);
                is_pierced = is_pierced | (is_inside & along.over(0.0) & along.under(1.0));
            }
        }
        is_pierced
    }
}

/// The vector as long as `to` that is about `fraction` of the way round to it from the unit vector
/// `from`.
#[inline(always)]
fn on_arc<F: Lane>(from: Vec3<F>, to: Vec3<F>, fraction: F) -> Vec3<F> {
    let length = to.length();
    (from * length).lerp(to, fraction).normalize_or(from) * length
}
