//! How the model is stood in the scene: upright, facing +Z, in metres, and on the ground.

use glam::{EulerRot, Quat, Vec3};
use ik_core::Model;

use super::clip::Film;
use crate::recognise::{Facing, Humanoid, ManyLegged, Recognition};

/// The mannequin's leg, for which `FootIk`'s defaults are made, in metres.
pub(super) const USUAL_LEG: f32 = 0.86;
/// The cosine of 45°. A clip that turns the body less than that only leans or sways it.
const SAME_WAY: f32 = 0.707;
/// The speed of a `Walker`, in lengths of its shortest leg a second.
const PACE: f32 = 0.5;

pub(super) struct Stance<'a> {
    pub model: &'a Model,
    pub found: &'a Recognition,
    pub clip: Option<usize>,
    /// In metres a second along +Z.
    pub speed: Option<f32>,
    /// The metres by which the model must rise to stand on the ground.
    pub lift: f32,
    /// In metres: the measure of the ground's features. For a beast, half of its size.
    pub leg: f32,
    /// The level way that the clip carries the body, in the model's space.
    travel: Vec3,
    turn: Quat,
    film: Film,
}

impl<'a> Stance<'a> {
    /// `chosen` is a clip, and whether it may be a walk.
    pub fn new(model: &'a Model, found: &'a Recognition, chosen: Option<(usize, bool)>) -> Self {
        let clip = chosen.map(|(clip, _)| clip);
        let (rest, film) =
            (Film::new(model, None), Film::new(model, clip.map(|clip| &model.clips()[clip])));
        let body = found.humanoid.as_ref();
        let facing = body.and_then(|body| turned_by_clip(body, found.facing, &rest, &film));
        let facing = facing.unwrap_or(found.facing);
        let legs = || body.into_iter().flat_map(Humanoid::legs);
        let leg = legs().next().map_or(found.size / 2.0, |leg| leg.length);

        let lowest = |film: &Film, node: usize, up: Vec3| {
            film.path(node).map(|place| place.dot(up)).fold(f32::MAX, f32::min)
        };
        let above_soles = |node: usize| lowest(&rest, node, found.facing.up) - found.bottom;
        let feet: Vec<_> = match body {
            Some(_) => legs().map(|leg| leg.end).collect(),
            None => {
                let tips = found.limbs.iter().filter_map(|limb| limb.joints.last().copied());
                tips.filter(|&tip| above_soles(tip) < 0.1 * found.height).collect()
            }
        };
        let travel = feet.first().map(|&foot| film.travel(foot).reject_from_normalized(facing.up));
        let walks = chosen.is_some_and(|(_, walks)| walks);
        let travel =
            travel.filter(|travel| walks && travel.length() > 0.5 * leg).unwrap_or_default();
        let speed = film.ground_speed(&feet, travel, facing.up, facing.forward);
        let speed = speed.filter(|&speed| walks && speed > 0.15 * leg);

        let floors = feet.iter().map(|&foot| lowest(&film, foot, facing.up) - above_soles(foot));
        let arm = body.and_then(|body| body.arms().next());
        // Arms alone float where a body would hold them.
        let under_arms = arm.map(|arm| lowest(&film, arm.upper, facing.up) - 2.5 * arm.length);
        let floor = floors.reduce(f32::min).or(under_arms.map(|floor| floor.min(found.bottom)));
        let floor = floor.unwrap_or(found.bottom);
        let lift = if floor.abs() > 0.05 * found.size { -floor * found.scale } else { 0.0 };

        let leg = Some(leg * found.scale).filter(|leg| leg.is_normal()).unwrap_or(USUAL_LEG);
        let (speed, turn) = (speed.map(|speed| speed * found.scale), facing.correction());
        Self { model, found, clip, speed, lift, leg, travel, turn, film }
    }

    /// For a creature whose legs a `Walker` moves.
    pub fn without_clip(model: &'a Model, found: &'a Recognition, creature: &ManyLegged) -> Self {
        let shortest = creature.legs.iter().map(|leg| leg.length).reduce(f32::min);
        Self {
            speed: shortest.map(|leg| PACE * leg * found.scale),
            ..Self::new(model, found, None)
        }
    }

    /// Whether the clip has root motion.
    pub fn travels(&self) -> bool {
        self.travel != Vec3::ZERO
    }

    /// The entity's rotation, in Euler degrees.
    pub fn rotation(&self) -> Vec3 {
        let (y, x, z) = self.turn.as_dquat().normalize().to_euler(EulerRot::YXZ);
        let tenths = |angle: f64| (angle.to_degrees() * 10.0).round() as f32 / 10.0;
        Vec3::from([x, y, z].map(tenths)).map(|angle| if angle == -180.0 { 180.0 } else { angle })
    }

    /// Where a node is on average while the clip plays, in metres from the character's origin.
    pub fn place(&self, node: usize) -> Vec3 {
        self.turn * self.film.mean(node, self.travel) * self.found.scale + Vec3::Y * self.lift
    }
}

/// The body's facing in a clip that has it another way than at rest, as exporters' clips may.
fn turned_by_clip(body: &Humanoid, at_rest: Facing, rest: &Film, film: &Film) -> Option<Facing> {
    let (left, right, arm) = (body.left_leg?, body.right_leg?, body.left_arm?);
    let between = |film: &Film, a, b| film.mean(a, Vec3::ZERO) - film.mean(b, Vec3::ZERO);
    let handed = between(rest, left.upper, right.upper).dot(at_rest.left()).signum();
    let up = between(film, arm.upper, left.end);
    let played = Facing::new(up, between(film, left.upper, right.upper).cross(up) * handed);
    let stays_up = played.up.dot(at_rest.up) > SAME_WAY;
    let played = if stays_up { Facing::new(at_rest.up, played.forward) } else { played };
    (!stays_up || played.forward.dot(at_rest.forward) < SAME_WAY).then_some(played)
}
