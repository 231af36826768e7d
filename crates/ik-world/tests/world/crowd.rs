//! A crowd that uses every part of a frame.

use ik_core::{Cast, Caster, ColliderId, Hit};
use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::{Entity, World};
use ik_world::*;

/// Steps and slopes, for casts that go straight down.
struct Hills;

impl Ground for Hills {
    fn cast(&self, _: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        for (Cast { origin, .. }, hit) in casts.iter().zip(hits) {
            let slope = 0.3 * origin.x.sin();
            let height = slope * origin.z.rem_euclid(1.0);
            let normal = vec3(0.0, 1.0, -slope).normalize();
            *hit = Some(Hit::new(origin.y - height, origin.with_y(height), normal));
        }
    }
}

/// Moves its joint up and down with the elapsed time.
struct Bob;

impl PoseStep for Bob {
    fn solve(&self, pose: &mut PoseView) {
        pose.state()[0] += pose.dt();
        let height = pose.state()[0] % 0.03;
        pose.shift(pose.joint(), Vec3::Y * height);
    }

    fn state_len(&self) -> usize {
        1
    }
}

pub struct Crowd {
    pub world: World,
    pub ik: IkRuntime,
    pub people: Vec<Entity>,
    ball: Entity,
}

impl Crowd {
    /// Enough for several threads in each wave, and not a multiple of the batch size.
    const SIZE: usize = 91;

    pub fn new() -> Self {
        Self::in_world(World::new())
    }

    /// Spawns the crowd in `world`. The motion is the same if that has held a multiple of eight
    /// entities.
    pub fn in_world(mut world: World) -> Self {
        let model = ik_samples::mannequin().into();
        let ball = world.spawn((Name::from("Ball"), Transform::IDENTITY));
        let people: Vec<_> = (0..Self::SIZE).map(|_| world.spawn(())).collect();
        let level = world.spawn((Transform::IDENTITY, CharacterSettings::new(), Lod::new()));
        for (index, &root) in people.iter().enumerate() {
            if index % 2 == 0 {
                world.insert_one(root, Parent(level)).unwrap();
            }
            let bones = spawn_model(&mut world, root, &model).unwrap();
            let bone = |name| bones.find(name).unwrap();
            let scale = if index % 13 == 0 { vec3(1.0, 1.2, 0.9) } else { Vec3::ONE };
            let transform = Transform::at(Vec3::X * index as f32).with_scale(scale);
            let clip = ["Idle", "Walk", "Run"][index % 3];
            let player = AnimationPlayer::new().clip(clip).time(0.01 * index as f32);
            let layers = [
                AnimationLayer::new().clip("run").mask(["Spine1"]),
                AnimationLayer::new().clip("Idle").blend(LayerBlend::Additive),
            ];
            let player = player.layers(&layers[..index % 5 / 2]);
            let physics = PhysicsHandles::new([], [ColliderId(index as u64)]);
            let planted =
                FootIk::new().lock(true).left_toe("LeftToeBase").right_toe("RightToeBase");
            let feet = if index % 4 == 1 { planted } else { FootIk::new().mode(FootMode::Simple) };
            world
                .insert(root, (transform, player, feet, physics, SkinMatrices::default()))
                .unwrap();

            // The first half watch each other in pairs, and the rest watch those.
            let watched = people[if index < 46 { index ^ 1 } else { index - 46 }];
            let look = LookAt::new().target(watched.bone("Head")).turn_speed(90.0);
            world.insert(bone("Head"), (look, SolvedTransform::default())).unwrap();
            world.insert_one(bone("LeftHand"), TwoBoneIk::new().target("Ball")).unwrap();
            let hat = Transform::at(Vec3::Y * 0.2);
            world.spawn((hat, GlobalTransform::default(), Parent(bone("Head"))));

            let stiff = SpringJoint::new().bone("RightHand").stiffness(400.0);
            let arm = SpringBones::new().colliders(vec!["Hips".into()]).joints(vec![stiff]);
            world.insert_one(bone("RightArm"), arm).unwrap();
            world.insert_one(bone("Hips"), SpringCollider::new().radius(0.22)).unwrap();
            world.insert_one(bone("Neck"), RotationLimit::new().swing_limit(2.0)).unwrap();
            let roll = NodeConstraint::new().source("LeftHand").mode(NodeMode::Roll).amount(0.5);
            world.insert_one(bone("LeftHandIndex4"), roll).unwrap();
            let copies = (
                CopyRotation::new().source("Hips").x(false),
                CopyPosition::new().source("Neck").y(false),
            );
            world.insert(bone("HeadTop_End"), copies).unwrap();
            world
                .insert_one(bone("Spine"), CustomStep::after(Stage::Feet, Bob).bone("Spine1"))
                .unwrap();
            world.insert_one(root, CharacterSettings::new().spring_weight(0.9)).unwrap();
            if index >= 46 && index % 7 == 0 {
                world.insert_one(root, Lod::new().every(3).phase(index as u32)).unwrap();
            }
            if index % 3 == 1 {
                let locomotion =
                    Locomotion::new().clips(["Idle", "Walk", "Run"]).phase(0.1 * index as f32);
                world
                    .insert_one(root, locomotion.fall("Fall").grounded(Some(index % 11 > 0)))
                    .unwrap();
                world.get::<&mut AnimationPlayer>(root).unwrap().clip = ClipRef::None;
            }
            if index % 9 == 4 {
                let finger = weapon::Weapon::new().bone("").grip("").muzzle("RightHandIndex4");
                let mut rig = WeaponRig::new().weapons([finger.sights(["RightHandIndex1".into()])]);
                (rig.bones.camera, rig.input.fire, rig.input.aim) =
                    ("HeadTop_End".into(), true, true);
                world.insert_one(root, rig).unwrap();
            }
        }
        Self { world, ik: IkRuntime::new(), people, ball }
    }

    /// Sets every input from the frame's number, and updates.
    pub fn step(&mut self, frame: u16) {
        let (world, time) = (&mut self.world, f32::from(frame) / 60.0);
        let ball = world.query_one_mut::<&mut Transform>(self.ball).unwrap();
        ball.translation = vec3(40.0 * time, 1.3, 0.4);
        for root in world.query_mut::<&mut Transform>().with::<&FootIk>() {
            root.translation.z = 1.4 * time;
        }
        for (entity, root) in world.query_mut::<(Entity, &mut Transform)>().with::<&Locomotion>() {
            root.translation.z *= 0.3 * (entity.id() % 8) as f32;
            root.rotation = ik_world::glam::Quat::from_rotation_y(time * (entity.id() % 4) as f32);
        }
        for (hand, arm) in world.query_mut::<(Entity, &mut TwoBoneIk)>() {
            arm.weight = ((hand.id() + u32::from(frame)) % 8) as f32 / 6.0;
        }
        for player in world.query_mut::<&mut AnimationPlayer>() {
            player.layers.iter_mut().for_each(|layer| layer.weight = f32::from(frame % 5) / 4.0);
        }
        for spring in world.query_mut::<&mut SpringBones>() {
            spring.gravity.x = time;
        }
        for step in world.query_mut::<&mut CustomStep>() {
            step.weight = 1.0 / (1.0 + time);
        }
        self.ik.update(world, &Hills, 1.0 / 60.0);
    }

    pub fn fade_to(&mut self, clip: &str) {
        for player in self.world.query_mut::<&mut AnimationPlayer>() {
            player.play(clip, 0.2);
        }
    }

    /// The bits of every world transform and skin matrix, which must all be finite.
    pub fn bits(&self) -> Vec<u32> {
        let mut matrices = Vec::new();
        matrices.extend(self.world.query::<&GlobalTransform>().iter().map(|global| global.0));
        for skins in self.world.query::<&SkinMatrices>().iter() {
            matrices.extend(skins.of(0));
        }
        assert!(matrices.iter().all(|matrix| matrix.is_finite()));
        matrices.iter().flat_map(|matrix| matrix.to_cols_array().map(f32::to_bits)).collect()
    }
}
