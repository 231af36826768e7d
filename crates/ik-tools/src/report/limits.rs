//! Checks a scene's limits against the measured statistics, and explains each violation.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use ik_core::Name;
use ik_scene::ik_world::Activity;
use ik_scene::{Cause, Limit, Location, Measure, Problem};

use super::gauges::Joints;
use super::section::{Section, SectionBuilder};
use super::stats::{Quantity, SampleTime, Stats};
use super::subjects::Subject;

/// The maximum number of paths to suggest for a limit that matches nothing.
const MAX_CHOICES: usize = 8;

/// The result of checking one of a scene's limits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LimitResult {
    /// The limit, as written in the scene.
    pub limit: Limit,
    /// The limit's location in the scene file.
    pub place: Location,
    /// Empty if the limit holds.
    pub violations: Vec<Violation>,
}

/// A reason why a limit fails. A limit that had nothing to check also fails.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants say what the fields are")]
pub enum Violation {
    /// A statistic is over its bound.
    Exceeded { section: Section, stats: Stats, statistic: Statistic, bound: f32 },
    /// The constraint was inactive. `when` is the first such frame.
    Inactive { section: Section, activity: Activity, when: SampleTime },
    /// An `intermittent` limit's constraint, or this copy of it, was not active in any measured
    /// frame.
    NeverActive { section: Section, copy: Option<usize> },
    /// The constraint was active, but the measure has no samples.
    NoSamples { section: Section },
    /// Nothing that `on` names has the measure. `choices` lists the first few paths that have it.
    Unmatched { choices: Vec<String> },
    /// The run ended before its warm-up of this many seconds did.
    OnlyWarmUp { seconds: f64 },
}

/// One of the two values in [`Stats`] that a limit can bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Statistic {
    Worst,
    P99,
}

impl Statistic {
    /// Reads this value from `stats`.
    pub fn of(self, stats: &Stats) -> f32 {
        match self {
            Self::Worst => stats.worst,
            Self::P99 => stats.p99,
        }
    }
}

impl LimitResult {
    /// Whether the limit holds.
    pub fn passes(&self) -> bool {
        self.violations.is_empty()
    }

    /// Describes one of the violations, as an error at the limit's location in the scene file.
    pub fn explain(&self, violation: &Violation) -> Problem {
        let message = fmt::from_fn(|f| describe(&self.limit, violation, f));
        Problem::at(&self.place, Cause::LimitFailed(message.to_string()))
    }
}

/// Finds the subjects of a limit without trying all of them.
pub(super) struct SubjectIndex<'a> {
    subjects: &'a [&'a Subject],
    /// For the match key of a name, the subjects that have it or are under it.
    by_name: HashMap<u64, Vec<usize>>,
}

impl<'a> SubjectIndex<'a> {
    pub fn new(subjects: &'a [&'a Subject]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, subject) in subjects.iter().enumerate() {
            for name in &subject.builder.ancestor_names {
                by_name.entry(Name::match_key(name)).or_default().push(index);
            }
        }
        Self { subjects, by_name }
    }

    /// The indices of the subjects that a limit applies to, in order.
    pub fn covered_by(&self, limit: &Limit) -> impl Iterator<Item = usize> {
        let named = |name| self.by_name.get(&Name::match_key(name)).map_or(&[][..], Vec::as_slice);
        let rarest_step = limit.on.split('/').map(named).min_by_key(|subjects| subjects.len());
        // A name may itself contain a slash.
        let mut candidates = BTreeSet::from_iter(
            rarest_step.into_iter().chain([named(&limit.on)]).flatten().copied(),
        );
        candidates.extend(0..if limit.on.is_empty() { self.subjects.len() } else { 0 });
        candidates.into_iter().filter(|&index| covers(limit, &self.subjects[index].builder))
    }
}

/// Whether a limit applies to this character or constraint.
fn covers(limit: &Limit, builder: &SectionBuilder) -> bool {
    let SectionBuilder { header, ancestor_names, character, .. } = builder;
    let names =
        |index: usize| path_matches(&limit.on, ancestor_names.get(index..).unwrap_or_default());
    let names_character =
        limit.on.is_empty() || names(*character) || names(ancestor_names.len().saturating_sub(1));
    // A character's statistics cover all its joints, so its constraints' would only repeat them.
    let repeats = header.constraint.is_some() && Joints::MEASURES.contains(&limit.measure);
    header.measures().any(|measure| measure == limit.measure)
        && if names_character { !repeats } else { names(0) }
}

/// Whether `path` names the first of `ancestor_names`. Earlier steps of the path must match later
/// names, in order, and may skip some.
fn path_matches(path: &str, ancestor_names: &[Name]) -> bool {
    let matches = |name: &Name, wanted| name.answers_to(wanted).is_some();
    let mut steps = path.rsplit('/');
    let mut names = ancestor_names.iter();
    let (Some(last), Some(subject_name)) = (steps.next(), names.next()) else { return false };
    // A name may itself contain a slash.
    matches(subject_name, path)
        || matches(subject_name, last) && steps.all(|step| names.any(|name| matches(name, step)))
}

/// Checks a limit. `unfinished_warm_up` is the length of the warm-up, if the run ended within it.
pub(super) fn check(
    limit: &Limit,
    place: &Location,
    index: &SubjectIndex,
    unfinished_warm_up: Option<f64>,
) -> LimitResult {
    let covered = Vec::from_iter(index.covered_by(limit).map(|subject| index.subjects[subject]));
    let violations = if covered.is_empty() {
        let headings = index.subjects.iter().map(|subject| &subject.builder.header);
        let with_measure =
            headings.filter(|header| header.measures().any(|measure| measure == limit.measure));
        let (paths, mut last) = (with_measure.map(Section::path), String::new());
        let distinct = paths
            .filter(|path| !path.is_empty() && *path != std::mem::replace(&mut last, path.clone()));
        let choices = distinct.take(MAX_CHOICES + 1).collect();
        vec![Violation::Unmatched { choices }]
    } else if let Some(seconds) = unfinished_warm_up {
        vec![Violation::OnlyWarmUp { seconds }]
    } else {
        covered.into_iter().flat_map(|subject| violations_of(subject, limit)).collect()
    };
    LimitResult { limit: limit.clone(), place: place.clone(), violations }
}

fn violations_of(Subject { builder, trackers }: &Subject, limit: &Limit) -> Vec<Violation> {
    let whole = builder.section();
    let mut violations = Vec::new();
    let section = || whole.clone();
    let stats = whole.stats_of(limit.measure);
    let off = builder.first_off.filter(|_| !limit.intermittent).map(|when| (Activity::Off, when));
    if let Some((activity, when)) = builder.first_fault.or(off) {
        violations.push(Violation::Inactive { section: section(), activity, when });
    } else if let Some((&copy, _)) = trackers.iter().find(|(_, tracker)| !tracker.has_been_active) {
        let copy = (trackers.len() > 1).then_some(copy);
        violations.push(Violation::NeverActive { section: section(), copy });
    }
    for (statistic, bound) in [(Statistic::Worst, limit.worst), (Statistic::P99, limit.p99)] {
        if let Some((stats, bound)) = stats.zip(bound)
            && statistic.of(stats) > bound
        {
            violations.push(Violation::Exceeded {
                section: section(),
                stats: stats.clone(),
                statistic,
                bound,
            });
        }
    }
    if violations.is_empty() && stats.is_none_or(|stats| stats.samples == 0) {
        violations.push(Violation::NoSamples { section: section() });
    }
    violations
}

fn describe(
    Limit { measure, on, .. }: &Limit,
    violation: &Violation,
    f: &mut fmt::Formatter,
) -> fmt::Result {
    match violation {
        Violation::Exceeded { section, stats, statistic, bound } => {
            let value = statistic.of(stats);
            let unit = measure.unit();
            let [value, excess, bound, worst] =
                [value, value - bound, *bound, stats.worst].map(|value| Quantity(value, unit));
            // Enough decimals for the excess to show.
            let is_distinct =
                |&decimals: &usize| format!("{value:.decimals$}") != format!("{bound:.decimals$}");
            let decimals = (2..9).find(is_distinct).unwrap_or(9);
            let (percentile, worst) = match statistic {
                Statistic::Worst => ("", String::new()),
                Statistic::P99 => (" at the 99th percentile", format!("{worst:.decimals$} ")),
            };
            write!(f, "{measure} of {section} is {value:.decimals$}{percentile}, ")?;
            write!(f, "{excess:.decimals$} over its limit of {bound:.decimals$}; ")?;
            write!(f, "the worst is {worst}on {:?} {}", stats.bone, stats.when)
        }
        Violation::Inactive { section, activity, when } => {
            write!(f, "{section} has a limit on {measure}, but is inactive: {activity} {when}")?;
            let may_be_intended = *activity == Activity::Off && section.active > 0.0;
            f.write_str(if may_be_intended {
                "; if that is meant, give the limit `intermittent: true`"
            } else {
                ""
            })
        }
        Violation::NeverActive { section, copy } => {
            write!(f, "{section} has a limit on {measure}, but is inactive in every frame")?;
            copy.map_or(Ok(()), |copy| write!(f, " of copy {copy}"))
        }
        Violation::NoSamples { section } => {
            write!(
                f,
                "{measure} of {section} has no samples: it needs {}",
                requirement_of(*measure)
            )
        }
        Violation::Unmatched { choices } => {
            match on.as_str() {
                "" => write!(f, "the limit matches nothing: no constraint has {measure}")?,
                on => write!(
                    f,
                    "the limit matches nothing: {on:?} names no character or constraint with {measure}"
                )?,
            }
            let mut listed = choices.iter().take(MAX_CHOICES).enumerate();
            listed.try_for_each(|(index, path)| {
                write!(f, "{} {path:?}", if index == 0 { "; it is measured on" } else { "," })
            })?;
            f.write_str(if choices.len() > MAX_CHOICES { " and more" } else { "" })
        }
        Violation::OnlyWarmUp { seconds } => {
            write!(f, "{measure} was not measured: the run ended within its warm-up of {seconds} s")
        }
    }
}

fn requirement_of(measure: Measure) -> &'static str {
    match measure {
        Measure::FootPenetration => "ground under a foot",
        Measure::FootHover | Measure::FootSlide => "a foot that the clip plants, over ground",
        Measure::SpringPenetration => "a collider that the chain or the cloth can meet",
        Measure::SettlingTime => "a chain that comes to rest before the run ends",
        Measure::JointJump | Measure::JointTurn => "a longer run",
        Measure::Custom(_) => "a frame in which its constraint gives a value",
        _ => "a frame in which the weight is not fading",
    }
}
