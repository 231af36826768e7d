//! Measures how close limbs, chains and look-ats come to their targets.

use glam::Vec3;
use ik_core::{ChainIk, LookAt, TwoBoneIk, WeaponRig};
use ik_scene::Measure;
use ik_scene::ik_world::BoundConstraint;

use super::{Gauge, Kind, MissingInput, Readings};
use crate::report::frame::{FrameContext, degrees_between};

pub(super) const LIMB: Kind = Kind {
    measures: &[Measure::ReachError],
    needs_animation: false,
    weight: |frame, bound| Some(frame.solved.settings::<TwoBoneIk>(bound)?.weight),
    start: |_, _| Some(Box::new(Limb)),
};

pub(super) const CHAIN: Kind = Kind {
    measures: &[Measure::ReachError],
    needs_animation: false,
    weight: |frame, bound| Some(frame.solved.settings::<ChainIk>(bound)?.weight),
    start: |_, _| Some(Box::new(Chain)),
};

pub(super) const WEAPON: Kind = Kind {
    measures: &[Measure::ReachError],
    needs_animation: false,
    weight: |frame, bound| Some(frame.solved.settings::<WeaponRig>(bound)?.weight),
    start: |_, _| Some(Box::new(Hands)),
};

pub(super) const LOOK: Kind = Kind {
    measures: &[Measure::AimError],
    needs_animation: false,
    weight: |frame, bound| Some(frame.solved.settings::<LookAt>(bound)?.weight),
    start: |_, _| Some(Box::new(Look)),
};

struct Limb;

impl Gauge for Limb {
    fn read(
        &mut self,
        frame: &FrameContext,
        bound: BoundConstraint,
        readings: &mut Readings,
    ) -> Result<(), MissingInput> {
        let limb = frame.solved.settings::<TwoBoneIk>(bound).ok_or(MissingInput)?;
        let miss = miss(frame, bound, limb.target_position, limb.target_offset);
        readings.add(Measure::ReachError, miss, bound.entity());
        Ok(())
    }
}

struct Chain;

impl Gauge for Chain {
    fn read(
        &mut self,
        frame: &FrameContext,
        bound: BoundConstraint,
        readings: &mut Readings,
    ) -> Result<(), MissingInput> {
        let chain = frame.solved.settings::<ChainIk>(bound).ok_or(MissingInput)?;
        let miss = miss(frame, bound, chain.target_position, chain.target_offset);
        readings.add(Measure::ReachError, miss, bound.entity());
        Ok(())
    }
}

struct Hands;

impl Gauge for Hands {
    fn read(
        &mut self,
        _: &FrameContext,
        bound: BoundConstraint,
        readings: &mut Readings,
    ) -> Result<(), MissingInput> {
        readings.add(Measure::ReachError, bound.reach().ok_or(MissingInput)?.miss, bound.entity());
        Ok(())
    }
}

/// The distance from the end bone to its goal: the target plus `offset`, or `position` if there is
/// no target.
fn miss(frame: &FrameContext, bound: BoundConstraint, position: Vec3, offset: Vec3) -> f32 {
    let offset = offset * bound.character().settings().length_scale;
    let target = bound.linked("target").next();
    let goal = target.map_or(position, |target| frame.solved.offset_to_world(target, offset));
    frame.solved.position(bound.entity()).distance(goal)
}

struct Look;

impl Gauge for Look {
    fn read(
        &mut self,
        frame: &FrameContext,
        bound: BoundConstraint,
        readings: &mut Readings,
    ) -> Result<(), MissingInput> {
        let poses = &frame.solved;
        let bone = bound.entity();
        let look = poses.settings::<LookAt>(bound).ok_or(MissingInput)?;
        let target = bound.linked("target").next();
        let goal = target.map_or(look.target_position, |target| poses.position(target));
        let aim = poses.world_transform(bone).transform_vector3(look.aim_axis);
        readings.add(Measure::AimError, degrees_between(aim, goal - poses.position(bone)), bone);
        Ok(())
    }
}
