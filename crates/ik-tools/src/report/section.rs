//! The part of a report that is about one character or one constraint.

use std::collections::BTreeMap;
use std::fmt;

use ik_core::{ConstraintKind, Name};
use ik_scene::ik_world::Activity;
use ik_scene::{Measure, printable};

use super::figure::{Figure, Moment, Tally};
use super::gauges::{self, Joints};

/// The figures of a character's joints, or of one of its constraints, over all copies in a crowd.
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
    /// How many there are: more than 1 in a crowd.
    pub copies: usize,
    /// The share of the measured frames in which it was active, from 0 to 1.
    pub active: f64,
    /// One for each of its [`measures`](Self::measures) that gave anything.
    pub figures: Vec<Figure>,
}

impl Section {
    /// What can be measured of it.
    pub fn measures(&self) -> impl Iterator<Item = Measure> + use<> {
        let own = self.constraint.and_then(gauges::of).map_or(&[][..], |kind| kind.measures);
        own.iter().copied().chain(Joints::MEASURES)
    }

    /// The figure of that measure, if it gave anything.
    pub fn figure(&self, measure: Measure) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.measure == measure)
    }

    /// The names that lead to it, as a limit's `on` would give them.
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

/// A section while it is being gathered.
#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// With no figures.
    pub heading: Section,
    /// The names from its entity up to the top level.
    pub lineage: Vec<Name>,
    /// The index in `lineage` of its character's root.
    pub character: usize,
    /// The measures that are taken.
    pub wanted: Vec<Measure>,
    pub tallies: BTreeMap<Measure, Tally>,
    /// Frames of all its copies.
    frames: u64,
    active_frames: u64,
    pub first_off: Option<Moment>,
    pub first_fault: Option<(Activity, Moment)>,
}

impl Ledger {
    pub fn new(lineage: Vec<Name>, character: usize, constraint: Option<ConstraintKind>) -> Self {
        let name = |index: usize| lineage.get(index).cloned().unwrap_or_default();
        let [on, character_name, root] = [0, character, lineage.len().saturating_sub(1)].map(name);
        let heading =
            Section { root, character: character_name, on, constraint, ..Section::default() };
        Self { heading, lineage, character, ..Self::default() }
    }

    pub fn wants_any(&self, measures: &[Measure]) -> bool {
        measures.iter().any(|measure| self.wanted.contains(measure))
    }

    pub fn note(&mut self, activity: Activity, moment: Moment) {
        self.frames += 1;
        match activity {
            Activity::Active => self.active_frames += 1,
            Activity::Off => _ = self.first_off.get_or_insert(moment),
            fault => _ = self.first_fault.get_or_insert((fault, moment)),
        }
    }

    pub fn section(&self) -> Section {
        Section {
            active: self.active_frames as f64 / self.frames.max(1) as f64,
            figures: self.tallies.iter().filter_map(|(&of, tally)| tally.figure(of)).collect(),
            ..self.heading.clone()
        }
    }
}
