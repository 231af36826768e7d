//! 500 eight-legged walkers on rapier terrain.

use std::time::Duration;

use ik_scene::{LoadError, Options, Scene};

/// Enough for every spider to be in its stride.
const WARM_UP_FRAMES: usize = 60;
const FRAMES: usize = 240;

/// The median time of the runtime's update, rays included, in the caller's pool.
pub fn median_update() -> Result<Duration, LoadError> {
    let text = include_str!("../../scenes/spiders.ron");
    let mut scene = Scene::from_text(text, "spiders.ron", &Options::default())?;
    let frame = |_| {
        scene.step();
        scene.update_time()
    };
    let mut times =
        Vec::from_iter((0..WARM_UP_FRAMES + FRAMES).map(frame)).split_off(WARM_UP_FRAMES);
    times.sort();
    Ok(times[FRAMES / 2])
}
