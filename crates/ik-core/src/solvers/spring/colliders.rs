//! The colliders of one simulation: where they are during a frame, and which are in its reach.

use super::capsule::Capsule;
use super::contact::Solid;
use super::simulation::Simulation;
use super::space::BodyMotion;
use crate::math::{Lane, Table, cells_of, lanewise};

lanewise! {
    /// A collider in this frame. At most one of its weights is above 0.
    pub(crate) struct ColliderInput<F> {
        /// For a plane, `head` is on it and `tail` is along its normal from there.
        pub capsule: Capsule<F>,
        /// Its weight as a shape to stay out of, as one to stay inside, and as a plane.
        pub outside: F,
        pub inside: F,
        pub plane: F,
    }
}

lanewise! {
    /// A solid collider that may be touched in this frame.
    struct NearCollider<F> {
        from: Capsule<F>,
        to: Capsule<F>,
        weight: F,
        /// 1 in all lanes for a leg in a skirt, else 0.
        is_enclosed: F,
    }
}

pub(crate) struct Colliders<'a, F: Lane> {
    /// Where each was in the last frame. It is part of the state.
    pub(super) last: Table<'a, F, Capsule<F>>,
    pub inputs: Table<'a, F, ColliderInput<F>>,
    /// Only the first `solid_count` rows of these two are in use.
    near: Table<'a, F, NearCollider<F>>,
    pub(super) solids: Table<'a, F, Solid<F>>,
    pub(super) solid_count: usize,
    /// Whether any is a plane, or holds particles inside.
    pub(super) has_boundaries: bool,
    /// Whether each solid holds its travel during the step, for swept tests.
    pub(super) are_swept: bool,
    /// The instant that they are placed at, as a fraction of the frame.
    fraction: F,
}

impl Colliders<'_, f32> {
    pub(super) fn total_len(count: usize) -> usize {
        count
            * (cells_of::<Capsule>()
                + cells_of::<ColliderInput>()
                + cells_of::<NearCollider>()
                + cells_of::<Solid>())
    }
}

impl<'a, F: Lane> Colliders<'a, F> {
    #[inline(always)]
    pub(super) fn new(lanes: F, cells: &mut &'a mut [F::Stored], count: usize) -> Self {
        Self {
            last: Table::take(lanes, cells, count),
            inputs: Table::take(lanes, cells, count),
            near: Table::take(lanes, cells, count),
            solids: Table::take(lanes, cells, count),
            solid_count: 0,
            has_boundaries: false,
            are_swept: false,
            fraction: lanes,
        }
    }

    /// Makes them stand still during this frame, in the lanes of `mask`.
    #[inline(always)]
    pub(super) fn forget(&mut self, mask: F::Mask) {
        for index in (0..self.last.len()).filter(|_| F::any(mask)) {
            self.last.set_where(mask, index, self.inputs.get(index).capsule);
        }
    }

    /// Places them for a step between two fractions of the frame.
    #[inline(always)]
    pub(super) fn place(&mut self, body: &BodyMotion<F>, start: F, end: F) {
        (self.fraction, self.are_swept) = (end, true);
        for index in 0..self.solid_count {
            let NearCollider { from, to, weight, .. } = self.near.get(index);
            let (previous, placed) = (from.lerp(to, start), body.capsule_between(from, to, end));
            self.solids.set(index, Solid::new(previous, placed, weight));
        }
    }

    /// Places them at the end of the frame. `adjust` takes each solid, and whether it is enclosed.
    #[inline(always)]
    pub(super) fn place_each(&mut self, adjust: impl Fn(Capsule<F>, bool) -> Capsule<F>) {
        (self.fraction, self.are_swept) = (self.fraction.splat(1.0), false);
        for index in 0..self.solid_count {
            let NearCollider { to, weight, is_enclosed, .. } = self.near.get(index);
            let capsule = adjust(to, F::any(is_enclosed.over(0.0)));
            self.solids.set(index, Solid::new(capsule, capsule, weight));
        }
    }

    /// A solid at the end of the frame and the lanes that have it, if it is a leg in a skirt.
    #[inline(always)]
    pub(super) fn enclosed(&self, index: usize) -> Option<(Capsule<F>, F::Mask)> {
        let NearCollider { to, weight, is_enclosed, .. } = self.near.get(index);
        F::any(is_enclosed.over(0.0)).then_some((to, !weight.under(1.0)))
    }

    /// A collider of any kind, at the instant that they are placed at.
    #[inline(always)]
    pub(super) fn placed(&self, index: usize) -> ColliderInput<F> {
        let input = self.inputs.get(index);
        ColliderInput { capsule: self.last.get(index).lerp(input.capsule, self.fraction), ..input }
    }

    /// Stores their places for the next frame, and returns a sum that is finite if those are.
    #[inline(always)]
    pub(super) fn end_frame(&mut self) -> F {
        let mut finite_sum = self.fraction.splat(0.0);
        for index in 0..self.last.len() {
            let ColliderInput { capsule, outside, inside, plane } = self.inputs.get(index);
            self.last.set(index, capsule);
            finite_sum = finite_sum
                + capsule.head.length_squared()
                + capsule.tail.length_squared()
                + capsule.radius * capsule.radius
                + (outside + inside + plane);
        }
        finite_sum
    }
}

impl<F: Lane> Simulation<'_, F> {
    /// Picks out the solid colliders that come within reach of the strands in this frame.
    #[inline(always)]
    pub(super) fn find_near_colliders(&mut self) {
        let (root, reach) = (self.inputs.get(0).animated, self.reach());
        let last_root = self.particles.get(0).animated_at_frame;
        let colliders = &mut self.colliders;
        for index in 0..colliders.last.len() {
            let (from, input) = (colliders.last.get(index), colliders.inputs.get(index));
            let to = input.capsule;
            colliders.has_boundaries |= F::any((input.inside + input.plane).over(0.0));
            let head_step = (to.head - root) - (from.head - last_root);
            let tail_step = (to.tail - root) - (from.tail - last_root);
            let step = head_step.length_squared().at_least(tail_step.length_squared()).sqrt();
            let range = reach + to.radius + step;
            let distance_squared = Solid::new(to, to, input.outside).distance_squared_to(root);
            let is_near = input.outside.over(0.0) & !(range * range).less_than(distance_squared);
            if F::any(is_near) {
                // No weight where it is far, so that no lane depends on the others.
                let weight = F::choose(is_near, input.outside, step.splat(0.0));
                let is_enclosed = step.splat(self.topology.enclosed.contains(&index).into());
                colliders
                    .near
                    .set(colliders.solid_count, NearCollider { from, to, weight, is_enclosed });
                colliders.solid_count += 1;
            }
        }
    }

    /// A bound on the distance from the first root to any part of a strand.
    #[inline(always)]
    fn reach(&self) -> F {
        let zero = self.lanes.splat(0.0);
        let (mut reach, mut radius) = (zero, zero);
        for root in 1..self.topology.strands {
            reach = reach
                .at_least((self.inputs.get(root).animated - self.inputs.get(0).animated).length());
        }
        for row in &self.topology.rows {
            let mut longest = zero;
            for index in row.particles.clone() {
                let input = self.inputs.get(index);
                longest = longest.at_least(input.length);
                radius = radius.at_least(input.params.radius);
            }
            reach = reach + longest;
        }
        reach + radius
    }
}
