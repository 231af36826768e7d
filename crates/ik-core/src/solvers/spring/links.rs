//! The links across the strands of a cloth: position-based constraints (Müller and others, 2007)
//! that limit their stretch and keep them out of colliders.
//!
//! Rows are solved from the roots down. A particle can then only swing about its parent, which is
//! already in place, so every correction is made along that sphere.

use super::STEP;
use super::particle::MAX_COEFFICIENT;
use super::simulation::Simulation;
use super::topology::{Link, Row};
use crate::math::{Lane, Vec3};

/// Passes over a row's links. A row that is stretched tight over the legs uses them all.
const ITERATIONS: usize = 12;
/// Errors below this share of a length are left, so that a solved link is not solved again.
const TOLERANCE: f32 = 1e-4;
/// The least that a correction is divided by. It bounds the swing of bones that can hardly help,
/// since they point along the correction.
const MIN_MOBILITY: f32 = 0.2;

impl<F: Lane> Simulation<'_, F> {
    /// Pulls each linked particle toward its neighbours' offsets from the animation, which smooths
    /// folds.
    #[inline(always)]
    pub(super) fn find_fold_forces(&mut self) {
        for index in 0..self.topology.particles() {
            self.fold_forces.set(index, Vec3::splat(self.lanes, glam::Vec3::ZERO));
        }
        let stiffness = self.params.bend.clamp_to(0.0, MAX_COEFFICIENT) * (STEP * STEP);
        // This force is explicit, and is stable up to a quarter.
        let gain = stiffness / (stiffness * 4.0 + 1.0);
        for &Link { ends: [a, b], .. } in &self.topology.links {
            let (first, second) = (self.particles.get(a), self.particles.get(b));
            let fold = (second.position - second.animated_at_step)
                - (first.position - first.animated_at_step);
            self.fold_forces.set(a, self.fold_forces.get(a) + fold * gain);
            self.fold_forces.set(b, self.fold_forces.get(b) - fold * gain);
        }
    }

    /// Solves a row's links, once its bones are placed. Contacts win over stretch.
    #[inline(always)]
    pub(super) fn solve_links(&mut self, row: &Row, active: F::Mask) {
        if !row.links.is_empty() {
            self.lanes.outline(
                #[inline(always)]
                || self.iterate_links(row, active),
            );
        }
    }

    #[inline(always)]
    fn iterate_links(&mut self, row: &Row, mut unsolved: F::Mask) {
        let links = &self.topology.links[row.links.clone()];
        let mut moved = self.lanes.mask(|_| false);
        if self.colliders.are_swept {
            for link in links {
                moved = moved | self.sweep_link(link, unsolved);
            }
        }
        for _ in 0..ITERATIONS {
            for link in links {
                moved = moved | self.limit_stretch(link, unsolved);
            }
            for link in links {
                moved = moved | self.collide_link(link, unsolved);
            }
            unsolved = unsolved & moved;
            if !F::any(unsolved) {
                return;
            }
            for index in row.particles.clone() {
                let before = self.positions.get(index);
                self.constrain(index, self.bone_along(index, self.bone_vector(index)), unsolved);
                self.positions.set_where(!unsolved, index, before);
            }
            moved = self.lanes.mask(|_| false);
        }
    }

    /// The bone that ends at this particle, as it is placed.
    #[inline(always)]
    pub fn bone_vector(&self, index: usize) -> Vec3<F> {
        self.positions.get(index) - self.positions.get(self.topology.nodes[index].parent)
    }

    /// A link's first end, the vector to its second, and its radius.
    #[inline(always)]
    fn segment(&self, &Link { ends: [a, b], .. }: &Link) -> (Vec3<F>, Vec3<F>, F) {
        let radius = (self.inputs.get(a).params.radius + self.inputs.get(b).params.radius) * 0.5;
        (self.positions.get(a), self.positions.get(b) - self.positions.get(a), radius)
    }

    #[inline(always)]
    fn limit_stretch(&mut self, link: &Link, active: F::Mask) -> F::Mask {
        let (_, span, _) = self.segment(link);
        let animated = self.animated.get(link.ends[1]) - self.animated.get(link.ends[0]);
        let factor = self.params.stretch.clamp_to(0.0, 1e6) + 1.0;
        let max_squared = animated.length_squared() * (factor * factor);
        let is_stretched =
            active & (max_squared * (1.0 + 2.0 * TOLERANCE)).less_than(span.length_squared());
        if F::any(is_stretched) {
            let length = span.length();
            let along = span * length.reciprocal();
            self.correct(link, [along, -along], length - max_squared.sqrt(), is_stretched);
        }
        is_stretched
    }

    #[inline(always)]
    fn collide_link(&mut self, link: &Link, active: F::Mask) -> F::Mask {
        let mut touches = self.lanes.mask(|_| false);
        for solid in 0..self.colliders.solid_count {
            let solid = self.colliders.solids.get(solid);
            let (start, span, radius) = self.segment(link);
            let clearance = solid.clearance(radius);
            let closest = solid.closest(start, span, active);
            let inner = clearance * (1.0 - TOLERANCE);
            let distance_squared = closest.outward.length_squared();
            if !F::any(active & distance_squared.less_than(inner * inner)) {
                continue;
            }
            // It need be no further out than its ends, whose bones may start inside.
            let ends =
                solid.distance_squared_to(start).at_most(solid.distance_squared_to(start + span));
            let clearance = clearance.at_most(ends.sqrt());
            let inner = clearance * (1.0 - TOLERANCE);
            let is_inside = active & distance_squared.less_than(inner * inner);
            if F::any(is_inside) {
                let normal = closest.outward.normalize_or(closest.outward);
                let gradients = [normal * (-closest.on_segment + 1.0), normal * closest.on_segment];
                self.correct(link, gradients, clearance - distance_squared.sqrt(), is_inside);
                touches = touches | is_inside;
            }
        }
        touches
    }

    /// Puts a link back on the side that it came from of each collider that it has passed through.
    #[inline(always)]
    fn sweep_link(&mut self, link: &Link, active: F::Mask) -> F::Mask {
        let [a, b] = link.ends;
        let mut moved = self.lanes.mask(|_| false);
        for solid in 0..self.colliders.solid_count {
            let solid = self.colliders.solids.get(solid);
            let (start, span, radius) = self.segment(link);
            let travels = [self.travel_of(a), self.travel_of(b)];
            let is_fast =
                active & solid.may_tunnel(travels[0].lerp(travels[1], radius.splat(0.5)), radius);
            if F::any(is_fast) {
                let (push, hits) =
                    solid.sweep(span, &solid.closest(start, span, active), travels, radius);
                self.swing(a, push, hits & is_fast);
                if link.is_in_one_row {
                    self.swing(b, push, hits & is_fast);
                }
                moved = moved | (hits & is_fast);
            }
        }
        moved
    }

    /// Swings a link's ends so as to remove `error`, which each lessens along its gradient.
    #[inline(always)]
    fn correct(&mut self, link: &Link, gradients: [Vec3<F>; 2], error: F, mask: F::Mask) {
        let [a, b] = link.ends;
        let first = self.across_bone(a, gradients[0]);
        let second = self.across_bone(b, gradients[1]) * error.splat(link.is_in_one_row.into());
        let mobility = first.length_squared() + second.length_squared();
        let amount = error / mobility.at_least(error.splat(MIN_MOBILITY));
        self.swing(a, first * amount, mask);
        if link.is_in_one_row {
            self.swing(b, second * amount, mask);
        }
    }

    #[inline(always)]
    fn across_bone(&self, index: usize, vector: Vec3<F>) -> Vec3<F> {
        let bone = self.bone_vector(index);
        vector - bone * (vector.dot(bone) / (bone.length_squared() + f32::MIN_POSITIVE))
    }

    /// Moves a particle, and then back to its bone's length.
    #[inline(always)]
    fn swing(&mut self, index: usize, by: Vec3<F>, mask: F::Mask) {
        let bone = self.bone_along(index, self.bone_vector(index) + by);
        self.positions.set_where(mask, index, bone.end());
    }
}
