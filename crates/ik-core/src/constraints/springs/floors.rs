//! Finds the ground under each particle, as a plane.

use glam::Vec3;

use super::layout::Layout;
use crate::constraint::{Fall, LaneStep};
use crate::constraints::common::{Column, FloorRays};
use crate::math::{Lane, Lanewise, ONE_LANE};
use crate::query::{Caster, FlatGround, Ground};
use crate::solvers::{FrameInput, Plane, Simulation};

/// Beyond the body's own speed, a floor lifts a particle by at most this many m/s, so that a tail
/// slides up a stair and is not flung.
const LIFT_SPEED: f32 = 1.0;

/// The hair of a fallen body lies on the ground, whatever its settings say.
#[inline(always)]
pub(super) fn uses_floors<F: Lane, C>(layout: &Layout, step: &LaneStep<F, C>, lane: usize) -> bool {
    layout.has_floors || step.members[lane].character.fall != Fall::None
}

#[inline(always)]
pub(super) fn find_floors<F: Lane, C>(
    layout: &Layout,
    step: &LaneStep<F, C>,
    frame: &FrameInput<F>,
    continues: F::Mask,
    simulation: &mut Simulation<F>,
) {
    let flat = FlatGround::default();
    let ground = if step.ground.is_absent() { &flat } else { step.ground };
    let lift = simulation.root_step().length() + frame.length_scale * (LIFT_SPEED * frame.dt);
    for (root, strand) in layout.strands.iter().enumerate() {
        let (top, mut reach) = (simulation.inputs.get(root).animated.y, lift.splat(0.0));
        for bone in &strand.bones {
            let input = simulation.inputs.get(bone.particle);
            let position = simulation.expected_position(bone.particle, continues);
            reach = reach + input.length;
            simulation.floors.set(bone.particle, Plane::none(lift));
            for lane in F::lanes_in(step.active & step.is_used())
                .filter(|&lane| uses_floors(layout, step, lane))
            {
                let probe = Probe {
                    origin: frame.origin.lane(lane).into(),
                    position: position.lane(lane).into(),
                    top: top.get(lane),
                    reach: reach.get(lane),
                    radius: input.params.radius.get(lane),
                    max_lift: if F::is_set_in(continues, lane) { lift.get(lane) } else { f32::MAX },
                };
                simulation.floors.set_lane(
                    bone.particle,
                    lane,
                    probe.floor(ground, step.caster(lane)),
                );
            }
        }
    }
}

/// One particle of one character. Positions are relative to `origin`.
struct Probe {
    origin: Vec3,
    position: Vec3,
    /// The height of its strand's root, and the strand's length from there to the particle.
    top: f32,
    reach: f32,
    radius: f32,
    max_lift: f32,
}

impl Probe {
    /// Searches all the heights that the particle can have below its root.
    #[inline(never)]
    fn floor(&self, ground: &dyn Ground, caster: &Caster) -> Plane {
        let Self { origin, position, top, reach, radius, max_lift } = *self;
        let column = Column {
            foot: origin + position,
            height: (top - position.y).max(0.0) + radius + max_lift.min(reach),
            depth: position.y - (top - reach) + 2.0 * radius,
        };
        let mut plane = Plane::none(ONE_LANE);
        let rays = FloorRays { ground, caster, up: Vec3::Y, headroom: radius };
        rays.find_floors::<1>(&[column], |_, _, hit| {
            let highest = position.dot(hit.normal) - radius + max_lift;
            let offset = (hit.point - origin).dot(hit.normal).min(highest);
            plane = Plane { normal: hit.normal.into(), offset };
        });
        plane
    }
}
