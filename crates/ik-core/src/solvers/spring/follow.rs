//! The forces under `follow_parent`, which are VRM's: each joint is pulled toward a goal that turns
//! with the bone before, and does not pull back on its parent.

use super::STEP;
use super::particle::implicitness;
use super::simulation::Simulation;
use crate::math::{Lane, Quat, Vec3, lanewise, select};

lanewise! {
    /// How far the bones above a joint have rotated from the animation, at the start and the end of
    /// a step.
    pub(super) struct Swing<F> {
        start: Quat<F>,
        end: Quat<F>,
    }
}

impl<F: Lane> Simulation<'_, F> {
    /// A particle's travel in this step, before any constraint. Its parent has already moved.
    #[inline(always)]
    pub(super) fn following_travel(&mut self, index: usize, wind: Vec3<F>) -> Vec3<F> {
        let parent = self.topology.nodes[index].parent;
        let swing = self.swing_at(parent);
        self.swings.set(index, swing);
        let [start, end] = self.goal_bones(index, swing);
        let start = start + self.particles.get(parent).position;
        let end = end + self.positions.get(parent);

        let (old, params) = (self.particles.get(index), self.inputs.get(index).params);
        let step = params.drag.splat(STEP);
        let step_stiffness = params.stiffness * (STEP * STEP);
        let implicitness = implicitness(step_stiffness);
        let spring = (start.lerp(end, implicitness) - old.position) * params.stiffness;
        let impulse =
            (spring + params.gravity + wind * params.drag) * step + (end - start) * params.damping;
        let mass = (params.damping + params.drag) * STEP + step_stiffness * implicitness + 1.0;
        let mut momentum = (old.velocity + impulse) * step;
        if !self.topology.links.is_empty() {
            momentum = momentum + self.fold_forces.get(index);
        }
        momentum * mass.reciprocal()
    }

    /// The swing of the bone that ends at a particle, added to that of the bones above.
    #[inline(always)]
    fn swing_at(&self, index: usize) -> Swing<F> {
        let parent = self.topology.nodes[index].parent;
        if parent == index {
            return Swing { start: Quat::identity(self.lanes), end: Quat::identity(self.lanes) };
        }
        let above = self.swings.get(index);
        let [start, end] = self.goal_bones(index, above);
        let old_bone = self.particles.get(index).position - self.particles.get(parent).position;
        let bone = self.positions.get(index) - self.positions.get(parent);
        Swing { start: add_arc(above.start, start, old_bone), end: add_arc(above.end, end, bone) }
    }

    /// The animated bone that ends at a particle, turned by `swing`, before and after this step.
    #[inline(always)]
    fn goal_bones(&self, index: usize, swing: Swing<F>) -> [Vec3<F>; 2] {
        let parent = self.topology.nodes[index].parent;
        let old_bone = self.particles.get(index).animated_at_step
            - self.particles.get(parent).animated_at_step;
        [swing.start * old_bone, swing.end * (self.animated.get(index) - self.animated.get(parent))]
    }
}

#[inline(always)]
fn add_arc<F: Lane>(swing: Quat<F>, goal: Vec3<F>, bone: Vec3<F>) -> Quat<F> {
    let from = goal.normalize();
    let arc = Quat::from_rotation_arc(from, bone.normalize(), from.any_perpendicular());
    select::<F, _>(goal.is_zero() | bone.is_zero(), swing, (arc * swing).normalize())
}
