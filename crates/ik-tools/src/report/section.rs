//! The part of a report that is about one character or one constraint.

use std::collections::BTreeMap;
use std::fmt;

use ik_core::{ConstraintKind, Name};
use ik_scene::ik_world::Activity;
use ik_scene::{Measure, printable};

use super::gauges::{self, Joints};
use super::stats::{Histogram, SampleTime, Stats};

/// The statistics of a character's joints, or of one of its constraints, over all copies in a
/// crowd.
///
/// It displays as `Hero` or `LookAt on Hero/Head`, safely for a terminal.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// The name of the top-level entity.
    pub root: Name,
    /// The name of the character's root, which may be that entity.
    pub character: Name,
    /// The name of the entity that holds the constraint, or else of the character's root.
    pub on: Name,
    /// `None` for the character as a whole.
    pub constraint: Option<ConstraintKind>,
    /// The number of copies: more than 1 in a crowd.
    pub copies: usize,
    /// The fraction of the measured frames in which the subject was active, from 0 to 1.
    pub active: f64,
    /// The statistics of each of the [`measures`](Self::measures) that produced a value.
    pub stats: Vec<Stats>,
}

impl Section {
    /// The measures that apply to this character or constraint.
    pub fn measures(&self) -> impl Iterator<Item = Measure> + use<> {
        let built_in = self.constraint.and_then(gauges::of).map_or(&[][..], |kind| kind.measures);
        let custom = self.constraint.map_or(&[][..], ConstraintKind::custom_measures);
        built_in
            .iter()
            .copied()
            .chain(custom.iter().copied().map(Measure::from))
            .chain(Joints::MEASURES)
    }

    /// The statistics of `measure`, if it produced a value.
    pub fn stats_of(&self, measure: Measure) -> Option<&Stats> {
        self.stats.iter().find(|stats| stats.measure == measure)
    }

    /// The subject's path, as it would be written in a limit's `on`.
    pub(super) fn path(&self) -> String {
        let mut names = [&self.root, &self.character, &self.on].map(Name::as_str).to_vec();
        names.retain(|name| !name.is_empty());
        names.dedup();
        names.join("/")
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(kind) = self.constraint {
            write!(f, "{kind} on ")?;
        }
        match self.path() {
            path if path.is_empty() => f.write_str("an unnamed entity"),
            path => f.write_str(&printable(&path)),
        }
    }
}

/// Accumulates a [`Section`] during a run.
#[derive(Debug, Default)]
pub(super) struct SectionBuilder {
    /// The section's names and number of copies, without statistics.
    pub header: Section,
    /// The names of the subject's entity and its ancestors, up to the top level.
    pub ancestor_names: Vec<Name>,
    /// The index in `ancestor_names` of the character's root.
    pub character: usize,
    /// The measures that are recorded.
    pub wanted: Vec<Measure>,
    pub histograms: BTreeMap<Measure, Histogram>,
    /// The worst value of each measure in the last frame.
    pub latest: BTreeMap<Measure, f32>,
    /// The number of measured frames, summed over all copies.
    frames: u64,
    active_frames: u64,
    pub first_off: Option<SampleTime>,
    pub first_fault: Option<(Activity, SampleTime)>,
}

impl SectionBuilder {
    pub fn new(
        ancestor_names: Vec<Name>,
        character: usize,
        constraint: Option<ConstraintKind>,
    ) -> Self {
        let name = |index: usize| ancestor_names.get(index).cloned().unwrap_or_default();
        let [on, character_name, root] =
            [0, character, ancestor_names.len().saturating_sub(1)].map(name);
        let header =
            Section { root, character: character_name, on, constraint, ..Section::default() };
        Self { header, ancestor_names, character, ..Self::default() }
    }

    pub fn wants_any(&self, measures: &[Measure]) -> bool {
        measures.iter().any(|measure| self.wanted.contains(measure))
    }

    pub fn record_activity(&mut self, activity: Activity, when: SampleTime) {
        self.frames += 1;
        match activity {
            Activity::Active => self.active_frames += 1,
            Activity::Off => _ = self.first_off.get_or_insert(when),
            fault => _ = self.first_fault.get_or_insert((fault, when)),
        }
    }

    pub fn section(&self) -> Section {
        Section {
            active: self.active_frames as f64 / self.frames.max(1) as f64,
            stats: self
                .histograms
                .iter()
                .filter_map(|(&measure, histogram)| histogram.stats(measure))
                .collect(),
            ..self.header.clone()
        }
    }
}
