use fastrand::Rng;
use glam::Vec2;
use ik_scene::edit::component_kinds;

use super::*;

const YARD: &str = r#"Scene(entities: [
    (position: (0, -0.5, 0), components: [Collider(shape: Box(size: (6, 1, 6)))]),
    (name: "Hero", model: "builtin:mannequin", components: [Mover(), Ragdoll(), FootIk()]),
    (model: "builtin:spider", packed: true, crowd: (count: 2), children: [(name: "Lamp")]),
])"#;

fn act(session: &mut Session, rng: &mut Rng) {
    let item = rng.choice(0..session.editor.items().len());
    let kind = rng.choice(component_kinds()).unwrap().0;
    let point = Vec3::new(rng.f32() - 0.5, rng.f32() * 2.0, 3.0);
    match (rng.u8(0..17), item) {
        (0, _) => session.play_or_pause(),
        (1, _) => session.stop(),
        (2, _) => session.seek(rng.u64(0..20)),
        (3, _) => session.undo(),
        (4, _) => session.redo(),
        (5, _) => session.set_extras(Extras { compares: rng.bool(), measures: rng.bool() }),
        (6, _) => _ = session.click(point, Vec3::NEG_Z, rng.bool()),
        (7, _) => session.play_frames(3, Controls { stick: Vec2::X, run: false, jump: rng.bool() }),
        (8, _) => session.change_on_disk(rng.choice([REACH, YARD, "Scene()", "Scene("]).unwrap()),
        (9, _) => session.save(Next::Stay),
        (10, _) => session.make_playable(),
        (11, _) => session.frame_selection(),
        (12, _) => {
            if let Some(handle) = rng.choice(session.handles()) {
                let mut drag = session.start_drag(handle, None, point, Vec3::NEG_Z);
                session.drag_to(&mut drag, point + 0.1, Vec3::NEG_Z);
            }
        }
        (13 | 14, Some(item)) => session.select(Some(Selection { item, copy: 0 })),
        (15, Some(item)) => session.edit(item, Edit::Add(kind)),
        (16, Some(item)) => session.edit(item, Edit::Remove(kind)),
        _ => {}
    }
    session.end_step();
    while session.question.is_some() {
        session.answer(rng.choice([Answer::Yes, Answer::No, Answer::Cancel]).unwrap());
    }
    session.settle();
}

#[test]
fn after_any_commands_a_stopped_session_shows_what_it_saves() {
    let mut compared = 0;
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed);
        let (mut session, _folder) = open(if seed % 2 == 0 { REACH } else { YARD });
        (0..60).for_each(|_| act(&mut session, &mut rng));
        session.stop();
        session.save(Next::Stay);
        session.answer(Answer::Yes);
        if session.errors().next().is_none() && !session.editor.has_unsaved_edits() {
            let fresh = Session::open(&session.file(), Options::default()).unwrap();
            assert!(session.shown.frame.poses == fresh.shown.frame.poses, "seed {seed}");
            compared += 1;
        }
    }
    assert!(compared >= 12, "{compared}");
}
