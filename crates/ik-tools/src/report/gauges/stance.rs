//! Detects which feet a clip has planted. It reads only the animation, so solvers cannot affect it.
//!
//! Height alone is not enough, because a swinging toe passes within millimetres of the floor. But
//! relative to the character, all planted feet move with the floor, and a swinging foot moves in
//! the opposite direction.

use glam::{Affine3A, Vec3};

use super::sole::SolePoint;
use crate::report::frame::Poses;

// Lengths are fractions of the leg's length, so that they suit a character of any size.

/// A point within this height of the clip's floor touches it.
const CONTACT_HEIGHT: f32 = 0.02;
/// If a clip's feet never reach the floor, their lowest height is used as the floor, up to this.
const MAX_FLOOR_HEIGHT: f32 = 0.1;
/// A planted point's velocity differs from the floor's by at most this length per second...
const SPEED_TOLERANCE: f32 = 0.1;
/// ...plus this fraction of the floor's speed.
const RELATIVE_SPEED_TOLERANCE: f32 = 0.2;
/// The time over which the floor's velocity is averaged, in seconds.
const FLOOR_SMOOTHING_TIME: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// In stance. Holds the index of the sole's lowest point.
    Planted(usize),
    /// On the floor and moving in the floor's direction, but not at its speed. The stance
    /// continues.
    Dragged,
    Lifted,
}

pub(super) struct StanceDetector {
    feet: Vec<Foot>,
    /// The minimum height of any sole in the clip so far.
    lowest: f32,
    /// The floor's velocity in the character's space: a moving average of the flattest foot's.
    floor_velocity: Option<Vec3>,
}

struct Foot {
    leg_length: f32,
    /// Each point, with its position in the character's space and its height in the previous frame.
    sole: Vec<(SolePoint, Option<(Vec3, f32)>)>,
    /// The height of the sole's lowest point.
    height: f32,
    /// The mean height of the sole's points. A scuffing toe is low, but only a foot that bears
    /// weight is low all over.
    mean_height: f32,
    contact: Option<Contact>,
}

/// The point of a sole that has stayed lowest through the last frame.
#[derive(Clone, Copy)]
struct Contact {
    point: usize,
    height: f32,
    /// In the character's space.
    velocity: Vec3,
}

impl StanceDetector {
    /// Takes each foot's sole, and the length of its leg.
    pub fn new<'a>(feet: impl Iterator<Item = (&'a [SolePoint], f32)>) -> Self {
        let foot = |(sole, leg_length): (&[SolePoint], f32)| {
            let sole = sole.iter().map(|&point| (point, None)).collect();
            Foot { leg_length, sole, height: 0.0, mean_height: 0.0, contact: None }
        };
        Self { feet: feet.map(foot).collect(), lowest: f32::INFINITY, floor_velocity: None }
    }

    /// Returns each foot's phase, and the height of its lowest point above `root`, the clip's
    /// floor.
    pub fn advance(
        &mut self,
        animated: &Poses,
        root: Affine3A,
        dt: f32,
    ) -> impl Iterator<Item = (Phase, f32)> {
        self.feet.iter_mut().for_each(|foot| foot.advance(animated, root, dt));
        self.lowest = self.feet.iter().map(|foot| foot.height).fold(self.lowest, f32::min);
        for foot in &mut self.feet {
            let floor = self.lowest.min(foot.leg_length * MAX_FLOOR_HEIGHT).max(0.0);
            foot.contact = foot
                .contact
                .filter(|contact| contact.height < floor + foot.leg_length * CONTACT_HEIGHT);
        }
        let flattest = self.feet.iter().min_by(|a, b| a.mean_height.total_cmp(&b.mean_height));
        if let Some(Contact { velocity, .. }) = flattest.and_then(|foot| foot.contact) {
            let average = self.floor_velocity.unwrap_or(velocity);
            self.floor_velocity = Some(average.lerp(velocity, dt / (dt + FLOOR_SMOOTHING_TIME)));
        }
        let floor_velocity = self.floor_velocity.unwrap_or_default();
        self.feet.iter().map(move |foot| (foot.phase(root, floor_velocity), foot.height))
    }
}

impl Foot {
    fn advance(&mut self, animated: &Poses, root: Affine3A, dt: f32) {
        let world_to_root = root.inverse();
        let count = self.sole.len() as f32;
        self.height = f32::INFINITY;
        self.mean_height = 0.0;
        self.contact = None;
        for (point, (sole, last)) in self.sole.iter_mut().enumerate() {
            let world = sole.position(animated);
            let position = world_to_root.transform_point3(world);
            let height = world.y - root.translation.y;
            self.height = self.height.min(height);
            self.mean_height += height / count;
            let previous = *last;
            *last = Some((position, height));
            let Some((last_position, last_height)) = previous else {
                continue;
            };
            let height = height.max(last_height);
            let velocity = (position - last_position) / dt;
            if velocity.is_finite() && self.contact.is_none_or(|lowest| height < lowest.height) {
                self.contact = Some(Contact { point, height, velocity });
            }
        }
    }

    fn phase(&self, root: Affine3A, floor_velocity: Vec3) -> Phase {
        let Some(contact) = self.contact else { return Phase::Lifted };
        let [foot, floor] = [contact.velocity, floor_velocity]
            .map(|velocity| root.transform_vector3(velocity).with_y(0.0));
        if foot.distance(floor)
            <= self.leg_length * SPEED_TOLERANCE + floor.length() * RELATIVE_SPEED_TOLERANCE
        {
            Phase::Planted(contact.point)
        } else if foot.dot(floor) > 0.0 {
            Phase::Dragged
        } else {
            Phase::Lifted
        }
    }
}
