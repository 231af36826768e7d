//! What the rest pose says of a creature, and where that puts each leg in this frame.

use super::bind::Layout;
use super::leg::Leg;
use super::{Walker, WalkerLeg};
use crate::constraint::ScalarView;
use crate::constraints::common::AnyLimb;
use crate::math::{Affine, Lane, Vec3, atan2};
use crate::reflect::record;

/// The share of its length that a leg is stretched to at most, unless it is straighter at rest.
const REACH: f32 = 0.97;

/// The whole creature at rest, in its root's space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Build {
    /// The root's axis that is up.
    up: Vec3,
    /// Along that: the floor, which is the root's origin unless the feet are lower, and the body.
    floor: f32,
    body: f32,
    /// The middle of the feet.
    middle: Vec3,
}

record!(Build { up, floor, body, middle });

/// One leg at rest, in the root's space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct LegBuild {
    hip: Vec3,
    foot: Vec3,
    length: f32,
    /// Where it bows to, in the space of its first bone's parent.
    pub bow: Vec3,
    /// Its place among the legs, counted round the body.
    pub rank: u32,
}

record!(LegBuild { hip, foot, length, bow, rank } where |it| it.rank < u32::MAX);

/// The creature's floor in this frame: the plane that its root stands on.
pub(super) struct Stand {
    pub root: Affine,
    /// On the floor, under the middle of the feet.
    pub middle: Vec3,
    /// The floor's rise for each level metre.
    slope: Vec3,
    /// Metres that the body is asked to ride above its place at rest.
    pub raise: f32,
}

/// One leg in this frame, under a body that is neither lifted nor tilted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct LegShape {
    pub hip: Vec3,
    /// On the floor, under the foot's neutral place.
    pub neutral: Vec3,
    /// From the sole up to the foot's joint.
    pub ankle: f32,
    pub length: f32,
    /// The farthest that it puts its foot from its hip.
    pub reach: f32,
}

record!(LegShape { hip, neutral, ankle, length, reach });

impl Build {
    pub fn measure(layout: &Layout, legs: &mut [Leg], root: &Affine, view: &ScalarView) -> Self {
        let in_root = |joint: usize| view.rest_transform(Some(layout.root), joint);
        for (leg, (limb, _)) in legs.iter_mut().zip(&layout.legs) {
            leg.build =
                LegBuild::measure(limb, view.parent(limb.top()).unwrap_or(layout.root), in_root);
        }
        // The nearest axis, so that a creature which starts on a slope is measured as on the flat.
        let up = root.axes.inverse_transform_vector(Vec3::UP).nearest_axis();
        let feet = || legs.iter().map(|leg| leg.build.foot);
        let middle =
            feet().fold(Vec3::default(), |sum, foot| sum + foot) * (legs.len() as f32).recip();
        let floor = feet().map(|foot| foot.dot(up)).fold(0.0, f32::min);

        let front = up.any_perpendicular();
        let bearing = |foot: Vec3| {
            let (aside, ahead) = ((foot - middle).dot(up.cross(front)), (foot - middle).dot(front));
            atan2(aside.abs(), ahead) * aside.sign()
        };
        for index in 0..legs.len() {
            let place = |index: usize| (bearing(legs[index].build.foot), index);
            legs[index].build.rank =
                (0..legs.len()).filter(|&other| place(other) < place(index)).count() as u32;
        }
        Self {
            up,
            floor,
            body: layout.body.map_or(0.0, |body| in_root(body).position.dot(up)),
            middle,
        }
    }

    pub fn stand(&self, root: Affine, body_height: Option<f32>) -> Stand {
        let up = root.axes * self.up;
        // On its side or its back it has no floor to speak of.
        let slope =
            if up.normalize().y > 0.3 { up.horizontal() * -up.y.recip() } else { Vec3::default() };
        let raise =
            body_height.map_or(0.0, |height| height - (self.body - self.floor) * up.length());
        Stand { root, middle: root.transform_point(self.on_floor(self.middle)), slope, raise }
    }

    fn on_floor(&self, point: Vec3) -> Vec3 {
        point + self.up * (self.floor - point.dot(self.up))
    }

    pub fn shape(
        &self,
        leg: &LegBuild,
        stand: &Stand,
        walker: &Walker,
        own: &WalkerLeg,
    ) -> LegShape {
        let spread = leg.foot
            + (self.on_floor(leg.foot) - self.on_floor(self.middle)) * (walker.spread - 1.0);
        let (foot, scale) = (own.neutral.map_or(spread, Vec3::from), stand.root.axes.max_scale());
        LegShape {
            hip: stand.root.transform_point(leg.hip),
            neutral: stand.root.transform_point(self.on_floor(foot)),
            ankle: (foot.dot(self.up) - self.floor) * (stand.root.axes * self.up).length(),
            length: (leg.length * scale).max(1e-6),
            reach: (leg.length * REACH).max((leg.foot - leg.hip).length()) * scale,
        }
    }
}

impl LegBuild {
    fn measure(limb: &AnyLimb, above: usize, in_root: impl Fn(usize) -> Affine) -> Self {
        let (top, foot) = (in_root(limb.top()), in_root(limb.end()).position);
        let places = || limb.joints.iter().map(|&joint| in_root(joint).position);
        let length =
            places().zip(places().skip(1)).map(|(above, below)| (below - above).length()).sum();
        let line = (foot - top.position).normalize_or(Vec3::UP);
        let bow = places()
            .fold(Vec3::default(), |sum, place| sum + line.cross(place - top.position).cross(line));
        Self {
            hip: top.position,
            foot,
            length,
            bow: in_root(above).axes.inverse_transform_vector(bow),
            rank: 0,
        }
    }
}

impl Stand {
    pub fn normal(&self) -> Vec3 {
        (Vec3::UP - self.slope).normalize()
    }

    /// The floor's height there.
    pub fn floor_at(&self, point: Vec3) -> f32 {
        self.middle.y + self.slope.dot(point - self.middle)
    }
}

impl LegShape {
    /// How far the body may sink to let this leg reach.
    pub fn give(&self) -> f32 {
        (self.length * 0.1).min((self.hip.y - self.neutral.y) * 0.25).max(0.0)
    }

    /// How far the foot can go from neutral both ways along a level direction, with the hip `raised`,
    /// on ground that rises by `slope` that way.
    pub fn room(&self, way: Vec3, slope: f32, raised: f32) -> f32 {
        let rest = self.neutral + Vec3::UP * (self.ankle - raised) - self.hip;
        // The roots of |rest + t·path| = reach lie this far from their middle.
        let path = way.with_y(slope);
        let middle = rest.dot(path) / path.length_squared().max(1.0);
        let spare =
            (self.reach * self.reach - rest.length_squared()) / path.length_squared().max(1.0);
        (middle * middle + spare).max(0.0).sqrt() - middle.abs()
    }
}
