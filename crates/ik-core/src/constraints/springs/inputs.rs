//! Reads a simulation's inputs from the pose and the settings.

use super::SpringCollider;
use super::floors::uses_floors;
use super::layout::{Layout, SwingingBone};
use super::settings::Springs;
use crate::constraint::{Fall, LaneStep};
use crate::math::{DEGREE, Lane, Lanewise, MAX_LANES, Vec3};
use crate::pose::Pose;
use crate::solvers::{
    ColliderInput, FrameInput, ParticleInput, ParticleParams, Simulation, SimulationParams,
    TrackedEntity, WindParams,
};

/// The angle limit, in degrees, as a body finishes getting up.
const RISEN_ANGLE: f32 = 45.0;
/// How much wider the limit is as it starts to get up. Closing it draws back a cape that the fall
/// has thrown over the head.
const RISING_ANGLE: f32 = 240.0;

#[inline(always)]
pub(super) fn simulation_params<F: Lane, C: Springs>(
    layout: &Layout,
    step: &LaneStep<F, C>,
) -> SimulationParams<F> {
    let flag = |is_set: bool| f32::from(u8::from(is_set));
    let mut max_angle = step.number(|it| it.shared().max_angle);
    let rising_angle = |lane: usize| match step.members[lane].character.fall {
        Fall::Rising(progress) => RISEN_ANGLE + RISING_ANGLE * (1.0 - progress),
        _ => f32::INFINITY,
    };
    let rising_angle = max_angle.per_lane(rising_angle);
    max_angle = F::choose(rising_angle.less_than(max_angle), rising_angle, max_angle);
    SimulationParams {
        follows_parent: step.number(|it| flag(it.shared().follow_parent)).over(0.0),
        collides_bones: step.number(|it| flag(!it.shared().joints_only)).over(0.0),
        max_radians: max_angle * DEGREE,
        stretch: step.number(|it| it.link_settings()[0]),
        bend: step.number(|it| it.link_settings()[1]),
        has_floors: (0..F::WIDTH).any(|lane| uses_floors(layout, step, lane)),
    }
}

#[inline(always)]
pub(super) fn frame_input<F: Lane, C: Springs>(
    layout: &Layout,
    step: &LaneStep<F, C>,
    pose: &Pose<F>,
) -> FrameInput<F> {
    let (lanes, length_scale) = (pose.lanes, step.length_scale());
    let character = |lane: usize| step.members[lane].character;
    let mut wind = WindParams::calm(lanes);
    if (0..F::WIDTH).any(|lane| character(lane).wind.is_some()) {
        let params = |lane| character(lane).wind.as_ref().map(WindParams::from).unwrap_or_default();
        wind = WindParams::gather(lanes, params);
    }
    let body = pose.transform_or_base(layout.body);
    let frames = lanes.per_lane(|lane| character(lane).frames_per_solve);
    // A limp body does not move with its root, which jumps to it as it gets up.
    let is_on_root = lanes.per_lane(|lane| f32::from(character(lane).fall != Fall::Limp));
    let center = read_center(layout, step, pose);
    FrameInput {
        dt: step.dt,
        active: step.active,
        origin: pose.origin,
        center: TrackedEntity { is_set: center.is_set * is_on_root, ..center },
        body: TrackedEntity {
            is_set: is_on_root,
            position: body.position,
            rotation: body.axes.rotation(),
        },
        travel_inertia: step.number(|it| it.shared().travel_inertia).clamp_to(0.0, 1.0),
        turn_inertia: step.number(|it| it.shared().turn_inertia).clamp_to(0.0, 1.0),
        teleport: step.number(|it| it.shared().teleport_distance) * length_scale * frames,
        length_scale,
        wind,
    }
}

#[inline(always)]
fn read_center<F: Lane, C>(
    layout: &Layout,
    step: &LaneStep<F, C>,
    pose: &Pose<F>,
) -> TrackedEntity<F> {
    let (is_set, none) = (step.is_set(layout.center), TrackedEntity::none(pose.lanes));
    if !F::any(is_set) {
        return none;
    }
    let center = TrackedEntity {
        is_set: pose.lanes.splat(1.0),
        position: step.position(layout.center, pose),
        rotation: step.axes(layout.center, pose).rotation(),
    };
    TrackedEntity::select(is_set, center, none)
}

/// Reads the animated joints and their settings. Returns a sum that is finite if the settings are.
#[inline(always)]
pub(super) fn read_particles<F: Lane, C: Springs>(
    layout: &Layout,
    step: &LaneStep<F, C>,
    pose: &Pose<F>,
    scale: F,
    simulation: &mut Simulation<F>,
) -> F {
    let shared_params = gather_params(step, None, scale);
    let mut finite_sum = shared_params.finite_sum();
    for (root, strand) in layout.strands.iter().enumerate() {
        let mut parent = pose.transform(strand.bones[0].joint).position;
        simulation.inputs.set(root, ParticleInput::root(parent, shared_params));
        let mut above = strand.parent;
        for &SwingingBone { joint, end, particle, entry } in &strand.bones {
            let animated = match end {
                Some(end) => pose.transform(end).position,
                None => {
                    let length = (step.number(|it| it.shared().tip_length) * scale).non_negative();
                    parent + virtual_end_direction(above, joint, pose) * length
                }
            };
            let mut params = shared_params;
            if entry.is_some() {
                params = gather_params(step, entry, scale);
                finite_sum = finite_sum + params.finite_sum();
            }
            simulation.inputs.set(particle, ParticleInput::new(parent, animated, params));
            (above, parent) = (Some(joint), animated);
        }
    }
    finite_sum
}

#[inline(always)]
fn gather_params<F: Lane, C: Springs>(
    step: &LaneStep<F, C>,
    entry: Option<usize>,
    scale: F,
) -> ParticleParams<F> {
    let params: ParticleParams<F> = step.gather(|settings| {
        let whole = settings.shared();
        let joint = entry.and_then(|entry| whole.joints.get(entry));
        ParticleParams {
            stiffness: joint.and_then(|joint| joint.stiffness).unwrap_or(whole.stiffness),
            damping: joint.and_then(|joint| joint.damping).unwrap_or(whole.damping),
            drag: joint.and_then(|joint| joint.drag).unwrap_or(whole.drag),
            gravity: joint.and_then(|joint| joint.gravity).unwrap_or(whole.gravity).into(),
            radius: joint.and_then(|joint| joint.radius).unwrap_or(whole.radius),
        }
    });
    params.clamped(scale)
}

/// The animated direction of a virtual end: straight on from the last bone's parent, or along the
/// bone's own +Y if the two coincide.
#[inline(always)]
fn virtual_end_direction<F: Lane>(parent: Option<usize>, last: usize, pose: &Pose<F>) -> Vec3<F> {
    let offset = pose.transform_or_base(parent).axes * pose.local(last).translation;
    offset.normalize_or(
        pose.transform(last).axes.y.normalize_or(Vec3::splat(pose.lanes, glam::Vec3::Y)),
    )
}

#[inline(always)]
pub(super) fn read_colliders<F: Lane, C>(
    layout: &Layout,
    step: &LaneStep<F, C>,
    pose: &Pose<F>,
    scale: F,
    simulation: &mut Simulation<F>,
) {
    for (index, &(slot, joint)) in layout.colliders.iter().enumerate() {
        let colliders = step.settings_in::<SpringCollider>(slot);
        let mut inputs = [colliders[0].input(); MAX_LANES];
        let input = if colliders.iter().all(|&other| std::ptr::eq(other, colliders[0])) {
            ColliderInput::broadcast(pose.lanes, &inputs[0])
        } else {
            (1..F::WIDTH).for_each(|lane| inputs[lane] = colliders[lane].input());
            ColliderInput::from_lanes(pose.lanes, |lane| &inputs[lane])
        };
        let capsule = input.capsule.transformed(&pose.transform(joint), scale);
        simulation.colliders.inputs.set(index, ColliderInput { capsule, ..input });
    }
}
