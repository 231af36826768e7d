//! A running scene with its past.
//!
//! Lua and rapier cannot be rewound. So recent frames are kept to look at, and the player's input
//! is logged: scenes are deterministic, and replaying the log rebuilds any moment.

use std::collections::{BTreeMap, VecDeque};

use ik_scene::edit::Change;
use ik_scene::{Scene, printable};
use ik_tools::render::drawables::Drawables;

use super::frame::{Frame, RecordedFrame};
use super::input::{Input, Player};
use super::plots::Plots;

/// The memory for past frames.
const HISTORY_BYTES: usize = 256 << 20;
const MAX_PRINTED_LINES: usize = 200;

/// What is played besides the scene.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extras {
    pub compares: bool,
    pub measures: bool,
}

pub struct Playback {
    pub scene: Scene,
    pub plots: Option<Plots>,
    /// The last lines that scripts have printed.
    pub printed: VecDeque<String>,
    unconstrained: Option<Scene>,
    /// Successive frames, up to the scene's latest.
    history: VecDeque<RecordedFrame>,
    history_bytes: usize,
    /// The input that is given after each frame.
    log: BTreeMap<u64, Vec<Input>>,
    player: Player,
    /// The furthest frame that has been played with this log.
    end: u64,
}

impl Playback {
    pub fn new(mut scene: Scene, extras: Extras) -> Self {
        scene.set_timed(true);
        let is_paired = extras.compares || extras.measures;
        Self {
            unconstrained: is_paired.then(|| scene.without_constraints().ok()).flatten(),
            plots: extras.measures.then(|| Plots::new(&scene)),
            printed: scene.printed().iter().map(|line| printable(line)).collect(),
            scene,
            history: VecDeque::new(),
            history_bytes: 0,
            log: BTreeMap::new(),
            player: Player::default(),
            end: 0,
        }
    }

    /// Starts over with another scene, and keeps the log.
    pub fn restart(&mut self, scene: Scene, extras: Extras) {
        let log = std::mem::take(&mut self.log);
        *self = Self { log, end: self.end, ..Self::new(scene, extras) };
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    /// The earliest frame that can be shown without a replay.
    pub fn oldest(&self) -> u64 {
        self.scene.frame() + 1 - self.history.len().max(1) as u64
    }

    /// Forgets the input from this frame on, and so the future that came of it.
    pub fn cut_at(&mut self, frame: u64) {
        self.log.split_off(&frame);
        self.end = frame;
    }

    /// Logs input for the step after `frame`.
    pub fn give(&mut self, frame: u64, input: Input) {
        self.log.entry(frame).or_default().push(input);
    }

    pub fn step(&mut self, drawables: &Drawables, with_gizmos: &[usize]) {
        let inputs = self.log.get(&self.scene.frame()).map_or(&[][..], Vec::as_slice);
        self.player.take(inputs);
        for scene in [&mut self.scene].into_iter().chain(&mut self.unconstrained) {
            self.player.act(inputs, scene);
            scene.step();
        }
        self.end = self.end.max(self.scene.frame());
        self.printed.extend(self.scene.printed().iter().map(|line| printable(line)));
        self.printed.drain(..self.printed.len().saturating_sub(MAX_PRINTED_LINES));
        self.push(drawables, with_gizmos);
    }

    /// Makes an edit in the running scene. False if it must be loaded again instead.
    pub fn apply(&mut self, change: &Change) -> bool {
        [&mut self.scene].into_iter().chain(&mut self.unconstrained).all(|it| change.apply_to(it))
    }

    /// Records the latest frame, in place of any earlier record of it.
    pub fn capture(&mut self, drawables: &Drawables, with_gizmos: &[usize]) {
        self.history_bytes -= self.history.pop_back().map_or(0, |old| old.size_in_bytes());
        self.push(drawables, with_gizmos);
    }

    fn push(&mut self, drawables: &Drawables, with_gizmos: &[usize]) {
        let frame = Frame::capture(&self.scene, drawables);
        let recorded = RecordedFrame {
            gizmos: drawables.gizmos(&self.scene, &frame.poses, with_gizmos).into(),
            frame: frame.into(),
            unconstrained: self
                .unconstrained
                .as_ref()
                .map(|it| Frame::capture(it, drawables).into()),
        };
        self.history_bytes += recorded.size_in_bytes();
        self.history.push_back(recorded);
        while self.history_bytes > HISTORY_BYTES && self.history.len() > 2 {
            self.history_bytes -= self.history.pop_front().map_or(0, |old| old.size_in_bytes());
        }
        if let (Some(plots), Some(unconstrained)) = (&mut self.plots, &self.unconstrained) {
            plots.record(&self.scene, unconstrained);
        }
    }

    /// The moment at a frame, which may lie between two. `None` if it is not in the history.
    pub fn at(&self, frame: f64) -> Option<RecordedFrame> {
        let index = (frame as u64).checked_sub(self.oldest())? as usize;
        let before = self.history.get(index)?;
        match frame.fract() as f32 {
            0.0 => Some(before.clone()),
            fraction => Some(before.toward(self.history.get(index + 1)?, fraction)),
        }
    }
}
