//! How near limbs, chains and looks come to their targets.

use glam::Vec3;
use ik_core::{ChainIk, Field, LookAt, TwoBoneIk, WeaponRig};
use ik_scene::Measure;
use ik_scene::ik_world::BoundConstraint;

use super::{Gauge, Kind, Readings};
use crate::report::frame::{Frame, degrees_between};

pub(super) const LIMB: Kind = Kind {
    measures: &[Measure::ReachError],
    needs_animation: false,
    weight: |frame, of| Some(frame.solved.settings::<TwoBoneIk>(of)?.weight),
    start: |_, _| Some(Box::new(Limb)),
};

pub(super) const CHAIN: Kind = Kind {
    measures: &[Measure::ReachError],
    needs_animation: false,
    weight: |frame, of| Some(frame.solved.settings::<ChainIk>(of)?.weight),
    start: |_, _| Some(Box::new(Chain)),
};

pub(super) const WEAPON: Kind = Kind {
    measures: &[Measure::ReachError],
    needs_animation: false,
    weight: |frame, of| Some(frame.solved.settings::<WeaponRig>(of)?.weight),
    start: |_, _| Some(Box::new(Hands)),
};

pub(super) const LOOK: Kind = Kind {
    measures: &[Measure::AimError],
    needs_animation: false,
    weight: |frame, of| Some(frame.solved.settings::<LookAt>(of)?.weight),
    start: |_, _| Some(Box::new(Look)),
};

struct Limb;

impl Gauge for Limb {
    fn read(&mut self, frame: &Frame, of: BoundConstraint, readings: &mut Readings) -> Option<()> {
        let limb = frame.solved.settings::<TwoBoneIk>(of)?;
        let miss = miss(frame, of, limb.target_position, limb.target_offset);
        readings.add(Measure::ReachError, miss, of.entity());
        Some(())
    }
}

struct Chain;

impl Gauge for Chain {
    fn read(&mut self, frame: &Frame, of: BoundConstraint, readings: &mut Readings) -> Option<()> {
        let chain = frame.solved.settings::<ChainIk>(of)?;
        let miss = miss(frame, of, chain.target_position, chain.target_offset);
        readings.add(Measure::ReachError, miss, of.entity());
        Some(())
    }
}

struct Hands;

impl Gauge for Hands {
    fn read(&mut self, _: &Frame, of: BoundConstraint, readings: &mut Readings) -> Option<()> {
        readings.add(Measure::ReachError, of.reach()?.miss, of.entity());
        Some(())
    }
}

/// From the end bone to `offset` from its target, or to `position` if it has none.
fn miss(frame: &Frame, of: BoundConstraint, position: Vec3, offset: Vec3) -> f32 {
    let offset = offset * of.character().settings().length_scale;
    let target = of.linked(Field::Target).next();
    let goal = target.map_or(position, |target| frame.solved.offset_from(target, offset));
    frame.solved.position(of.entity()).distance(goal)
}

struct Look;

impl Gauge for Look {
    fn read(&mut self, frame: &Frame, of: BoundConstraint, readings: &mut Readings) -> Option<()> {
        let (poses, bone) = (&frame.solved, of.entity());
        let look = poses.settings::<LookAt>(of)?;
        let target = of.linked(Field::Target).next();
        let goal = target.map_or(look.target_position, |target| poses.position(target));
        let aim = poses.at(bone).transform_vector3(look.aim_axis);
        readings.add(Measure::AimError, degrees_between(aim, goal - poses.position(bone)), bone);
        Some(())
    }
}
