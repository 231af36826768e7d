//! The underside of a foot: measured at rest, and posed by the clip.

use std::hash::{Hash, Hasher};

use super::context::Context;
use super::root::LEG_SHARE;
use crate::body;
use crate::constraint::{BadInput, ModelContext, ScalarView};
use crate::constraints::foot_ik::layout::LegLayout;
use crate::math::{Affine, Lanewise, Local, Mat3, Quat, Transform, Vec3};
use crate::pose::ancestors;
use crate::reflect::{Record, record};
use crate::solvers::{LimbMemory, LocalPose};

/// Indices into a sole's points.
pub(super) const HEEL: usize = 0;
pub(super) const BALL: usize = 1;
pub(super) const TIP: usize = 2;

/// With no mesh to measure: the tip's distance as a multiple of the toe joint's, and the heel's as a
/// fraction of the tip's.
const TIP_TO_BALL_RATIO: f32 = 1.45;
const HEEL_FRACTION: f32 = 1.0 / 3.0;
/// A file that was saved in mid-stride shows no ankle height, so it is at most this many leg lengths.
const USUAL_ANKLE_HEIGHT: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::constraints::foot_ik) struct Sole {
    foot: SoleAxes,
    toe: SoleAxes,
    /// The distances from the ankle to the heel, the ball and the tip, in lengths of `foot.front`.
    lengths: [f32; 3],
    /// The body's height, in leg lengths.
    pub(super) stature: f32,
    /// The hinge that a straight knee bends about.
    pub(super) hinge: LimbMemory<f32>,
    /// Whether it was measured on bones that have no rest pose.
    pub(super) is_from_entities: bool,
}

record!(Sole { foot, toe, lengths, stature, hinge, is_from_entities });

/// The floor point under a joint, and the forward and side directions, in the joint's space.
#[derive(Clone, Copy, Debug, Default)]
struct SoleAxes {
    floor: Vec3,
    front: Vec3,
    side: Vec3,
}

record!(SoleAxes { floor, front, side });

/// A foot as it is animated in this frame. Lengths are in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct FootPose {
    /// The axes of the thigh's parent.
    pub space: Mat3,
    pub hip: Vec3,
    pub ankle: Vec3,
    /// The toe joint, or the tip if there is none, and the axes of its parent.
    pub toe: Vec3,
    pub toe_space: Mat3,
    /// The foot's heading along the clip's floor.
    pub front: Vec3,
    /// The heel, the ball and the tip; their heights above the clip's floor; and how far each lies
    /// ahead of the ankle when the foot is flat.
    pub points: [Vec3; 3],
    pub heights: [f32; 3],
    pub offsets: [f32; 3],
    pub leg_length: f32,
}

impl Sole {
    /// From a model's body and its rest pose. `toe` is a node.
    pub fn of_body(model: &dyn ModelContext, sole: &body::Sole, toe: Option<usize>) -> Self {
        let (body, skeleton) = (model.body(), &model.library().skeleton);
        let rest = skeleton.affine_pose(&skeleton.rest_pose());
        let flat = body.to_t_pose[sole.ankle].inverse();
        let mut legs = body.humanoid.iter().flat_map(|body| body.legs());
        let leg = legs.find(|leg| leg.end == sole.ankle);
        let height = match leg.filter(|_| !body.stance.is_neutral) {
            Some(leg) => sole.height.min(USUAL_ANKLE_HEIGHT * leg.length),
            None => sole.height,
        };
        let (axes, toe) = ([flat * Vec3::UP, flat * Vec3::FORWARD], toe.map(|toe| rest[toe]));
        let mut new = Self::new(rest[sole.ankle], toe, axes, height);
        if let Some((tip, heel)) = sole.lengths {
            let ball = if toe.is_some() { new.lengths[BALL] } else { 0.5 * tip };
            new.lengths = [heel, ball, tip.max(ball)];
        }
        new.stature = leg.map_or(new.stature, |leg| new.stature.max(body.height / leg.length));
        new
    }

    /// The body's sole, or else one that stands on the root's floor at rest. `up` is in the root's
    /// space.
    pub(super) fn at_rest(
        leg: &LegLayout,
        root: Option<usize>,
        up: Vec3,
        view: &ScalarView,
    ) -> Self {
        let rest = RestPose(view);
        let front = up.perpendicular_near(Vec3::FORWARD);
        let ankle = rest.transform(root, leg.limb.end());
        let toe = leg.toe.map(|toe| rest.transform(root, toe));
        let mut sole =
            leg.sole.unwrap_or(Self::new(ankle, toe, [up, front], up.dot(ankle.position)));
        if let Some(chain) = &leg.limb.two_bone {
            let limb = chain.measure(&rest);
            let space = chain.parent.map(|parent| rest.transform(root, parent).axes);
            let front = ankle.axes * sole.foot.front;
            let front = space.map_or(front, |space| space.inverse_transform_vector(front));
            let from_bend = LimbMemory::from_bent_limb(&limb).filter(|_| limb.is_clearly_bent());
            sole.hinge = from_bend.unwrap_or_else(|| {
                LimbMemory::toward(&limb, leg.knee_direction().unwrap_or(front))
            });
        }
        let rest = &view.character.authored.rest;
        Self { is_from_entities: rest[leg.limb.end()] == Transform::IDENTITY, ..sole }
    }

    pub(super) fn is_usable(&self) -> bool {
        (self.foot.floor + self.foot.front + self.toe.floor).length_squared().is_finite()
            && self.hinge.element_sum().is_finite()
    }

    /// A flat foot whose ankle is `height` above the floor. It points to its toe if it has one.
    fn new(ankle: Affine, toe: Option<Affine>, [up, front]: [Vec3; 2], height: f32) -> Self {
        let to_toe = toe.map_or(Vec3::ZERO, |toe| toe.position - ankle.position);
        let front = up.perpendicular_toward(to_toe.normalize_or(front), front);
        let axes = |joint: Affine| {
            let height = height + up.dot(joint.position - ankle.position);
            let [floor, front, side] = [up * -height, front, up.cross(front)]
                .map(|direction| joint.axes.inverse_transform_vector(direction));
            SoleAxes { floor, front, side }
        };
        let (ball, tip) = (front.dot(to_toe), front.dot(to_toe) * TIP_TO_BALL_RATIO);
        Self {
            foot: axes(ankle),
            toe: toe.map(axes).unwrap_or_default(),
            lengths: [tip * HEEL_FRACTION, ball, tip],
            stature: LEG_SHARE.recip(),
            ..Self::default()
        }
    }

    /// The foot as it is animated. `space` is the transform of the thigh's parent.
    pub(super) fn posed(
        &self,
        leg: &LegLayout,
        (foot_length, heel_length): (f32, Option<f32>),
        space: Affine,
        &Context { view, level, root, clip_floor, .. }: &Context,
    ) -> Result<FootPose, BadInput> {
        let mut ankle = space.then(&view.local(leg.limb.top()));
        let (hip, mut bend, mut leg_length) = (ankle.position, ankle.position, 0.0);
        for &joint in &leg.limb.joints[1..] {
            ankle = ankle.then(&view.local(joint));
            // A leg that bends only at its knee is measured without its twist bones.
            if leg.limb.two_bone.as_ref().is_none_or(|it| joint == it.mid || joint == it.end) {
                leg_length += (ankle.position - bend).length();
                bend = ankle.position;
            }
        }
        let below = leg.toe.filter(|&toe| view.parent(toe) != Some(leg.limb.end()));
        let toe_space = below.map_or(ankle, |toe| level.transform(view.parent_transform(toe)));
        let toe = leg.toe.map(|toe| toe_space.then(&view.local(toe)));

        let ahead = ankle.axes * self.foot.front;
        let scale = ahead.length();
        let [mut heel, mut ball, mut tip] = self.lengths.map(|length| length * scale);
        if foot_length > 0.0 {
            tip = foot_length * view.length_scale();
            heel = tip * HEEL_FRACTION;
            (ball, tip) = if toe.is_some() { (ball, tip.max(ball)) } else { (0.5 * tip, tip) };
        }
        heel = heel_length.map_or(heel, |heel| heel.max(0.0) * view.length_scale());
        let (under, ahead) = (ankle.transform_point(self.foot.floor), ahead * scale.recip());
        let (at_ball, toe_ahead) = toe.map_or((under + ahead * ball, ahead), |toe| {
            (toe.transform_point(self.toe.floor), (toe.axes * self.toe.front).normalize())
        });
        let points = [under - ahead * heel, at_ball, at_ball + toe_ahead * (tip - ball)];

        // The side axis gives the heading even when the foot points straight down. The sign undoes
        // mirroring.
        let handedness = root.axes.x.cross(root.axes.y).dot(root.axes.z).signum();
        let up = clip_floor.normal;
        let front = (ankle.axes * self.foot.side * handedness).cross(up);
        let size = (points[HEEL] + points[TIP]).length_squared() + front.length_squared();
        BadInput::check_finite(size + leg_length * leg_length)?;
        Ok(FootPose {
            space: space.axes,
            toe_space: toe_space.axes,
            hip,
            ankle: ankle.position,
            toe: toe.map_or(points[TIP], |toe| toe.position),
            front: if front.is_zero() { up.any_perpendicular() } else { front.normalize() },
            points,
            heights: points.map(|point| up.dot(point - root.position)),
            offsets: [-heel, ball, tip],
            leg_length: leg_length.max(1e-6),
        })
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.save(&mut bytes);
        bytes
    }
}

/// Soles are compared by their bits, so that a layout with one can be shared.
impl PartialEq for Sole {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl Eq for Sole {}

impl Hash for Sole {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes().hash(state);
    }
}

impl FootPose {
    /// The height of the lowest sole point above the clip's floor.
    pub fn lift(&self) -> f32 {
        self.heights[HEEL].min(self.heights[BALL]).min(self.heights[TIP])
    }
}

/// The skeleton's rest pose. An entity that is no model's bone has none, and gives its own transform.
struct RestPose<'a>(&'a ScalarView<'a>);

impl LocalPose<f32> for RestPose<'_> {
    fn local(&self, joint: usize) -> Local<f32> {
        let rest = &self.0.character.authored.rest[joint];
        if *rest == Transform::IDENTITY { self.0.authored(joint) } else { Local::from(rest) }
    }
}

impl RestPose<'_> {
    /// A joint's transform in the space of `root`.
    fn transform(&self, root: Option<usize>, joint: usize) -> Affine {
        let upward = [joint].into_iter().chain(ancestors(self.0.parents, joint));
        let identity = Affine { axes: Mat3::from_rotation(Quat::IDENTITY), position: Vec3::ZERO };
        let below_root = upward.take_while(|&joint| Some(joint) != root);
        below_root.fold(identity, |inner, joint| self.local(joint).to_affine().mul_affine(&inner))
    }
}
