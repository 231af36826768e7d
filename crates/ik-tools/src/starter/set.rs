//! What surrounds the character: the ground and the ball, both made to its measure.

use glam::{Vec3, vec3};

use super::constraints::Rigging;
use super::stance::Stance;
use super::text::{Page, number, triple};
use crate::recognise::TwoBoneLimb;

/// The seconds of walking that the ground has room for.
const WALK: f32 = 20.0;
/// A step's height, as a share of the leg.
const STEP: f32 = 0.25;

pub(super) fn ground(page: &mut Page, rigging: &Rigging, stance: &Stance) {
    let (leg, way) = (stance.leg, stance.speed.unwrap_or(0.0) * WALK);
    let width = 4.0 * (2.0 * leg).max(stance.found.size * stance.found.scale);
    let length = way + width;
    let mut collider = |comment: &str, name: &str, position: Vec3, shape: String| {
        page.comment(comment);
        let (position, collider) = (triple(position), format!("Collider(shape: {shape})"));
        page.line(format!("(name: {name:?}, position: {position}, components: [{collider}]),"));
    };
    if is_hilly(rigging, stance) {
        // A long, low body would ground on the crests that two legs step over.
        let (height, hill) =
            if stance.found.many_legged.is_some() { (0.55, 3.2) } else { (0.8, 2.0) };
        let [width, length, height, hill] = [width, length, height * leg, hill * leg].map(number);
        let shape =
            format!("Terrain(size: ({width}, {length}), height: {height}, hill_size: {hill})");
        let comment = format!("Feet stand on colliders. These hills last for {WALK} seconds.");
        return collider(&comment, "Hills", Vec3::Z * way / 2.0, shape);
    }
    let block = |size: Vec3| format!("Box(size: {})", triple(size));
    let comment = "Feet stand on colliders. A box is centred, so this one's top is at height 0.";
    collider(comment, "Floor", vec3(0.0, -0.1, way / 2.0), block(vec3(width, 0.2, length)));

    let feet = || stance.found.humanoid.iter().flat_map(|body| body.legs()).map(|leg| leg.end);
    let Some(raised) = feet().next().filter(|_| rigging.feet.is_some()) else { return };
    let other = feet().find(|&foot| foot != raised).map_or(0.0, |foot| stance.place(foot).x);
    let (raised, size) = (stance.place(raised), vec3(leg, STEP * leg, 1.2 * leg));
    // Its inner edge runs between the feet.
    let x = (raised.x + other + size.x.copysign(raised.x - other)) / 2.0;
    collider("One foot goes up on this.", "Step", vec3(x, size.y / 2.0, raised.z), block(size));
}

/// Goes on everything that travels, so that they keep together.
pub(super) fn motion(rigging: &Rigging, stance: &Stance) -> Option<String> {
    let follow = if is_hilly(rigging, stance) { ", follow_ground: true" } else { "" };
    Some(format!("Motion(velocity: (0, 0, {}){follow})", number(stance.speed?)))
}

fn is_hilly(rigging: &Rigging, stance: &Stance) -> bool {
    rigging.finds_footing() && stance.speed.is_some()
}

/// From the wrist to the ball, which leaves room for the hand.
pub(super) fn grip(stance: &Stance, arm: &TwoBoneLimb) -> Vec3 {
    vec3(0.0, 0.2, 0.3) * arm.length * stance.found.scale
}

/// Writes nothing if nothing would follow it.
pub(super) fn ball(page: &mut Page, rigging: &Rigging, stance: &Stance) {
    // Within the arm's reach, or else from side to side before the face.
    let (centre, measure, tour) = match (&rigging.arms[..], rigging.head) {
        ([arm, others @ ..], _) => {
            let shoulder = stance.place(arm.upper);
            let middle = others.first().map_or(0.0, |other| stance.place(other.upper).x);
            let mirror = vec3((shoulder.x - middle).signum(), 1.0, 1.0);
            let tour = [vec3(0.1, -0.2, 0.8), vec3(0.55, 0.35, 0.55), vec3(-0.15, 0.25, 0.8)];
            let length = arm.length * stance.found.scale;
            (shoulder + grip(stance, arm), length, tour.map(|stop| stop * mirror))
        }
        ([], Some(head)) => {
            let tour = [vec3(-0.3, 0.05, 0.6), vec3(0.0, 0.3, 0.6), vec3(0.5, 0.05, 0.5)];
            (stance.place(head.bone), stance.leg, tour)
        }
        ([], None) => return,
    };
    let ball = |page: &mut Page| {
        page.line(format!("name: {},", rigging.free_name("Ball")));
        page.nest("components: [", "],", |page| {
            let radius = number(0.11 * measure);
            page.line(format!("Collider(shape: Ball(radius: {radius}), sensor: true),"));
            page.nest("Keyframes(looping: true, keys: [", "]),", |page| {
                for (time, &offset) in tour.iter().chain(&tour[..1]).enumerate() {
                    let position = triple(centre + offset * measure);
                    page.line(format!("(time: {time}, position: {position}),"));
                }
            });
        });
    };
    page.blank();
    page.comment("Any entity can be a target. The sensor only gives this one a shape to draw.");
    page.nest("(", "),", |page| match motion(rigging, stance) {
        Some(motion) => {
            page.line("name: \"Escort\",");
            page.line(format!("components: [{motion}],"));
            page.nest("children: [(", ")],", ball);
        }
        None => ball(page),
    });
}
