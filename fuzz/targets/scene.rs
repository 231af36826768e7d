//! Any text as a scene: loaded, played, and saved.

#![no_main]

mod mutate;

use ik_scene::{Options, Scene};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A large crowd is legitimately slow, so keep it small.
    let options = Options::default();
    let options = if text.contains("crowd") { options.crowd_count(2) } else { options };
    match Scene::from_text(text, "no such folder/fuzzed.ron", &options) {
        Ok(mut scene) => {
            (0..3).for_each(|_| scene.step());
            scene.warnings().iter().for_each(|problem| drop(problem.report(false)));
            scene.to_ron().expect("a scene that loads can be saved");
        }
        Err(error) => error.problems().iter().for_each(|problem| drop(problem.report(false))),
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::mutate(data, size, max_size, seed)
});
