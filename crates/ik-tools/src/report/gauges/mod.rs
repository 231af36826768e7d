//! What is measured of each kind of constraint. A new kind is a file here, and a line in [`of`].

mod feet;
mod footing;
mod joints;
mod sole;
mod springs;
mod stance;
mod targets;
mod walker;

use hecs::Entity;
use ik_core::ConstraintKind;
use ik_scene::Measure;
use ik_scene::ik_world::BoundConstraint;
pub(super) use joints::Joints;

use super::frame::Frame;

pub(super) fn of(kind: ConstraintKind) -> Option<&'static Kind> {
    match kind {
        ConstraintKind::TwoBoneIk => Some(&targets::LIMB),
        ConstraintKind::ChainIk => Some(&targets::CHAIN),
        ConstraintKind::WeaponRig => Some(&targets::WEAPON),
        ConstraintKind::LookAt => Some(&targets::LOOK),
        ConstraintKind::FootIk => Some(&feet::FEET),
        ConstraintKind::Walker => Some(&walker::WALKER),
        ConstraintKind::SpringBones => Some(&springs::SPRING),
        _ => None,
    }
}

/// How one kind of constraint is measured.
pub(super) struct Kind {
    pub measures: &'static [Measure],
    /// Whether its gauge reads [`Frame::animated`], which costs a second run of the scene.
    pub needs_animation: bool,
    pub weight: fn(&Frame, BoundConstraint) -> Option<f32>,
    pub start: fn(&Frame, BoundConstraint) -> Option<Box<dyn Gauge>>,
}

/// Measures one constraint of one character, for as long as it stays active on the same bones.
pub(super) trait Gauge {
    /// `None` if something that it needs is gone.
    fn read(&mut self, frame: &Frame, of: BoundConstraint, readings: &mut Readings) -> Option<()>;
}

/// The worst of each measure, for one character or constraint in one frame.
#[derive(Default)]
pub(super) struct Readings(Vec<Reading>);

pub(super) struct Reading {
    pub measure: Measure,
    pub value: f32,
    pub bone: Entity,
    /// False for a time that is still running. It can be the worst, but it is no sample.
    pub is_final: bool,
}

impl Readings {
    /// Less than 0 counts as 0, and NaN as infinity, which no limit lets by.
    pub fn add(&mut self, measure: Measure, value: f32, bone: Entity) {
        self.keep(Reading { measure, value, bone, is_final: true });
    }

    pub fn add_so_far(&mut self, measure: Measure, value: f32, bone: Entity) {
        self.keep(Reading { measure, value, bone, is_final: false });
    }

    fn keep(&mut self, mut new: Reading) {
        new.value = if new.value.is_nan() { f32::INFINITY } else { new.value.max(0.0).abs() };
        match self.0.iter_mut().find(|known| known.measure == new.measure) {
            Some(known) if new.value > known.value => *known = new,
            Some(_) => {}
            None => self.0.push(new),
        }
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Reading> {
        self.0.drain(..)
    }
}
