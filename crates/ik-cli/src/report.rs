//! `ik run --report`, and a scene's limits: the flags, the table and the JSON.

use clap::Args;
use ik_scene::{Measure, Problem, Scene, printable};
use ik_tools::report::{
    LimitResult, Quantity, Recorder, Report, SampleTime, Section, Statistic, Stats, Violation,
};
use serde_json::{Value, json};

use crate::flags;
use crate::output::counted;

#[derive(Args, Default)]
#[command(next_help_heading = "Quality")]
pub struct ReportFlags {
    /// Measure each character and constraint, and print the figures
    #[arg(long)]
    pub report: bool,
    /// Leave the first S seconds out of the report and the limits [default: the scene's warm_up]
    #[arg(long, value_name = "S", value_parser = flags::seconds, allow_negative_numbers = true)]
    warm_up: Option<f64>,
    /// Do not check the scene's limits
    #[arg(long)]
    no_limits: bool,
}

impl ReportFlags {
    fn measures(&self, scene: &Scene) -> bool {
        self.report || (!self.no_limits && scene.limits().next().is_some())
    }

    /// `None` if there is nothing to measure.
    pub fn recorder(&self, scene: &Scene) -> Option<Recorder> {
        let start = if self.report { Recorder::new } else { Recorder::for_limits };
        let recorder = self.measures(scene).then(|| start(scene))?;
        Some(recorder.warm_up(self.warm_up.unwrap_or(scene.warm_up())))
    }

    pub fn final_report(&self, recorder: &Recorder) -> Report {
        let mut report = recorder.report();
        if self.no_limits {
            report.limit_results.clear();
        }
        report
    }
}

/// An error for each violation that `accepts` returns true for.
pub fn failures(report: &Report, accepts: fn(&Violation) -> bool) -> Vec<Problem> {
    let problems_of = |result: &LimitResult| {
        let violations = result.violations.iter().filter(|violation| accepts(violation));
        Vec::from_iter(violations.map(|violation| result.explain(violation)))
    };
    report.limit_results.iter().flat_map(problems_of).collect()
}

/// The summary's line about the limits, if there are any.
pub fn outcome(report: &Report) -> Option<String> {
    let failed = report.limit_results.iter().filter(|result| !result.passes()).count();
    match (report.limit_results.len(), failed) {
        (0, _) => None,
        (all, 0) => Some(format!("{all} of {all} held")),
        (all, failed) => Some(format!("{failed} of {all} failed, shown above")),
    }
}

pub fn table(report: &Report) -> Vec<String> {
    let mut heading = format!("\nQuality over {}", counted(report.frames, "frame"));
    if report.warm_up > 0.0 {
        heading += &format!(", after a warm-up of {} s", report.warm_up);
    }
    if report.sections.is_empty() {
        return vec![heading + ": nothing in the scene has a clip or a constraint"];
    }
    let mut lines = vec![heading + ":", columns("", "worst", "99%", "the worst is on")];
    for section in &report.sections {
        lines.push(match (section.constraint, section.copies, section.active) {
            (None, 1, _) => section.to_string(),
            (None, copies, _) => format!("{section}, {copies} copies"),
            _ if report.frames == 0 => format!("  {section}"),
            (.., 0.0) => format!("  {section}: inactive"),
            (.., 1.0) => format!("  {section}"),
            (.., fraction) => {
                let percent = (fraction * 100.0).clamp(0.1, 99.9);
                format!("  {section}: active in {percent:.1}% of the frames")
            }
        });
        if section.active > 0.0 {
            lines.extend(section.measures().map(|measure| row(measure, section.stats_of(measure))));
        }
    }
    lines
}

fn row(measure: Measure, stats: Option<&Stats>) -> String {
    let label = measure.to_string();
    let Some(stats) = stats else { return columns(&label, "-", "-", "no samples") };
    let [worst, p99] =
        [stats.worst, stats.p99].map(|value| Quantity(value, measure.unit()).to_string());
    let location = format!("{} {}", printable(&stats.bone), stats.when);
    match stats.samples {
        0 => columns(&label, &worst, "-", &format!("{location}; never settled")),
        _ => columns(&label, &worst, &p99, &location),
    }
}

fn columns(label: &str, worst: &str, p99: &str, location: &str) -> String {
    format!("    {label:17} {worst:>11} {p99:>11}   {location}")
}

pub fn sections_json(report: &Report) -> Value {
    let section = |section: &Section| {
        let stats =
            section.stats.iter().map(|stats| (stats.measure.to_string(), stats_json(stats)));
        let details = json!({
            "copies": section.copies,
            "active": section.active,
            "measures": Value::from_iter(stats),
        });
        merged([subject_json(section), details])
    };
    let sections = Value::from_iter(report.sections.iter().map(section));
    json!({ "warm_up": report.warm_up, "frames": report.frames, "sections": sections })
}

pub fn limits_json(report: &Report) -> Value {
    let result = |result: &LimitResult| {
        let failure = |violation| {
            merged([
                violation_json(violation),
                json!({ "message": result.explain(violation).to_string() }),
            ])
        };
        json!({
            "measure": result.limit.measure,
            "on": result.limit.on,
            "worst": result.limit.worst.map(number),
            "p99": result.limit.p99.map(number),
            "line": result.place.line(),
            "held": result.passes(),
            "failures": Value::from_iter(result.violations.iter().map(failure)),
        })
    };
    report.limit_results.iter().map(result).collect()
}

fn violation_json(violation: &Violation) -> Value {
    let why = |reason: &str| json!({ "reason": reason });
    match violation {
        Violation::Exceeded { section, stats, statistic, .. } => {
            let reason = if *statistic == Statistic::Worst { "worst" } else { "p99" };
            merged([why(reason), subject_json(section), stats_json(stats)])
        }
        Violation::Inactive { section, when, .. } => {
            merged([why("inactive"), subject_json(section), sample_time_json(when)])
        }
        Violation::NeverActive { section, .. } => merged([why("inactive"), subject_json(section)]),
        Violation::NoSamples { section } => merged([why("no_samples"), subject_json(section)]),
        Violation::Unmatched { .. } => why("unmatched"),
        _ => why("no_samples"),
    }
}

fn subject_json(Section { root, character, on, constraint, .. }: &Section) -> Value {
    let constraint = constraint.map(|kind| kind.to_string());
    json!({ "root": root, "character": character, "on": on, "constraint": constraint })
}

fn stats_json(stats: &Stats) -> Value {
    let values = json!({
        "unit": stats.measure.unit(),
        "worst": number(stats.worst),
        "p99": number(stats.p99),
        "samples": stats.samples,
        "bone": stats.bone,
    });
    merged([values, sample_time_json(&stats.when)])
}

fn sample_time_json(when: &SampleTime) -> Value {
    json!({ "frame": when.frame, "time": when.time, "copy": when.copy.unwrap_or(0) })
}

/// Converts through text, or 0.001 would show as 0.0010000000474974513.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().ok().into()
}

fn merged<const N: usize>(objects: [Value; N]) -> Value {
    objects.iter().filter_map(Value::as_object).flat_map(Clone::clone).collect()
}
