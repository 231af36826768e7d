//! Hitboxes follow a walking mannequin. Then they carry it down as a ragdoll, and it gets up again.
//!
//! `cargo run -p ik-examples --bin ragdoll`

use std::error::Error;

use glam::Vec3;
use hecs::{Entity, World};
use ik_physics_rapier::rapier3d::prelude::*;
use ik_physics_rapier::{RapierGround, physics_handles};
use ik_samples::{WALK_SPEED, mannequin};
use ik_world::{
    AnimationPlayer, CharacterSettings, ClipRef, FootIk, GlobalTransform, IkRuntime, LookAt,
    ModelInstance, NoPhysics, SolvedTransform, Transform, spawn_model,
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const DT: f32 = 1.0 / 60.0;
/// The frames at which the hero falls, starts to get up, and stands again.
const FALL: u16 = 80;
const RISE: u16 = 260;
const STAND: u16 = 320;
/// In kg·m². A thin foot has so little of its own that the body's weight twists it through its limits.
const ADDED_INERTIA: f32 = 0.02;

/// How a part hangs on the one above it.
#[derive(Clone, Copy)]
enum Socket {
    /// Turns up to this many degrees about each axis.
    Ball(f32),
    /// Folds about this axis.
    Hinge(Vec3),
}

/// A capsule from a bone to a tip, its radius, and its socket. Parents come first.
const PARTS: [(&str, &str, f32, Socket); 13] = [
    ("Hips", "Spine", 0.12, Socket::Ball(0.0)),
    ("Spine1", "Spine2", 0.13, Socket::Ball(30.0)),
    ("Head", "HeadTop_End", 0.08, Socket::Ball(60.0)),
    ("LeftArm", "LeftForeArm", 0.045, Socket::Ball(100.0)),
    ("LeftForeArm", "LeftHandMiddle1", 0.04, Socket::Hinge(Vec3::NEG_Y)),
    ("RightArm", "RightForeArm", 0.045, Socket::Ball(100.0)),
    ("RightForeArm", "RightHandMiddle1", 0.04, Socket::Hinge(Vec3::Y)),
    ("LeftUpLeg", "LeftLeg", 0.07, Socket::Ball(60.0)),
    ("LeftLeg", "LeftFoot", 0.05, Socket::Hinge(Vec3::X)),
    ("LeftFoot", "LeftToe_End", 0.025, Socket::Ball(35.0)),
    ("RightUpLeg", "RightLeg", 0.07, Socket::Ball(60.0)),
    ("RightLeg", "RightFoot", 0.05, Socket::Hinge(Vec3::X)),
    ("RightFoot", "RightToe_End", 0.025, Socket::Ball(35.0)),
];

fn main() -> Result {
    let mut physics = PhysicsWorld::new();
    // With the default of 4, joints open by centimetres as the body lands.
    physics.integration_parameters.num_solver_iterations = 16;
    let floor = RigidBodyBuilder::fixed().translation(Vec3::NEG_Y);
    physics.insert(floor, ColliderBuilder::cuboid(10.0, 1.0, 10.0));
    let mut hero = Hero::new(Transform::IDENTITY, AnimationPlayer::new().clip("Walk"))?;
    let mut ragdoll = Ragdoll::new(&mut hero, &mut physics)?;

    let (mut ik, mut film) = (IkRuntime::new(), Vec::new());
    for frame in 0..=STAND {
        match frame {
            ..FALL => hero.get::<Transform>(hero.root).translation.z += WALK_SPEED * DT,
            FALL => ragdoll.go_limp(&mut hero, &mut physics),
            RISE => ragdoll.get_up(&mut hero, &mut physics, f32::from(STAND - RISE) * DT),
            _ => {}
        }
        if frame >= RISE {
            let risen = f32::from(frame - RISE) / f32::from(STAND - RISE);
            hero.get::<CharacterSettings>(hero.root).weight = risen;
        }
        // Whichever leads goes first, so that the other is never a frame behind.
        if (FALL..RISE).contains(&frame) {
            physics.step();
            ragdoll.pose_bones(&mut hero, &physics);
            ik.update(&mut hero.world, &RapierGround::new(&physics), DT);
        } else {
            ik.update(&mut hero.world, &RapierGround::new(&physics), DT);
            ragdoll.follow_bones(&hero, &mut physics);
            physics.step();
        }
        ik.diagnostics().for_each(|diagnostic| eprintln!("{diagnostic}"));
        film.push(Still { joints: hero.joints(), gap: ragdoll.gap(&hero, &physics) });
    }
    report(&film, &mut hero)
}

struct Hero {
    world: World,
    root: Entity,
    bones: ModelInstance,
}

impl Hero {
    fn new(place: Transform, player: AnimationPlayer) -> Result<Self> {
        let mut world = World::new();
        let root = world.spawn((place, player, FootIk::new(), CharacterSettings::new()));
        let bones = spawn_model(&mut world, root, &mannequin().into())?;
        for &bone in bones.nodes() {
            world.insert_one(bone, SolvedTransform::default())?;
        }
        let look = LookAt::new().target_position(Vec3::new(4.0, 2.0, 9.0));
        world.insert_one(bones.find("Head").ok_or("no head")?, look)?;
        Ok(Self { world, root, bones })
    }

    fn get<T: hecs::Component>(&mut self, entity: Entity) -> &mut T {
        self.world.query_one_mut::<&mut T>(entity).expect("the hero was spawned with it")
    }

    /// A node's solved place in the world.
    fn pose(&self, node: usize) -> Pose {
        let place = self.world.get::<&GlobalTransform>(self.bones.nodes()[node]);
        let (_, rotation, position) =
            place.expect("nodes have one").0.to_scale_rotation_translation();
        Pose::from_parts(position, rotation)
    }

    fn joints(&self) -> Vec<Vec3> {
        (0..self.bones.nodes().len()).map(|node| self.pose(node).translation).collect()
    }
}

/// A rigid body whose origin and axes are those of a node.
struct Part {
    node: usize,
    body: RigidBodyHandle,
    socket: Socket,
}

struct Ragdoll {
    parts: Vec<Part>,
    /// Empty unless it is limp.
    joints: Vec<ImpulseJointHandle>,
}

impl Ragdoll {
    fn new(hero: &mut Hero, physics: &mut PhysicsWorld) -> Result<Self> {
        let model = hero.bones.model();
        let rest = model.skeleton().model_pose(&[]);
        let mut parts = Vec::new();
        for (bone, tip, radius, socket) in PARTS {
            let (node, tip) = model.find_node(bone).zip(model.find_node(tip)).ok_or(bone)?;
            let tip = (rest[node].inverse() * rest[tip]).translation.into();
            let capsule = ColliderBuilder::capsule_from_endpoints(Vec3::ZERO, tip, radius);
            let inertia = MassProperties::new(Vec3::ZERO, 0.0, Vec3::splat(ADDED_INERTIA));
            let body = RigidBodyBuilder::kinematic_position_based().angular_damping(2.0);
            let body = body.additional_mass_properties(inertia);
            parts.push(Part { node, body: physics.insert(body, capsule.density(1e3)).0, socket });
        }
        // Listed as its own, they are not ground to the hero's feet.
        let own = physics_handles(parts.iter().map(|part| part.body), []);
        hero.world.insert_one(hero.root, own)?;
        Ok(Self { parts, joints: Vec::new() })
    }

    fn body_of(&self, node: usize) -> Option<RigidBodyHandle> {
        self.parts.iter().find(|part| part.node == node).map(|part| part.body)
    }

    fn follow_bones(&self, hero: &Hero, physics: &mut PhysicsWorld) {
        for part in &self.parts {
            physics.bodies[part.body].set_next_kinematic_position(hero.pose(part.node));
        }
    }

    /// Hands the pose over to physics. The bodies keep the speed that following gave them.
    fn go_limp(&mut self, hero: &mut Hero, physics: &mut PhysicsWorld) {
        // The authored pose takes over from the clip and the constraints, just as they left it.
        for (local, solved) in hero.world.query_mut::<(&mut Transform, &SolvedTransform)>() {
            *local = solved.0;
        }
        hero.get::<AnimationPlayer>(hero.root).play(ClipRef::None, 0.0);
        hero.get::<CharacterSettings>(hero.root).weight = 0.0;

        for &Part { node, body, socket } in &self.parts {
            physics.bodies[body].set_body_type(RigidBodyType::Dynamic, true);
            let mut above = hero.bones.model().skeleton().ancestors(node);
            if let Some(parent) = above.find_map(|node| self.body_of(node)) {
                // The bones between two parts freeze as they are, so anchors are found only now.
                let pivot = physics.bodies[body].translation();
                let anchor = physics.bodies[parent].position().inverse_transform_point(pivot);
                self.joints.push(physics.insert_impulse_joint(parent, body, socket.joint(anchor)));
            }
        }
    }

    /// Writes the bodies into the authored pose. Only the hips shift, so no bone can stretch.
    fn pose_bones(&self, hero: &mut Hero, physics: &PhysicsWorld) {
        // The root stays under the hips, so that the hero gets up where it fell.
        let hips = physics.bodies[self.parts[0].body].translation();
        hero.get::<Transform>(hero.root).translation = hips.with_y(0.0);
        hero.get::<Transform>(hero.bones.nodes()[self.parts[0].node]).translation =
            Vec3::Y * hips.y;

        let bones = hero.bones.clone();
        let skeleton = bones.model().skeleton();
        let mut turns = vec![Rotation::IDENTITY; bones.nodes().len()];
        for &node in skeleton.parent_first() {
            let above = skeleton.nodes()[node].parent.map_or(Rotation::IDENTITY, |up| turns[up]);
            let local = hero.get::<Transform>(bones.nodes()[node]);
            if let Some(body) = self.body_of(node) {
                local.rotation = above.inverse() * *physics.bodies[body].rotation();
            }
            turns[node] = above * local.rotation;
        }
    }

    /// Fades from the fallen pose, which is still the authored one, to a clip.
    fn get_up(&mut self, hero: &mut Hero, physics: &mut PhysicsWorld, seconds: f32) {
        hero.get::<AnimationPlayer>(hero.root).play("Idle", seconds);
        for joint in self.joints.drain(..) {
            physics.remove_impulse_joint(joint);
        }
        for part in &self.parts {
            physics.bodies[part.body].set_body_type(RigidBodyType::KinematicPositionBased, true);
        }
    }

    /// The furthest that a body is from its bone.
    fn gap(&self, hero: &Hero, physics: &PhysicsWorld) -> f32 {
        let bodies = self.parts.iter().map(|part| physics.bodies[part.body].translation());
        furthest(bodies, self.parts.iter().map(|part| hero.pose(part.node).translation))
    }
}

impl Socket {
    /// Limits are from the rest pose, in which all of the mannequin's bones have the same axes.
    fn joint(self, anchor: Vec3) -> GenericJoint {
        let mut joint: GenericJoint = match self {
            Self::Hinge(axis) => RevoluteJointBuilder::new(axis).limits([-0.2, 2.3]).into(),
            Self::Ball(degrees) => {
                let range = [-degrees.to_radians(), degrees.to_radians()];
                let axes = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter();
                axes.fold(SphericalJointBuilder::new(), |ball, axis| ball.limits(axis, range))
                    .into()
            }
        };
        *joint.set_local_anchor1(anchor).set_contacts_enabled(false)
    }
}

/// What is measured in each frame.
struct Still {
    joints: Vec<Vec3>,
    gap: f32,
}

fn report(film: &[Still], hero: &mut Hero) -> Result {
    let [fall, rise, stand] = [FALL, RISE, STAND].map(usize::from);
    let gap = |stills: &[Still]| stills.iter().map(|still| still.gap).fold(0.0, f32::max);
    let step = |to: usize| furthest(film[to - 1].joints.clone(), film[to].joints.clone());
    let top = |frame: usize| film[frame].joints.iter().map(|joint| joint.y).fold(0.0, f32::max);
    let animated = gap(&film[..fall]).max(gap(&film[rise..]));
    println!("hitboxes stay within {animated:.4} m of their bones");
    println!("the body falls from {:.2} m tall to {:.2} m", top(fall), top(rise - 1));
    println!("limp, its parts stay within {:.4} m of their bones", gap(&film[fall..rise]));
    println!(
        "joints move up to {:.3} m in its last step, then {:.3} m",
        step(fall - 1),
        step(fall)
    );
    println!(
        "and up to {:.3} m a frame as it gets up",
        (rise..=stand).map(step).fold(0.0, f32::max)
    );

    let player =
        AnimationPlayer::new().clip("Idle").time(hero.get::<AnimationPlayer>(hero.root).time);
    let mut twin = Hero::new(*hero.get::<Transform>(hero.root), player)?;
    IkRuntime::new().update(&mut twin.world, &NoPhysics, 0.0);
    println!("it ends {:.4} m from a twin that never fell", furthest(hero.joints(), twin.joints()));
    Ok(())
}

fn furthest(these: impl IntoIterator<Item = Vec3>, those: impl IntoIterator<Item = Vec3>) -> f32 {
    these.into_iter().zip(those).map(|(this, that)| this.distance(that)).fold(0.0, f32::max)
}
