//! The clips of a locomotion, measured and sorted by heading and speed. Characters share it.

use std::sync::Arc;

use super::air::{AirClip, FALL, JUMP, LAND};
use super::cycle::{Cycle, wrap};
use super::figure::Figure;
use super::keys::Keys;
use super::recipe::{Recipe, invalid};
use super::table::{Columns, Table};
use crate::animation::{ClipLibrary, MAX_CLIP_VALUES};
use crate::constraint::{ModelContext, SetupError};
use crate::math::{DEGREE, Vec3};

/// Gaits whose headings are this close go in the same direction.
const SAME_DIRECTION: f32 = 25.0 * DEGREE;
/// The index of the entry that stands still.
pub(super) const IDLE: u8 = 0;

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
    /// The jump, the fall and the landing.
    pub air: [Option<AirClip>; 3],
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

/// The gaits that go one way.
#[derive(Debug)]
pub(super) struct Direction {
    pub heading: f32,
    /// Each one's entry and speed, the slowest first.
    pub gaits: Vec<(u8, f32)>,
    pub is_reversed: bool,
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
        let air = [JUMP, FALL, LAND].map(|kind| {
            let clip = recipe.air[kind]?;
            let mut air_keys = sample(clip);
            let played = &library.clips[clip];
            let air_clip = AirClip::new(
                kind,
                entries.len() as u8,
                played,
                &air_keys,
                &stance.ankles,
                figure.leg_length,
            );
            air_keys.hold_down(keys[0].hips[0].y, &library, &figure);
            entries.push(entry(Some(clip), keys.len(), None));
            keys.push(air_keys);
            Some(air_clip)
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
            air,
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
