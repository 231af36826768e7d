//! Measures the collider penetration, swing and settling time of spring chains.

use glam::Vec3;
use hecs::Entity;
use ik_core::{ConstraintKind, SpringBones, SpringCollider};
use ik_scene::Measure;
use ik_scene::ik_world::BoundConstraint;

use super::{Gauge, Kind, MissingInput, Readings};
use crate::entities::self_and_ancestors;
use crate::report::frame::{FrameContext, Poses, degrees_between};

/// A chain has settled once no bone has left a band of this many degrees...
const SETTLED_BAND: f32 = 1.0;
/// ...for this many seconds.
const SETTLED_FOR: f64 = 0.5;
/// An animated joint disturbs its chain if its acceleration exceeds this, in m/s².
const MIN_DISTURBANCE: f32 = 1.0;

const MEASURES: &[Measure] =
    &[Measure::SpringPenetration, Measure::SpringSwing, Measure::SettlingTime];

pub(super) const SPRING: Kind = Kind {
    measures: MEASURES,
    against_animation: MEASURES,
    weight: |frame, bound| Some(frame.solved.settings::<SpringBones>(bound)?.weight),
    start: |frame, bound| {
        let tip = bound.linked("tip").next()?;
        let below = self_and_ancestors(frame.solved.world, tip)
            .take_while(|&joint| joint != bound.entity());
        let mut joints: Vec<_> = below.chain([bound.entity()]).collect();
        joints.reverse();
        // The tip is among the moved bones only if it has a virtual end.
        let bone = |(index, base): (usize, Entity)| Bone::new(base, joints.get(index + 1).copied());
        let bones = bound.moved_bones().enumerate().map(bone).collect();
        Some(Box::new(Chain { bones, settling: Some(Settling::new(frame.time, bound.entity())) }))
    },
};

struct Chain {
    bones: Vec<Bone>,
    /// `None` while the chain is settled.
    settling: Option<Settling>,
}

struct Bone {
    base: Entity,
    /// The child joint, or `None` for a virtual end.
    end: Option<Entity>,
    /// The animated world position of the bone's end in the last two frames, latest first.
    animated_ends: [Option<Vec3>; 2],
    /// The centre of the bone's settling band: its solved direction minus its animated one, in the
    /// chain's space.
    deflection: Option<Vec3>,
}

/// A period in which the chain has not settled. Times are the scene's, in seconds.
#[derive(Clone, Copy)]
struct Settling {
    disturbed: f64,
    moved: f64,
    last_to_move: Entity,
}

impl Gauge for Chain {
    fn read(
        &mut self,
        frame: &FrameContext,
        bound: BoundConstraint,
        readings: &mut Readings,
    ) -> Result<(), MissingInput> {
        let solved = &frame.solved;
        let animated = frame.animated.as_ref().ok_or(MissingInput)?;
        let spring = solved.settings::<SpringBones>(bound).ok_or(MissingInput)?;
        let scale = bound.character().settings().length_scale;
        // Other constraints may have moved the chain's parent.
        let chain_to_world = solved.parent_transform(bound.entity());
        let world_to_chain = chain_to_world.inverse();
        let animated_to_solved =
            chain_to_world * animated.parent_transform(bound.entity()).inverse();
        let mut is_disturbed = false;
        let mut moving_bone = None;
        for bone in &mut self.bones {
            let end = bone.local_end(animated, spring.tip_length * scale);
            let transform = solved.world_transform(bone.base);
            let animated_transform = animated_to_solved * animated.world_transform(bone.base);
            let solved_dir = transform.transform_vector3(end);
            let animated_dir = animated_transform.transform_vector3(end);
            readings.add(
                Measure::SpringSwing,
                degrees_between(solved_dir, animated_dir),
                bone.base,
            );

            let joint = bone.end.unwrap_or(bone.base);
            let per_joint = spring
                .joints
                .iter()
                .zip(bound.linked("joints"))
                .filter(|&(_, linked)| linked == joint);
            let radius =
                per_joint.last().and_then(|(entry, _)| entry.radius).unwrap_or(spring.radius);
            for depth in depths(solved, bound, transform.transform_point3(end), radius, scale) {
                readings.add(Measure::SpringPenetration, depth, joint);
            }

            let deviation = bone.push_animated_end(animated_transform.transform_point3(end));
            is_disturbed |= deviation > MIN_DISTURBANCE * scale * frame.dt * frame.dt;
            let [solved_dir, animated_dir] = [solved_dir, animated_dir]
                .map(|dir| world_to_chain.transform_vector3(dir).normalize_or_zero());
            moving_bone =
                bone.leaves_band(solved_dir - animated_dir).then_some(bone.base).or(moving_bone);
        }
        self.update_settling(
            frame.time,
            is_disturbed.then_some(bound.entity()),
            moving_bone,
            readings,
        );
        Ok(())
    }
}

impl Chain {
    fn update_settling(
        &mut self,
        now: f64,
        disturbed: Option<Entity>,
        moving_bone: Option<Entity>,
        readings: &mut Readings,
    ) {
        // Wind or a collider may move a settled chain that the animation has not disturbed.
        if let Some(bone) = disturbed.or(moving_bone.filter(|_| self.settling.is_none())) {
            self.settling = Some(Settling::new(now, bone));
        }
        let Some(settling) = &mut self.settling else { return };
        if let Some(bone) = moving_bone {
            settling.moved = now;
            settling.last_to_move = bone;
        }
        let seconds = (settling.moved - settling.disturbed) as f32;
        let bone = settling.last_to_move;
        if now - settling.moved >= SETTLED_FOR {
            readings.add(Measure::SettlingTime, seconds, bone);
            self.settling = None;
        } else if seconds > 0.0 {
            readings.add_provisional(Measure::SettlingTime, seconds, bone);
        }
    }
}

impl Settling {
    fn new(time: f64, bone: Entity) -> Self {
        Self { disturbed: time, moved: time, last_to_move: bone }
    }
}

impl Bone {
    fn new(base: Entity, end: Option<Entity>) -> Self {
        Self { base, end, animated_ends: [None; 2], deflection: None }
    }

    fn local_end(&self, animated: &Poses, tip_length: f32) -> Vec3 {
        let transform = animated.world_transform(self.base);
        let base = animated.position(self.base);
        let offset = match self.end {
            Some(end) => animated.position(end) - base,
            None => {
                let from_parent =
                    base - Vec3::from(animated.parent_transform(self.base).translation);
                let local_up = transform.transform_vector3(Vec3::Y).normalize_or_zero();
                from_parent.normalize_or(local_up) * tip_length
            }
        };
        transform.inverse().transform_vector3(offset)
    }

    /// Records the animated end, and returns its distance from a constant-velocity prediction.
    fn push_animated_end(&mut self, end: Vec3) -> f32 {
        let [last, second_last] = self.animated_ends;
        self.animated_ends = [Some(end), last];
        last.zip(second_last)
            .map_or(0.0, |(last, second_last)| (end - last).distance(last - second_last))
    }

    fn leaves_band(&mut self, deflection: Vec3) -> bool {
        let leaves = self.deflection.get_or_insert(deflection).distance(deflection)
            > SETTLED_BAND.to_radians();
        if leaves {
            self.deflection = Some(deflection);
        }
        leaves
    }
}

/// A joint's penetration depth in each collider that the chain collides with. Negative outside.
fn depths<'a>(
    poses: &'a Poses,
    bound: BoundConstraint<'a>,
    point: Vec3,
    joint_radius: f32,
    scale: f32,
) -> impl Iterator<Item = f32> {
    let collides_with_all =
        poses.settings::<SpringBones>(bound).is_some_and(|spring| spring.colliders.is_none());
    let colliders = bound.character().constraints().filter(move |other| {
        other.kind() == ConstraintKind::SpringCollider
            && (collides_with_all || bound.linked("colliders").any(|named| named == other.entity()))
    });
    colliders.filter_map(move |other| {
        let collider =
            poses.settings::<SpringCollider>(other).filter(|collider| collider.weight > 0.0)?;
        let [head, tail] = [collider.offset, collider.tail.unwrap_or(collider.offset)]
            .map(|end| poses.offset_to_world(other.entity(), end * scale));
        let axis = tail - head;
        let from_head = point - head;
        let along = from_head.dot(axis.normalize_or_zero()).max(0.0).min(axis.length());
        let radius =
            (collider.radius.max(0.0) + joint_radius.max(0.0)) * collider.weight.min(1.0) * scale;
        Some(radius - from_head.distance(axis.normalize_or_zero() * along))
    })
}
