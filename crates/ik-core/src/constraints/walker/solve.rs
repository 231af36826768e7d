//! One frame of a walker: track the root, plan the footholds, and step.

use super::Walker;
use super::bind::Layout;
use super::body::{Body, BodyMotion};
use super::flight::{Flight, FootTrack};
use super::foothold::FootholdFinder;
use super::gait::{GaitState, next_group};
use super::heading::SoleHeading;
use super::leg::{Leg, Phase};
use super::rest::{BodyRest, RootFloor};
use super::spine::Spine;
use crate::constraint::{BadInput, FootEvent, FootEventKind, ScalarView, SolveScalar};
use crate::constraints::common::{DampedVec3, MIN_DT, RootTracker, SNAP_TURN, is_teleport};
use crate::math::{Affine, DEGREE, Quat, Vec3};
use crate::reflect::{Record, record};

/// The default `step_height`, in leg lengths.
const DEFAULT_STEP_HEIGHT: f32 = 0.15;
/// The longest default `stride`, in leg lengths.
const MAX_DEFAULT_STRIDE: f32 = 0.5;
/// Even a leg at full stretch may stand this many leg lengths from neutral.
const MIN_STEP_RANGE: f32 = 0.1;
/// A step shorter than this many step heights gets a lower arc, down to `MIN_ARC_FRACTION` of the
/// full height.
const FULL_ARC_DISTANCE: f32 = 3.0;
const MIN_ARC_FRACTION: f32 = 0.3;
/// Steps keep up with a turn of this many radians a second. In a faster one the feet go round with
/// the body.
const MAX_YAW_RATE: f32 = 150.0 * DEGREE;
/// A planted foot lifts once the body has turned this far over it, before it crosses its neighbour.
const MAX_TWIST: f32 = 35.0 * DEGREE;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    rest: BodyRest,
    pub(super) tracker: RootTracker,
    gait: GaitState,
    pub(super) body: Body,
    /// How far the body has dropped for a leg at the end of its reach, in metres.
    pub(super) body_drop: f32,
    pub(super) legs: Vec<Leg>,
    pub(super) tracks: Vec<FootTrack>,
    pub(super) flight: Flight,
    pub(super) spine: Spine,
    /// The foot events of the last frame.
    pub events: Vec<FootEvent>,
}

record!(State { rest, tracker, gait, body, body_drop, legs, tracks, flight, spine; skip events } where |state| state.tracks.len() == state.legs.len());

impl SolveScalar for Walker {
    type State = State;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        state: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let relative = view.transform(layout.root);
        let root = Affine { position: relative.position + view.origin(), ..relative };
        // Not finite if the root's axes cannot be inverted, as under a scale of zero.
        let inverse_probe = root.axes.inverse_transform_vector(Vec3::UP).length_squared();
        BadInput::check_finite(
            self.finite_check_sum()
                + root.position.length_squared()
                + inverse_probe
                + view.length_scale(),
        )?;
        if self.legs.len() != layout.legs.len() {
            return Err(BadInput);
        }

        // State for another number of legs cannot be continued, so start again.
        view.is_first_frame |= state.legs.len() != layout.legs.len();
        if view.is_first_frame {
            state.start(layout, &root, view);
        }
        let (root_delta, turn) = state.tracker.update(&root, view.ground, view.dt);
        let velocity = root_delta * view.dt.max(MIN_DT).recip();
        let limit = self.teleport_distance * view.length_scale();
        let is_resetting = view.is_first_frame
            || is_teleport(root_delta, state.flight.velocity * view.dt, limit)
            || turn.abs() > SNAP_TURN;
        state.tracker.yaw_rate = state.tracker.yaw_rate.clamp(-MAX_YAW_RATE, MAX_YAW_RATE);
        if is_resetting {
            state.body_drop = 0.0;
            state.tracker = RootTracker::stationary(&root);
            state.gait = GaitState::default();
            state.body = Body::default();
            state.spine = Spine::default();
            state.flight = Flight::default();
            state.flight.velocity = if view.is_first_frame { Vec3::ZERO } else { velocity };
            state.tracks.fill(FootTrack::default());
        }
        let root_floor = state
            .rest
            .root_floor(root, self.body_height.map(|height| height * view.length_scale()));
        state.update_gait(self, &root_floor, view)?;

        state.events.clear();
        if is_resetting {
            state.reset_feet(self, &root_floor, view);
        } else {
            state.body.absorb_root_rise(root_delta.y);
            if view.dt > 0.0 {
                state.flight.update(velocity, view.character.grounded, &state.legs, view.dt);
            }
            state.turn_legs(turn, root_floor.centre, view);
            state.walk(self, &root_floor, view);
        }
        state.track_feet(if is_resetting { 0.0 } else { view.dt });
        let support = state.legs.iter().find_map(|leg| match &leg.phase {
            Phase::Planted(anchor) => Some(anchor.body),
            Phase::Swinging(swing) => Some(swing.to.body),
            Phase::Held(_) => None,
        });
        state.tracker.set_anchor(&root, support.flatten(), view.ground);
        state.pose(self, layout, &root_floor, view)
    }
}

impl State {
    /// Appends what version 2 has added to the saved state of version 1.
    pub(super) fn append_version_2(legs: usize, saved: &mut Vec<u8>) {
        (vec![FootTrack::default(); legs], (Flight::default(), Spine::default())).save(saved);
    }

    fn start(&mut self, layout: &Layout, root: &Affine, view: &ScalarView) {
        self.legs.resize_with(layout.legs.len(), Leg::default);
        self.tracks.resize(layout.legs.len(), FootTrack::default());
        // Each leg can land, lift and land again within a frame.
        self.events.clear();
        self.events.reserve(3 * layout.legs.len());
        self.rest = BodyRest::measure(layout, &mut self.legs, root, view);
    }

    /// Computes each leg's geometry and step timing for this frame.
    fn update_gait(
        &mut self,
        walker: &Walker,
        root_floor: &RootFloor,
        view: &ScalarView,
    ) -> Result<(), BadInput> {
        let mut max_speed = 0.0f32;
        let mut mean_length = 0.0;
        let mut default_stride = f32::MAX;
        for (leg, leg_settings) in self.legs.iter_mut().zip(&walker.legs) {
            leg.follow_ground(view);
            leg.geometry = self.rest.geometry(&leg.rest, root_floor, walker, leg_settings);
            let geometry = &leg.geometry;
            leg.step_height = leg_settings
                .step_height
                .or(walker.step_height)
                .map_or(geometry.length * DEFAULT_STEP_HEIGHT, |height| {
                    height * view.length_scale()
                })
                .max(0.0);
            let velocity = self.tracker.velocity_at(&root_floor.root, geometry.neutral);
            let direction = velocity.normalize_or(Vec3::default());
            let slope = self.body.plane_height_at(root_floor, geometry.neutral + direction)
                - self.body.plane_height_at(root_floor, geometry.neutral);
            leg.step_range = geometry
                .step_range(direction, slope, root_floor.body_offset - geometry.planned_body_drop())
                .max(geometry.length * MIN_STEP_RANGE);
            // A foot that is waiting to step falls up to a whole stride behind.
            default_stride =
                default_stride.min(leg.step_range).min(geometry.length * MAX_DEFAULT_STRIDE);
            max_speed = max_speed.max(velocity.length());
            mean_length += geometry.length / walker.legs.len() as f32;
        }
        BadInput::check_finite(mean_length * mean_length + max_speed * max_speed)?;
        let is_twisted = self.tracks.iter().any(|track| track.twist.abs() > 0.5 * MAX_TWIST);
        self.gait.update(walker, &mut self.legs, max_speed, mean_length, is_twisted);
        for (leg, leg_settings) in self.legs.iter_mut().zip(&walker.legs) {
            leg.timing = self.gait.timing(
                walker,
                leg_settings,
                leg,
                default_stride,
                self.tracker.yaw_rate,
                view.length_scale(),
            );
        }
        Ok(())
    }

    /// Places every foot without stepping. The first pass finds the slope, which the second needs
    /// to find the ground for the outer feet.
    fn reset_feet(&mut self, walker: &Walker, root_floor: &RootFloor, view: &ScalarView) {
        for is_resetting in [true, false] {
            FootholdFinder {
                walker,
                root_floor,
                tracker: &self.tracker,
                body: &self.body,
                is_resetting,
                is_grounded: true,
                view,
            }
            .plan(&mut self.legs);
            self.legs.iter_mut().for_each(Leg::reset);
            self.body.snap_to_feet(&self.legs, root_floor);
        }
    }

    /// Twists the planted legs by the root's `turn`. Swinging feet go with what steps cannot follow.
    fn turn_legs(&mut self, turn: f32, centre: Vec3, view: &ScalarView) {
        let spin = turn - turn.clamp(-MAX_YAW_RATE * view.dt, MAX_YAW_RATE * view.dt);
        for (leg, track) in self.legs.iter_mut().zip(&mut self.tracks) {
            track.twist = if leg.is_planted() { track.twist + turn } else { 0.0 };
            if let Phase::Swinging(swing) = &mut leg.phase
                && spin != 0.0
            {
                swing.turn_start(centre, Quat::from_axis_angle(Vec3::UP, spin), view);
            }
        }
    }

    /// Notes each foot's motion against the body, which it keeps as it leaves for a jump.
    fn track_feet(&mut self, dt: f32) {
        for (leg, FootTrack { offset, .. }) in self.legs.iter().zip(&mut self.tracks) {
            let value = leg.sole().0 - leg.geometry.neutral;
            let is_sprung = matches!(leg.phase, Phase::Held(_)) && self.flight.controls(leg);
            let velocity = match dt > 0.0 && !is_sprung {
                true => (value - offset.value) * dt.max(MIN_DT).recip(),
                false => offset.velocity,
            };
            *offset = DampedVec3 { value, velocity };
        }
    }

    /// Advances the swings, lifts the feet that are due or out of reach, and fits the body to the
    /// feet.
    fn walk(&mut self, walker: &Walker, root_floor: &RootFloor, view: &ScalarView) {
        let Self { legs, events, tracker, body, gait, tracks, flight, .. } = self;
        let is_grounded = legs.iter().any(Leg::is_planted);
        let finder = FootholdFinder {
            walker,
            root_floor,
            tracker,
            body,
            is_resetting: false,
            is_grounded,
            view,
        };
        finder.plan(legs);
        if view.dt > 0.0 {
            let advance = |index, leg: &mut Leg| {
                Some(FootEventKind::Plant.of(index, &leg.advance(body.height, view)?))
            };
            let mut motion = BodyMotion::new(walker, body, root_floor, legs);
            flight.apply(&mut motion);
            for (index, (leg, track)) in legs.iter_mut().zip(&mut *tracks).enumerate() {
                if !flight.controls(leg) {
                    events.extend(advance(index, leg));
                    continue;
                }
                if let Phase::Planted(from) = &leg.phase {
                    events.push(FootEventKind::Lift.of(index, from));
                }
                let landing = flight.advance(leg, &mut track.offset, &motion, &finder);
                events.extend(landing.map(|anchor| FootEventKind::Plant.of(index, &anchor)));
            }

            let urgencies = legs.iter().zip(&*tracks).map(|(leg, track)| {
                Some(leg.step_urgency()?.max(track.twist.abs() / gait.due_twist(leg)))
            });
            let due_group = next_group(legs, urgencies);
            for first in 0..legs.len() {
                let leg = &legs[first];
                let group = legs[first].timing.group;
                let Phase::Planted(anchor) = &leg.phase else { continue };
                let is_left_behind = anchor.point.y
                    < body.plane_height_at(root_floor, anchor.point)
                        - finder.ray_range(leg).below
                        - leg.step_height;
                if due_group != Some(group)
                    && leg.reaches(motion.transform_point(leg.geometry.hip), leg.ankle())
                    && !is_left_behind
                    && tracks[first].twist.abs() < MAX_TWIST
                {
                    continue;
                }
                for (index, leg) in
                    legs.iter_mut().enumerate().filter(|(_, leg)| leg.timing.group == group)
                {
                    // A short step gets a lower arc, unless `step_height` is set.
                    let has_step_height =
                        walker.legs[index].step_height.or(walker.step_height).is_some();
                    let gap = leg.step_urgency().unwrap_or(0.0) * leg.timing.stride;
                    let fraction = if has_step_height && !gait.is_resting {
                        1.0
                    } else {
                        (gap / (FULL_ARC_DISTANCE * leg.step_height + 1e-9))
                            .clamp(MIN_ARC_FRACTION, 1.0)
                    };
                    let height = leg.step_height * fraction;
                    if let Some(from) = leg.lift(height, &finder) {
                        events.push(FootEventKind::Lift.of(index, &from));
                        events.extend(advance(index, leg));
                    }
                }
            }
        }
        // A whole step can pass within one frame, so the phase alone does not show a new stance.
        for event in events.iter().filter(|event| event.kind == FootEventKind::Plant) {
            let track = &mut tracks[event.leg];
            (track.twist, track.heading) = (0.0, SoleHeading::default());
        }
        body.fit_to_feet(legs, root_floor, walker.sway, walker.smoothing_factor_over(view.dt));
    }
}
