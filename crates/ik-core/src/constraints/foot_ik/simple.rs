//! Simple feet: one ray per foot and analytic two-bone IK, for a whole batch at once.

use super::layout::Layout;
use super::{FootIk, HEADROOM};
use crate::constraint::{InitContext, LaneStep, SavedState};
use crate::constraints::common::{Column, FloorRays};
use crate::math::{
    DEGREE, Lane, Lanewise, MAX_LANES, Mat3, Quat, Vec3, atan2, cells_of, lanewise, one_minus_exp,
    select,
};
use crate::pose::Pose;
use crate::query::FlatGround;
use crate::solvers::{LimbGoal, LimbJoints, LimbMemory, LimbRotations};

lanewise! {
    /// The offset and tilt that fit one foot to the ground, in world axes.
    pub(crate) struct FootAdjustment<F> {
        /// The ground's height above the root, in metres.
        offset: F,
        /// The foot's tilt, as an axis scaled by an angle in radians.
        tilt: Vec3<F>,
    }
}

lanewise! {
    pub(crate) struct Leg<F> {
        limb: LimbMemory<F>,
        adjustment: FootAdjustment<F>,
    }
}

lanewise! {
    /// The buffer of simple feet.
    pub(super) struct State<F> {
        /// The root's world position in the last frame.
        root: Vec3<F>,
        first: Leg<F>,
        second: Leg<F>,
    }
}

lanewise! {
    /// The ground under one foot. Where there is none, it is level and at the root's height.
    struct Surface<F> {
        offset: F,
        normal: Vec3<F>,
    }
}

impl State {
    /// The root's last world position, and for each foot the height of its ground above the root and
    /// its tilt.
    pub(super) fn offsets(&self) -> (Vec3, [(f32, Quat); 2]) {
        let feet = [self.first.adjustment, self.second.adjustment];
        (self.root, feet.map(|foot| (foot.offset, Quat::from_scaled_axis(foot.tilt))))
    }
}

/// In version 1 the state was the memory, after a number that said that it had started.
pub(super) fn migrate(saved: &SavedState) -> Option<Vec<f32>> {
    saved.memory.get(1..).filter(|state| state.len() == cells_of::<State>()).map(<[f32]>::to_vec)
}

pub(super) fn reset(layout: &Layout, init_context: &InitContext, buffer: &mut [f32]) {
    let leg = |index: usize| {
        let limb = layout.chains.get(index).map(|chain| {
            let rest = chain.measure(&*init_context.authored.rest);
            match layout.legs[index].knee_direction().filter(|_| !rest.is_clearly_bent()) {
                Some(direction) => LimbMemory::toward(&rest, direction),
                None => chain.initial_memory(init_context.parents, init_context.authored),
            }
        });
        Leg { limb: limb.unwrap_or_default(), adjustment: FootAdjustment::default() }
    };
    Lanewise::<f32>::write(State { first: leg(0), second: leg(1), ..State::default() }, buffer);
}

#[inline(always)]
pub(super) fn solve<F: Lane>(
    layout: &Layout,
    step: &LaneStep<F, FootIk>,
    is_first_frame: F::Mask,
    pose: &mut Pose<F>,
) -> F::Mask {
    let (zero, mut state) = (pose.lanes.splat(0.0), State::read(pose.lanes, pose.work));
    let root = pose.origin + pose.transform_or_base(layout.root).position;
    let root_distance = (root - state.root).length();
    let teleport = step.number(|ik| ik.teleport_distance) * step.length_scale();
    let smoothing = step.number(|ik| ik.smoothing);
    let is_smoothed = !is_first_frame & !teleport.less_than(root_distance) & smoothing.over(0.0);
    let smoothing_factor = one_minus_exp(smoothing.at_most(zero + 1e9) * step.dt);
    state.root = root;

    let surfaces = surfaces(layout, step, pose);
    let max_tilt = step
        .number(|ik| if ik.align_to_ground { ik.max_slope * DEGREE } else { 0.0 })
        .non_negative();
    let mut legs = [&mut state.first, &mut state.second];
    let mut lowest = zero;
    for (leg, surface) in legs.iter_mut().zip(&surfaces).take(layout.chains.len()) {
        let previous = leg.adjustment;
        let target = surface.adjustment(max_tilt);
        let smoothed = FootAdjustment {
            offset: previous.offset + (target.offset - previous.offset) * smoothing_factor,
            tilt: previous.tilt + (target.tilt - previous.tilt) * smoothing_factor,
        };
        leg.adjustment = select::<F, _>(is_smoothed, smoothed, target);
        lowest = lowest.at_most(leg.adjustment.offset);
    }
    let max_drop = (step.number(|ik| ik.max_hip_drop) * step.length_scale()).non_negative();
    let drop = if layout.hips.is_some() { lowest.at_least(-max_drop) } else { zero };

    // This sum is finite only if every input and result is. Limits may be infinite, so they are
    // clamped and only NaN fails.
    let mut finite_sum = step.number(|ik| ik.ray_height + ik.ray_depth + ik.fallback_ground_height)
        + root.length_squared()
        + step.length_scale();
    for limit in [teleport, smoothing, max_tilt, max_drop] {
        finite_sum = finite_sum + limit.clamp_to(0.0, 1.0);
    }
    for (chain, surface) in layout.chains.iter().zip(&surfaces) {
        // Squaring also catches a huge but finite input, which overflows.
        let ankle = pose.transform(chain.end).position;
        finite_sum = finite_sum
            + ankle.length_squared()
            + surface.offset * surface.offset
            + surface.normal.length_squared();
    }
    let mut solved = [None; 2];
    for ((chain, leg), solved) in layout.chains.iter().zip(legs).zip(&mut solved) {
        let rotations = pose.lanes.outline(
            #[inline(always)]
            || solve_leg(chain, leg, drop, step.dt, pose),
        );
        finite_sum = finite_sum + rotations.element_sum() + leg.adjustment.element_sum();
        *solved = Some(rotations);
    }

    state.write(pose.work);
    let applies =
        step.active & step.weight.over(0.0) & (finite_sum + state.element_sum()).finite_mask();
    for (leg, (chain, rotations)) in layout.chains.iter().zip(solved.iter().flatten()).enumerate() {
        chain.apply(leg, rotations, step.weight, applies, pose);
    }
    if let Some((hips, parent)) = layout.hips {
        let shift = pose.transform_or_base(parent).axes.inverse_transform_vector(Vec3::new(
            zero,
            drop * step.weight,
            zero,
        ));
        pose.translate(hips, shift, applies);
    }
    applies
}

impl<F: Lane> Surface<F> {
    #[inline(always)]
    fn adjustment(&self, max_tilt: F) -> FootAdjustment<F> {
        let zero = max_tilt.splat(0.0);
        let axis = Vec3::new(self.normal.z, zero, -self.normal.x);
        let angle = atan2(axis.length(), self.normal.y).at_most(max_tilt);
        FootAdjustment { offset: self.offset, tilt: axis.normalize_or(axis) * angle }
    }
}

/// Casts rays for the ground under each foot, one character at a time.
#[inline(always)]
fn surfaces<F: Lane>(
    layout: &Layout,
    step: &LaneStep<F, FootIk>,
    pose: &Pose<F>,
) -> [Surface<F>; 2] {
    let last = layout.chains.len() - 1;
    let ankles = [
        pose.transform(layout.chains[0].end).position,
        pose.transform(layout.chains[last].end).position,
    ];
    let root_height = pose.transform_or_base(layout.root).position.y;
    let mut lane_surfaces = [[Surface { offset: 0.0, normal: glam::Vec3::Y.into() }; 2]; MAX_LANES];
    for lane in F::lanes_in(step.active & step.is_used() & step.weight.over(0.0)) {
        let (settings, scale) = (step.settings(lane), step.length_scale().get(lane));
        let fallback = FlatGround::at(settings.fallback_ground_height);
        let rays = FloorRays {
            ground: if step.ground.is_absent() { &fallback } else { step.ground },
            caster: step.caster(lane),
            up: glam::Vec3::Y,
            headroom: HEADROOM * scale,
        };
        let origin = pose.origin.lane(lane);
        let columns = ankles.map(|ankle| Column {
            foot: (origin + ankle.lane(lane)).into(),
            height: settings.ray_height * scale,
            depth: settings.ray_depth * scale,
        });
        let floor_height = origin.y + root_height.get(lane);
        rays.find_floors::<2>(&columns[..=last], |foot, ray, hit| {
            // Subtract the large numbers first: far above the origin, their rounding would bend a
            // straight knee.
            let offset = (ray.origin.y - floor_height) - hit.distance;
            lane_surfaces[lane][foot] = Surface { offset, normal: hit.normal.into() };
        });
    }
    [
        Surface::from_lanes(pose.lanes, |lane| &lane_surfaces[lane][0]),
        Surface::from_lanes(pose.lanes, |lane| &lane_surfaces[lane][1]),
    ]
}

/// Solves one leg as if the hips had already moved by `drop`.
#[inline(always)]
fn solve_leg<F: Lane>(
    chain: &LimbJoints,
    leg: &mut Leg<F>,
    drop: F,
    dt: f32,
    pose: &Pose<F>,
) -> LimbRotations<F> {
    let space = pose.transform_or_base(chain.parent).axes;
    let limb = chain.measure(pose);
    let zero = drop.splat(0.0);
    let offset = limb.upper
        + limb.lower
        + space.inverse_transform_vector(Vec3::new(zero, leg.adjustment.offset - drop, zero));
    let goal = LimbGoal {
        offset,
        reach: offset.length() / limb.length(),
        pole: Vec3::new(zero, zero, zero),
    };
    let bend = limb.bend(&goal, &mut leg.limb, dt);
    // Mapping the tilt as two plane normals keeps it correct under non-uniform scale.
    let up = Vec3::splat(zero, glam::Vec3::Y);
    let level = normal_in(space, up);
    let sloped = normal_in(space, Quat::from_scaled_axis(leg.adjustment.tilt) * up);
    let tilt = Quat::from_rotation_arc(level, sloped, level.any_perpendicular());
    let bent = limb.local_rotations(&bend);
    LimbRotations { end: limb.end_rotated_by(tilt, &bend, &bent), ..bent }
}

/// Transforms a plane's world normal into `space`, and normalizes it.
#[inline(always)]
fn normal_in<F: Lane>(space: Mat3<F>, normal: Vec3<F>) -> Vec3<F> {
    Vec3::new(space.x.dot(normal), space.y.dot(normal), space.z.dot(normal)).normalize()
}
