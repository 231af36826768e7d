//! A packed model behaves the same as one with an entity for each bone.

use std::sync::Arc;

use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::{Component, Entity};
use ik_world::*;

use crate::support::*;

/// One model in two worlds, packed and as entities, with the same edits applied to both.
struct Twins {
    apps: [TestApp; 2],
    root: Entity,
    bones: ModelInstance,
}

impl Twins {
    fn new(model: &Arc<Model>) -> Self {
        let mut apps = [TestApp::default(), TestApp::default()];
        let [root, _] = apps.each_mut().map(|app| {
            app.top("Ball", vec3(0.3, 1.3, 0.4));
            let root = app.top("Hero", Vec3::X * 0.1);
            app.put_all(root, (AnimationPlayer::new().clip("Walk"), SkinMatrices::default()));
            root
        });
        let [packed, loose] = &mut apps;
        packed.put_all(
            root,
            (PackedModel::new(model), BoneMatrices::default(), SolvedPose::default()),
        );
        add_packed_springs(&mut packed.world, root).unwrap();
        let bones = spawn_model(&mut loose.world, root, model).unwrap();
        bones.nodes().iter().for_each(|&bone| loose.put(bone, SolvedTransform::default()));
        Self { apps, root, bones }
    }

    fn node(&self, bone: &str) -> usize {
        self.bones.model().find_node(bone).unwrap()
    }

    fn put(&mut self, bone: &str, constraint: impl Component + Clone + Into<Constraint>) {
        let (node, [packed, loose]) = (self.node(bone), &mut self.apps);
        packed.edit::<PackedModel>(self.root).insert(node, constraint.clone()).unwrap();
        loose.put(self.bones.nodes()[node], constraint);
    }

    fn at(&self, bone: &str) -> Vec3 {
        self.apps[0].world.get::<&BoneMatrices>(self.root).unwrap().get()[self.node(bone)]
            .translation
    }

    #[track_caller]
    fn assert_alike_for(&mut self, frames: u32) {
        for frame in 0..frames {
            for app in &mut self.apps {
                app.edit::<Transform>(self.root).translation.z += 0.004;
                app.ik.update(&mut app.world, &FlatGround::at(0.05), DT);
                app.assert_no_problems();
            }
            let [packed, loose] = &self.apps;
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
    twins.apps.iter_mut().for_each(|app| app.put(twins.root, FootIk::new().lock(true)));
    twins.assert_alike_for(20);
    assert_near(twins.at("LeftHand"), vec3(0.3, 1.3, 0.4));

    for app in &mut twins.apps {
        let mut control = app.ik.control(&mut app.world);
        control.on(twins.root).ik_set_target("LeftHand", vec3(0.3, 1.2, 0.3)).unwrap();
        control.on(twins.root).set("Head", "LookAt.weight", 0.5.into()).unwrap();
    }
    twins.put("RightHand", ChainIk::new().root("RightArm").target("Hero/Head"));
    twins.assert_alike_for(10);
    assert_near(twins.at("LeftHand"), vec3(0.3, 1.2, 0.3));

    let (finger, [packed, loose]) = (twins.node("HeadTop_End"), &mut twins.apps);
    packed.edit::<PackedModel>(twins.root).pose_mut()[finger].translation.y = 1.0;
    loose.edit::<Transform>(twins.bones.nodes()[finger]).translation.y = 1.0;
    twins.assert_alike_for(3);
    assert!((twins.at("HeadTop_End").distance(twins.at("Head")) - 1.0).abs() < 0.01);
}

#[test]
fn its_whole_body_reaches_with_the_same_bits() {
    let mut twins = Twins::new(&Arc::new(ik_samples::tasselled()));
    let body = FullBodyIk::new().effector(Effector::new().bone("RightHand").target("Ball"));
    twins.apps.iter_mut().for_each(|app| app.put_all(twins.root, (FootIk::new(), body.clone())));
    twins.put("Spine", RotationLimit::new().swing_limit(2.0));
    twins.assert_alike_for(30);
    assert!(twins.at("RightHand").distance(vec3(0.3, 1.3, 0.4)) < 1e-3);
}

#[test]
fn its_snapshot_fits_the_same_character_with_entities() {
    let mut twins = Twins::new(&Arc::new(ik_samples::tasselled()));
    twins.assert_alike_for(10);
    let ([packed, loose], mut saved) = (&mut twins.apps, Snapshot::new());
    packed.ik.save(&packed.world, &mut saved);
    loose.ik = IkRuntime::new();
    loose.update_by(0.3);
    loose.ik.restore(&mut loose.world, &saved).unwrap();
    twins.assert_alike_for(10);
}

#[test]
fn sockets_and_other_characters_find_its_bones_though_it_has_no_output() {
    let mut app = TestApp::default();
    let (reference, bones) = app.mannequin("Reference", Vec3::X);
    let hero = app.top("Hero", Vec3::X);
    app.put(hero, PackedModel::new(&MANNEQUIN));
    [hero, reference]
        .into_iter()
        .for_each(|root| app.put(root, AnimationPlayer::new().clip("Run")));
    app.update();

    let (sword, guard) =
        (app.child(hero, "Sword", Vec3::Y * 0.2), app.character("Guard", Vec3::Z * 3.0));
    app.put(sword, Socket(MANNEQUIN.find_node("RightHand").unwrap()));
    app.put(guard.head, watch("Hero/LeftFoot"));
    for _ in 0..10 {
        app.update();
        let hand = app.global(bones.find("RightHand").unwrap());
        app.assert_at(sword, hand.transform_point3(Vec3::Y * 0.2));
        app.assert_watches(guard.head, bones.find("LeftFoot").unwrap());
    }
    app.assert_no_problems();

    app.put(sword, Socket(9999));
    app.update();
    assert!(matches!(app.problems()[..], [Problem::NoSuchSocket]), "{:?}", app.messages());
}

#[test]
fn a_bone_that_it_lacks_is_refused_with_a_suggestion() {
    let refusal = PackedModel::new(&MANNEQUIN).with("Haed", LookAt::new()).unwrap_err();
    assert!(refusal.to_string().contains("Head"), "{refusal}");
}

#[test]
fn stages_are_timed_only_when_asked() {
    let mut twins = Twins::new(&MANNEQUIN);
    twins.apps.iter_mut().for_each(|app| app.put(twins.root, FootIk::new()));
    twins.apps[0].ik.set_timed(true);
    twins.assert_alike_for(2);
    let [timed, untimed] = twins.apps.map(|app| app.ik.timings());
    assert!(timed.stages().any(|(_, time)| !time.is_zero()));
    assert_eq!(untimed, Timings::default());
}
