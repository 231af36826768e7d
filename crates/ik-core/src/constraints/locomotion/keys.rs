//! A clip's poses and the places of its feet at even steps of a loop, before they become a table.

use super::figure::Figure;
use crate::animation::{Clip, Gait};
use crate::math::{Local, Transform, Vec3};
use crate::skeleton::Skeleton;

/// Keys for each second of a clip.
pub(super) const KEY_RATE: f32 = 60.0;
/// A leg may straighten by this share of what its clip leaves. A straighter knee would snap.
const SLACK_SHARE: f32 = 0.5;

/// A clip at one time. Positions are in body space.
#[derive(Clone)]
pub(super) struct Key {
    pub pose: Vec<Transform>,
    pub hips: Vec3,
    pub feet: Vec<FootKey>,
    /// How far the hips sink for each added length of the stride.
    pub sag: f32,
}

#[derive(Clone, Copy)]
pub(super) struct FootKey {
    /// The ankle's position, without the part that keeps pace with the ground.
    pub position: Vec3,
    /// That part, in lengths of the stance: from 0.5 at touchdown to -0.5 at lift-off.
    pub progress: f32,
    /// The height of its toe, or else of its ankle.
    pub toe_height: f32,
    /// The top of its leg.
    pub hip: Vec3,
    /// The farthest that the ankle may be from there.
    pub reach: f32,
    /// 1 on the ground, and 0 in mid-swing.
    pub contact: f32,
    /// From the ankle to a loose foot.
    pub to_loose_end: Vec3,
}

/// At least two keys: the first at the clip's start, and the last at the end of its loop.
pub(super) fn sample(clip: &Clip, skeleton: &Skeleton, figure: &Figure) -> Vec<Key> {
    let steps = ((clip.loop_length() * KEY_RATE).round() as usize).max(1);
    let key = |step: usize| {
        let mut pose = skeleton.rest_pose();
        clip.sample_in_place(
            clip.start() + clip.loop_length() * (step as f32 / steps as f32),
            &mut pose,
        );
        let model = skeleton.affine_pose(&pose);
        let at = |node: usize| figure.to_body * model[node].position;
        let feet = figure.legs.iter().map(|leg| {
            let extension = (at(leg.end) - at(leg.upper)).length();
            FootKey {
                position: at(leg.end),
                progress: 0.0,
                toe_height: at(leg.toe.unwrap_or(leg.end)).y,
                hip: at(leg.upper),
                reach: extension + (leg.length(&model) - extension) * SLACK_SHARE,
                contact: 1.0,
                to_loose_end: leg.loose_end.map_or(Vec3::ZERO, |loose| at(loose) - at(leg.end)),
            }
        });
        Key { hips: figure.hips.map_or(Vec3::ZERO, at), feet: feet.collect(), pose, sag: 0.0 }
    };
    (0..=steps).map(key).collect()
}

/// Keys to stand in, for a set with no clip for that: each leg in the middle of its stance, under
/// the mean of the body at those times.
pub(super) fn standing(
    keys: &[Key],
    gait: &Gait,
    skeleton: &Skeleton,
    figure: &Figure,
) -> Vec<Key> {
    let in_stance = |leg: usize| {
        let middle = gait.contacts.get(leg).map_or(0.0, |contact| contact.middle);
        &keys[(middle / gait.cycles as f32 * (keys.len() - 1) as f32) as usize]
    };
    let mut stands = in_stance(0).clone();
    for (leg, bones) in figure.legs.iter().enumerate().skip(1) {
        stands.feet[leg] = in_stance(leg).feet[leg];
        for (node, (local, other)) in stands.pose.iter_mut().zip(&in_stance(leg).pose).enumerate() {
            if bones.contains(node, skeleton) {
                *local = *other;
            } else if !figure.legs.iter().any(|leg| leg.contains(node, skeleton)) {
                *local =
                    Local::from(&*local).blend(other.into(), ((leg + 1) as f32).recip()).into();
            }
        }
    }
    vec![stands; 2]
}

impl Key {
    /// Fits a key in the air to a controller that lifts the body, and marks its feet as off the
    /// ground. The hips go no higher than when it `stands`, unless its feet would hang lower.
    pub fn fit_to_controller(&mut self, stands: &Self, skeleton: &Skeleton, figure: &Figure) {
        let Some(hips) = figure.hips else { return };
        let depths = self.feet.iter().zip(&stands.feet).map(|(foot, standing)| {
            (standing.position.y - foot.position.y).max(standing.toe_height - foot.toe_height)
        });
        let rise = Vec3::UP * depths.fold((stands.hips.y - self.hips.y).min(0.0), f32::max);
        let mut shift = figure.to_body.inverse() * rise;
        if let Some(parent) = skeleton.nodes()[hips].parent {
            shift = skeleton.affine_pose(&self.pose)[parent].axes.inverse_transform_vector(shift);
        }
        self.pose[hips].translation += glam::Vec3::from(shift);
        for foot in &mut self.feet {
            (foot.position, foot.contact) = (foot.position + rise, 0.0);
        }
    }
}
