//! The dancer's skirt against its legs, and which wind blows for whom.

use std::sync::{Arc, LazyLock};

use ik_world::glam::{Quat, Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

static DANCER: LazyLock<Arc<Model>> = LazyLock::new(|| ik_samples::dancer().into());

struct Dancer {
    app: TestApp,
    root: Entity,
    bones: ModelInstance,
}

impl Dancer {
    fn new() -> Self {
        let mut app = TestApp::default();
        let root = app.top("Dancer", Vec3::ZERO);
        let bones = spawn_model(&mut app.world, root, &DANCER).unwrap();
        Self { app, root, bones }
    }

    fn at(&self, bone: &str) -> Vec3 {
        self.app.position(self.bones.find(bone).unwrap())
    }

    fn skirt(&self, chain: usize, joint: usize) -> Vec3 {
        self.at(&format!("Skirt{}_{joint}", chain % 12))
    }

    fn hem(&self) -> Vec<Vec3> {
        (0..12).map(|chain| self.skirt(chain, 5)).collect()
    }

    fn raise_thighs(&mut self, degrees: [f32; 2]) {
        for (side, degrees) in ["Left", "Right"].into_iter().zip(degrees) {
            for (bone, sign) in [("UpLeg", -1.0), ("Leg", 1.0)] {
                let bone = self.bones.find(&format!("{side}{bone}")).unwrap();
                self.app.edit::<Transform>(bone).rotation =
                    Quat::from_rotation_x(sign * degrees.to_radians());
            }
        }
    }

    /// No thigh crosses a face, no link is in the middle 6 cm of one, and the hem is not stretched.
    #[track_caller]
    fn assert_legs_are_inside(&self) {
        for chain in 0..12 {
            let rest = |chain: usize| {
                DANCER.skeleton().model_pose(&[])
                    [DANCER.find_node(&format!("Skirt{}_5", chain % 12)).unwrap()]
                .translation
            };
            let stretch = self.skirt(chain, 5).distance(self.skirt(chain + 1, 5))
                / rest(chain).distance(rest(chain + 1));
            assert!(stretch < 1.3, "the hem is {stretch} times its length");
            for (side, joint) in ["Left", "Right"]
                .into_iter()
                .flat_map(|side| (1..=5).map(move |joint| (side, joint)))
            {
                let (hip, knee) =
                    (self.at(&format!("{side}UpLeg")), self.at(&format!("{side}Leg")));
                let [a, b, c, d] = [(0, 1), (0, 0), (1, 0), (1, 1)]
                    .map(|(over, up)| self.skirt(chain + over, joint - up));
                assert!(
                    !crosses([hip, knee], [a, b, c]) && !crosses([hip, knee], [a, c, d]),
                    "{side} thigh, chain {chain}"
                );
                let middle = (b + c) * 0.5;
                let nearest =
                    (0..=40).map(|step| hip.lerp(knee, step as f32 / 40.0).distance(middle));
                let nearest = nearest.fold(1.0, f32::min);
                assert!(nearest > 0.06, "{side} thigh, link {chain}_{joint}: {nearest} m");
            }
        }
    }
}

fn crosses([from, to]: [Vec3; 2], [a, b, c]: [Vec3; 3]) -> bool {
    let volume = |p: Vec3, q: Vec3, r: Vec3, s: Vec3| (q - p).cross(r - p).dot(s - p) > 0.0;
    let side = volume(from, to, a, b);
    volume(a, b, c, from) != volume(a, b, c, to)
        && volume(from, to, b, c) == side
        && volume(from, to, c, a) == side
}

#[test]
fn legs_stay_in_the_skirt_in_a_sprint_a_spin_and_snap_turns() {
    type Path = fn(f32) -> Transform;
    let moves: [(f32, Path); 3] = [
        (1.8, |time| Transform::at(Vec3::Z * 7.0 * time.min(1.0))),
        (1.0, |time| {
            Transform::IDENTITY.with_rotation(Quat::from_rotation_y(14.0 * time.min(1.0)))
        }),
        (1.0, |time| {
            Transform::IDENTITY.with_rotation(Quat::from_rotation_y(3.0 * (time * 3.0).floor()))
        }),
    ];
    for ((speed, place), fps) in moves.into_iter().flat_map(|it| [(it, 30.0), (it, 144.0)]) {
        let mut dancer = Dancer::new();
        dancer.app.put(dancer.root, AnimationPlayer::new().clip("Run").speed(speed));
        for frame in 0..(1.5 * fps) as usize {
            dancer.app.put(dancer.root, place(frame as f32 / fps));
            dancer.app.update_by(1.0 / fps);
            dancer.assert_legs_are_inside();
        }
        dancer.app.assert_no_problems();
    }
}

#[test]
fn a_crouch_lifts_the_skirt_however_suddenly_it_comes_and_it_then_lies_still() {
    for degrees in [[90.0, 90.0], [105.0, 40.0], [70.0, -30.0]] {
        // It starts so, gets there in one frame, or takes a third of a second.
        for (start, frames) in [(-1.0, 1.0), (10.0, 1.0), (10.0, 20.0)] {
            let mut dancer = Dancer::new();
            for frame in 0..240 {
                let share = ((frame as f32 - start) / frames).clamp(0.0, 1.0);
                dancer.raise_thighs(degrees.map(|degrees| degrees * share));
                dancer.app.update();
                if frame % 16 == 0 {
                    dancer.assert_legs_are_inside();
                }
            }
            let [before, now, after] = [(); 3].map(|()| {
                dancer.app.update();
                dancer.hem()
            });
            for chain in 0..12 {
                let jitter = now[chain].distance(before[chain].midpoint(after[chain]));
                assert!(jitter < 2e-4, "{degrees:?} from frame {start}: it trembles by {jitter} m");
            }
        }
    }
}

#[test]
fn packed_cloth_has_the_bits_of_bone_entities_and_goes_on_from_a_snapshot() {
    let mut dancer = Dancer::new();
    let mut packed = TestApp::default();
    let root = packed.top("Dancer", Vec3::ZERO);
    packed.put_all(root, (PackedModel::new(&DANCER), BoneMatrices::default()));
    add_packed_springs(&mut packed.world, root).unwrap();
    let mut saved = Snapshot::new();
    for (app, root) in [(&mut dancer.app, dancer.root), (&mut packed, root)] {
        app.put_all(root, (AnimationPlayer::new().clip("Run"), Wind::new()));
        (0..20).for_each(|_| app.update());
    }
    packed.ik.save(&packed.world, &mut saved);
    (0..7).for_each(|_| packed.update());
    packed.ik.restore(&mut packed.world, &saved).unwrap();
    (0..10).for_each(|_| [&mut dancer.app, &mut packed].into_iter().for_each(TestApp::update));
    let matrices = packed.edit::<BoneMatrices>(root).get().to_vec();
    for (&bone, matrix) in dancer.bones.nodes().iter().zip(matrices) {
        assert_eq!(bits(dancer.app.global(bone)), bits(matrix.into()));
    }
}

#[test]
fn the_calls_for_springs_reach_cloth() {
    let mut dancer = Dancer::new();
    dancer.app.update();
    let start = dancer.hem();
    dancer.app.put(dancer.root, Wind::new().velocity(Vec3::X * 9.0));
    (0..30).for_each(|_| dancer.app.update());
    assert!(dancer.hem()[0].distance(start[0]) > 0.05);
    dancer.app.call(dancer.root, |on| on.spring_bones_reset("Skirt"));
    dancer.app.update();
    assert_eq!(dancer.hem(), start);
    dancer.app.call(dancer.root, |on| on.spring_bones_set_weight("Cape", 0.0));
    dancer.app.update();
    dancer.app.assert_as_authored(dancer.bones.find("Cape3_6").unwrap());
}

#[test]
fn a_character_takes_its_own_wind_or_its_levels_or_the_worlds() {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    let [inside, own] = [0, 1].map(|_| app.child(level, "Hero", Vec3::ZERO));
    let outside = app.top("Hero", Vec3::ZERO);
    let tips = [inside, own, outside].map(|hero| {
        app.put(hero, Lod::new());
        let first = app.child(hero, "Hair", Vec3::ZERO);
        app.put(first, SpringBones::new());
        app.child(first, "Tip", Vec3::NEG_Y * 0.1)
    });
    let steady = |speed: f32| Wind::new().velocity(Vec3::X * speed).gusts(0.0);
    let assert_winds = |app: &mut TestApp, speeds: [f32; 3]| {
        (0..20).for_each(|_| app.update_by(0.2));
        for (tip, speed) in tips.into_iter().zip(speeds) {
            app.assert_at(tip, vec3(0.5 * speed, -18.0, 0.0).normalize() * 0.1);
        }
    };
    let weather = app.world.spawn((steady(1.0),));
    assert_winds(&mut app, [1.0; 3]);
    app.put(level, steady(2.0));
    app.put(own, steady(3.0));
    assert_winds(&mut app, [2.0, 3.0, 1.0]);
    app.despawn(weather);
    [level, own].into_iter().for_each(|entity| _ = app.take::<Wind>(entity));
    assert_winds(&mut app, [0.0; 3]);
}

#[test]
fn a_sudden_start_under_lod_is_judged_by_the_hosts_frame() {
    let mut app = TestApp::default();
    let hero = app.top("Hero", Vec3::ZERO);
    let first = app.child(hero, "Hair", Vec3::ZERO);
    let tip = app.child(first, "Tip", Vec3::NEG_Y * 0.1);
    app.put_all(hero, (Lod::new().every(4),));
    app.put(first, SpringBones::new());
    for frame in 0..17_i16 {
        app.put(hero, Transform::at(Vec3::X * 0.4 * f32::from((frame - 12).max(0))));
        app.update();
    }
    assert!(
        app.position(tip).distance(app.position(first) - Vec3::Y * 0.1) > 0.05,
        "1.6 m in four frames is no teleport"
    );
}
