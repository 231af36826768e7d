//! The state machine of one foot, which alternates between stance and swing.
//!
//! The result is the animated foot under a rigid transform: shifted along the ground by its lock or
//! toward its landing, tilted onto its floor plane, and raised to clear obstacles.

use super::contact::ContactDetector;
use super::context::{FootContext, GroundPlane};
use super::foothold::find_foothold;
use super::leg::Leg;
use super::pose::{BALL, FootPose, HEEL, TIP};
use super::sole::Sole;
use super::step_predictor::{FutureSampler, StepPredictor};
use super::swing::{Swing, SwingPath};
use super::trajectory::{Departure, SwingTrajectory};
use crate::constraint::FootEventKind;
use crate::constraints::common::{Anchor, MIN_DT};
use crate::math::{DEGREE, Quat, Vec3, smoothstep};
use crate::reflect::record;

/// Speed at which a toe climbs a stair's riser that it has hit, in leg lengths per second.
const CLIMB_SPEED: f32 = 2.0;
/// Walls stop blocking a foot whose whole `shift`, from any cause, exceeds this many leg lengths.
const MAX_BLOCKED_SHIFT: f32 = 0.5;
/// Up to this many leg lengths of dragging by the clip do not count toward `lock_distance`.
const MAX_CLIP_DRAG: f32 = 0.5;
/// While another foot shuffles, the lock's distance and angle limits are multiplied by this.
const LOCK_TOLERANCE_SCALE: f32 = 1.5;
/// Fraction of the remaining swing time that a trajectory takes. It is under 1 so as not to be
/// late.
const TRAJECTORY_TIME_FRACTION: f32 = 0.95;
/// The most that a toe climbs a riser in one frame, in leg lengths.
const MAX_CLIMB_PER_FRAME: f32 = 0.1;
/// The largest `yaw` that is applied, in radians: just short of half a turn.
const MAX_YAW: f32 = 3.0;
/// A locked pivot within this many metres of its pin has moved only by rounding.
const PIN_TOLERANCE: f32 = 1e-4;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Foot {
    pub sole: Sole,
    pub pose: FootPose,
    pub leg: Leg,
    pub predictor: StepPredictor,
    contact: ContactDetector,
    /// `None` while the foot is planted.
    swing: Option<Swing>,
    /// Horizontal offset from the animated position.
    shift: Vec3,
    /// Rotation about the context's `clip_up` from the animated heading, in radians.
    yaw: f32,
    /// The value of `shift` when the foot was planted.
    planted_shift: Vec3,
    /// Whether the current stance began with a landing, and so can be measured in full.
    has_landed: bool,
    /// Whether there was ground under the foot in the last frame. A lock needs it.
    has_ground: bool,
    /// The plane that the foot stands on or passes over.
    pub floor: Anchor,
    /// Height of `floor` above the clip's floor, in metres.
    pub height: f32,
    /// Planned height above `floor` during a swing, in metres.
    arc_height: f32,
    /// Extra height that keeps the foot out of unplanned obstacles, in metres.
    clearance: f32,
    /// Final positions of the sole points in the last frame.
    pub pins: [Anchor; 3],
    /// Horizontal speed of the ball of the foot, in metres per second.
    speed: f32,
    /// The combined transform of the animated foot: `rotation` about `pose.base`, then `offset`.
    pub rotation: Quat,
    offset: Vec3,
}

record!(Foot {
    sole,
    pose,
    leg,
    predictor,
    contact,
    swing,
    shift,
    yaw,
    planted_shift,
    has_landed,
    has_ground,
    floor,
    height,
    arc_height,
    clearance,
    pins,
    speed,
    rotation,
    offset
});

impl Foot {
    pub fn is_planted(&self) -> bool {
        self.swing.is_none()
    }

    pub fn is_shuffling(&self) -> bool {
        self.swing.is_some_and(|swing| swing.is_shuffle)
    }

    /// How much it matters that the leg reaches the foot: 1 on the ground, and 0 in mid-swing.
    pub fn support_weight(&self) -> f32 {
        let progress = self.swing.map_or(0.0, |swing| swing.progress());
        // Fades out over 0–20% of the swing, and back in over 50–83%.
        1.0 - smoothstep(progress * 5.0) + smoothstep(progress * 3.0 - 1.5)
    }

    pub fn trajectory(&self) -> Option<&SwingTrajectory> {
        Some(&self.swing.as_ref()?.path.as_ref()?.trajectory)
    }

    /// Where a swinging foot is expected to land, in world space.
    pub fn landing(&self) -> Option<Vec3> {
        self.trajectory()
            .map(|trajectory| trajectory.to)
            .or(self.swing?.planned_landing)
            .map(|landing| landing.point)
    }

    /// Maps a point of the animated foot to its final position. It is written as a sum of offsets,
    /// so that an identity transform returns the point bit for bit.
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        let arm = point - self.pose.base;
        point + (self.rotation * arm - arm) + self.offset
    }

    /// Advances the foot by one frame. If it was planted or lifted, returns that event and its
    /// location, unless no ray finds ground under the sole. With `is_any_shuffling`, a lock
    /// tolerates more drift before this foot shuffles too.
    pub fn update(
        &mut self,
        context: &FootContext,
        sample_future: &mut FutureSampler,
        is_any_shuffling: bool,
    ) -> Option<(FootEventKind, Anchor)> {
        self.contact.update(&self.pose, context.view.dt, context.root_delta, context);
        self.pose.fit_to_floor(if context.is_resetting { 0.0 } else { self.leg.lift_reduction });
        if context.is_resetting {
            self.reset(context);
        } else {
            self.pins
                .iter_mut()
                .chain([&mut self.floor])
                .for_each(|anchor| anchor.follow_body(context.view.ground));
        }
        let has_time = context.view.dt > 0.0 && !context.is_resetting;
        let event = has_time.then(|| self.change_phase(context, is_any_shuffling)).flatten();
        if let Some(swing) = &mut self.swing
            && has_time
            && swing.planned_landing.is_none()
            && !swing.is_shuffle
        {
            let time_left = self.predictor.predict_from_clip(self.contact, sample_future, context);
            if let Some(time_left) = time_left {
                swing.duration = swing.time + context.view.dt + time_left;
            }
        }

        let mut floor = context.plane_of(&self.floor);
        self.clearance *= 1.0 - context.smoothing_factor();
        match self.swing {
            _ if context.is_resetting => self.update_transform(&floor, context),
            Some(swing) => self.swing = Some(self.update_swing(swing, &mut floor, context)),
            None => self.update_stance(&floor, context),
        }
        self.keep_out_of_walls(&floor, context);

        let planes = [HEEL, BALL, TIP].map(|point| self.ground_under(point, context));
        if self.trajectory().is_none() {
            self.ease_floor(&mut floor, &planes, context);
        }
        self.clearance += self.penetration(&planes, context).max(0.0);
        self.update_transform(&floor, context);
        self.store_anchors(&floor, context);
        self.has_ground = planes.iter().any(Option::is_some);

        let ground = planes[self.contact.pivot].or(planes.into_iter().flatten().next());
        event.zip(ground.map(|plane| context.anchor_at(&plane)))
    }

    fn is_locked(&self, context: &FootContext) -> bool {
        context.settings.lock && self.is_planted() && self.has_ground && !context.is_resetting
    }

    /// Puts the foot on the ground with no smoothing.
    fn reset(&mut self, context: &FootContext) {
        let base = self.pose.flat_base(self.contact.pivot);
        let plane = find_foothold(base, &self.pose, context).unwrap_or(context.clip_floor());
        let plane = find_foothold(base + self.tilt_shift(&plane, context), &self.pose, context)
            .unwrap_or(plane);
        let on_ground = context.ground_at(plane.point, self.pose.leg_length).map(|_| plane.point);
        self.shift = on_ground.map_or(Vec3::default(), |point| context.horizontal(point - base));
        self.yaw = 0.0;
        self.arc_height = 0.0;
        self.clearance = 0.0;
        self.speed = 0.0;
        self.has_landed = false;
        self.planted_shift = self.shift;
        self.floor = context.anchor_at(&plane);
        self.predictor = StepPredictor::new(self.sole.rest_position);
        self.swing = (!self.contact.bears_weight)
            .then(|| Swing::step_under_way(&self.predictor, &self.pose));
    }

    /// The shift that keeps the ankle over its animated position when the foot tilts onto `floor`.
    fn tilt_shift(&self, floor: &GroundPlane, context: &FootContext) -> Vec3 {
        context.horizontal(context.clip_up - context.sole_normal(floor.normal))
            * self.pose.ankle_height
    }

    /// Starts or ends a swing when the clip or the lock calls for it, and returns the event.
    fn change_phase(
        &mut self,
        context: &FootContext,
        is_any_shuffling: bool,
    ) -> Option<FootEventKind> {
        let settings = context.settings;
        let tolerance = if is_any_shuffling { LOCK_TOLERANCE_SCALE } else { 1.0 };
        let drift = (self.shift - self.planted_shift).length().min(self.shift.length());
        let limit = settings.lock_distance * context.view.length_scale();
        let exceeds_lock_limits = drift
            > limit * tolerance + self.contact.dragged.min(MAX_CLIP_DRAG * self.pose.leg_length)
            || self.yaw.abs() > settings.lock_angle * DEGREE * tolerance;
        match (&mut self.swing, self.contact.bears_weight) {
            (None, false) => {
                if self.has_landed {
                    self.has_landed = false;
                    self.predictor.record_stance(&self.contact, context);
                }
                self.swing = Some(Swing::step_from_lift(&self.predictor, &self.pose));
            }
            (None, true) if settings.lock && exceeds_lock_limits => {
                self.swing = Some(Swing::shuffle(&self.pose))
            }
            (Some(swing), false) if swing.is_shuffle => {
                *swing = Swing::step_under_way(&self.predictor, &self.pose);
                return None;
            }
            (Some(swing), true) if !swing.is_scuffing(&self.pose, context) => {
                if !swing.is_shuffle && !swing.has_clip_landed {
                    swing.has_clip_landed = true;
                    self.predictor.record_swing(swing, &self.pose, self.contact.pivot, context);
                    self.has_landed = true;
                }
                if !swing.may_land() {
                    return None;
                }
                self.swing = None;
                self.planted_shift = self.shift;
                self.arc_height = 0.0;
            }
            _ => return None,
        }
        Some(if self.is_planted() { FootEventKind::Plant } else { FootEventKind::Lift })
    }

    /// Over even ground the foot blends back to its animated path. Over uneven ground it follows a
    /// planned trajectory.
    fn update_swing(
        &mut self,
        mut swing: Swing,
        floor: &mut GroundPlane,
        context: &FootContext,
    ) -> Swing {
        let target_shift =
            self.tilt_shift(floor, context) + self.predictor.slide_compensation(context);
        let landing = swing.expected_landing(&self.predictor, &self.pose, context) + target_shift;
        if context.view.dt > 0.0 && swing.needs_replan(landing, &self.pose, context) {
            self.plan_swing(&mut swing, landing, floor, context);
        }
        let fraction = swing.advance(context);
        self.yaw *= 1.0 - fraction;
        let Some(SwingPath { trajectory, start_pivot }) = &swing.path else {
            self.shift = self.shift.lerp(target_shift, fraction);
            self.arc_height = swing
                .shuffle_height(&self.pose)
                .max(self.arc_height * (1.0 - context.smoothing_factor()));
            self.update_transform(floor, context);
            return swing;
        };
        (*floor, self.arc_height) = trajectory.sample(context);
        self.arc_height += swing.shuffle_height(&self.pose);
        let [from, to] =
            [*start_pivot, self.predictor.pivot].map(|pivot| self.pose.flat_base(pivot));
        self.move_point_over(from.lerp(to, trajectory.progress()), floor.point, floor, context);
        swing
    }

    fn plan_swing(
        &mut self,
        swing: &mut Swing,
        landing: Vec3,
        floor: &GroundPlane,
        context: &FootContext,
    ) {
        // Start from the foot's last position: the clip's first move might take it into a riser.
        // The foot is moved there only to measure it, and `shift` is restored below.
        let original_shift = self.shift;
        let pivot = self.contact.pivot;
        self.move_to_pin(floor, context);
        let start = context.project(floor, self.transform_point(self.pose.flat_base(pivot)));
        let arc_height = self.arc_height - swing.shuffle_height(&self.pose);
        let departure =
            Departure { floor: start, arc_height: arc_height.max(0.0), speed: self.speed };
        let trajectory = SwingTrajectory::plan(
            &departure,
            landing,
            swing.time_left() * TRAJECTORY_TIME_FRACTION,
            &self.pose,
            context,
        );
        swing.path = trajectory.map(|trajectory| SwingPath { trajectory, start_pivot: pivot });
        swing.planned_landing = Some(context.anchor_at(&context.project(floor, landing)));
        self.shift = original_shift;
    }

    /// Keeps a locked foot where it was. With locking off, eases the foot toward the foothold
    /// nearest to its animated position.
    fn update_stance(&mut self, floor: &GroundPlane, context: &FootContext) {
        if self.is_locked(context) {
            self.yaw -= context.yaw_delta;
            return self.move_to_pin(floor, context);
        }
        if !context.settings.lock {
            let base = self.pose.flat_base(self.contact.pivot);
            let animated_position =
                context.project(floor, base + self.tilt_shift(floor, context)).point;
            let plane = find_foothold(animated_position, &self.pose, context);
            let nudge =
                plane.map_or(Vec3::default(), |plane| context.horizontal(plane.point - base));
            self.shift = self.shift.lerp(nudge, context.smoothing_factor());
            self.yaw *= 1.0 - context.smoothing_factor();
        }
        self.planted_shift = self.shift;
        self.update_transform(floor, context);
    }

    /// Moves the foot so that its pivot point is over that point's pin.
    fn move_to_pin(&mut self, floor: &GroundPlane, context: &FootContext) {
        let pivot = self.contact.pivot;
        self.move_point_over(
            self.pose.points[pivot],
            context.plane_of(&self.pins[pivot]).point,
            floor,
            context,
        );
    }

    /// Shifts the foot horizontally so that `point`, on the animated foot, is directly above or
    /// below `over`.
    fn move_point_over(
        &mut self,
        point: Vec3,
        over: Vec3,
        floor: &GroundPlane,
        context: &FootContext,
    ) {
        self.update_transform(floor, context);
        self.shift = self.shift + context.horizontal(over - self.transform_point(point));
        self.update_transform(floor, context);
    }

    fn keep_out_of_walls(&mut self, floor: &GroundPlane, context: &FootContext) {
        if context.is_resetting || self.shift.length() > MAX_BLOCKED_SHIFT * self.pose.leg_length {
            return;
        }
        for end in [HEEL, TIP] {
            let from = context.plane_of(&self.pins[end]).point;
            let to = self.transform_point(self.pose.points[end]);
            let Some(push) = context.push_from_wall(from, to) else { continue };
            self.shift = self.shift + push;
            let top = context.ground_at(to, self.pose.leg_length);
            if self.is_planted() {
                // Move the pin too, or the lock would pull the foot back into the wall.
                let pin = &mut self.pins[self.contact.pivot];
                *pin = context.anchor(context.plane_of(pin).point + push, pin.normal, pin.body);
            } else if top.is_some_and(|top| context.plane_height_above(&top, to) > 0.0) {
                // Add back the decay that `update` applies to the clearance in each frame.
                let decay = self.clearance * context.smoothing_factor();
                self.clearance += (CLIMB_SPEED * self.pose.leg_length * context.view.dt + decay)
                    .min(MAX_CLIMB_PER_FRAME * self.pose.leg_length);
            }
            self.update_transform(floor, context);
        }
    }

    /// The ground under a sole point. The ray is cast from the foot's floor plane rather than from
    /// the point, so that a high kick does not find a table top.
    fn ground_under(&self, point: usize, context: &FootContext) -> Option<GroundPlane> {
        let position = self.transform_point(self.pose.points[point]);
        let lift = context.up.dot(position - self.transform_point(self.pose.floor_under(point)));
        context.ground_at(position - context.up * lift, self.pose.leg_length)
    }

    /// Eases `floor` toward the ground under the sole, or toward the clip's floor if there is no
    /// ground.
    fn ease_floor(
        &mut self,
        floor: &mut GroundPlane,
        planes: &[Option<GroundPlane>; 3],
        context: &FootContext,
    ) {
        let ground = context.support_plane(planes, self.pose.leg_length);
        // Follow real ground twice as fast as the clip's floor.
        let rate_scale = if ground.is_some() { 2.0 } else { 1.0 };
        let fraction = context.scaled_smoothing_factor(rate_scale);
        let ground = ground.unwrap_or(context.clip_floor());
        let middle = self.transform_point(self.pose.floor_under(BALL));
        let [previous, current] =
            [&*floor, &ground].map(|plane| context.project(plane, middle).point);
        let normal = floor.normal.lerp(ground.normal, fraction).normalize_or(context.up);
        *floor = GroundPlane { point: previous.lerp(current, fraction), normal, body: ground.body };
        if self.is_locked(context) {
            self.move_to_pin(floor, context);
        } else {
            self.update_transform(floor, context);
        }
    }

    /// Depth of the deepest sole point below the ground; negative if all are above it.
    fn penetration(&self, planes: &[Option<GroundPlane>; 3], context: &FootContext) -> f32 {
        let points = planes.iter().zip(self.pose.points);
        points
            .filter_map(|(plane, point)| {
                Some(context.plane_height_above(plane.as_ref()?, self.transform_point(point)))
            })
            .fold(f32::MIN, f32::max)
    }

    /// Recomputes `rotation`, `height` and `offset` from the other fields.
    fn update_transform(&mut self, floor: &GroundPlane, context: &FootContext) {
        let clip_up = context.clip_up;
        let pose = &self.pose;
        let tilt = Quat::from_rotation_arc(
            clip_up,
            context.sole_normal(floor.normal),
            clip_up.any_perpendicular(),
        );
        self.rotation = tilt * Quat::from_axis_angle(clip_up, self.yaw.clamp(-MAX_YAW, MAX_YAW));
        // If the tilt is limited, the uphill end of the sole rests on the floor.
        let end = |end: usize| {
            pose.base + self.shift + self.rotation * pose.front * pose.forward_offsets[end]
        };
        self.height = context
            .plane_height_above(floor, end(HEEL))
            .max(context.plane_height_above(floor, end(TIP)));
        self.offset = self.shift + context.up * (self.height + self.arc_height + self.clearance);
    }

    /// Anchors the floor plane and the sole points to the ground for the next frame.
    fn store_anchors(&mut self, floor: &GroundPlane, context: &FootContext) {
        self.floor = context.anchor_at(floor);
        for (point, position) in self.pose.points.into_iter().enumerate() {
            let pin = context.anchor(self.transform_point(position), floor.normal, floor.body);
            let previous = self.pins[point];
            let moved = context.horizontal(pin.point - previous.point).length();
            if point == BALL && context.view.dt > 0.0 && !context.is_resetting {
                self.speed = moved / context.view.dt.max(MIN_DT);
            }
            // Keep a locked pivot's old pin: pinning it again in each frame would let rounding make
            // it creep.
            let is_kept = self.is_locked(context) && point == self.contact.pivot;
            if !is_kept || pin.body != previous.body || moved > PIN_TOLERANCE {
                self.pins[point] = pin;
            }
        }
    }
}
