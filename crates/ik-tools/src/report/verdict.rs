//! Whether a limit holds, and if not, why.

use std::fmt;

use ik_core::Name;
use ik_scene::ik_world::Activity;
use ik_scene::{Cause, Limit, Measure, Place, Problem};

use super::census::Subject;
use super::figure::{Amount, Figure, Moment};
use super::gauges::Joints;
use super::section::{Ledger, Section};

/// A longer list of what a limit could name is no help.
const MOST_CHOICES: usize = 8;

/// What became of one of a scene's limits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// As the scene has it.
    pub limit: Limit,
    /// Where it is written.
    pub place: Place,
    /// Empty if it holds.
    pub breaches: Vec<Breach>,
}

/// One way in which a limit does not hold. A limit that nothing could have failed does not hold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants say what the fields are")]
pub enum Breach {
    /// A figure is over its bound.
    Exceeded { section: Section, figure: Figure, statistic: Statistic, bound: f32 },
    /// The constraint did not act, first at this moment.
    Inactive { section: Section, activity: Activity, moment: Moment },
    /// An `intermittent` limit's constraint, or this copy of it, acted in no measured frame.
    NeverActive { section: Section, copy: Option<usize> },
    /// The constraint acted, but gave the measure nothing to go by.
    NoSamples { section: Section },
    /// Nothing that `on` names has the measure. These paths do.
    Unmatched { choices: Vec<String> },
    /// The run ended before its warm-up of this many seconds did.
    OnlyWarmUp { seconds: f64 },
}

/// One of the two values of a [`Figure`] that a limit can bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Statistic {
    Worst,
    P99,
}

impl Statistic {
    /// This value of a figure.
    pub fn of(self, figure: &Figure) -> f32 {
        match self {
            Self::Worst => figure.worst,
            Self::P99 => figure.p99,
        }
    }
}

impl Verdict {
    /// Whether the limit holds.
    pub fn passes(&self) -> bool {
        self.breaches.is_empty()
    }

    /// One of its breaches in words, as an error at the limit's place in the scene.
    pub fn explain(&self, breach: &Breach) -> Problem {
        let words = fmt::from_fn(|f| describe(&self.limit, breach, f));
        Problem::at(&self.place, Cause::LimitFailed(words.to_string()))
    }
}

/// Whether a limit is on this character or constraint.
pub(super) fn covers(limit: &Limit, ledger: &Ledger) -> bool {
    let Ledger { heading, lineage, character, .. } = ledger;
    let names = |index: usize| leads_to(&limit.on, lineage.get(index..).unwrap_or_default());
    let names_character =
        limit.on.is_empty() || names(*character) || names(lineage.len().saturating_sub(1));
    // A character's own figures cover all its joints, so its constraints' would only repeat them.
    let repeats = heading.constraint.is_some() && Joints::MEASURES.contains(&limit.measure);
    heading.measures().any(|measure| measure == limit.measure)
        && if names_character { !repeats } else { names(0) }
}

/// Whether a name or a path ends at the first of `lineage`, by way of any of the others.
fn leads_to(path: &str, lineage: &[Name]) -> bool {
    let answers = |name: &Name, wanted| name.answers_to(wanted).is_some();
    let (mut steps, mut names) = (path.rsplit('/'), lineage.iter());
    let (Some(last), Some(own)) = (steps.next(), names.next()) else { return false };
    // A name may hold a slash of its own.
    answers(own, path)
        || answers(own, last) && steps.all(|step| names.any(|name| answers(name, step)))
}

/// `unmeasured` is the length of the warm-up, if no frame came after it.
pub(super) fn judge(
    limit: &Limit,
    place: &Place,
    subjects: &[&Subject],
    unmeasured: Option<f64>,
) -> Verdict {
    let covered: Vec<_> = subjects.iter().filter(|it| covers(limit, &it.ledger)).collect();
    let breaches = if covered.is_empty() {
        let headings = subjects.iter().map(|subject| &subject.ledger.heading);
        let able = headings.filter(|it| it.measures().any(|measure| measure == limit.measure));
        let mut choices: Vec<_> = able.map(Section::path).filter(|it| !it.is_empty()).collect();
        choices.dedup();
        vec![Breach::Unmatched { choices }]
    } else if let Some(seconds) = unmeasured {
        vec![Breach::OnlyWarmUp { seconds }]
    } else {
        covered.into_iter().flat_map(|subject| breaches_by(subject, limit)).collect()
    };
    Verdict { limit: limit.clone(), place: place.clone(), breaches }
}

fn breaches_by(Subject { ledger, watches }: &Subject, limit: &Limit) -> Vec<Breach> {
    let (whole, mut breaches) = (ledger.section(), Vec::new());
    let (section, figure) = (|| whole.clone(), whole.figure(limit.measure));
    let off = ledger.first_off.filter(|_| !limit.intermittent).map(|at| (Activity::Off, at));
    if let Some((activity, moment)) = ledger.first_fault.or(off) {
        breaches.push(Breach::Inactive { section: section(), activity, moment });
    } else if let Some((&copy, _)) = watches.iter().find(|(_, watch)| !watch.has_been_active) {
        let copy = (watches.len() > 1).then_some(copy);
        breaches.push(Breach::NeverActive { section: section(), copy });
    }
    for (statistic, bound) in [(Statistic::Worst, limit.worst), (Statistic::P99, limit.p99)] {
        if let Some((figure, bound)) = figure.zip(bound)
            && statistic.of(figure) > bound
        {
            let (section, figure) = (section(), figure.clone());
            breaches.push(Breach::Exceeded { section, figure, statistic, bound });
        }
    }
    if breaches.is_empty() && figure.is_none_or(|figure| figure.samples == 0) {
        breaches.push(Breach::NoSamples { section: section() });
    }
    breaches
}

fn describe(
    Limit { measure, on, .. }: &Limit,
    breach: &Breach,
    f: &mut fmt::Formatter,
) -> fmt::Result {
    match breach {
        Breach::Exceeded { section, figure, statistic, bound } => {
            let (value, unit) = (statistic.of(figure), measure.unit());
            let [value, excess, bound, worst] =
                [value, value - bound, *bound, figure.worst].map(|value| Amount(value, unit));
            // Enough decimals for the excess to show.
            let shows =
                |&decimals: &usize| format!("{value:.decimals$}") != format!("{bound:.decimals$}");
            let decimals = (2..9).find(shows).unwrap_or(9);
            let (share, worst) = match statistic {
                Statistic::Worst => ("", String::new()),
                Statistic::P99 => (" at the 99th percentile", format!("{worst:.decimals$} ")),
            };
            write!(f, "{measure} of {section} is {value:.decimals$}{share}, ")?;
            write!(f, "{excess:.decimals$} over its limit of {bound:.decimals$}; ")?;
            write!(f, "the worst is {worst}on {:?} {}", figure.bone, figure.moment)
        }
        Breach::Inactive { section, activity, moment } => {
            write!(f, "{section} has a limit on {measure}, but is inactive: {activity} {moment}")?;
            let is_meant = *activity == Activity::Off && section.active > 0.0;
            f.write_str(if is_meant {
                "; if that is meant, give the limit `intermittent: true`"
            } else {
                ""
            })
        }
        Breach::NeverActive { section, copy } => {
            write!(f, "{section} has a limit on {measure}, but is inactive in every frame")?;
            copy.map_or(Ok(()), |copy| write!(f, " of copy {copy}"))
        }
        Breach::NoSamples { section } => {
            write!(f, "{measure} of {section} has no samples: it needs {}", need_of(*measure))
        }
        Breach::Unmatched { choices } => {
            match on.as_str() {
                "" => write!(f, "the limit matches nothing: no constraint has {measure}")?,
                on => write!(
                    f,
                    "the limit matches nothing: {on:?} names no character or constraint with {measure}"
                )?,
            }
            let mut listed = choices.iter().take(MOST_CHOICES).enumerate();
            listed.try_for_each(|(index, path)| {
                write!(f, "{} {path:?}", if index == 0 { "; it is measured on" } else { "," })
            })?;
            f.write_str(if choices.len() > MOST_CHOICES { " and more" } else { "" })
        }
        Breach::OnlyWarmUp { seconds } => {
            write!(f, "{measure} was not measured: the run ended within its warm-up of {seconds} s")
        }
    }
}

fn need_of(measure: Measure) -> &'static str {
    match measure {
        Measure::FootPenetration => "ground under a foot",
        Measure::FootHover | Measure::FootSlide => "a foot that the clip plants, over ground",
        Measure::SpringPenetration => "a collider that the chain can meet",
        Measure::SettlingTime => "a chain that comes to rest before the run ends",
        Measure::JointJump | Measure::JointTurn => "a longer run",
        _ => "a frame in which the weight is not fading",
    }
}
