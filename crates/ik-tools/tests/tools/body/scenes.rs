//! `body` and `mirror` in scenes.

use std::sync::Arc;

use glam::{Vec3, vec3};
use ik_core::{HumanBone, Model};
use ik_scene::ik_world::ModelInstance;
use ik_scene::{Options, Scene};

use super::{Folder, assert_near, name_of, position, stranger};

/// The model of each entity that has one, in the file's order.
pub fn models(scene: &Scene) -> Vec<Arc<Model>> {
    let instance = |entity| scene.world().get::<&ModelInstance>(entity).ok();
    scene.entities().filter_map(|each| Some(instance(each.entity)?.model().clone())).collect()
}

#[test]
fn the_scene_wins_field_by_field_and_equal_bodies_share_a_model() {
    let folder = Folder::with(&stranger());
    folder.write("p.ron", r#"(body: (scale: 2, forward: (0, 0, -1), roles: {"Neck": None}))"#);
    let scene = folder.load(
        r#"(model: "m.gltf", profile: "p.ron", body: (scale: 3)),
        (model: "./m.gltf", body: (scale: 3, forward: (0, 0, -1), roles: {"Neck": None})),
        (model: "m.gltf")"#,
    );
    let [first, second, plain] = &models(&scene)[..] else { panic!() };
    let facts = |model: &Model| {
        let body = model.body();
        (body.scale, body.facing.forward.z, body.bone(HumanBone::Neck).is_some())
    };
    assert_eq!([facts(first), facts(plain)], [(3.0, -1.0, false), (1.0, 1.0, true)]);
    assert!(Arc::ptr_eq(first, second));
}

#[test]
fn clips_are_fitted_to_the_corrected_bodies_and_can_be_mirrored() {
    let rig = stranger();
    let folder = Folder::with(&rig);
    folder.write("p.ron", "(body: (forward: (0, 0, -1)))");
    // From the right ankle to the left, early in a stride.
    let stride = |entity: &str, clip: &str| {
        let scene = folder.load(&format!(
            r#"(model: "m.gltf", clips: {{"Walk": "builtin:mannequin"}}),
            (name: "Hero", model: "m.gltf", {entity} clips: {{"Walk": (file: "builtin:mannequin", {clip})}},
            components: [AnimationPlayer(clip: "Walk")])"#
        ));
        let [left, right] = ["LeftFoot", "RightFoot"].map(|tag| {
            let named = scene.entities().filter(|entity| entity.name == name_of(&rig, tag));
            named.last().unwrap().pose().position
        });
        left - right
    };
    let plain = stride("", "");
    assert!(plain.z.abs() > 0.3, "{plain}");
    assert_near(stride("", "mirror: true"), plain * vec3(1.0, -1.0, -1.0), 0.02);
    // Turned round, the other foot leads, and the other way. So only their heights change places.
    let turned = stride(r#"profile: "p.ron","#, "");
    assert!(turned.z * plain.z > 0.0 && turned.distance(plain) > 1e-3, "{turned} and {plain}");
    assert_eq!(stride("body: (forward: (0, 0, -1)),", ""), turned);
    assert_ne!(stride("", "body: (forward: (0, 0, -1))"), plain);
}

#[test]
fn saving_a_scene_keeps_bodies_and_mirrors() {
    let rig = stranger();
    let folder = Folder::with(&rig);
    let body = r#"body: (roles: {"Jaw": None}, scale: 2, soles: {"LeftFoot": (height: 0.1)})"#;
    let clip = r#"(file: "builtin:mannequin", mirror: true, body: (up: (0, 1, 0)))"#;
    let scene = folder.load(&format!(
        r#"(model: "m.gltf", {body}, clips: {{"Walk": {clip}}}, components: [AnimationPlayer(clip: "Walk")])"#
    ));
    let text = scene.to_ron().unwrap();
    assert!(text.contains(body) && text.contains(clip), "{text}");
    let path = folder.0.path().join("saved.ron");
    scene.save(&path).unwrap();
    let foot = name_of(&rig, "LeftFoot");
    let saved: Vec3 = position(&Scene::load(path, &Options::default()).unwrap(), foot);
    assert_eq!(saved, position(&scene, foot));
}

#[test]
fn a_mistake_is_an_error_at_its_entry() {
    let folder = Folder::with(&stranger());
    folder.write("p.ron", "(body: (roles: {\n\"Neck\": None,\n\"Head\": \"nobody\"}))");
    let cases = [
        (
            r#"(model: "m.gltf", profile: "p.ron", body: (roles: {"Jaw": ""}))"#,
            "p.ron:3:1: the body cannot be corrected: \"Head\" in `roles`",
        ),
        (
            "(model: \"m.gltf\", body: (\nscale: -1))",
            "s.ron:3:8: the body cannot be corrected: `scale`",
        ),
        ("(model: \"m.gltf\", body: (\nfoward: (0, 0, 1)))", "s.ron:3:1: unknown field `foward`"),
        (
            "(model: \"m.gltf\", clips: {\"A\": (file: \"builtin:mannequin\", body: (\nup: (0, 0, 0)))})",
            "s.ron:3:5: the body",
        ),
        ("(body: (scale: 1))", "s.ron:2:8: `body` needs a `model`"),
    ];
    for (entity, expected) in cases {
        let error = folder.try_load(entity, &Options::default()).err().expect(entity).to_string();
        assert!(error.contains(expected) && error.lines().count() == 1, "{error}");
    }
}
