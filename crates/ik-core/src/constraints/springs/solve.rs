//! Runs the spring solver on a pose, and converts the simulated positions back to local rotations.

use super::floors::find_floors;
use super::inputs::{frame_input, read_colliders, read_particles, simulation_params};
use super::layout::{Layout, SwingingBone};
use super::settings::Springs;
use crate::constraint::LaneStep;
use crate::math::{Lane, Lanewise, Local, Quat, Table, select_unlikely};
use crate::pose::Pose;
use crate::solvers::{Simulation, SpringMemory};

/// Implements `SolveLanes` for a chain or a cloth.
macro_rules! solve_as_springs {
    ($kind:ty) => {
        impl $crate::constraint::SolveLanes for $kind {
            type Memory<F> = $crate::solvers::SpringMemory<F>;

            // A chain goes on when it gains or loses a collider.
            const RESIZES_BUFFER: bool = true;

            const RENUMBERED: Option<$crate::constraint::Renumber<Layout>> =
                Some(Layout::renumbered);

            fn weight(&self) -> f32 {
                self.weight
            }

            fn buffer_len(layout: &Layout) -> usize {
                layout.buffer_len()
            }

            #[inline(always)]
            fn solve<F: $crate::math::Lane>(
                layout: &Layout,
                step: &$crate::constraint::LaneStep<F, Self>,
                memory: &mut Self::Memory<F>,
                pose: &mut $crate::pose::Pose<F>,
            ) -> F::Mask {
                super::solve::solve(layout, step, memory, pose)
            }
        }
    };
}
pub(super) use solve_as_springs;

#[inline(always)]
pub(super) fn solve<F: Lane, C: Springs>(
    layout: &Layout,
    step: &LaneStep<F, C>,
    memory: &mut SpringMemory<F>,
    pose: &mut Pose<F>,
) -> F::Mask {
    let lanes = pose.lanes;
    let work = std::mem::take(&mut pose.work);
    let mut cells = &mut *work;
    let params = simulation_params(layout, step);
    let mut simulation =
        Simulation::new(&mut cells, &layout.topology, layout.colliders.len(), params);
    let mut rotations = Table::take(lanes, &mut cells, layout.topology.particles());

    let (frame, finite_sum) = lanes.outline(
        #[inline(always)]
        || {
            let frame = frame_input(layout, step, pose);
            let finite_sum =
                read_particles(layout, step, pose, frame.length_scale, &mut simulation);
            read_colliders(layout, step, pose, frame.length_scale, &mut simulation);
            (frame, finite_sum)
        },
    );
    let continues = simulation.resume(memory, &frame);
    if params.has_floors {
        lanes.outline(
            #[inline(always)]
            || find_floors(layout, step, &frame, continues, &mut simulation),
        );
    }
    let is_finite = simulation.run(memory, &frame, continues) & finite_sum.finite_mask();
    let applies =
        is_finite & step.active & find_rotations(layout, &simulation, pose, &mut rotations);
    for strand in &layout.strands {
        for bone in &strand.bones {
            let (key, rotation) =
                (bone.particle - layout.strands.len(), rotations.get(bone.particle));
            pose.blend_rotation(key, bone.joint, rotation, step.weight, applies);
        }
    }
    pose.work = work;
    applies
}

/// Finds the local rotation that points each bone along its simulated direction, and returns the
/// lanes in which all are finite.
#[inline(always)]
fn find_rotations<F: Lane>(
    layout: &Layout,
    simulation: &Simulation<F>,
    pose: &Pose<F>,
    rotations: &mut Table<F, Quat<F>>,
) -> F::Mask {
    pose.lanes.outline(
        #[inline(always)]
        || {
            let mut finite_sum = pose.lanes.splat(0.0);
            for strand in &layout.strands {
                let mut above = strand.parent;
                let mut axes = pose.transform_or_base(above).axes;
                for &SwingingBone { joint, end, particle, .. } in &strand.bones {
                    let (local, animated) = (pose.local(joint), simulation.animated_bone(particle));
                    let from = match end {
                        Some(end) => {
                            local.rotation * pose.local(end).translation.mul_elements(local.scale)
                        }
                        None => {
                            pose.transform_or_base(above).axes.inverse_transform_vector(animated)
                        }
                    };
                    let to = axes.inverse_transform_vector(simulation.bone_vector(particle));
                    let arc = Quat::from_rotation_arc_of_any_length(from, to);
                    let rotation = select_unlikely::<F, _>(
                        animated.is_zero(),
                        local.rotation,
                        arc * local.rotation,
                    );
                    rotations.set(particle, rotation);
                    finite_sum = finite_sum + rotation.element_sum();
                    if layout.topology.child(particle).is_some() {
                        (above, axes) = (Some(joint), axes * Local { rotation, ..local }.axes());
                    }
                }
            }
            finite_sum.finite_mask()
        },
    )
}
