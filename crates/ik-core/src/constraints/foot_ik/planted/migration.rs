//! Converts state of version 1, of simple or of planted feet, to today's planted feet.
//!
//! Each foot keeps its place and its floor, and the hips their height. The next frame locks the feet
//! again where they are.

use super::State;
use super::contact::Contact;
use super::foot::Foot;
use super::hips::Hips;
use super::root::Root;
use crate::constraint::SavedState;
use crate::constraints::common::{Anchor, Damped, LimbState};
use crate::constraints::foot_ik::layout::Layout;
use crate::constraints::foot_ik::simple::Memory;
use crate::math::{Lanewise, ONE_LANE, Quat, Vec3, cells_of};
use crate::query::NoPhysics;
use crate::reflect::{Record, take};

pub(in crate::constraints::foot_ik) fn migrate(
    layout: &Layout,
    saved: SavedState,
) -> Option<SavedState> {
    let state = match saved.memory.len() {
        0 => from_planted(layout, &saved.scalar)?,
        len if len == cells_of::<Memory<f32>>() => from_simple(layout, &saved.memory),
        _ => return None,
    };
    let mut scalar = Vec::new();
    state.save(&mut scalar);
    Some(SavedState { memory: Vec::new(), buffer: Vec::new(), scalar })
}

fn from_simple(layout: &Layout, memory: &[f32]) -> State {
    let (root, offsets) = Memory::<f32>::read(ONE_LANE, memory).offsets();
    let offsets = offsets.iter().take(layout.legs.len());
    let anchor = |point, normal| Anchor::new(point, normal, None, &NoPhysics);
    let foot = |&(height, tilt): &(f32, Quat)| Foot {
        contact: Contact::new(false),
        floor: anchor(root + Vec3::UP * height, Vec3::UP),
        tilt: Damped::at(tilt * Vec3::UP - Vec3::UP),
        ..Foot::default()
    };
    let drop = offsets.clone().fold(0.0f32, |lowest, &(height, _)| lowest.min(height));
    State {
        root: Root::resumed(anchor(root, Vec3::ZERO), Vec3::ZERO),
        hips: Hips { rises: [Damped::at(drop); 2] },
        feet: offsets.map(foot).collect(),
        ..State::default()
    }
}

fn from_planted(layout: &Layout, mut bytes: &[u8]) -> Option<State> {
    let from = &mut bytes;
    skip::<[Vec3; 2]>(from)?;
    let (last_root, velocity): (Anchor, Option<Vec3>) = take(from)?;
    take::<usize>(from).filter(|&count| count == layout.legs.len())?;
    let feet: Vec<_> = layout.legs.iter().map(|_| old_foot(from)).collect::<Option<_>>()?;
    let (drops, _lag): ([[f32; 2]; 2], f32) = take(from)?;
    // The hips were a drop under the mean floor of their feet.
    let rises = [false, true].map(|is_front| {
        let of_end = feet.iter().zip(&layout.legs).filter(|(_, leg)| leg.is_front == is_front);
        let floors = Vec::from_iter(of_end.map(|(foot, _)| foot.height));
        let floor = floors.iter().sum::<f32>() / floors.len().max(1) as f32;
        Damped::at(floor - drops[usize::from(is_front)][1])
    });
    let root = Root::resumed(last_root, velocity.unwrap_or_default());
    from.is_empty().then(|| State { root, hips: Hips { rises }, feet, ..State::default() })
}

fn old_foot(from: &mut &[u8]) -> Option<Foot> {
    // Its sole and its animated pose, which are measured again.
    skip::<(([f32; 9], Option<[f32; 9]>), [Vec3; 2])>(from)?;
    skip::<(([f32; 18], Option<Vec3>), (Quat, Vec3))>(from)?;
    let up: Vec3 = take(from)?;
    skip::<[f32; 23]>(from)?;
    // Its leg, and its guesses at the next step.
    skip::<(LimbState, [f32; 3])>(from)?;
    skip::<((Vec3, [Option<f32>; 2]), (Vec3, (usize, Option<f32>)))>(from)?;
    let bears_weight: bool = take(from)?;
    skip::<(usize, [f32; 17])>(from)?;
    type Path = ([Anchor; 2], ([f32; 11], usize));
    type Swing = (([f32; 2], [bool; 3]), (Option<Anchor>, Option<Path>));
    let swing: Option<Swing> = take(from)?;
    let (shift, yaw): (Vec3, f32) = take(from)?;
    skip::<(Vec3, [bool; 2])>(from)?;
    let (floor, [height, arc_height, clearance]): (Anchor, [f32; 3]) = take(from)?;
    let (pins, _speed): ([Anchor; 3], f32) = take(from)?;
    let (rotation, _offset): (Quat, Vec3) = take(from)?;
    Some(Foot {
        contact: Contact::new(bears_weight),
        floor,
        pins: pins.map(|pin| pin.point - floor.point),
        shift: Damped::at(shift),
        yaw: Damped::at(yaw),
        hover: Damped::at(arc_height + clearance),
        tilt: Damped::at(rotation * up - up),
        is_down: swing.is_none(),
        height,
        ..Foot::default()
    })
}

fn skip<T: Record + Default>(from: &mut &[u8]) -> Option<()> {
    take::<T>(from).map(drop)
}
