//! A walker's joints, and its gizmos.

use super::Walker;
use crate::constraints::any_limb::AnyLimb;
use crate::constraints::{Bind, Field, Footprint, Link, Moment, SetupError, Site, Stage};
use crate::pipeline::{Sketch, Source};
use crate::{FlatGround, Gizmo};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub(super) root: usize,
    pub(super) body: Option<usize>,
    /// Each with its pole.
    pub(super) legs: Vec<(AnyLimb, Source)>,
}

impl Bind for Walker {
    type Layout = Layout;

    fn moment(&self) -> Moment {
        Moment::during(Stage::Walkers)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        let legs = self.legs.iter().flat_map(|leg| {
            [
                (Field::Legs, Link::BoneBelow(&leg.foot)),
                (Field::Root, Link::BoneBelow(&leg.root)),
                (Field::PoleTarget, Link::Target(&leg.pole_target)),
            ]
        });
        [(Field::Body, Link::BoneBelow(&self.body))].into_iter().chain(legs)
    }

    fn layout(&self, site: &Site) -> Result<(Layout, Footprint), SetupError> {
        if self.legs.len() < 2 {
            return Err(SetupError::TooFewLegs);
        }
        let (body, mut legs) = (site.sources[0].joint(), Vec::<(AnyLimb, Source)>::new());
        let carries = |high: usize, low: usize| {
            high == low || site.skeleton.ancestors(low).any(|above| above == high)
        };
        for &[foot, top, pole] in site.sources[1..].as_chunks().0 {
            let foot = foot.joint().ok_or(SetupError::Unnamed(Field::Legs))?;
            let leg = AnyLimb::new(site, Field::Legs, [top.joint(), None], foot)?;
            let is_tangled = legs
                .iter()
                .any(|(other, _)| carries(other.top(), foot) || carries(leg.top(), other.end()));
            let hangs =
                carries(body.unwrap_or(site.joint), leg.top()) && carries(site.joint, leg.top());
            if is_tangled || !hangs || [body, Some(site.joint)].contains(&Some(leg.top())) {
                return Err(SetupError::NotOnALeg { field: Field::Legs, foot: site.name(foot) });
            }
            legs.push((leg, pole));
        }
        let moves =
            body.into_iter().chain(legs.iter().flat_map(|(leg, _)| leg.joints.iter().copied()));
        let poles = Vec::from_iter(legs.iter().map(|&(_, pole)| pole));
        let footprint = Footprint::viewed(site.highest_first(moves), &poles);
        Ok((Layout { root: site.joint, body, legs }, footprint))
    }

    fn fallback_floor(&self) -> Option<FlatGround> {
        Some(FlatGround::at(self.fallback_ground_height))
    }

    fn draw(&self, layout: &Layout, sketch: &mut Sketch) {
        let Some(state) = sketch.state::<Self>() else { return };
        for ((limb, pole), leg) in layout.legs.iter().zip(&state.legs) {
            sketch.chain(&limb.joints);
            sketch.pole(limb.top(), limb.joints[1], *pole, leg.pole.into());
            sketch.reach(limb.end(), leg.ankle().into());
            sketch.draw.point(Gizmo::Ray, leg.plan.ray_origin.into());
            sketch.draw.sphere(Gizmo::Target, leg.plan.predicted.into(), leg.shape.length * 0.04);
        }
    }
}
