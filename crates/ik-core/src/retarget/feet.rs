//! Where a humanoid's foot goes so that it touches the floor as another's does.

use super::RestRig;
use super::legs::Contact;
use super::source::{Sample, Source};
use crate::body::TwoBoneLimb;
use crate::math::Vec3;

/// With no toe and no mesh, the ball is this far ahead of the ankle, in lengths of the leg.
const BALL: f32 = 0.15;
/// With no mesh, the heel is this far behind it.
const HEEL: f32 = 0.06;
/// With no toe, the ball is at this share of the way to the tip of the foot's mesh.
const BALL_OF_TIP: f32 = 0.7;

/// A clip is sampled at this many steps to find its floor.
const FLOOR_STEPS: usize = 128;
/// The floor is where the feet are in the lowest one of this many samples.
const FLOOR_ONE_IN: usize = 10;
/// If the rest pose stands on a floor, the feet are moved to it by at most this many legs.
const MAX_FLOOR_ERROR: f32 = 0.12;
/// If it is in mid-motion, a clip that stays this many legs above the origin is in the air.
const MIN_AIRBORNE_HEIGHT: f32 = 0.4;

/// A foot that is flat on the floor, relative to its ankle.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    ankle: usize,
    /// The node that tilts it.
    tilt: usize,
    leg_length: f32,
    ball: Vec3,
    heel: Vec3,
}

impl Foot {
    pub fn new(rig: &RestRig, leg: &TwoBoneLimb) -> Self {
        let tilt = leg.loose_end.unwrap_or(leg.end);
        let sole = rig.body.soles.iter().find(|sole| sole.ankle == leg.end);
        let toe = sole
            .and_then(|sole| sole.toe)
            .map(|toe| rig.to_reference[tilt] * rig.offset(leg.end, toe));
        let sole = sole.filter(|_| rig.body.stance.is_neutral);
        let height = sole.map(|sole| sole.height).or(toe.map(|toe| -toe.y)).unwrap_or(0.0);
        let lengths = sole.and_then(|sole| sole.lengths);
        let (ball, heel) = lengths.map_or((BALL * leg.length, HEEL * leg.length), |(tip, heel)| {
            (BALL_OF_TIP * tip, heel)
        });
        let ball = toe.map_or(ball, |toe| toe.horizontal().length());
        let [ball, heel] = [ball, -heel].map(|ahead| Vec3::new(0.0, -height, ahead));
        Self { ankle: leg.end, tilt, leg_length: leg.length, ball, heel }
    }

    /// The height of the ankle above the sole.
    pub fn height(&self) -> f32 {
        -self.ball.y
    }

    /// The height of the lower end of the sole, in lengths of the leg.
    fn lift(&self, nodes: &[Sample]) -> f32 {
        let height = |point: Vec3| (nodes[self.ankle].position + nodes[self.tilt].turn * point).y;
        height(self.ball).min(height(self.heel)) / self.leg_length
    }

    /// Where the ankle of `other` goes, on a body that is `scale` times as large and whose hip
    /// joint is `spread` further to the left than that. The end of the sole that is down stays put.
    pub fn contact_for(&self, other: &Self, nodes: &[Sample], scale: f32, spread: f32) -> Contact {
        let turn = nodes[self.tilt].turn;
        let is_on_ball = (turn * Vec3::FORWARD).y < 0.0;
        let pivot = |foot: &Self| if is_on_ball { foot.ball } else { foot.heel };
        let excess = pivot(other) - pivot(self) * scale;
        // The foot's heading, from its side, which pitch leaves alone. It fades as the foot rolls over.
        let left = (turn * Vec3::LEFT).horizontal();
        let left = left * (1.0 / left.length().max(0.5));
        let level = left * spread + left.cross(Vec3::UP) * excess.z;
        Contact::new(nodes[self.ankle].position * scale + level - turn * excess, self.lift(nodes))
    }
}

/// The height of a clip's floor in standard space. It is 0 if a mesh shows it, since the author
/// saw that mesh on the floor. Otherwise it is where the feet come down to.
pub(super) fn floor_of(source: &mut Source, feet: &[Foot; 2]) -> f32 {
    let stance = source.rig.body.stance;
    if stance.is_on_floor && stance.has_mesh {
        return 0.0;
    }
    let lift_at = |step: usize| {
        source.sample(source.clip.duration() * step as f32 / FLOOR_STEPS as f32);
        feet[0].lift(&source.nodes).min(feet[1].lift(&source.nodes))
    };
    let mut lifts = Vec::from_iter((0..=FLOOR_STEPS).map(lift_at));
    lifts.sort_by(f32::total_cmp);
    let lift = lifts[FLOOR_STEPS / FLOOR_ONE_IN];
    let is_floor = match (stance.is_on_floor, stance.is_neutral) {
        (true, _) => lift.abs() < MAX_FLOOR_ERROR,
        (false, true) => true,
        (false, false) => lift < MIN_AIRBORNE_HEIGHT,
    };
    if is_floor { lift * feet[0].leg_length } else { 0.0 }
}
