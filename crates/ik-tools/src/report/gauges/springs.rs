//! Chains that enter colliders, swing wide or will not come to rest.

use glam::Vec3;
use hecs::Entity;
use ik_core::{ConstraintKind, Field, SpringBones, SpringCollider};
use ik_scene::Measure;
use ik_scene::ik_world::BoundConstraint;

use super::{Gauge, Kind, Readings};
use crate::entities::lineage;
use crate::report::frame::{Frame, Poses, degrees_between};

/// A chain has settled once no bone has left a band of this many degrees...
const SETTLED_BAND: f32 = 1.0;
/// ...for this many seconds.
const SETTLED_FOR: f64 = 0.5;
/// An animated joint shakes its chain if it accelerates by more metres per second squared.
const SHAKE: f32 = 1.0;

pub(super) const SPRING: Kind = Kind {
    measures: &[Measure::SpringPenetration, Measure::SpringSwing, Measure::SettlingTime],
    needs_animation: true,
    weight: |frame, of| Some(frame.solved.settings::<SpringBones>(of)?.weight),
    start: |frame, of| {
        let tip = of.linked(Field::Tip).next()?;
        let below = lineage(frame.solved.world, tip).take_while(|&joint| joint != of.entity());
        let mut joints: Vec<_> = below.chain([of.entity()]).collect();
        joints.reverse();
        // The tip is among the moved bones only if it has a virtual end.
        let bone = |(index, base): (usize, Entity)| Bone::new(base, joints.get(index + 1).copied());
        let bones = of.moved_bones().enumerate().map(bone).collect();
        Some(Box::new(Chain { bones, unrest: Some(Unrest::from(frame.time, of.entity())) }))
    },
};

struct Chain {
    bones: Vec<Bone>,
    /// `None` while it is settled.
    unrest: Option<Unrest>,
}

struct Bone {
    base: Entity,
    /// `None` for a virtual end.
    end: Option<Entity>,
    /// Where the animation had its end in the last two frames, the later first.
    driven: [Option<Vec3>; 2],
    /// The middle of its band: its direction less the animated one, in the chain's space.
    lean: Option<Vec3>,
}

#[derive(Clone, Copy)]
struct Unrest {
    shaken: f64,
    moved: f64,
    last_to_move: Entity,
}

impl Gauge for Chain {
    fn read(&mut self, frame: &Frame, of: BoundConstraint, readings: &mut Readings) -> Option<()> {
        let (solved, animated) = (&frame.solved, frame.animated.as_ref()?);
        let (spring, scale) =
            (solved.settings::<SpringBones>(of)?, of.character().settings().length_scale);
        // Other constraints may have moved what the chain hangs on.
        let space = solved.above(of.entity());
        let (into_space, carry) = (space.inverse(), space * animated.above(of.entity()).inverse());
        let (mut is_shaken, mut mover) = (false, None);
        for bone in &mut self.bones {
            let end = bone.end_in_own_space(animated, spring.tip_length * scale);
            let (place, driven) = (solved.at(bone.base), carry * animated.at(bone.base));
            let (now, wanted) = (place.transform_vector3(end), driven.transform_vector3(end));
            readings.add(Measure::SpringSwing, degrees_between(now, wanted), bone.base);

            let joint = bone.end.unwrap_or(bone.base);
            let own = spring.joints.iter().zip(of.linked(Field::Joints)).filter(|it| it.1 == joint);
            let radius = own.last().and_then(|(own, _)| own.radius).unwrap_or(spring.radius);
            for depth in depths(solved, of, place.transform_point3(end), radius, scale) {
                readings.add(Measure::SpringPenetration, depth, joint);
            }

            let jolt = bone.drive(driven.transform_point3(end));
            is_shaken |= jolt > SHAKE * scale * frame.dt * frame.dt;
            let [now, wanted] =
                [now, wanted].map(|it| into_space.transform_vector3(it).normalize_or_zero());
            mover = bone.leaves_band(now - wanted).then_some(bone.base).or(mover);
        }
        self.time_unrest(frame.time, is_shaken.then_some(of.entity()), mover, readings);
        Some(())
    }
}

impl Chain {
    fn time_unrest(
        &mut self,
        now: f64,
        shaken: Option<Entity>,
        mover: Option<Entity>,
        readings: &mut Readings,
    ) {
        // A wind or a collider may stir a settled chain that nothing has shaken.
        if let Some(bone) = shaken.or(mover.filter(|_| self.unrest.is_none())) {
            self.unrest = Some(Unrest::from(now, bone));
        }
        let Some(unrest) = &mut self.unrest else { return };
        if let Some(bone) = mover {
            (unrest.moved, unrest.last_to_move) = (now, bone);
        }
        let (seconds, bone) = ((unrest.moved - unrest.shaken) as f32, unrest.last_to_move);
        if now - unrest.moved >= SETTLED_FOR {
            readings.add(Measure::SettlingTime, seconds, bone);
            self.unrest = None;
        } else if seconds > 0.0 {
            readings.add_so_far(Measure::SettlingTime, seconds, bone);
        }
    }
}

impl Unrest {
    fn from(time: f64, bone: Entity) -> Self {
        Self { shaken: time, moved: time, last_to_move: bone }
    }
}

impl Bone {
    fn new(base: Entity, end: Option<Entity>) -> Self {
        Self { base, end, driven: [None; 2], lean: None }
    }

    fn end_in_own_space(&self, animated: &Poses, tip_length: f32) -> Vec3 {
        let (place, base) = (animated.at(self.base), animated.position(self.base));
        let offset = match self.end {
            Some(end) => animated.position(end) - base,
            None => {
                let onward = base - Vec3::from(animated.above(self.base).translation);
                let own_up = place.transform_vector3(Vec3::Y).normalize_or_zero();
                onward.normalize_or(own_up) * tip_length
            }
        };
        place.inverse().transform_vector3(offset)
    }

    /// Returns how far the animated end is from where its last speed would have taken it.
    fn drive(&mut self, end: Vec3) -> f32 {
        let [last, before] = self.driven;
        self.driven = [Some(end), last];
        last.zip(before).map_or(0.0, |(last, before)| (end - last).distance(last - before))
    }

    fn leaves_band(&mut self, lean: Vec3) -> bool {
        let leaves = self.lean.get_or_insert(lean).distance(lean) > SETTLED_BAND.to_radians();
        if leaves {
            self.lean = Some(lean);
        }
        leaves
    }
}

/// How deep a joint is in each collider that the chain meets; negative outside.
fn depths<'a>(
    poses: &'a Poses,
    of: BoundConstraint<'a>,
    point: Vec3,
    joint_radius: f32,
    scale: f32,
) -> impl Iterator<Item = f32> {
    let meets_all = poses.settings::<SpringBones>(of).is_some_and(|it| it.colliders.is_none());
    let met = of.character().constraints().filter(move |other| {
        other.kind() == ConstraintKind::SpringCollider
            && (meets_all || of.linked(Field::Colliders).any(|named| named == other.entity()))
    });
    met.filter_map(move |other| {
        let collider = poses.settings::<SpringCollider>(other).filter(|it| it.weight > 0.0)?;
        let [head, tail] = [collider.offset, collider.tail.unwrap_or(collider.offset)]
            .map(|end| poses.offset_from(other.entity(), end * scale));
        let (axis, from_head) = (tail - head, point - head);
        let along = from_head.dot(axis.normalize_or_zero()).max(0.0).min(axis.length());
        let radius =
            (collider.radius.max(0.0) + joint_radius.max(0.0)) * collider.weight.min(1.0) * scale;
        Some(radius - from_head.distance(axis.normalize_or_zero() * along))
    })
}
