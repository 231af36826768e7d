//! One foot from frame to frame. It is the clip's foot, moved rigidly: along the ground by its lock
//! or toward its landing, tilted onto its floor, and raised by what it must clear.

use super::footing::{Spot, Surroundings};
use super::sole::{FootPose, Sole};
use super::stance::Stance;
use super::swing::{Habit, Swing};
use crate::constraints::FootEventKind;
use crate::constraints::anchor::Anchor;
use crate::constraints::any_limb::LimbState;
use crate::math::{DEGREE, Point, Turn, one_minus_exp, smoothstep};

/// Legs a second at which a toe that has met a riser climbs it.
const CLIMB: f32 = 2.0;
/// A foot that a wall holds back by this many legs is let through.
const MOST_HELD_BACK: f32 = 0.5;
/// While another foot shuffles, a lock holds up to this many times its limits.
const PATIENCE: f32 = 1.5;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Foot {
    pub sole: Sole,
    pub pose: FootPose,
    pub limb: LimbState,
    stance: Stance,
    habit: Habit,
    swing: Option<Swing>,
    /// From the clip's place: along the ground, and about `up` in radians.
    shift: Point,
    yaw: f32,
    /// The shift that it was planted with, and whether its lock has held it since.
    planted_at: Point,
    is_locked: bool,
    /// The ground that it stands on, or between two stances the way from one to the next; and that
    /// ground's height over the clip's floor.
    pub floor: Anchor,
    pub height: f32,
    /// How much higher than that it is, to pass over something.
    clearance: f32,
    /// Where the points of its sole ended up.
    pub pins: [Anchor; 3],
    /// All of the above as one motion of the clip's foot, about `pose.base`.
    pub turn: Turn,
    offset: Point,
}

impl Foot {
    pub fn is_planted(&self) -> bool {
        self.swing.is_none()
    }

    pub fn is_shuffling(&self) -> bool {
        self.swing.is_some_and(|swing| swing.is_shuffle)
    }

    /// In world space.
    pub fn landing(&self) -> Option<Point> {
        self.swing.map(|swing| swing.landing.point)
    }

    /// Where a point of the clip's foot goes. Written as a sum of changes, so that none changes no bit.
    pub fn carry(&self, point: Point) -> Point {
        let arm = point - self.pose.base;
        point + (self.turn * arm - arm) + self.offset
    }

    /// Returns what it did, and where. With `is_held_back`, it would rather not shuffle now.
    pub fn step(
        &mut self,
        around: &Surroundings,
        is_held_back: bool,
    ) -> Option<(FootEventKind, Anchor)> {
        self.stance.watch(&self.pose, around);
        if around.is_placing {
            self.place(around);
        } else {
            self.pins
                .iter_mut()
                .chain([&mut self.floor])
                .for_each(|anchor| anchor.ride(around.view));
        }
        let change = if around.view.dt > 0.0 && !around.is_placing {
            self.change_phase(around, is_held_back)
        } else {
            None
        };

        self.is_locked &= around.settings.lock && self.is_planted() && !around.is_placing;

        let mut floor = around.spot_of(&self.floor);
        let arc = if self.is_planted() { 0.0 } else { self.fly(&mut floor, around) };
        self.height = around.up.dot(floor.point - self.pose.base);
        self.clearance = arc.max(self.clearance * (1.0 - around.closing(2.0)));
        self.hold(floor.normal, around);
        self.keep_out_of_walls(floor.normal, around);

        let spots = self.pose.points.map(|point| around.under(self.carry(point), self.pose.length));
        if self.is_planted() {
            self.settle(&mut floor, &spots, around);
        }
        self.clearance += self.depth(&spots, around).unwrap_or(0.0).max(0.0);
        self.compose(floor.normal, around);

        self.floor = around.anchor(
            self.pose.base + self.shift + around.up * self.height,
            floor.normal,
            floor.body,
        );
        let was_locked = self.is_locked;
        self.is_locked =
            around.settings.lock && self.is_planted() && spots.iter().any(Option::is_some);
        if !was_locked {
            self.planted_at = self.shift;
        }
        for point in 0..3 {
            // Pinned anew in each frame, the pivot would creep by rounding.
            let pin = around.anchor(self.carry(self.pose.points[point]), floor.normal, floor.body);
            let is_kept =
                was_locked && point == self.stance.pivot && pin.body == self.pins[point].body;
            if !is_kept || around.level(pin.point - self.pins[point].point).square() > 1e-8 {
                self.pins[point] = pin;
            }
        }
        let under = spots[self.stance.pivot].or(spots.into_iter().flatten().next());
        change.zip(under.map(|spot| around.anchor(spot.point, spot.normal, spot.body)))
    }

    /// Puts it on the ground with no easing.
    fn place(&mut self, around: &Surroundings) {
        let base = self.pose.flat_base(self.stance.pivot, around.clip_up);
        let spot = around.stand(base, &self.pose).unwrap_or(Spot {
            point: base,
            normal: around.clip_up,
            body: None,
        });
        (self.shift, self.yaw, self.clearance) = (around.level(spot.point - base), 0.0, 0.0);
        let over = self.pose.base + self.shift;
        self.floor = around.anchor(
            over + around.up * around.rise_to(&spot, over),
            around.sole_normal(spot.normal),
            spot.body,
        );
        self.habit = Habit::usual(self.sole.home, self.pose.length);
        self.swing =
            (!self.stance.bears_weight).then(|| Swing::step(&self.habit, self.floor, false));
    }

    fn change_phase(&mut self, around: &Surroundings, is_held_back: bool) -> Option<FootEventKind> {
        let settings = around.settings;
        let patience = if is_held_back { PATIENCE } else { 1.0 };
        let is_strained = (self.shift - self.planted_at).length()
            > settings.lock_distance * around.view.length_scale() * patience
            || self.yaw.abs() > settings.lock_angle * DEGREE * patience;
        match (&self.swing, self.stance.bears_weight) {
            (None, false) => self.swing = Some(Swing::step(&self.habit, self.floor, true)),
            (None, true) if settings.lock && is_strained => {
                self.swing = Some(Swing::shuffle(self.floor, self.pose.length))
            }
            (Some(swing), false) if swing.is_shuffle => {
                self.swing = Some(Swing::step(&self.habit, self.floor, false));
                return None;
            }
            (Some(swing), true) if !swing.is_shuffle || swing.progress() >= 1.0 => {
                let base = self.pose.flat_base(self.stance.pivot, around.clip_up);
                self.habit.learn(swing, base, self.sole.home, around);
                self.swing = None;
            }
            _ => return None,
        }
        Some(if self.is_planted() { FootEventKind::Plant } else { FootEventKind::Lift })
    }

    /// Takes the floor toward the landing, as far as the foot has gone there. Returns the arc's height.
    fn fly(&mut self, floor: &mut Spot, around: &Surroundings) -> f32 {
        let Some(swing) = &mut self.swing else { return 0.0 };
        let (base, before) =
            (self.pose.flat_base(self.stance.pivot, around.clip_up), swing.progress());
        let expected = swing.plan(&self.habit, (base, floor.point), &self.pose, around);
        let landing = around.spot_of(&swing.landing);

        let left = |from: Point| around.level(expected - from).length() + 0.05 * self.pose.length;
        let by_way = 1.0 - left(self.pose.base) / left(floor.point - self.shift);
        let by_time =
            1.0 - (1.0 - smoothstep(swing.progress())) / (1.0 - smoothstep(before)).max(1e-3);
        let is_travelling = !swing.is_shuffle && around.velocity.length() > 0.1 * self.pose.length;
        // A landing that changes late must not be made up for in one frame.
        let most = one_minus_exp(40.0 * around.view.dt);
        let share = if is_travelling {
            by_way.max(by_time * smoothstep(swing.progress() * 4.0 - 3.0))
        } else {
            by_time
        };
        let share = if around.is_placing { 0.0 } else { share.clamp(0.0, most) };

        (self.shift, self.yaw) = (
            self.shift.lerp(around.level(landing.point - expected), share),
            self.yaw * (1.0 - share),
        );
        floor.point =
            floor.point + around.up * (around.up.dot(landing.point - floor.point) * share);
        floor.normal =
            floor.normal.lerp(around.sole_normal(landing.normal), share).direction_or(around.up);
        floor.body = landing.body;
        swing.arc()
    }

    /// Keeps a locked foot where it was, and lets any other that stands go back to the clip's place.
    fn hold(&mut self, normal: Point, around: &Surroundings) {
        if self.is_planted() && !around.is_placing {
            if self.is_locked {
                self.yaw -= around.turned;
            } else if !around.settings.lock {
                let base = self.pose.flat_base(self.stance.pivot, around.clip_up);
                let stand = around.stand(base + around.up * self.height, &self.pose);
                let nudge = stand.map_or(Point::default(), |spot| around.level(spot.point - base));
                (self.shift, self.yaw) = (
                    self.shift.lerp(nudge, around.closing(1.0)),
                    self.yaw * (1.0 - around.closing(1.0)),
                );
            }
        }
        self.pin(normal, around);
    }

    fn pin(&mut self, normal: Point, around: &Surroundings) {
        self.compose(normal, around);
        if self.is_locked {
            let pivot = self.stance.pivot;
            self.shift = self.shift
                + around.level(
                    around.spot_of(&self.pins[pivot]).point - self.carry(self.pose.points[pivot]),
                );
            self.compose(normal, around);
        }
    }

    fn keep_out_of_walls(&mut self, normal: Point, around: &Surroundings) {
        if around.is_placing || self.shift.length() > MOST_HELD_BACK * self.pose.length {
            return;
        }
        for end in [0, 2] {
            let (from, to) =
                (around.spot_of(&self.pins[end]).point, self.carry(self.pose.points[end]));
            let Some(push) = around.push_from_wall(from, to) else { continue };
            let is_climbable = !self.is_planted()
                && around
                    .under(to, self.pose.length)
                    .is_some_and(|top| around.rise_to(&top, to) > 0.0);
            self.shift = self.shift + push;
            if self.is_planted() {
                // Or the lock would pull it back in.
                let pin = &mut self.pins[self.stance.pivot];
                *pin = around.anchor(around.spot_of(pin).point + push, pin.normal, pin.body);
            }
            if is_climbable {
                let lost = self.clearance * around.closing(2.0);
                self.clearance +=
                    (CLIMB * self.pose.length * around.view.dt + lost).min(0.1 * self.pose.length);
            }
            self.compose(normal, around);
        }
    }

    /// Eases a standing foot onto the ground under it, or with none, onto the clip's floor.
    fn settle(&mut self, floor: &mut Spot, spots: &[Option<Spot>; 3], around: &Surroundings) {
        let gap = |point: &usize| {
            spots[*point].map(|spot| -around.rise_to(&spot, self.carry(self.pose.points[*point])))
        };
        let nearest = (0..3)
            .filter(|point| gap(point).is_some())
            .min_by(|a, b| gap(a).unwrap_or(0.0).total_cmp(&gap(b).unwrap_or(0.0)));
        let ground = match (spots, nearest) {
            ([Some(heel), _, Some(toe)], _) if !around.has_edge(heel, toe, self.pose.length) => {
                Some(around.across(heel, toe))
            }
            (_, nearest) => nearest.and_then(|point| spots[point]),
        };
        let share = around.closing(if ground.is_some() { 2.0 } else { 1.0 });
        self.height = around.rise_to(floor, self.pose.base + self.shift);
        floor.normal = floor
            .normal
            .lerp(ground.map_or(around.clip_up, |spot| around.sole_normal(spot.normal)), share)
            .direction_or(around.up);
        floor.body = ground.and_then(|spot| spot.body);
        self.pin(floor.normal, around);

        // As high above the ground as the clip has it above its floor, and never under it.
        let lift = self.pose.lift().max(0.0) / floor.normal.dot(around.up).max(0.2);
        let gap =
            self.depth(spots, around).map_or(-self.height, |depth| depth + lift + self.clearance);
        self.height += gap * share;
        self.compose(floor.normal, around);
    }

    /// How far its deepest point is under the ground; negative above it.
    fn depth(&self, spots: &[Option<Spot>; 3], around: &Surroundings) -> Option<f32> {
        let points = spots.iter().zip(self.pose.points);
        points
            .filter_map(|(spot, point)| Some(around.rise_to(spot.as_ref()?, self.carry(point))))
            .reduce(f32::max)
    }

    fn compose(&mut self, normal: Point, around: &Surroundings) {
        let tilt = Turn::arc(around.clip_up, normal, around.clip_up.any_perpendicular());
        self.turn = tilt * Turn::about(around.clip_up, self.yaw.clamp(-3.0, 3.0));
        self.offset = self.shift + around.up * (self.height + self.clearance);
    }
}
