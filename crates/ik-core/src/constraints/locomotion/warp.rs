//! Poses a batch from its rows, in lanes: the clips' blend, the lean, the hips' turn and the legs.
//!
//! It works in body space, so that neither the root's scale nor a mirror matters.

use arrayvec::ArrayVec;

use super::Layout;
use super::figure::MAX_LEGS;
use super::layout::{BodyJoints, LegJoints};
use super::table::Column;
use crate::math::{Affine, DEGREE, Lane, Lanewise, MAX_LANES, Mat3, Quat, Vec3, select};
use crate::pose::{Pose, Quad};
use crate::solvers::{LimbGoal, LimbMemory};

/// The hips take this share of the legs' turn toward the travel, and the thighs the rest.
pub(super) const HIPS_SHARE: f32 = 0.6;
/// The farthest that a foot turns to stay planted under a turning body.
const MAX_FOOT_YAW: f32 = 40.0 * DEGREE;
/// In a turn on the spot, the toes point outward by this share of the splay, so that they do not meet.
const TOE_OUT: f32 = 0.35;
/// The farthest that the hips sink so that the feet reach a longer stride, in leg lengths.
const MAX_DROP: f32 = 0.08;
/// The part of that which a single foot may ask for.
const MAX_EXTRA_DROP: f32 = 0.06;

/// The rows of a batch. Unused lanes repeat the last character's.
pub(crate) struct Rows<'a, F: Lane> {
    pub rows: [&'a [Quad]; MAX_LANES],
    /// The lanes that are posed.
    pub active: F::Mask,
    /// Those of them whose fingers are.
    pub has_fingers: F::Mask,
}

impl Layout {
    /// Writes the blend of the clips. Its rotations are not normalised.
    #[inline(always)]
    pub fn write_clips<F: Lane>(&self, batch: &Rows<F>, pose: &mut Pose<F>) {
        let (lanes, columns) = (pose.lanes, &self.set.columns);
        let rows = F::truncate_all(batch.rows, columns.width);
        for &(index, ref column) in &columns.moving {
            self.write(column, lanes.load_quads(|lane| rows[lane][index]), batch, pose);
        }
        for ([x, y, z, w], column) in &columns.constant {
            let value = [lanes.splat(*x), lanes.splat(*y), lanes.splat(*z), lanes.splat(*w)];
            self.write(column, value, batch, pose);
        }
    }

    #[inline(always)]
    fn write<F: Lane>(&self, column: &Column, value: [F; 4], batch: &Rows<F>, pose: &mut Pose<F>) {
        let mask = if column.is_finger { batch.has_fingers } else { batch.active };
        column.channel.write(self.joints[column.node], value, mask, pose);
    }

    /// Leans and turns the body, and puts the feet on their paths.
    #[inline(always)]
    pub fn warp<F: Lane>(&self, batch: &Rows<F>, pose: &mut Pose<F>) {
        let Some(body) = &self.body else { return };
        let (lanes, set) = (pose.lanes, &*self.set);
        let width = set.columns.width;
        let rows = F::truncate_all(batch.rows, self.row_len());
        let [warp, lean_x, lean_z, stretch] = lanes.load_quads(|lane| rows[lane][width]);
        let [velocity_x, velocity_z, yaw_rate, tuck] =
            lanes.load_quads(|lane| rows[lane][width + 1]);
        let hips_yaw = warp * HIPS_SHARE;
        let mask = batch.active & !stretch.under(0.0);
        if !F::any(mask) {
            return;
        }
        let zero = lanes.splat(0.0);
        let origin = Affine {
            axes: Mat3::from_rotation(Quat::broadcast(lanes, &set.figure.to_body)),
            position: Vec3::new(zero, zero, zero),
        };
        let centre = Vec3::broadcast(lanes, &set.standing.centre);
        let space = descend(origin, &body.above_hips, pose);
        // For a few degrees, half of the rotation vector will do for the quaternion's.
        let lean =
            Quat { v: Vec3::new(lean_z * 0.5, zero, lean_x * -0.5), w: zero + 1.0 }.normalize();
        let leans = mask & !lean.v.is_zero();
        if F::any(leans) {
            let arm = space.transform_point(pose.translations.get(body.hips)) - centre;
            pose.translate(body.hips, space.axes.inverse_transform_vector(lean * arm - arm), leans);
        }
        let turns = mask & hips_yaw.magnitude().over(0.0);
        if F::any(turns) {
            body.turn_hips(&space, hips_yaw, turns, pose);
        }
        if F::any(leans) {
            rotate(body.hips, &space, lean, leans, pose);
        }

        let hips = space.then(&pose.local(body.hips));
        let mut goals = ArrayVec::<FootGoal<F>, MAX_LEGS>::new();
        let steady_drop = lanes.per_lane(|lane| rows[lane][0][0]) * stretch;
        let mut drop = steady_drop;
        let turn = if F::any(turns) { about_up(warp) } else { Quat::identity(lanes) };
        for (leg, part) in body.legs.iter().zip(&set.columns.parts[1..]) {
            let [x, y, z, progress] = lanes.load_quads(|lane| rows[lane][part.start]);
            let [reach, contact, stance_time, splay] =
                lanes.load_quads(|lane| rows[lane][part.start + 1]);
            // A turn carries a foot that is ahead of its axis or behind it sideways, toward the other.
            let mut neutral = Vec3::new(x + z.magnitude() * splay, y + tuck.non_negative(), z);
            if F::any(turns) {
                neutral = select::<F, _>(turns, turn * (neutral - centre) + centre, neutral);
            }
            // The seconds until the ground under the foot has come to its neutral place.
            let lead = progress * stance_time;
            let velocity = Vec3::new(
                velocity_x + neutral.z * yaw_rate,
                zero,
                velocity_z - neutral.x * yaw_rate,
            );
            let space = descend(hips, &leg.above, pose);
            let hip = space.transform_point(pose.translations.get(leg.limb.upper));
            // On a curve the foot's path is an arc, which bends by half of the body's turn.
            let body_turn = (lead * yaw_rate).clamp_to(-MAX_FOOT_YAW, MAX_FOOT_YAW);
            let inward = Vec3::new(velocity.z, zero, -velocity.x) * (body_turn * 0.5);
            let offset = neutral + (velocity + inward) * lead - hip;
            let across = offset.x * offset.x + offset.z * offset.z;
            let highest = (reach * reach - across).non_negative().sqrt();
            drop = drop.at_least((-offset.y - highest) * contact);
            let yaw = warp + body_turn + splay * TOE_OUT;
            goals.push(FootGoal { space, hip, offset, reach, yaw });
        }
        // What one foot asks for beyond that lasts a few frames, so it is eased to spare a jolt.
        let (extra, limit) = (drop - steady_drop, MAX_EXTRA_DROP * set.figure.leg_length);
        let drop = steady_drop + extra * limit / (extra + limit);
        let drop = drop.at_most(zero + MAX_DROP * set.figure.leg_length).at_least(-tuck);
        let drop = Vec3::new(zero, -drop, zero);
        pose.translate(body.hips, space.axes.inverse_transform_vector(drop), mask);
        for ((leg, goal), part) in body.legs.iter().zip(&mut goals).zip(&set.columns.parts[1..]) {
            (goal.hip, goal.offset) = (goal.hip + drop, goal.offset - drop);
            let ankle = leg.solve(goal, hips_yaw, lean, mask, pose);
            if let Some((&foot, above)) = leg.loose_end.split_last() {
                let space = descend(origin, above, pose);
                let [x, y, z, _] = lanes.load_quads(|lane| rows[lane][part.start + 2]);
                let place = ankle + about_up(goal.yaw) * Vec3::new(x, y, z) - space.position;
                pose.translations.set_where(mask, foot, space.axes.inverse_transform_vector(place));
                rotate(foot, &space, about_up(goal.yaw), mask, pose);
            }
        }
    }
}

/// Where one foot is to be, in body space.
struct FootGoal<F> {
    /// The transform of the thigh's parent.
    space: Affine<F>,
    hip: Vec3<F>,
    /// From the hip to the ankle.
    offset: Vec3<F>,
    reach: F,
    yaw: F,
}

impl BodyJoints {
    /// Turns the hips, and turns the spine back so that the chest keeps its facing.
    #[inline(always)]
    fn turn_hips<F: Lane>(&self, space: &Affine<F>, yaw: F, mask: F::Mask, pose: &mut Pose<F>) {
        rotate(self.hips, space, about_up(yaw), mask, pose);
        let back = about_up(yaw * -(self.spine.len() as f32).recip());
        let mut space = space.then(&pose.local(self.hips));
        for &joint in &self.spine {
            rotate(joint, &space, back, mask, pose);
            space = space.then(&pose.local(joint));
        }
    }
}

impl LegJoints {
    /// Bends the leg to its goal, with the foot as level as its clips have it. Returns where the
    /// ankle then is.
    #[inline(always)]
    fn solve<F: Lane>(
        &self,
        goal: &FootGoal<F>,
        hips_yaw: F,
        lean: Quat<F>,
        mask: F::Mask,
        pose: &mut Pose<F>,
    ) -> Vec3<F> {
        let (lanes, axes) = (pose.lanes, goal.space.axes);
        let twist = goal.yaw - hips_yaw;
        let twists = mask & twist.magnitude().over(0.0);
        if F::any(twists) {
            rotate(
                self.limb.upper,
                &goal.space,
                lean * about_up(twist) * lean.inverse(),
                twists,
                pose,
            );
        }
        let limb = self.limb.measure(pose);
        let in_reach = goal.offset * (goal.reach / goal.offset.length()).at_most(lanes.splat(1.0));
        let offset = axes.inverse_transform_vector(in_reach);
        let pole = Vec3::splat(lanes, glam::Vec3::ZERO);
        let goal_in_limb = LimbGoal { offset, reach: offset.length() / limb.length(), pole };
        // With a fresh memory and a long frame, nothing limits how fast the knee swivels.
        let bend = limb.bend(&goal_in_limb, &mut LimbMemory::broadcast(lanes, &self.hinge), 1.0);
        let mut rotations = limb.local_rotations(&bend);
        rotations.end =
            limb.end_rotated_by(axes.inverse_transform_rotation(lean.inverse()), &bend, &rotations);
        let mask = mask & rotations.element_sum().finite_mask();
        pose.rotations.set_where(mask, self.limb.upper, rotations.upper);
        pose.rotations.set_where(mask, self.limb.mid, rotations.mid);
        pose.rotations.set_where(mask, self.limb.end, rotations.end);
        goal.hip + select::<F, _>(mask, in_reach, goal.offset)
    }
}

/// The transform at the end of a path of joints that starts under `from`.
#[inline(always)]
fn descend<F: Lane>(mut from: Affine<F>, path: &[usize], pose: &Pose<F>) -> Affine<F> {
    for &joint in path {
        from = from.then(&pose.local(joint));
    }
    from
}

/// Rotates a joint about its own position, in body axes. `space` is its parent's transform.
#[inline(always)]
fn rotate<F: Lane>(
    joint: usize,
    space: &Affine<F>,
    by: Quat<F>,
    mask: F::Mask,
    pose: &mut Pose<F>,
) {
    let rotated = space.axes.inverse_transform_rotation(by) * pose.rotations.get(joint);
    pose.rotations.set_where(mask, joint, rotated);
}

#[inline(always)]
fn about_up<F: Lane>(radians: F) -> Quat<F> {
    Quat::from_axis_angle(Vec3::splat(radians, glam::Vec3::Y), radians)
}
