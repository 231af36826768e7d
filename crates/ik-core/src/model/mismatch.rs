//! Reports the skeleton differences that may distort a clip from another model.

use std::fmt;

use crate::math::{DEGREE, Quat, Vec3};
use crate::query::Name;
use crate::skeleton::{Node, Skeleton};

/// Rest rotations within this many degrees differ only by an exporter's rounding.
const ROTATION_TOLERANCE: f32 = 1.0;
/// Bone lengths within this factor look the same.
const LENGTH_TOLERANCE: f32 = 1.05;
/// Lengths that differ by more than this factor are in different units. It is just under the ratio
/// of inches to centimetres, and above the factor of 2 by which a cartoon's bones may differ.
const UNIT_THRESHOLD: f32 = 2.5;
/// A bone shorter than this fraction of the longest is too short to compare.
const MIN_LENGTH_FRACTION: f32 = 1e-3;
/// How many bones a message names.
const MAX_NAMED_BONES: usize = 3;

/// Why a clip from [`Model::adopt_clip`](crate::Model::adopt_clip) may not look as it did.
///
/// Bones are listed by their names in the clip's own model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClipMismatch {
    /// No track found a node, so the clip moves nothing.
    #[non_exhaustive]
    NothingMatches {
        /// The bones that it was made for.
        bones: Vec<Name>,
    },
    /// Some tracks found no node, and were left out.
    #[non_exhaustive]
    UnmatchedTracks {
        /// The bones of those tracks.
        bones: Vec<Name>,
    },
    /// The skeletons are in different units, so the clip's translations are too long or too short.
    #[non_exhaustive]
    Units {
        /// A typical bone's length in the clip's model, over its length in this one.
        factor: f32,
    },
    /// Bones have different rest rotations, so the clip may twist them.
    #[non_exhaustive]
    RestPose {
        /// The bones that differ, the worst first.
        bones: Vec<Name>,
        /// The angle between the worst bone's two rest rotations.
        degrees: f32,
    },
    /// Bones differ in length at rest, units aside, so the clip may stretch them or miss the floor.
    #[non_exhaustive]
    Proportions {
        /// The bones that differ, the worst first.
        bones: Vec<Name>,
        /// The worst one's length in the clip's model, over its length in this one.
        factor: f32,
    },
}

/// A node of the clip's model, and the node that it drives.
type Pair<'a> = (&'a Node, &'a Node);

/// `driven` and `targets` have an entry for each node of `from`.
pub(super) fn find(
    from: &Skeleton,
    driven: &[bool],
    targets: &[Option<usize>],
    to: &Skeleton,
) -> Vec<ClipMismatch> {
    let (matched, unmatched): (Vec<_>, Vec<_>) =
        (0..driven.len()).filter(|&node| driven[node]).partition(|&node| targets[node].is_some());
    let label = |node: usize| match &from.nodes()[node].name {
        name if name.is_empty() => format!("node {node}").into(),
        name => name.clone(),
    };
    let bones: Vec<_> = unmatched.into_iter().map(label).collect();
    if matched.is_empty() && !bones.is_empty() {
        return vec![ClipMismatch::NothingMatches { bones }];
    }
    let unmatched = (!bones.is_empty()).then_some(ClipMismatch::UnmatchedTracks { bones });

    // A driven bone's ancestors position it, so their rest poses matter too.
    let mut matters = driven.to_vec();
    matched.iter().flat_map(|&node| from.ancestors(node)).for_each(|node| matters[node] = true);
    let pairs: Vec<_> = (0..matters.len())
        .filter(|&node| matters[node])
        .filter_map(|node| Some((&from.nodes()[node], &to.nodes()[targets[node]?])))
        .collect();
    let ratios = length_ratios(&pairs);
    let factor = median(&ratios).filter(|&factor| symmetric_ratio(factor) > UNIT_THRESHOLD);
    let units = factor.map(|factor| ClipMismatch::Units { factor });
    let proportions = proportions(&ratios, factor.unwrap_or(1.0));
    [unmatched, units, rest_pose(&pairs), proportions].into_iter().flatten().collect()
}

fn rest_pose(pairs: &[Pair]) -> Option<ClipMismatch> {
    let rest = |node: &Node| Quat::from(node.rest.rotation).sanitize();
    let angles = pairs.iter().map(|(source, target)| {
        let delta = rest(source).inverse() * rest(target);
        (&source.name, 2.0 * libm::atan2f(delta.v.length(), delta.w.abs()) / DEGREE)
    });
    let (bones, degrees) = worst_first(angles, |degrees| degrees - ROTATION_TOLERANCE)?;
    Some(ClipMismatch::RestPose { bones, degrees })
}

fn proportions(ratios: &[(&Name, f32)], units: f32) -> Option<ClipMismatch> {
    let ratios = ratios.iter().map(|&(bone, ratio)| (bone, ratio / units));
    let (bones, factor) = worst_first(ratios, |ratio| symmetric_ratio(ratio) - LENGTH_TOLERANCE)?;
    Some(ClipMismatch::Proportions { bones, factor })
}

/// Each bone's length in the clip's model, divided by its length in the other model.
fn length_ratios<'a>(pairs: &[Pair<'a>]) -> Vec<(&'a Name, f32)> {
    let length = |node: &Node| Vec3::from(node.rest.translation).length();
    let lengths = || pairs.iter().map(|(from, to)| (&from.name, length(from), length(to)));
    let (longest_from, longest_to) =
        lengths().fold((0.0, 0.0), |(a, b), (_, from, to)| (from.max(a), to.max(b)));
    lengths()
        .filter(|&(_, from, to)| {
            from > longest_from * MIN_LENGTH_FRACTION && to > longest_to * MIN_LENGTH_FRACTION
        })
        .map(|(bone, from, to)| (bone, from / to))
        .collect()
}

fn median(ratios: &[(&Name, f32)]) -> Option<f32> {
    let mut sorted: Vec<_> = ratios.iter().map(|&(_, ratio)| ratio).collect();
    sorted.sort_by(f32::total_cmp);
    sorted.get(sorted.len() / 2).copied()
}

/// The ratio or its reciprocal, whichever is at least 1.
fn symmetric_ratio(ratio: f32) -> f32 {
    ratio.max(1.0 / ratio)
}

/// The bones whose measure has an `excess` over 0, and the measure of the worst.
fn worst_first<'a>(
    measures: impl Iterator<Item = (&'a Name, f32)>,
    excess: impl Fn(f32) -> f32,
) -> Option<(Vec<Name>, f32)> {
    let mut over: Vec<_> = measures.filter(|&(_, measure)| excess(measure) > 0.0).collect();
    over.sort_by(|&(_, a), &(_, b)| excess(b).total_cmp(&excess(a)));
    let &(_, worst) = over.first()?;
    Some((over.into_iter().map(|(bone, _)| bone.clone()).collect(), worst))
}

impl fmt::Display for ClipMismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NothingMatches { bones } => write!(
                f,
                "no track matches a bone of the model, so the clip moves nothing; it drives {}",
                NameList(bones)
            ),
            Self::UnmatchedTracks { bones } => {
                write!(
                    f,
                    "tracks that match no bone of the model are left out: {}",
                    NameList(bones)
                )
            }
            Self::Units { factor } => write!(
                f,
                "the units differ: the clip's bones are {}; export both at one scale",
                LengthRatio(*factor)
            ),
            Self::RestPose { bones, degrees } => {
                write!(f, "the rest poses differ, by up to {degrees:.0}°, at {}", NameList(bones))
            }
            Self::Proportions { bones, factor } => write!(
                f,
                "the rest poses differ in proportion at {}; the clip's worst is {}",
                NameList(bones),
                LengthRatio(*factor)
            ),
        }
    }
}

/// Displays the first few names, and how many more there are.
struct NameList<'a>(&'a [Name]);

impl fmt::Display for NameList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, name) in self.0.iter().take(MAX_NAMED_BONES).enumerate() {
            write!(f, "{}{name:?}", if index == 0 { "" } else { ", " })?;
        }
        match self.0.len().saturating_sub(MAX_NAMED_BONES) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

/// Displays a ratio of lengths as so many times longer or shorter.
struct LengthRatio(f32);

impl fmt::Display for LengthRatio {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let times = symmetric_ratio(self.0);
        let comparison = if self.0 < 1.0 { "shorter" } else { "longer" };
        let decimals = if times < 10.0 { 2 } else { 0 };
        write!(f, "{times:.decimals$} times {comparison} than the model's")
    }
}
