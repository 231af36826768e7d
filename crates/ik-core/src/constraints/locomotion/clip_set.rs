//! The clips of a locomotion, measured and sorted by heading and speed. Characters share it.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use super::Locomotion;
use super::air::{self, AirClip};
use super::figure::Figure;
use super::keys::Keys;
use super::table::{Columns, Table};
use crate::animation::{Clip, ClipLibrary, ClipRef, Contact, Gait, MAX_CLIP_VALUES};
use crate::constraint::{Field, ModelContext, SetupError};
use crate::math::{DEGREE, Vec3};
use crate::query::Name;

/// The most clips that a locomotion may list.
const MAX_CLIPS: usize = 64;
/// Gaits whose headings are this close go in the same direction.
const SAME_DIRECTION: f32 = 25.0 * DEGREE;
/// A gait is also played in reverse, unless another goes within this angle of that way...
const OPPOSITE_DIRECTION: f32 = 45.0 * DEGREE;
/// ...at a speed within this factor. That is also how much faster than its clip a gait looks right.
pub(super) const SPEED_RANGE: f32 = 1.4;
/// The index of the entry that stands still.
pub(super) const IDLE: u8 = 0;

/// The clips that a [`Locomotion`] names, as indices.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Recipe {
    clips: Vec<usize>,
    /// The jump, the fall and the landing.
    air: [Option<usize>; 3],
    speeds: Vec<f32>,
}

#[derive(Debug)]
pub(super) struct ClipSet {
    pub recipe: Recipe,
    /// Identifies the set in saved state.
    pub key: u32,
    pub library: Arc<ClipLibrary>,
    pub figure: Figure,
    pub columns: Columns,
    pub tables: Vec<Table>,
    pub entries: Vec<Entry>,
    pub directions: Vec<Direction>,
    pub jump: Option<AirClip>,
    pub fall: Option<AirClip>,
    pub land: Option<AirClip>,
    pub stance: Stance,
    /// The speeds of the slowest and of the fastest gait.
    pub slowest: f32,
    pub fastest: f32,
}

/// How the body stands, in body space.
#[derive(Debug)]
pub(super) struct Stance {
    pub ankles: Vec<Vec3>,
    /// The point on the floor under the hips.
    pub centre: Vec3,
    /// The mean distance of the feet from the axis that the root turns about.
    pub radius: f32,
}

/// One way to play one clip.
#[derive(Debug)]
pub(super) struct Entry {
    /// `None` for a made-up pose.
    pub clip: Option<usize>,
    pub table: usize,
    pub start: f32,
    pub length: f32,
    pub cycle: Option<Cycle>,
}

/// A gait, as it is played. Phase 0 is the middle of the first foot's stance.
#[derive(Clone, Debug)]
pub(super) struct Cycle {
    /// In the model's units a second.
    pub speed: f32,
    /// Radians about +Y from the body's front.
    pub heading: f32,
    /// Cycles a second, at its own speed.
    pub cadence: f32,
    /// The cycles in one loop of the clip.
    pub count: u32,
    /// The clip's own phase at phase 0.
    pub origin: f32,
    /// 1, or -1 if it is played in reverse.
    pub sign: f32,
    /// Whether all feet are off the ground at times.
    pub is_run: bool,
    /// How far the ground moves while a foot is down, in the clip.
    pub stance_length: f32,
    /// Whether its stride can be changed, which takes steps and legs to solve.
    pub can_stretch: bool,
    /// For each leg, the phase of its mid-stance, and the share of the cycle that it is down.
    pub contacts: Vec<[f32; 2]>,
}

/// The gaits that go one way.
#[derive(Debug)]
pub(super) struct Direction {
    pub heading: f32,
    /// Each one's entry and speed, the slowest first.
    pub gaits: Vec<(u8, f32)>,
    pub is_reversed: bool,
}

impl Recipe {
    pub fn new(settings: &Locomotion, library: &ClipLibrary) -> Result<Self, SetupError> {
        let Locomotion { clips, jump, fall, land, speeds, .. } = settings;
        if !(1..=MAX_CLIPS).contains(&clips.len()) {
            let example = r#"["Idle", "Walk", "Run"]"#;
            return Err(invalid(
                "clips",
                format!("must list from 1 to {MAX_CLIPS}, as in {example}"),
            ));
        }
        let is_valid = |speed: &f32| (0.0..1e9).contains(speed);
        if !speeds.is_empty() && (speeds.len() != clips.len() || !speeds.iter().all(is_valid)) {
            return Err(invalid(
                "speeds",
                "must be empty, or have a speed of 0 or more for each clip",
            ));
        }
        let find = |field: Field, clip: &ClipRef| {
            library.find_clip(clip).ok_or_else(|| {
                let names = library.clips.iter().map(Clip::name);
                let (clip, count) = (clip.to_string(), library.clips.len());
                let near = Name::suggest(&clip, names);
                let hint = Name::did_you_mean(&near);
                invalid(
                    field,
                    format!("names {clip:?}, which is not among the model's {count} clips{hint}"),
                )
            })
        };
        let optional =
            |field, clip: &ClipRef| (*clip != ClipRef::None).then(|| find(field, clip)).transpose();
        Ok(Self {
            clips: clips.iter().map(|clip| find("clips", clip)).collect::<Result<_, _>>()?,
            air: [optional("jump", jump)?, optional("fall", fall)?, optional("land", land)?],
            speeds: speeds.clone(),
        })
    }

    fn all(&self) -> impl Iterator<Item = usize> {
        self.clips.iter().copied().chain(self.air.into_iter().flatten())
    }
}

impl ClipSet {
    pub fn new(recipe: Recipe, model: &dyn ModelContext) -> Result<Self, SetupError> {
        let library = Arc::clone(model.library());
        let rows: usize = recipe.all().map(|clip| library.clips[clip].key_times().len()).sum();
        if rows.saturating_mul(library.skeleton.nodes().len()) > MAX_CLIP_VALUES / 8 {
            return Err(invalid("clips", "are too long; cut each down to a few cycles"));
        }
        let figure = Figure::new(model.body(), &library.skeleton);
        let (idle, mut gaits) = sort_clips(&recipe, model, &figure)?;
        gaits.sort_by(|(_, a), (_, b)| a.speed.total_cmp(&b.speed));

        let sample = |clip: usize| Keys::sample(&library.clips[clip], &library, &figure);
        let mut keys = vec![idle.map_or_else(
            || {
                let clip = gaits[0].0;
                sample(clip).standing(&library.clips[clip], model.gait_of(clip), &library, &figure)
            },
            sample,
        )];
        let entry = |clip: Option<usize>, table, cycle| {
            let played = clip.map(|clip| &library.clips[clip]);
            let [start, length] =
                played.map_or([0.0; 2], |clip| [clip.start(), clip.loop_length()]);
            Entry { clip, table, start, length, cycle }
        };
        let mut entries = vec![entry(idle, 0, None)];
        for (clip, cycle) in &gaits {
            let mut gait_keys = sample(*clip);
            gait_keys.separate_strides(&library.clips[*clip], model.gait_of(*clip), figure.to_body);
            entries.push(entry(Some(*clip), keys.len(), Some(cycle.clone())));
            keys.push(gait_keys);
        }
        for (table, (clip, cycle)) in (1..).zip(&gaits) {
            let reversed = cycle.reversed();
            if !gaits.iter().any(|(_, other)| other.replaces(&reversed)) {
                entries.push(entry(Some(*clip), table, Some(reversed)));
            }
        }
        align_contacts(&mut entries);

        let stance = Stance::new(&keys[0], model, &figure);
        let parts =
            [air::flight, |keys: &Keys, _: &[Vec3], _| [0, keys.poses.len() - 1], air::landing];
        let [jump, fall, land] = [0, 1, 2].map(|kind| {
            let clip = recipe.air[kind]?;
            let mut air_keys = sample(clip);
            let part = parts[kind](&air_keys, &stance.ankles, figure.leg_length);
            let [from, until] = part.map(|key| air_keys.timeline.times[key]);
            let looping = kind == 1;
            let until = if looping { until } else { until.min(library.clips[clip].duration()) };
            air_keys.hold_down(keys[0].hips[0].y, &library, &figure);
            entries.push(entry(Some(clip), keys.len(), None));
            keys.push(air_keys);
            Some(AirClip { entry: entries.len() as u8 - 1, from, until, looping })
        });

        let columns = Columns::new(&Vec::from_iter(recipe.all()), &keys, &library, &figure);
        let speed_of =
            |gait: Option<&(usize, Cycle)>| gait.map_or(figure.leg_length, |(_, it)| it.speed);
        let hash = |hash: u32, clip: usize| hash.wrapping_mul(31).wrapping_add(clip as u32);
        Ok(Self {
            key: recipe.all().fold(entries.len() as u32, hash),
            tables: keys.iter().map(|each| columns.table(each, &keys[0])).collect(),
            directions: directions(&entries),
            slowest: speed_of(gaits.first()),
            fastest: speed_of(gaits.last()),
            recipe,
            library,
            figure,
            columns,
            entries,
            jump,
            fall,
            land,
            stance,
        })
    }
}

/// The clip that stands still, if there is one, and the others with their cycles.
type SortedClips = (Option<usize>, Vec<(usize, Cycle)>);

fn sort_clips(
    recipe: &Recipe,
    model: &dyn ModelContext,
    figure: &Figure,
) -> Result<SortedClips, SetupError> {
    let clips = &model.library().clips;
    let (mut idle, mut gaits) = (None, Vec::new());
    for (index, &clip) in recipe.clips.iter().enumerate() {
        let speed = recipe.speeds.get(index).copied();
        if let Some(cycle) = Cycle::new(&clips[clip], model.gait_of(clip), speed, figure) {
            gaits.push((clip, cycle));
        } else if let Some(other) = idle.replace(clip) {
            let label = |clip: usize| match clips[clip].name() {
                name if name.is_empty() => format!("#{clip}"),
                name => name.to_string(),
            };
            let (first, second) = (label(other), label(clip));
            return Err(invalid(
                "clips",
                format!(
                    "may have one that stands still, but no steps or travel were found in {first:?} \
                 or in {second:?}; remove one, or give `speeds`"
                ),
            ));
        }
    }
    Ok((idle, gaits))
}

impl Cycle {
    /// `None` for a clip that stands still. `speed` replaces the measured one.
    fn new(clip: &Clip, gait: &Gait, speed: Option<f32>, figure: &Figure) -> Option<Self> {
        let velocity = figure.to_body * Vec3::from(gait.velocity);
        let speed = speed.unwrap_or(velocity.length());
        let origin = gait.contacts.first().map_or(0.0, |contact| contact.middle);
        let contact = |leg: usize| {
            gait.contacts.get(leg).map_or([0.0, 0.5], |it: &Contact| [it.middle - origin, it.duty])
        };
        let contacts = Vec::from_iter((0..figure.legs.len()).map(contact));
        let duty: f32 = contacts.iter().map(|[_, duty]| duty).sum();
        (speed > 0.0).then(|| Self {
            speed,
            heading: if velocity.is_zero() { 0.0 } else { libm::atan2f(velocity.x, velocity.z) },
            cadence: if clip.loop_length() > 0.0 {
                gait.cycles as f32 / clip.loop_length()
            } else {
                1.0
            },
            count: gait.cycles,
            origin,
            sign: 1.0,
            can_stretch: !contacts.is_empty() && !gait.contacts.is_empty(),
            stance_length: velocity.length() * clip.loop_length() / gait.cycles as f32 * duty
                / contacts.len().max(1) as f32,
            is_run: duty < 0.45 * contacts.len() as f32,
            contacts,
        })
    }

    fn reversed(&self) -> Self {
        let contacts = self.contacts.iter().map(|&[middle, duty]| [-middle, duty]).collect();
        Self { heading: wrap(self.heading + PI), sign: -1.0, contacts, ..*self }
    }

    /// Whether it goes the way of `other`, at about its speed.
    fn replaces(&self, other: &Self) -> bool {
        wrap(self.heading - other.heading).abs() < OPPOSITE_DIRECTION
            && self.speed.max(other.speed) < SPEED_RANGE * self.speed.min(other.speed)
    }
}

/// Moves each leg's phase by whole cycles to be near the first gait's, so that they can be averaged.
fn align_contacts(entries: &mut [Entry]) {
    let mut cycles = entries.iter_mut().filter_map(|entry| entry.cycle.as_mut());
    let Some(first) = cycles.next() else { return };
    for cycle in cycles {
        for ([middle, _], [nearby, _]) in cycle.contacts.iter_mut().zip(&first.contacts) {
            *middle += (nearby - *middle).round();
        }
    }
}

fn directions(entries: &[Entry]) -> Vec<Direction> {
    let mut directions = Vec::<Direction>::new();
    let cycles =
        (0..).zip(entries).filter_map(|(index, entry)| Some((index, entry.cycle.as_ref()?)));
    for (index, &Cycle { heading, speed, sign, .. }) in cycles {
        let is_near = |other: &&mut Direction| wrap(other.heading - heading).abs() < SAME_DIRECTION;
        match directions.iter_mut().find(is_near) {
            Some(direction) => direction.gaits.push((index, speed)),
            None => directions.push(Direction {
                heading,
                gaits: vec![(index, speed)],
                is_reversed: sign < 0.0,
            }),
        }
    }
    directions.iter_mut().for_each(|it| it.gaits.sort_by(|a, b| a.1.total_cmp(&b.1)));
    directions
}

impl Stance {
    fn new(idle: &Keys, model: &dyn ModelContext, figure: &Figure) -> Self {
        let ankles = Vec::from_iter(idle.feet[0].iter().map(|foot| foot.position));
        let soles =
            ankles.iter().zip(&model.body().soles).map(|(ankle, sole)| ankle.y - sole.height);
        let floor = soles.reduce(f32::min).unwrap_or(model.body().bottom);
        let radii = ankles.iter().map(|ankle| ankle.horizontal().length() / ankles.len() as f32);
        let radius = radii.sum::<f32>().max(0.1 * figure.leg_length);
        Self { centre: idle.hips[0].with_y(floor), radius, ankles }
    }
}

/// Wraps an angle from within a turn of that range to the range from −π to π.
#[inline]
pub(super) fn wrap(angle: f32) -> f32 {
    if angle.abs() > PI { angle - TAU * angle.signum() } else { angle }
}

fn invalid(field: Field, message: impl Into<String>) -> SetupError {
    SetupError::invalid(Some(field), message)
}
