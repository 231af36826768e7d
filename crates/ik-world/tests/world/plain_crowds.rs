//! Many people of plain entities under one level are separate characters. The limbs of one are not.

use fastrand::Rng;
use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

fn person(app: &mut TestApp, level: Entity, at: Vec3) -> TestCharacter {
    let person = app.character("Guard", at);
    app.put(person.root, Parent(level));
    app.put(person.head, watch("Ball"));
    app.put(person.hand, TwoBoneIk::new().target_position(at + HANDLE));
    person
}

/// People far from the origin, each with a tail that rests on a collider.
fn town(count: usize, is_marked: bool) -> (TestApp, Vec<TestCharacter>) {
    let mut app = TestApp::default();
    let level = app.top("Level", Vec3::ZERO);
    app.child(level, "Ball", Vec3::Z * 50.0);
    let people = Vec::from_iter((0..count).map(|index| {
        let person = person(&mut app, level, vec3(9000.0 + 0.1 * index as f32, 0.0, 0.0));
        let tail = app.child(person.root, "Tail", Vec3::Y * 1.1);
        app.child(tail, "Tip", Vec3::X * 0.1);
        app.put(tail, SpringBones::new());
        app.put(person.shoulder, SpringCollider::new().radius(0.12));
        if is_marked {
            app.put(person.root, CharacterRoot);
        }
        person
    }));
    (app, people)
}

#[test]
fn a_crowd_has_the_bits_and_the_batches_that_marks_would_give_it() {
    let [(mut plain, people), (mut marked, _)] = [false, true].map(|marks| town(20, marks));
    for _ in 0..10 {
        plain.update();
        marked.update();
        assert!(plain.bits() == marked.bits());
    }
    plain.assert_no_problems();
    assert_eq!(plain.ik.stats(), marked.ik.stats());
    plain.take::<LookAt>(people[3].head);
    plain.update();
    assert_eq!(plain.ik.stats().binds, marked.ik.stats().binds + 1);
}

#[test]
fn legs_and_strands_of_one_body_stay_together() {
    let mut app = TestApp::default();
    let [centipede, head] = ["Centipede", "Head"].map(|name| app.top(name, Vec3::ZERO));
    let skull = app.child(head, "Skull", Vec3::ZERO);
    app.put(skull, SpringCollider::new());
    for _ in 0..50 {
        let leg = app.character("Leg", Vec3::ZERO);
        app.put(leg.shoulder, Parent(centipede));
        app.put(leg.hand, TwoBoneIk::new().target_position(HANDLE));
        let strand = app.child(head, "Strand", Vec3::Y);
        app.child(strand, "Tip", Vec3::X);
        app.put(strand, SpringBones::new());
    }
    app.update();
    app.assert_no_problems();
    assert_eq!(app.ik.stats().characters, 2);
}

#[test]
fn a_crowd_that_grows_and_shrinks_is_divided_as_a_fresh_runtime_divides_it() {
    let (mut app, mut random) = (TestApp::default(), Rng::with_seed(1));
    let rooms = ["Hall", "Yard"].map(|name| app.top(name, Vec3::ZERO));
    let people =
        Vec::from_iter((0..20).map(|index| person(&mut app, rooms[index % 2], Vec3::ZERO)));
    let (mut fewest, mut most) = (usize::MAX, 0);
    for _ in 0..400 {
        let person = people[random.usize(..people.len())];
        let is_usual = random.u8(..4) > 0;
        match random.u8(..6) {
            0 | 1 => app.put(person.root, Parent(rooms[random.usize(..2)])),
            2 => {
                app.edit::<TwoBoneIk>(person.hand).upper =
                    if is_usual { "" } else { "Guard" }.into()
            }
            3 if is_usual => _ = app.world.remove_one::<SpringCollider>(person.head),
            3 => app.put(person.head, SpringCollider::new()),
            4 => app.put(person.head, Parent(if is_usual { person.root } else { rooms[0] })),
            _ => app.put(rooms[1], Parent(if is_usual { person.root } else { rooms[0] })),
        }
        let roots = |app: &mut TestApp| {
            app.update();
            Vec::from_iter(
                people.iter().map(|person| app.ik.character(person.hand).unwrap().root()),
            )
        };
        let divided = roots(&mut app);
        let incremental = std::mem::take(&mut app.ik);
        assert_eq!(divided, roots(&mut app));
        app.ik = incremental;
        let count = app.ik.stats().characters;
        (fewest, most) = (fewest.min(count), most.max(count));
    }
    assert!(fewest < 4 && most > 16, "{fewest} to {most} characters");
}
