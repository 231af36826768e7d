//! Runs the spring solver on a pose: reads the joints' positions, and converts the simulated
//! directions back to local rotations.

use super::{Layout, SpringBones};
use crate::constraint::{LaneStep, SolveLanes};
use crate::constraints::SpringCollider;
use crate::math::{DEGREE, Lane, Lanewise, Local, Quat, Table, Vec3, cells_of, lanewise, select};
use crate::pose::Pose;
use crate::solvers::{
    Capsule, Particle, ParticleChain, ParticleInput, ParticleParams, PreparedCollider,
    STEPS_PER_SECOND, SpaceMotion,
};

/// A longer frame is simulated as this many seconds, so that one hitch does not cause another.
const MAX_FRAME_SECONDS: f32 = 0.25;
/// The cap on stiffness, damping and drag. It behaves as infinite, yet their products stay finite.
const MAX_COEFFICIENT: f32 = 1e12;

lanewise! {
    /// The fixed-size part of a chain's state. The particles and the colliders' last positions are
    /// in the first [`ParticleChain::state_len`] cells of its buffer.
    pub(crate) struct Memory<F> {
        /// How many particles and colliders the buffer holds; 0 at the start.
        particles: F,
        colliders: F,
        /// The fraction of a step by which the simulation is behind the frame.
        lag: F,
        /// The character's origin in the last frame.
        origin: Vec3<F>,
        /// 1 if the chain had a centre, else 0; then its position relative to that origin, and its
        /// rotation.
        had_center: F,
        center: Vec3<F>,
        center_rotation: Quat<F>,
    }
}

fn particle_count(layout: &Layout) -> usize {
    layout.entries.len() + 1
}

pub(super) fn work_len(layout: &Layout) -> usize {
    SpringBones::buffer_len(layout)
        + particle_count(layout) * (cells_of::<ParticleInput<f32>>() + cells_of::<Quat>())
        + layout.colliders.len()
            * (cells_of::<Capsule<f32>>() + cells_of::<f32>() + cells_of::<PreparedCollider<f32>>())
}

impl SolveLanes for SpringBones {
    type Memory<F> = Memory<F>;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn buffer_len(layout: &Layout) -> usize {
        particle_count(layout) * cells_of::<Particle<f32>>()
            + layout.colliders.len() * cells_of::<Capsule<f32>>()
    }

    #[inline(always)]
    fn solve<F: Lane>(
        layout: &Layout,
        step: &LaneStep<F, Self>,
        memory: &mut Memory<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let (lanes, work) = (pose.lanes, std::mem::take(&mut pose.work));
        let (particles, colliders, mut cells) =
            (particle_count(layout), layout.colliders.len(), &mut *work);
        let mut chain = ParticleChain {
            particles: Table::take(lanes, &mut cells, particles),
            last_capsules: Table::take(lanes, &mut cells, colliders),
            inputs: Table::take(lanes, &mut cells, particles),
            capsules: Table::take(lanes, &mut cells, colliders),
            collider_weights: Table::take(lanes, &mut cells, colliders),
            colliders: Table::take(lanes, &mut cells, colliders),
            follows_parent: step.flag(|spring| spring.follow_parent),
            max_angle: step.number(|spring| spring.max_angle) * DEGREE,
        };
        let mut rotations = Table::take(lanes, &mut cells, particles - 1);

        let (continues, teleport) = lanes.outline(
            #[inline(always)]
            || {
                read_inputs(layout, step, pose, &mut chain);
                resume(layout, step, memory, pose, &mut chain)
            },
        );
        lanes.outline(
            #[inline(always)]
            || advance(&mut chain, &mut memory.lag, step.dt, continues & step.active),
        );
        let check = lanes.outline(
            #[inline(always)]
            || {
                compute_rotations(layout, &mut chain, memory.lag, step.active, pose, &mut rotations)
                    + chain.end_frame()
            },
        );

        // An infinite limit is no limit, but NaN is bad input.
        let limits = teleport.clamp_to(0.0, 1.0) + chain.max_angle.clamp_to(0.0, 1.0);
        let applies = step.active
            & (check
                + limits
                + memory.center.length_squared()
                + memory.center_rotation.element_sum())
            .finite();
        for (bone, &joint) in layout.joints[..rotations.len()].iter().enumerate() {
            pose.blend_rotation(joint, rotations.get(bone), step.weight, applies);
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
    let mut base = pose.transform(layout.joints[0]).position;
    chain
        .inputs
        .set(0, ParticleInput { animated: base, length: scale.splat(0.0), params: chain_params });
    for (bone, &entry) in layout.entries.iter().enumerate() {
        let animated = match layout.joints.get(bone + 1) {
            Some(&joint) => pose.transform(joint).position,
            None => {
                base + virtual_end_direction(layout, pose)
                    * (step.number(|spring| spring.tip_length) * scale).non_negative()
            }
        };
        let params = if entry.is_some() { gather_params(step, entry, scale) } else { chain_params };
        chain
            .inputs
            .set(bone + 1, ParticleInput { animated, length: (animated - base).length(), params });
        base = animated;
    }
    for (index, &(slot, joint)) in layout.colliders.iter().enumerate() {
        let capsule: Capsule<F> = step.gather_from(slot, SpringCollider::capsule);
        chain.capsules.set(index, capsule.transformed(&pose.transform(joint), scale));
        let weight: F = step.gather_from(slot, |collider: &SpringCollider| collider.weight);
        chain.collider_weights.set(index, weight.clamp_to(0.0, 1.0));
    }
}

#[inline(always)]
fn gather_params<F: Lane>(
    step: &LaneStep<F, SpringBones>,
    entry: Option<usize>,
    scale: F,
) -> ParticleParams<F> {
    let given: ParticleParams<F> = step.gather(|spring| {
        let joint = entry.and_then(|entry| spring.joints.get(entry));
        ParticleParams {
            stiffness: joint.and_then(|joint| joint.stiffness).unwrap_or(spring.stiffness),
            damping: joint.and_then(|joint| joint.damping).unwrap_or(spring.damping),
            drag: joint.and_then(|joint| joint.drag).unwrap_or(spring.drag),
            gravity: joint.and_then(|joint| joint.gravity).unwrap_or(spring.gravity).into(),
            radius: joint.and_then(|joint| joint.radius).unwrap_or(spring.radius),
        }
    });
    ParticleParams {
        stiffness: given.stiffness.clamp_to(0.0, MAX_COEFFICIENT),
        damping: given.damping.clamp_to(0.0, MAX_COEFFICIENT),
        drag: given.drag.clamp_to(0.0, MAX_COEFFICIENT),
        gravity: given.gravity * scale,
        radius: (given.radius * scale).non_negative(),
    }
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

/// Moves the last frame's state into this frame's space, or resets it. Returns the lanes that were
/// not reset.
#[inline(always)]
fn resume<F: Lane>(
    layout: &Layout,
    step: &LaneStep<F, SpringBones>,
    memory: &mut Memory<F>,
    pose: &Pose<F>,
    chain: &mut ParticleChain<F>,
) -> (F::Mask, F) {
    let (zero, identity) = (pose.lanes.splat(0.0), Quat::identity(pose.lanes));
    let (has_center, zero_vector) =
        (step.is_set(layout.center), Vec3::splat(zero, glam::Vec3::ZERO));
    let (mut center, mut center_rotation) = (zero_vector, identity);
    let (rotates, translation) = (zero.mask(|_| false), memory.origin - pose.origin);
    let mut motion = SpaceMotion { pivot: memory.center, rotation: identity, rotates, translation };
    if F::any(has_center) {
        center = select::<F, _>(has_center, step.position(layout.center, pose), zero_vector);
        center_rotation =
            select::<F, _>(has_center, step.axes(layout.center, pose).rotation(), identity);
        let follows_center = has_center & memory.had_center.over(0.0);
        let change = center_rotation + memory.center_rotation.times(zero - 1.0);
        motion.rotation = (center_rotation * memory.center_rotation.inverse()).normalize();
        // A centre that has not rotated must not change a bit of the state.
        motion.rotates = follows_center & change.dot(change).over(0.0);
        motion.translation =
            select::<F, _>(follows_center, center - memory.center, motion.translation);
    }
    chain.move_with(&motion);

    let (particles, colliders) =
        (zero + chain.particles.len() as f32, zero + chain.colliders.len() as f32);
    let teleport = step.number(|spring| spring.teleport_distance) * step.length_scale();
    let jump = (chain.inputs.get(0).animated - chain.particles.get(0).animated_at_frame).length();
    let continues = (memory.particles - particles).magnitude().under(0.5)
        & jump.finite()
        & !teleport.less_than(jump);
    if F::any(!continues & step.active) {
        chain.snap(!continues & step.active);
    }
    // After a collider is added or removed, the stored positions no longer match the colliders.
    let knows_colliders = continues & (memory.colliders - colliders).magnitude().under(0.5);
    for index in 0..chain.colliders.len() {
        chain.last_capsules.set_where(!knows_colliders, index, chain.capsules.get(index));
    }

    let (lag, had_center) =
        (select::<F, _>(continues, memory.lag, zero), select::<F, _>(has_center, zero + 1.0, zero));
    *memory = Memory {
        particles,
        colliders,
        lag,
        origin: pose.origin,
        had_center,
        center,
        center_rotation,
    };
    (continues, teleport)
}

/// Takes every step that ends within this frame. Each lane has its own phase.
#[inline(always)]
fn advance<F: Lane>(chain: &mut ParticleChain<F>, lag: &mut F, dt: f32, lanes: F::Mask) {
    let steps = dt.min(MAX_FRAME_SECONDS) * STEPS_PER_SECOND;
    let due = select::<F, _>(lanes, *lag + steps, *lag);
    let mut left = due;
    for taken in 1_u8.. {
        let runs = lanes & !due.under(f32::from(taken)) & due.finite();
        if !F::any(runs) {
            break;
        }
        let fraction = (-*lag + f32::from(taken)) * steps.recip();
        chain.step(fraction - steps.recip(), fraction.at_most(fraction.splat(1.0)), runs);
        left = select::<F, _>(runs, due - f32::from(taken), left);
    }
    *lag = left;
}

/// Computes the local rotation that points each bone along its simulated direction, and returns a
/// sum that is finite if they all are.
///
/// Directions are taken between the last two steps, and hung on this frame's root: positions would
/// jitter against it whenever frames and steps are out of phase.
#[inline(always)]
fn compute_rotations<F: Lane>(
    layout: &Layout,
    chain: &mut ParticleChain<F>,
    lag: F,
    lanes: F::Mask,
    pose: &Pose<F>,
    rotations: &mut Table<F, Quat<F>>,
) -> F {
    chain.prepare_frame_colliders();
    let (mut space, mut check) = (pose.transform_or_base(layout.parent), lag);
    for (bone, &joint) in layout.joints[..rotations.len()].iter().enumerate() {
        let (local, input) = (pose.local(joint), chain.inputs.get(bone + 1));
        let animated = input.animated - chain.inputs.get(bone).animated;
        let direction = chain.constrain(
            space.transform_point(local.translation),
            chain.bone_between_steps(bone + 1, lag),
            animated,
            &input,
            lanes,
        );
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
        check = check + rotation.element_sum();
    }
    check
}
