use ik_bvh::from_slice;

use crate::*;

fn error(text: &str) -> String {
    from_slice(text.as_bytes(), "").unwrap_err().to_string()
}

#[test]
fn an_error_names_its_line_and_its_cause() {
    for (old, new, message) in [
        ("HIERARCHY", "hello", "line 1: expected `HIERARCHY`, but found \"hello\""),
        (
            "10 0 0",
            "10,5 0 0",
            "line 8: expected a finite number, such as -1.5, but found \"10,5\"",
        ),
        ("1 Xrotation", "1 Wrotation", "line 9: expected a channel such as"),
        ("CHANNELS 1", "CHANNELS 9", "line 9: expected a number of channels from 0 to 6"),
        ("}\nMOTION", "MOTION", "line 15: expected `JOINT`, `End Site` or `}`"),
        ("Frames: 2", "Frames: -2", "line 17: expected a number of frames"),
        ("Frames: 2", "Frames: 4000000000", "line 17: this passes the limit of 33554432 frames"),
        (".5", "0", "line 18: expected a frame time above 0"),
        ("90", "NaN", "line 20: expected a finite number"),
        ("3 90", "90", "line 20: this frame has 4 numbers, and the hierarchy has 5 channels"),
        ("0 0 0 0 0", "0 0", "line 17: the motion has 7 numbers, not 2 frames of 5 channels"),
        ("Hand", &"long".repeat(300), "line 6: this passes the limit of 1024 bytes in a name"),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let found = error(&ARM.replace(old, new).replace('\n', line_end));
            assert!(found.starts_with(message), "{found}");
        }
    }
}

#[test]
fn a_wrong_count_of_whole_frames_is_a_warning() {
    let import = from_slice(ARM.replace("Frames: 2", "Frames: 3").as_bytes(), "").unwrap();
    let expected = "line 17: the file states 3 frames and holds 2; those are played";
    assert_eq!(import.warnings[0].to_string(), expected);
    assert_eq!(import.model.clips()[0].duration(), 0.5);
}

#[test]
fn a_file_that_is_cut_short_is_never_read_in_silence() {
    for end in 0..ARM.trim_end().len() {
        let import = from_slice(&ARM.as_bytes()[..end], "");
        assert!(!import.is_ok_and(|import| import.warnings.is_empty()), "{}", &ARM[..end]);
    }
}

#[test]
fn joints_nest_as_deep_as_their_number_allows() {
    let chain = |joints: usize| {
        let (opening, closing) = ("JOINT J { OFFSET 0 1 0\n".repeat(joints), "}".repeat(joints));
        format!(
            "HIERARCHY ROOT R {{ OFFSET 0 0 0 {opening}{closing}}} MOTION Frames: 0 Frame Time: 1"
        )
    };
    assert_eq!(model(chain(9_999)).skeleton().nodes().len(), 10_000);
    assert!(error(&chain(10_000)).contains("the limit of 10000 joints"));
}

#[test]
fn no_change_of_bytes_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut bytes = ARM.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"09e-. \n{}:\xc3\xa9\xff").unwrap();
        }
        let _ = from_slice(&bytes, "");
    }
}
