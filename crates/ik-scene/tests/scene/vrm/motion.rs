//! How close the converted springs come to VRM's own algorithm. `--nocapture` prints the errors.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use ik_core::Transform;
use ik_world::{GlobalTransform, IkRuntime, NoPhysics};
use serde_json::{Value, json};

use super::reference::{Bone, Reference};
use super::{file, in_a_game};

const SECONDS: u16 = 4;
const HIT_RADIUS: f32 = 0.02;

#[derive(Clone)]
struct Case {
    bones: Vec<Bone>,
    /// A collider beside the chain's head, which moves with it.
    sphere: Option<(Vec3, f32)>,
    /// Whether the file is VRM 0.x, where the last bone is the virtual one.
    is_old: bool,
}

/// For each sixtieth of a second, where each tail is.
type Path = Vec<Vec<Vec3>>;

/// Sways, bobs and turns for three seconds, and then stands.
fn transform_at(time: f32) -> Transform {
    let wave = |hertz: f32| (1.0 - (time.min(3.0) * hertz * TAU).cos()) / 2.0;
    Transform::at(Vec3::new(0.3 * wave(1.0), 0.05 * wave(2.0), 0.2 * wave(2.0 / 3.0)))
        .with_rotation(Quat::from_rotation_y(wave(1.0 / 3.0)))
}

impl Case {
    fn new(count: usize, rest: Vec3, stiffness: f32, drag_force: f32, gravity_power: f32) -> Self {
        let bones = vec![Bone { rest, stiffness, drag_force, gravity_power }; count];
        Self { bones, sphere: None, is_old: false }
    }

    fn real_bones(&self) -> &[Bone] {
        &self.bones[..self.bones.len() - usize::from(self.is_old)]
    }

    /// Node 0 carries the sphere, and the chain starts at node 1.
    fn file(&self) -> String {
        let mut nodes = vec![json!({ "children": [1] }), json!({})];
        for bone in self.real_bones() {
            let next = nodes.len();
            nodes[next - 1]["children"] = json!([next]);
            nodes.push(json!({ "translation": bone.rest.to_array() }));
        }
        let values = |bone: &Bone| {
            let stiffness = if self.is_old { "stiffiness" } else { "stiffness" };
            json!({
                stiffness: bone.stiffness, "dragForce": bone.drag_force,
                "gravityPower": bone.gravity_power, "hitRadius": HIT_RADIUS,
            })
        };
        if self.is_old {
            let mut group = values(&self.bones[0]);
            group["bones"] = json!([1]);
            return file(
                nodes.into(),
                json!({ "VRM": { "secondaryAnimation": { "boneGroups": [group] } } }),
            );
        }
        let mut joints: Vec<Value> = self.bones.iter().map(values).chain([json!({})]).collect();
        joints.iter_mut().zip(1..).for_each(|(joint, node)| joint["node"] = json!(node));
        let (offset, radius) = self.sphere.unwrap_or_default();
        let springs = json!({
            "colliders": [{ "node": 0, "shape": { "sphere": { "offset": offset.to_array(), "radius": radius } } }],
            "colliderGroups": [{ "colliders": Vec::from_iter(self.sphere.map(|_| 0)) }],
            "springs": [{ "joints": joints, "colliderGroups": [0] }],
        });
        file(nodes.into(), json!({ "VRMC_springBone": springs }))
    }

    fn ours(&self, per_sixtieth: u16) -> Path {
        let (mut world, hero, instance) = in_a_game(&self.file(), Transform::IDENTITY);
        let mut ik = IkRuntime::new();
        ik.update(&mut world, &NoPhysics, 0.0);
        sampled(per_sixtieth, |transform, dt| {
            world.insert_one(hero, transform).unwrap();
            ik.update(&mut world, &NoPhysics, dt);
            let frame = |&node: &_| world.get::<&GlobalTransform>(node).unwrap().0;
            let frames: Vec<_> = instance.nodes()[1..].iter().map(frame).collect();
            frames
                .iter()
                .zip(&self.bones)
                .map(|(head, bone)| head.transform_point3(bone.rest))
                .collect()
        })
    }

    fn theirs(&self, per_sixtieth: u16) -> Path {
        let mut reference = Reference::new(&self.bones);
        sampled(per_sixtieth, |transform, dt| {
            let placed =
                |(at, radius)| (transform.to_affine().transform_point3(at), radius + HIT_RADIUS);
            reference.step(transform.translation, transform.rotation, self.sphere.map(placed), dt);
            reference.tails.clone()
        })
    }

    fn rigid(&self) -> Path {
        let rest = Reference::new(&self.bones).tails;
        sampled(1, |transform, _| {
            rest.iter().map(|&tail| transform.to_affine().transform_point3(tail)).collect()
        })
    }
}

fn sampled(per_sixtieth: u16, mut frame: impl FnMut(Transform, f32) -> Vec<Vec3>) -> Path {
    let dt = 1.0 / f32::from(60 * per_sixtieth);
    let all = (1..=SECONDS * 60 * per_sixtieth)
        .map(|number| frame(transform_at(f32::from(number) * dt), dt));
    all.skip(usize::from(per_sixtieth) - 1).step_by(per_sixtieth.into()).collect()
}

/// The distance between the chains' ends in each frame, in millimetres.
fn gaps(one: &Path, other: &Path) -> Vec<f32> {
    let gap =
        |(one, other): (&Vec<Vec3>, &Vec<Vec3>)| one[one.len() - 1].distance(other[one.len() - 1]);
    one.iter().zip(other).map(|frames| gap(frames) * 1e3).collect()
}

fn rms(gaps: &[f32]) -> f32 {
    (gaps.iter().map(|gap| gap * gap).sum::<f32>() / gaps.len() as f32).sqrt()
}

fn cases() -> Vec<(&'static str, Case)> {
    let down = Vec3::NEG_Y;
    let mut tapered = Case::new(4, down * 0.12, 2.0, 0.6, 0.1);
    for (bone, step) in tapered.bones.iter_mut().zip([1.0, 0.8, 0.6, 0.4]) {
        (bone.rest, bone.stiffness, bone.drag_force) = (bone.rest * step, 2.0 * step, 0.6 * step);
    }
    let mut old = Case { is_old: true, ..Case::new(3, down * 0.2, 1.0, 0.4, 0.0) };
    old.bones[2].rest = down * 0.07;
    let sphere = Some((Vec3::new(0.1, -0.2, 0.0), 0.1));
    vec![
        ("one bone", Case::new(1, down * 0.1, 1.0, 0.4, 0.0)),
        ("hair", Case::new(4, down * 0.08, 0.75, 0.4, 0.0)),
        ("stiff and short", Case::new(3, down * 0.03, 4.0, 0.4, 0.0)),
        ("lively", Case::new(2, down * 0.15, 0.5, 0.05, 0.0)),
        ("full drag", Case::new(3, down * 0.1, 1.0, 1.0, 0.0)),
        ("rope", Case::new(5, down * 0.1, 0.0, 0.2, 0.5)),
        ("level tail", Case::new(5, Vec3::NEG_Z * 0.1, 1.0, 0.4, 0.3)),
        ("tapered", tapered),
        ("0.x with its virtual end", old),
        ("on a sphere", Case { sphere, ..Case::new(4, down * 0.08, 0.75, 0.4, 0.1) }),
    ]
}

#[test]
fn chains_move_as_in_vrms_algorithm_at_60_fps() {
    println!("chain | swing | ours, RMS | worst | last | VRM at 120 fps, RMS");
    let mut too_far = Vec::new();
    for (name, case) in cases() {
        let theirs = case.theirs(1);
        let (swing, apart) = (rms(&gaps(&theirs, &case.rigid())), gaps(&theirs, &case.ours(1)));
        let (worst, last) = (apart.iter().copied().fold(0.0, f32::max), apart[apart.len() - 1]);
        let (apart, faster) = (rms(&apart), rms(&gaps(&theirs, &case.theirs(2))));
        println!("{name} | {swing:.1} | {apart:.1} | {worst:.1} | {last:.1} | {faster:.1}");
        let is_close = apart < 0.2 * swing;
        too_far.extend((!is_close).then_some(name));
    }
    assert!(too_far.is_empty(), "off by a fifth of their swing: {too_far:?}");
}

#[test]
fn a_sagging_chain_comes_to_rest_in_the_same_curve() {
    let case = Case::new(5, Vec3::NEG_Z * 0.1, 1.0, 0.4, 0.3);
    let (ours, theirs) = (case.ours(1).pop().unwrap(), case.theirs(1).pop().unwrap());
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!(ours.distance(theirs) < 1e-3, "{ours} against {theirs}");
    }
}

#[test]
fn the_motion_is_the_same_at_240_fps() {
    let case = Case::new(4, Vec3::NEG_Y * 0.08, 0.75, 0.4, 0.0);
    let apart = gaps(&case.ours(1), &case.ours(4));
    assert!(apart.iter().all(|&gap| gap < 2.0), "{apart:?}");
}
