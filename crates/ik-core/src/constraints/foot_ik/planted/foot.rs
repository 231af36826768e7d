//! One foot from frame to frame. It is the clip's foot, moved rigidly: along the ground by its lock
//! or toward its landing, tilted onto its floor, and raised by what it must clear.

use super::footing::{Spot, Surroundings};
use super::leg::Leg;
use super::pose::{BALL, FootPose, HEEL, TIP};
use super::sole::Sole;
use super::stance::Stance;
use super::step_predictor::{Future, StepPredictor};
use super::swing::Swing;
use super::trajectory::{Departure, SwingTrajectory};
use super::tread::stand;
use crate::constraint::FootEventKind;
use crate::constraints::common::Anchor;
use crate::math::{DEGREE, Quat, Vec3, smoothstep};
use crate::reflect::record;

/// Legs a second at which a toe that has met a riser climbs it.
const CLIMB: f32 = 2.0;
/// A foot that a wall holds back by this many legs is let through.
const MOST_HELD_BACK: f32 = 0.5;
/// What a clip drags a foot by does not count toward `lock_distance`, up to this many legs.
const MOST_DRAGGED: f32 = 0.5;
/// While another foot shuffles, a lock holds up to this many times its limits.
const PATIENCE: f32 = 1.5;
/// The share of a swing's time that a vault takes: it must not be late.
const VAULT_TIME: f32 = 0.95;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Foot {
    pub sole: Sole,
    pub pose: FootPose,
    pub leg: Leg,
    pub habit: StepPredictor,
    stance: Stance,
    swing: Option<Swing>,
    /// From the clip's place: along the ground, and about `up` in radians.
    shift: Vec3,
    yaw: f32,
    /// The shift that it was planted with.
    planted_at: Vec3,
    /// Its stance began with a landing, and so is a whole one.
    has_landed: bool,
    /// Whether there was ground under it, for a lock to hold on to.
    has_ground: bool,
    /// The plane that it stands on or passes over, and that plane's height over the clip's floor.
    pub floor: Anchor,
    pub height: f32,
    /// How much higher it is: by plan, and to get out of what it has met unplanned.
    arc: f32,
    clearance: f32,
    /// Where the points of its sole ended up, and how fast it went there.
    pub pins: [Anchor; 3],
    speed: f32,
    /// All of the above as one motion of the clip's foot, about `pose.base`.
    pub turn: Quat,
    offset: Vec3,
}

record!(Foot {
    sole,
    pose,
    leg,
    habit,
    stance,
    swing,
    shift,
    yaw,
    planted_at,
    has_landed,
    has_ground,
    floor,
    height,
    arc,
    clearance,
    pins,
    speed,
    turn,
    offset
});

impl Foot {
    pub fn is_planted(&self) -> bool {
        self.swing.is_none()
    }

    pub fn is_shuffling(&self) -> bool {
        self.swing.is_some_and(|swing| swing.is_shuffle)
    }

    /// How much it matters that the leg reaches it: fully on the ground, and not in mid-swing.
    pub fn load(&self) -> f32 {
        let progress = self.swing.map_or(0.0, |swing| swing.progress());
        1.0 - smoothstep(progress * 5.0) + smoothstep(progress * 3.0 - 1.5)
    }

    pub fn vault(&self) -> Option<&SwingTrajectory> {
        Some(&self.swing.as_ref()?.vault.as_ref()?.0)
    }

    /// In world space.
    pub fn landing(&self) -> Option<Vec3> {
        self.vault().map(|vault| vault.to).or(self.swing?.goal).map(|landing| landing.point)
    }

    /// Where a point of the clip's foot goes. Written as a sum of changes, so that none changes no bit.
    pub fn carry(&self, point: Vec3) -> Vec3 {
        let arm = point - self.pose.base;
        point + (self.turn * arm - arm) + self.offset
    }

    /// Returns what it did, and where. With `is_held_back`, it would rather not shuffle now.
    pub fn step(
        &mut self,
        around: &Surroundings,
        future: &mut Future,
        is_held_back: bool,
    ) -> Option<(FootEventKind, Anchor)> {
        self.stance.watch(&self.pose, (around.view.dt, around.moved), around);
        self.pose.lay(if around.is_placing { 0.0 } else { self.leg.give });
        if around.is_placing {
            self.place(around);
        } else {
            self.pins.iter_mut().chain([&mut self.floor]).for_each(|it| it.ride(around.view));
        }
        let has_time = around.view.dt > 0.0 && !around.is_placing;
        let change = has_time.then(|| self.change_phase(around, is_held_back)).flatten();
        if let Some(swing) = &mut self.swing
            && has_time
            && swing.goal.is_none()
            && !swing.is_shuffle
            && let Some(left) = self.habit.foresee(self.stance, future, around)
        {
            swing.duration = swing.time + around.view.dt + left;
        }

        let mut floor = around.spot_of(&self.floor);
        self.clearance *= 1.0 - around.closing(1.0);
        match self.swing {
            _ if around.is_placing => self.compose(&floor, around),
            Some(swing) => self.swing = Some(self.fly(swing, &mut floor, around)),
            None => self.hold(&floor, around),
        }
        self.keep_out_of_walls(&floor, around);

        let spots = [HEEL, BALL, TIP].map(|point| self.ground_under(point, around));
        if self.vault().is_none() {
            self.settle(&mut floor, &spots, around);
        }
        self.clearance += self.depth(&spots, around).max(0.0);
        self.compose(&floor, around);
        self.remember(&floor, around);
        self.has_ground = spots.iter().any(Option::is_some);

        let under = spots[self.stance.pivot].or(spots.into_iter().flatten().next());
        change.zip(under.map(|spot| around.anchor_at(&spot)))
    }

    fn is_locked(&self, around: &Surroundings) -> bool {
        around.settings.lock && self.is_planted() && self.has_ground && !around.is_placing
    }

    /// Puts it on the ground with no easing.
    fn place(&mut self, around: &Surroundings) {
        let base = self.pose.flat_base(self.stance.pivot);
        let spot = stand(base, &self.pose, around).unwrap_or(around.clip_floor());
        let spot = stand(base + self.lean(&spot, around), &self.pose, around).unwrap_or(spot);
        let on_ground = around.under(spot.point, self.pose.length).map(|_| spot.point);
        self.shift = on_ground.map_or(Vec3::default(), |point| around.level(point - base));
        (self.yaw, self.arc, self.clearance, self.speed, self.has_landed) = Default::default();
        (self.planted_at, self.floor) = (self.shift, around.anchor_at(&spot));
        self.habit = StepPredictor::new(self.sole.home);
        self.swing =
            (!self.stance.bears_weight).then(|| Swing::step(&self.habit, &self.pose, false));
    }

    /// The shift that keeps the ankle over the clip's, although the foot tilts with that floor.
    fn lean(&self, floor: &Spot, around: &Surroundings) -> Vec3 {
        around.level(around.clip_up - around.sole_normal(floor.normal)) * self.pose.height
    }

    fn change_phase(&mut self, around: &Surroundings, is_held_back: bool) -> Option<FootEventKind> {
        let settings = around.settings;
        let patience = if is_held_back { PATIENCE } else { 1.0 };
        let strain = (self.shift - self.planted_at).length().min(self.shift.length());
        let limit = settings.lock_distance * around.view.length_scale();
        let is_strained = strain
            > limit * patience + self.stance.dragged.min(MOST_DRAGGED * self.pose.length)
            || self.yaw.abs() > settings.lock_angle * DEGREE * patience;
        match (&mut self.swing, self.stance.bears_weight) {
            (None, false) => {
                if std::mem::take(&mut self.has_landed) {
                    self.habit.note_stance(&self.stance, around);
                }
                self.swing = Some(Swing::step(&self.habit, &self.pose, true));
            }
            (None, true) if settings.lock && is_strained => {
                self.swing = Some(Swing::shuffle(&self.pose))
            }
            (Some(swing), false) if swing.is_shuffle => {
                *swing = Swing::step(&self.habit, &self.pose, false);
                return None;
            }
            (Some(swing), true) if !swing.is_scuffing(&self.pose, around) => {
                if !swing.is_shuffle && !std::mem::replace(&mut swing.is_due, true) {
                    self.habit.note_swing(swing, &self.pose, self.stance.pivot, around);
                    self.has_landed = true;
                }
                if !swing.may_land() {
                    return None;
                }
                (self.swing, self.planted_at, self.arc) = (None, self.shift, 0.0);
            }
            _ => return None,
        }
        Some(if self.is_planted() { FootEventKind::Plant } else { FootEventKind::Lift })
    }

    /// Over even ground it goes back to the clip's path, and over any other it vaults.
    fn fly(&mut self, mut swing: Swing, floor: &mut Spot, around: &Surroundings) -> Swing {
        let aim = self.lean(floor, around) + self.habit.allowance(around);
        let goal = swing.expected(&self.habit, &self.pose, around) + aim;
        if around.view.dt > 0.0 && swing.is_surprised_by(goal, &self.pose, around) {
            self.look_ahead(&mut swing, goal, floor, around);
        }
        let share = swing.advance(around);
        self.yaw *= 1.0 - share;
        let Some((vault, from)) = &swing.vault else {
            self.shift = self.shift.lerp(aim, share);
            self.arc = swing.hop(&self.pose).max(self.arc * (1.0 - around.closing(1.0)));
            self.compose(floor, around);
            return swing;
        };
        (*floor, self.arc) = vault.place(around);
        self.arc += swing.hop(&self.pose);
        let [from, to] = [*from, self.habit.pivot].map(|about| self.pose.flat_base(about));
        self.bring(from.lerp(to, vault.progress()), floor.point, floor, around);
        swing
    }

    fn look_ahead(&mut self, swing: &mut Swing, goal: Vec3, floor: &Spot, around: &Surroundings) {
        // A vault starts where the foot was: the clip's first move might take it into a riser.
        let (shift, pivot) = (self.shift, self.stance.pivot);
        self.pin(floor, around);
        let start = around.on_plane(floor, self.carry(self.pose.flat_base(pivot)));
        let arc = self.arc - swing.hop(&self.pose);
        let departure = Departure { floor: start, arc: arc.max(0.0), speed: self.speed };
        let vault = SwingTrajectory::plan(
            &departure,
            (goal, swing.time_left() * VAULT_TIME),
            &self.pose,
            around,
        );
        swing.vault = vault.map(|vault| (vault, pivot));
        swing.goal = Some(around.anchor_at(&around.on_plane(floor, goal)));
        self.shift = shift;
    }

    /// Keeps a locked foot where it was, and lets any other that stands go back to the clip's place.
    fn hold(&mut self, floor: &Spot, around: &Surroundings) {
        if self.is_locked(around) {
            self.yaw -= around.turned;
            return self.pin(floor, around);
        }
        if !around.settings.lock {
            let base = self.pose.flat_base(self.stance.pivot);
            let wanted = around.on_plane(floor, base + self.lean(floor, around)).point;
            let spot = stand(wanted, &self.pose, around);
            let nudge = spot.map_or(Vec3::default(), |spot| around.level(spot.point - base));
            self.shift = self.shift.lerp(nudge, around.closing(1.0));
            self.yaw *= 1.0 - around.closing(1.0);
        }
        self.planted_at = self.shift;
        self.compose(floor, around);
    }

    fn pin(&mut self, floor: &Spot, around: &Surroundings) {
        let pivot = self.stance.pivot;
        self.bring(self.pose.points[pivot], around.spot_of(&self.pins[pivot]).point, floor, around);
    }

    /// Shifts it so that a point of the clip's foot is over a place.
    fn bring(&mut self, point: Vec3, over: Vec3, floor: &Spot, around: &Surroundings) {
        self.compose(floor, around);
        self.shift = self.shift + around.level(over - self.carry(point));
        self.compose(floor, around);
    }

    fn keep_out_of_walls(&mut self, floor: &Spot, around: &Surroundings) {
        if around.is_placing || self.shift.length() > MOST_HELD_BACK * self.pose.length {
            return;
        }
        for end in [HEEL, TIP] {
            let (from, to) =
                (around.spot_of(&self.pins[end]).point, self.carry(self.pose.points[end]));
            let Some(push) = around.push_from_wall(from, to) else { continue };
            self.shift = self.shift + push;
            let top = around.under(to, self.pose.length);
            if self.is_planted() {
                // Or the lock would pull it back in.
                let pin = &mut self.pins[self.stance.pivot];
                *pin = around.anchor(around.spot_of(pin).point + push, pin.normal, pin.body);
            } else if top.is_some_and(|top| around.rise_to(&top, to) > 0.0) {
                let lost = self.clearance * around.closing(1.0);
                self.clearance +=
                    (CLIMB * self.pose.length * around.view.dt + lost).min(0.1 * self.pose.length);
            }
            self.compose(floor, around);
        }
    }

    /// Looked for from its floor, so that a kick finds no table.
    fn ground_under(&self, point: usize, around: &Surroundings) -> Option<Spot> {
        let place = self.carry(self.pose.points[point]);
        let lift = around.up.dot(place - self.carry(self.pose.floor_under(point)));
        around.under(place - around.up * lift, self.pose.length)
    }

    /// Eases its floor onto the ground under it, or with none, onto the clip's floor.
    fn settle(&mut self, floor: &mut Spot, spots: &[Option<Spot>; 3], around: &Surroundings) {
        let ground = around.support(spots, self.pose.length);
        let share = around.closing(if ground.is_some() { 2.0 } else { 1.0 });
        let ground = ground.unwrap_or(around.clip_floor());
        let middle = self.carry(self.pose.floor_under(BALL));
        let [was, now] = [&*floor, &ground].map(|plane| around.on_plane(plane, middle).point);
        let normal = floor.normal.lerp(ground.normal, share).normalize_or(around.up);
        *floor = Spot { point: was.lerp(now, share), normal, body: ground.body };
        if self.is_locked(around) {
            self.pin(floor, around);
        } else {
            self.compose(floor, around);
        }
    }

    /// How far its deepest point is under the ground; negative above it.
    fn depth(&self, spots: &[Option<Spot>; 3], around: &Surroundings) -> f32 {
        let points = spots.iter().zip(self.pose.points);
        points
            .filter_map(|(spot, point)| Some(around.rise_to(spot.as_ref()?, self.carry(point))))
            .fold(f32::MIN, f32::max)
    }

    fn compose(&mut self, floor: &Spot, around: &Surroundings) {
        let (up, pose) = (around.clip_up, &self.pose);
        let tilt =
            Quat::from_rotation_arc(up, around.sole_normal(floor.normal), up.any_perpendicular());
        self.turn = tilt * Quat::from_axis_angle(up, self.yaw.clamp(-3.0, 3.0));
        // Where the sole may not tilt all the way, its higher end rests on the floor.
        let end = |end: usize| pose.base + self.shift + self.turn * pose.front * pose.along[end];
        self.height = around.rise_to(floor, end(HEEL)).max(around.rise_to(floor, end(TIP)));
        self.offset = self.shift + around.up * (self.height + self.arc + self.clearance);
    }

    fn remember(&mut self, floor: &Spot, around: &Surroundings) {
        self.floor = around.anchor_at(floor);
        for (point, place) in self.pose.points.into_iter().enumerate() {
            let (pin, was) =
                (around.anchor(self.carry(place), floor.normal, floor.body), self.pins[point]);
            let moved = around.level(pin.point - was.point).length();
            if point == BALL && around.view.dt > 0.0 && !around.is_placing {
                self.speed = moved / around.view.dt.max(1e-4);
            }
            // Pinned anew in each frame, the pivot would creep by rounding.
            let is_kept = self.is_locked(around) && point == self.stance.pivot;
            if !is_kept || pin.body != was.body || moved > 1e-4 {
                self.pins[point] = pin;
            }
        }
    }
}
