use serde_json::{Value, json};

use crate::support::*;

fn trace(folder: &Folder, flags: &str) -> Vec<Value> {
    let outcome = folder.ik(&format!("run s.ron --trace t.jsonl {flags}"));
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    folder.read("t.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_trace_keeps_the_watched_names_in_every_nth_frame() {
    let folder = Folder::with_scene(
        r#"(name: "Cart", crowd: (count: 2, spacing: 4), components: [Motion(velocity: (0, 0, 1))],
            children: [(name: "Lamp", position: (0, 1, 0)), (name: "lamp")])"#,
    );
    let expected = [(0, 0.0), (2, 0.5), (4, 1.0)].map(|(frame, time)| {
        let lamp = |copy, x| json!({"root": "Cart", "copy": copy, "name": "Lamp", "position": [x, 1.0, time], "rotation": [0.0, 0.0, 0.0, 1.0]});
        json!({"frame": frame, "time": time, "entities": [lamp(0, -2.0), lamp(1, 2.0)]})
    });
    assert_eq!(trace(&folder, "--frames 5 --fps 4 --every 2 --watch Lamp"), expected);
    assert_eq!(trace(&folder, "--frames 5").len(), 6);
}

#[test]
fn a_watched_name_that_matches_nothing_is_a_warning() {
    let outcome = Folder::with_scene(r#"(name: "Lamp")"#)
        .ik("run s.ron --frames 0 --trace t --watch Lamp,Lmap");
    assert!(
        outcome.code == 0 && outcome.stderr.contains("did you mean `Lamp`?"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn odd_names_and_overflowing_numbers_leave_valid_json() {
    let folder = Folder::with_scene(
        r#"(scale: 1e30, children: [(name: "\"\n\u{1b}é", position: (1e30, 0, 0))])"#,
    );
    let entity = &trace(&folder, "--frames 0")[0]["entities"][1];
    assert_eq!((&entity["name"], &entity["position"][0]), (&json!("\"\n\u{1b}é"), &Value::Null));
}

#[test]
fn an_invalid_scene_leaves_an_earlier_trace_alone() {
    let folder = Folder::with_scene("(nmae: 1)");
    folder.write("t.jsonl", "earlier");
    assert_eq!(folder.ik("run s.ron --trace t.jsonl").code, 1);
    assert_eq!(folder.read("t.jsonl"), "earlier");
}

#[test]
fn a_trace_that_cannot_be_written_is_an_error() {
    let outcome = Folder::with_scene("").ik("run s.ron --trace nowhere/t.jsonl");
    assert!(outcome.code == 1 && outcome.stderr.contains("nowhere/t.jsonl"), "{}", outcome.stderr);
}
