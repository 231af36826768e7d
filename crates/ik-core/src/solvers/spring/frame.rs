//! A fixed time step under a variable frame rate: an accumulator decides how many steps a frame
//! takes, and the output is interpolated between the last two.

use super::particle::Particle;
use super::resume::{FrameInput, SpringMemory};
use super::simulation::Simulation;
use super::{MAX_FRAME_SECONDS, STEPS_PER_SECOND};
use crate::math::{Lane, Vec3, select};

impl<F: Lane> Simulation<'_, F> {
    /// Runs a frame, after [`resume`](Self::resume) has said which lanes continue, and leaves the
    /// pose to show in `positions`. Returns the lanes in which all was finite.
    #[inline(always)]
    pub fn run(
        &mut self,
        memory: &mut SpringMemory<F>,
        frame: &FrameInput<F>,
        continues: F::Mask,
    ) -> F::Mask {
        let lanes = self.lanes;
        lanes.outline(
            #[inline(always)]
            || {
                self.find_near_colliders();
                self.advance(memory, frame, continues & frame.active);
            },
        );
        self.snap(frame.active & !continues);
        let finite_sum = self.interpolate(memory.lag, frame.active);
        if !self.topology.enclosed.is_empty() {
            let is_pierced = lanes.outline(
                #[inline(always)]
                || self.is_pierced() & continues & frame.active,
            );
            if F::any(is_pierced) {
                memory.restart(is_pierced);
                self.snap(is_pierced);
                self.interpolate(memory.lag, frame.active);
            }
        }
        lanes.outline(
            #[inline(always)]
            || {
                // Infinity is allowed and means no limit, but NaN is bad input.
                let mut limits = lanes.splat(0.0);
                let params = &self.params;
                for limit in [frame.teleport, params.max_radians, params.stretch, params.bend] {
                    limits = limits + limit.clamp_to(0.0, 1.0);
                }
                (finite_sum + self.colliders.end_frame() + limits + frame.finite_sum())
                    .finite_mask()
            },
        )
    }

    /// Where a particle will be in this frame if it keeps its place beside the first root.
    #[inline(always)]
    pub fn expected_position(&self, index: usize, continues: F::Mask) -> Vec3<F> {
        let carried = self.particles.get(index).position + self.root_step();
        select::<F, _>(continues, carried, self.inputs.get(index).animated)
    }

    /// How far the first root moves in this frame.
    #[inline(always)]
    pub fn root_step(&self) -> Vec3<F> {
        self.inputs.get(0).animated - self.particles.get(0).animated_at_frame
    }

    /// Puts the particles at rest in the animated pose, but outside the colliders, so that those
    /// give them no impulse.
    #[inline(always)]
    fn snap(&mut self, active: F::Mask) {
        if !F::any(active) {
            return;
        }
        self.lanes.outline(
            #[inline(always)]
            || {
                self.colliders.place_each(|capsule, _| capsule);
                for index in 0..self.topology.particles() {
                    self.animated.set(index, self.inputs.get(index).animated);
                    self.positions.set(index, self.inputs.get(index).animated);
                }
                if self.topology.enclosed.is_empty() {
                    self.settle(active);
                } else {
                    self.move_legs_into_place(active);
                }
                for index in 0..self.topology.particles() {
                    self.set_at_rest(index, active);
                }
            },
        );
    }

    /// Applies the constraints to `positions`. A bone that is not pushed keeps its direction.
    #[inline(always)]
    pub(super) fn settle(&mut self, active: F::Mask) {
        for index in self.topology.swinging().rev() {
            self.positions.set(index, self.bone_vector(index));
        }
        self.place_bones(active);
    }

    /// Turns `positions` from a vector for each bone to point along into constrained positions.
    #[inline(always)]
    fn place_bones(&mut self, active: F::Mask) {
        self.lanes.outline(
            #[inline(always)]
            || {
                for row in &self.topology.rows {
                    for index in row.particles.clone() {
                        self.constrain(
                            index,
                            self.bone_along(index, self.positions.get(index)),
                            active,
                        );
                    }
                    self.solve_links(row, active);
                }
            },
        );
    }

    #[inline(always)]
    fn set_at_rest(&mut self, index: usize, active: F::Mask) {
        let (position, animated) = (self.positions.get(index), self.animated.get(index));
        let at_rest = Particle {
            position,
            velocity: Vec3::splat(self.lanes, glam::Vec3::ZERO),
            previous_bone: position - self.positions.get(self.topology.nodes[index].parent),
            animated_at_step: animated,
            animated_at_frame: animated,
        };
        self.particles.set_where(active, index, at_rest);
    }

    /// Takes every fixed step that ends within this frame. Each lane has its own phase, `lag`.
    #[inline(always)]
    fn advance(&mut self, memory: &mut SpringMemory<F>, frame: &FrameInput<F>, active: F::Mask) {
        let seconds = frame.dt.min(MAX_FRAME_SECONDS);
        let (lag, steps) = (memory.lag, seconds * STEPS_PER_SECOND);
        let steps_due = select::<F, _>(active, lag + steps, lag);
        memory.lag = steps_due;
        self.step_turn = self.body.turn * lag.splat(steps.recip());
        for taken in 1_u8.. {
            let stepping = active & !steps_due.under(f32::from(taken)) & steps_due.finite_mask();
            if !F::any(stepping) {
                break;
            }
            if taken == 1 && F::any(!self.params.follows_parent) {
                self.prepare_pendulum(frame.wind.velocity, seconds);
            }
            let end = (-lag + f32::from(taken)) * steps.recip();
            let fraction = end.at_most(end.splat(1.0));
            self.colliders.place(&self.body, end - steps.recip(), fraction);
            let root = frame.origin + self.particles.get(0).position;
            let wind = frame.wind.step(&mut memory.wind_phase, root, stepping);
            self.step(fraction, wind, stepping);
            memory.lag = select::<F, _>(stepping, steps_due - f32::from(taken), memory.lag);
        }
    }

    /// Puts this frame's pose in `positions`, and keeps its animation for the next. Returns a sum
    /// that is finite if the state is.
    ///
    /// It interpolates directions between the last two steps, not positions, which would jitter
    /// against the root whenever frames and steps are out of phase.
    #[inline(always)]
    fn interpolate(&mut self, lag: F, active: F::Mask) -> F {
        let finite_sum = self.lanes.outline(
            #[inline(always)]
            || {
                self.colliders.place_each(|capsule, _| capsule);
                let mut finite_sum = lag;
                for (index, node) in self.topology.nodes.iter().enumerate() {
                    let (particle, animated) =
                        (self.particles.get(index), self.inputs.get(index).animated);
                    let bone = particle.position - self.particles.get(node.parent).position;
                    self.particles.set(index, Particle { animated_at_frame: animated, ..particle });
                    self.animated.set(index, animated);
                    self.positions.set(index, particle.previous_bone.lerp(bone, lag));
                    finite_sum =
                        finite_sum + (particle.velocity + bone + animated).length_squared();
                }
                self.pin_roots();
                finite_sum
            },
        );
        self.place_bones(active);
        finite_sum
    }
}
