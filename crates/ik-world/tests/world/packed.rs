//! A packed model is the same character as one with an entity for each bone.

use std::sync::Arc;

use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::{Component, Entity};
use ik_world::*;

use crate::support::{Stage, *};

/// One model twice, in worlds of their own, with the same things done to both.
struct Twins {
    stages: [Stage; 2],
    root: Entity,
    bones: ModelInstance,
}

impl Twins {
    fn new(model: &Arc<Model>) -> Self {
        let mut stages = [Stage::default(), Stage::default()];
        let [root, _] = stages.each_mut().map(|stage| {
            stage.top("Ball", vec3(0.3, 1.3, 0.4));
            let root = stage.top("Hero", Vec3::X * 0.1);
            stage.put_all(root, (AnimationPlayer::new().clip("Walk"), SkinMatrices::default()));
            root
        });
        let [packed, loose] = &mut stages;
        packed.put_all(
            root,
            (PackedModel::new(model), BoneMatrices::default(), SolvedPose::default()),
        );
        add_packed_springs(&mut packed.world, root).unwrap();
        let bones = spawn_model(&mut loose.world, root, model).unwrap();
        bones.nodes().iter().for_each(|&bone| loose.put(bone, SolvedTransform::default()));
        Self { stages, root, bones }
    }

    fn node(&self, bone: &str) -> usize {
        self.bones.model().find_node(bone).unwrap()
    }

    fn put(&mut self, bone: &str, constraint: impl Component + Clone + Into<Constraint>) {
        let (node, [packed, loose]) = (self.node(bone), &mut self.stages);
        packed.edit::<PackedModel>(self.root).insert(node, constraint.clone()).unwrap();
        loose.put(self.bones.nodes()[node], constraint);
    }

    fn at(&self, bone: &str) -> Vec3 {
        self.stages[0].world.get::<&BoneMatrices>(self.root).unwrap().get()[self.node(bone)]
            .translation
    }

    #[track_caller]
    fn assert_alike_for(&mut self, frames: u32) {
        for frame in 0..frames {
            for stage in &mut self.stages {
                stage.edit::<Transform>(self.root).translation.z += 0.004;
                stage.ik.update(&mut stage.world, &FlatGround::at(0.05), DT);
                stage.assert_no_problems();
            }
            let [packed, loose] = &self.stages;
            let mut query =
                packed.world.query_one::<(&BoneMatrices, &SolvedPose, &SkinMatrices)>(self.root);
            let (matrices, locals, skins) = query.get().unwrap();
            for (node, &bone) in self.bones.nodes().iter().enumerate() {
                assert_eq!(bits(matrices.get()[node].into()), bits(loose.global(bone)), "{frame}");
                assert_eq!(
                    locals.get()[node],
                    loose.world.get::<&SolvedTransform>(bone).unwrap().0
                );
            }
            assert!(skins.of(0) == loose.world.get::<&SkinMatrices>(self.root).unwrap().of(0));
        }
    }
}

#[test]
fn it_has_the_same_bits_through_every_kind_of_edit() {
    let mut twins = Twins::new(&Arc::new(ik_samples::tasselled()));
    twins.put("LeftHand", reach("Ball"));
    twins.put("Head", watch("LeftHand").turn_speed(40.0));
    twins.put("Neck", RotationLimit::new().swing_limit(2.0));
    twins.stages.iter_mut().for_each(|stage| stage.put(twins.root, FootIk::new().lock(true)));
    twins.assert_alike_for(20);
    assert_near(twins.at("LeftHand"), vec3(0.3, 1.3, 0.4));

    for stage in &mut twins.stages {
        let mut control = stage.ik.control(&mut stage.world);
        control.on(twins.root).ik_set_target("LeftHand", vec3(0.3, 1.2, 0.3)).unwrap();
        control.on(twins.root).set("Head", "LookAt.weight", 0.5.into()).unwrap();
    }
    twins.put("RightHand", ChainIk::new().root("RightArm").target("Hero/Head"));
    twins.assert_alike_for(10);
    assert_near(twins.at("LeftHand"), vec3(0.3, 1.2, 0.3));

    let (finger, [packed, loose]) = (twins.node("HeadTop_End"), &mut twins.stages);
    packed.edit::<PackedModel>(twins.root).pose_mut()[finger].translation.y = 1.0;
    loose.edit::<Transform>(twins.bones.nodes()[finger]).translation.y = 1.0;
    twins.assert_alike_for(3);
    assert!((twins.at("HeadTop_End").distance(twins.at("Head")) - 1.0).abs() < 0.01);
}

#[test]
fn its_snapshot_fits_the_same_character_with_entities() {
    let mut twins = Twins::new(&Arc::new(ik_samples::tasselled()));
    twins.assert_alike_for(10);
    let ([packed, loose], mut saved) = (&mut twins.stages, Snapshot::new());
    packed.ik.save(&packed.world, &mut saved);
    loose.ik = IkRuntime::new();
    loose.update_by(0.3);
    loose.ik.restore(&mut loose.world, &saved).unwrap();
    twins.assert_alike_for(10);
}

#[test]
fn sockets_and_other_characters_find_its_bones_though_it_has_no_output() {
    let mut stage = Stage::default();
    let (reference, bones) = stage.mannequin("Reference", Vec3::X);
    let hero = stage.top("Hero", Vec3::X);
    stage.put(hero, PackedModel::new(&MANNEQUIN));
    [hero, reference].into_iter().for_each(|it| stage.put(it, AnimationPlayer::new().clip("Run")));
    stage.update();

    let (sword, guard) =
        (stage.child(hero, "Sword", Vec3::Y * 0.2), stage.figure("Guard", Vec3::Z * 3.0));
    stage.put(sword, Socket(MANNEQUIN.find_node("RightHand").unwrap()));
    stage.put(guard.head, watch("Hero/LeftFoot"));
    for _ in 0..10 {
        stage.update();
        let hand = stage.global(bones.find("RightHand").unwrap());
        stage.assert_at(sword, hand.transform_point3(Vec3::Y * 0.2));
        stage.assert_watches(guard.head, bones.find("LeftFoot").unwrap());
    }
    stage.assert_no_problems();

    stage.put(sword, Socket(9999));
    stage.update();
    assert!(matches!(stage.problems()[..], [Problem::NoSuchSocket]), "{:?}", stage.messages());
}

#[test]
fn a_bone_that_it_lacks_is_refused_with_a_suggestion() {
    let refusal = PackedModel::new(&MANNEQUIN).with("Haed", LookAt::new()).unwrap_err();
    assert!(refusal.to_string().contains("Head"), "{refusal}");
}

#[test]
fn stages_are_timed_only_when_asked() {
    let mut twins = Twins::new(&MANNEQUIN);
    twins.stages.iter_mut().for_each(|stage| stage.put(twins.root, FootIk::new()));
    twins.stages[0].ik.set_timed(true);
    twins.assert_alike_for(2);
    let [timed, untimed] = twins.stages.map(|stage| stage.ik.timings());
    assert!(timed.stages().any(|(_, time)| !time.is_zero()));
    assert_eq!(untimed, Timings::default());
}
