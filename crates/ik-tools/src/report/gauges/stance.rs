//! Which feet a clip has planted. It sees only the animation, so no solver can sway it.
//!
//! Height alone cannot tell: a toe swings by within millimetres of the floor. But planted feet all
//! move alike against their character, as the floor does, and a swinging one goes the other way.

use glam::{Affine3A, Vec3};

use super::sole::SolePoint;
use crate::report::frame::Poses;

// Lengths are shares of the leg, so that they suit a character of any size.

/// A point within this height of the clip's floor touches it.
const CONTACT_HEIGHT: f32 = 0.02;
/// A clip whose feet never reach the floor has a floor of its own, up to this high.
const HIGHEST_FLOOR: f32 = 0.1;
/// A planted point keeps to the floor's velocity within this length a second...
const CREEP: f32 = 0.1;
/// ...plus this share of that velocity.
const UNEVENNESS: f32 = 0.2;
/// The seconds over which the floor's velocity is averaged.
const FLOOR_MEMORY: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// With the index of the sole's lowest point.
    Planted(usize),
    /// On the floor and going its way, but not at its speed. The stance goes on.
    Dragged,
    Lifted,
}

pub(super) struct Stance {
    feet: Vec<Foot>,
    /// The least height that the clip has given any sole so far.
    lowest: f32,
    /// Against the character, in its space: the recent average of the flattest foot's.
    floor_velocity: Option<Vec3>,
}

struct Foot {
    leg: f32,
    /// Each point, with its place in the character's space and its height in the last frame.
    sole: Vec<(SolePoint, Option<(Vec3, f32)>)>,
    /// Of its lowest point.
    height: f32,
    /// Of all its points. A toe that scuffs is low, but only a foot that bears weight is low all over.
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

impl Stance {
    /// Takes each foot's sole, and the length of its leg.
    pub fn new<'a>(feet: impl Iterator<Item = (&'a [SolePoint], f32)>) -> Self {
        let foot = |(sole, leg): (&[SolePoint], f32)| {
            let sole = sole.iter().map(|&point| (point, None)).collect();
            Foot { leg, sole, height: 0.0, mean_height: 0.0, contact: None }
        };
        Self { feet: feet.map(foot).collect(), lowest: f32::INFINITY, floor_velocity: None }
    }

    /// Gives each foot's phase, and the height of its lowest point above `root`, the clip's floor.
    pub fn advance(
        &mut self,
        animated: &Poses,
        root: Affine3A,
        dt: f32,
    ) -> impl Iterator<Item = (Phase, f32)> {
        self.feet.iter_mut().for_each(|foot| foot.advance(animated, root, dt));
        self.lowest = self.feet.iter().map(|foot| foot.height).fold(self.lowest, f32::min);
        for foot in &mut self.feet {
            let floor = self.lowest.min(foot.leg * HIGHEST_FLOOR).max(0.0);
            foot.contact = foot.contact.filter(|it| it.height < floor + foot.leg * CONTACT_HEIGHT);
        }
        let flattest = self.feet.iter().min_by(|a, b| a.mean_height.total_cmp(&b.mean_height));
        if let Some(Contact { velocity, .. }) = flattest.and_then(|foot| foot.contact) {
            let known = self.floor_velocity.unwrap_or(velocity);
            self.floor_velocity = Some(known.lerp(velocity, dt / (dt + FLOOR_MEMORY)));
        }
        let floor_velocity = self.floor_velocity.unwrap_or_default();
        self.feet.iter().map(move |foot| (foot.phase(root, floor_velocity), foot.height))
    }
}

impl Foot {
    fn advance(&mut self, animated: &Poses, root: Affine3A, dt: f32) {
        let (into_root, count) = (root.inverse(), self.sole.len() as f32);
        (self.height, self.mean_height, self.contact) = (f32::INFINITY, 0.0, None);
        for (point, (sole, last)) in self.sole.iter_mut().enumerate() {
            let world = sole.at(animated);
            let (place, height) = (into_root.transform_point3(world), world.y - root.translation.y);
            self.height = self.height.min(height);
            self.mean_height += height / count;
            let Some((last_place, last_height)) = last.replace((place, height)) else { continue };
            let (height, velocity) = (height.max(last_height), (place - last_place) / dt);
            if velocity.is_finite() && self.contact.is_none_or(|lowest| height < lowest.height) {
                self.contact = Some(Contact { point, height, velocity });
            }
        }
    }

    fn phase(&self, root: Affine3A, floor_velocity: Vec3) -> Phase {
        let Some(contact) = self.contact else { return Phase::Lifted };
        let [own, floor] =
            [contact.velocity, floor_velocity].map(|it| root.transform_vector3(it).with_y(0.0));
        if own.distance(floor) <= self.leg * CREEP + floor.length() * UNEVENNESS {
            Phase::Planted(contact.point)
        } else if own.dot(floor) > 0.0 {
            Phase::Dragged
        } else {
            Phase::Lifted
        }
    }
}
