//! Runs the spring solver on a pose: reads the joints' positions, and converts the simulated
//! directions back to local rotations.

use super::{Layout, SpringBones};
use crate::constraint::{LaneStep, SolveLanes};
use crate::constraints::SpringCollider;
use crate::math::{Lane, Lanewise, Local, Quat, Table, Vec3, cells_of, select};
use crate::pose::Pose;
use crate::solvers::{
    Capsule, ParticleChain, ParticleInput, ParticleParams, SpringCenter, SpringMemory,
};

fn particle_count(layout: &Layout) -> usize {
    layout.entries.len() + 1
}

pub(super) fn work_len(layout: &Layout) -> usize {
    let particles = particle_count(layout);
    ParticleChain::total_len(particles, layout.colliders.len()) + particles * cells_of::<Quat>()
}

impl SolveLanes for SpringBones {
    type Memory<F> = SpringMemory<F>;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn buffer_len(layout: &Layout) -> usize {
        ParticleChain::state_len(particle_count(layout), layout.colliders.len())
    }

    #[inline(always)]
    fn solve<F: Lane>(
        layout: &Layout,
        step: &LaneStep<F, Self>,
        memory: &mut SpringMemory<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let lanes = pose.lanes;
        let work = std::mem::take(&mut pose.work);
        let particles = particle_count(layout);
        let colliders = layout.colliders.len();
        let mut cells = &mut *work;
        let follows_parent = step.flag(|spring| spring.follow_parent);
        let max_degrees = step.number(|spring| spring.max_angle);
        let mut chain =
            ParticleChain::new(&mut cells, particles, colliders, follows_parent, max_degrees);
        let mut rotations = Table::take(lanes, &mut cells, particles - 1);

        let (continues, teleport) = lanes.outline(
            #[inline(always)]
            || {
                read_inputs(layout, step, pose, &mut chain);
                let center = read_center(layout, step, pose);
                let teleport = step.number(|spring| spring.teleport_distance) * step.length_scale();
                (chain.resume(memory, pose.origin, &center, teleport, step.active), teleport)
            },
        );
        lanes.outline(
            #[inline(always)]
            || chain.advance(&mut memory.lag, step.dt, continues & step.active),
        );
        let finite_sum = lanes.outline(
            #[inline(always)]
            || {
                compute_rotations(layout, &mut chain, memory.lag, step.active, pose, &mut rotations)
                    + chain.end_frame()
            },
        );

        let applies = step.active & chain.is_finite(memory, teleport, finite_sum);
        for (bone, &joint) in layout.joints[..rotations.len()].iter().enumerate() {
            pose.blend_rotation(bone, joint, rotations.get(bone), step.weight, applies);
        }
        pose.work = work;
        applies
    }
}

/// Reads the animated chain, its settings and the colliders.
#[inline(always)]
fn read_inputs<F: Lane>(
    layout: &Layout,
    step: &LaneStep<F, SpringBones>,
    pose: &Pose<F>,
    chain: &mut ParticleChain<F>,
) {
    let scale = step.length_scale();
    let chain_params = gather_params(step, None, scale);
    let mut parent = pose.transform(layout.joints[0]).position;
    chain.set_root(parent, chain_params);
    for (bone, &entry) in layout.entries.iter().enumerate() {
        let animated = match layout.joints.get(bone + 1) {
            Some(&joint) => pose.transform(joint).position,
            None => {
                parent
                    + virtual_end_direction(layout, pose)
                        * (step.number(|spring| spring.tip_length) * scale).non_negative()
            }
        };
        let params = if entry.is_some() { gather_params(step, entry, scale) } else { chain_params };
        chain.inputs.set(bone + 1, ParticleInput::new(parent, animated, params));
        parent = animated;
    }
    for (index, &(slot, joint)) in layout.colliders.iter().enumerate() {
        let colliders = step.settings_in::<SpringCollider>(slot);
        let capsule = Capsule::gather(pose.lanes, |lane| colliders[lane].capsule());
        chain.capsules.set(index, capsule.transformed(&pose.transform(joint), scale));
        let weight = pose.lanes.per_lane(|lane| colliders[lane].weight);
        chain.collider_weights.set(index, weight.clamp_to(0.0, 1.0));
    }
}

#[inline(always)]
fn gather_params<F: Lane>(
    step: &LaneStep<F, SpringBones>,
    entry: Option<usize>,
    scale: F,
) -> ParticleParams<F> {
    let params: ParticleParams<F> = step.gather(|spring| {
        let joint = entry.and_then(|entry| spring.joints.get(entry));
        ParticleParams {
            stiffness: joint.and_then(|joint| joint.stiffness).unwrap_or(spring.stiffness),
            damping: joint.and_then(|joint| joint.damping).unwrap_or(spring.damping),
            drag: joint.and_then(|joint| joint.drag).unwrap_or(spring.drag),
            gravity: joint.and_then(|joint| joint.gravity).unwrap_or(spring.gravity).into(),
            radius: joint.and_then(|joint| joint.radius).unwrap_or(spring.radius),
        }
    });
    params.clamped(scale)
}

/// The animated direction of the virtual end: straight on from the last bone's parent, or along the
/// bone's own +Y if the two coincide.
#[inline(always)]
fn virtual_end_direction<F: Lane>(layout: &Layout, pose: &Pose<F>) -> Vec3<F> {
    let last = layout.joints[layout.joints.len() - 1];
    let offset = pose.transform_or_base(parent_of_last(layout)).axes * pose.local(last).translation;
    offset.normalize_or(
        pose.transform(last).axes.y.normalize_or(Vec3::splat(pose.lanes, glam::Vec3::Y)),
    )
}

fn parent_of_last(layout: &Layout) -> Option<usize> {
    layout.joints.iter().rev().nth(1).copied().or(layout.parent)
}

#[inline(always)]
fn read_center<F: Lane>(
    layout: &Layout,
    step: &LaneStep<F, SpringBones>,
    pose: &Pose<F>,
) -> SpringCenter<F> {
    let is_set = step.is_set(layout.center);
    let none = SpringCenter::none(pose.lanes);
    if !F::any(is_set) {
        return none;
    }
    SpringCenter {
        is_set,
        position: select::<F, _>(is_set, step.position(layout.center, pose), none.position),
        rotation: select::<F, _>(is_set, step.axes(layout.center, pose).rotation(), none.rotation),
    }
}

/// Computes the local rotation that points each bone along its simulated direction, and returns a
/// sum that is finite if they all are.
#[inline(always)]
fn compute_rotations<F: Lane>(
    layout: &Layout,
    chain: &mut ParticleChain<F>,
    lag: F,
    active: F::Mask,
    pose: &Pose<F>,
    rotations: &mut Table<F, Quat<F>>,
) -> F {
    chain.prepare_frame_colliders();
    let mut space = pose.transform_or_base(layout.parent);
    // Starting from `lag` checks it too.
    let mut finite_sum = lag;
    for (bone, &joint) in layout.joints[..rotations.len()].iter().enumerate() {
        let local = pose.local(joint);
        let animated = chain.animated_bone(bone + 1);
        let parent = space.transform_point(local.translation);
        let direction = chain.output_direction(bone + 1, parent, lag, active);
        let in_parent = match layout.joints.get(bone + 1) {
            Some(&child) => {
                local.rotation * pose.local(child).translation.mul_elements(local.scale)
            }
            None => pose
                .transform_or_base(parent_of_last(layout))
                .axes
                .inverse_transform_vector(animated),
        };
        let from = in_parent.normalize();
        let arc = Quat::from_rotation_arc(
            from,
            space.axes.inverse_transform_vector(direction).normalize(),
            from.any_perpendicular(),
        );
        let rotation =
            select::<F, _>(animated.is_zero(), local.rotation, (arc * local.rotation).normalize());
        rotations.set(bone, rotation);
        space = space.then(&Local { rotation, ..local });
        finite_sum = finite_sum + rotation.element_sum();
    }
    finite_sum
}
