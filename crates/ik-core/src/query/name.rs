//! Names of bones, entities and clips, and the rules by which two of them match.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

/// A shared string: cloning it allocates nothing, and clones compare by address.
#[derive(Clone, Default)]
pub struct Name(Option<Arc<str>>);

/// How well two names match. A better match sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum NameMatch {
    /// The same text.
    Exact,
    /// Equal except for letter case or an exporter's prefix, such as `mixamorig:` or `Armature|`.
    Loose,
}

impl Name {
    /// The text; empty for no name.
    #[inline]
    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }

    /// How well this name matches `wanted`, if at all. An empty name matches nothing.
    pub fn answers_to(&self, wanted: &str) -> Option<NameMatch> {
        if self.is_empty() {
            None
        } else if self == wanted {
            Some(NameMatch::Exact)
        } else {
            normalized(self).eq(normalized(wanted)).then_some(NameMatch::Loose)
        }
    }

    /// A hash that is equal for any two names that match, for indexing them.
    pub fn match_key(name: &str) -> u64 {
        // FNV-1a over the characters.
        let mix = |key: u64, letter: char| (key ^ u64::from(letter)).wrapping_mul(0x100_0000_01b3);
        normalized(name).fold(0xcbf2_9ce4_8422_2325, mix)
    }

    /// Up to three of `known` that `wanted` may be a typo of, the likeliest first.
    pub fn suggest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a Name>) -> Vec<Name> {
        let wanted: String = normalized(wanted).collect();
        // One edit for every three letters.
        let max_edits = (wanted.chars().count() / 3).clamp(1, 4);
        let edit_distance = |name: &Name| {
            let name: String = normalized(name).collect();
            let edits = strsim::osa_distance(&wanted, &name);
            let is_part = wanted.len() > 2 && name.contains(&wanted);
            (edits <= max_edits || is_part).then_some(edits)
        };
        let known = known.into_iter().filter(|name| !name.is_empty());
        let mut near: Vec<_> =
            known.filter_map(|name| Some((edit_distance(name)?, name))).collect();
        near.sort_by_key(|&(edits, name)| (edits, name.as_str()));
        near.dedup();
        near.into_iter().take(3).map(|(_, name)| name.clone()).collect()
    }

    /// A "; did you mean ...?" suffix for a message. Empty if `near` is.
    pub fn did_you_mean(near: &[Name]) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let Some((likeliest, others)) = near.split_first() else { return Ok(()) };
            write!(f, "; did you mean {likeliest:?}")?;
            others.iter().try_for_each(|name| write!(f, " or {name:?}"))?;
            f.write_str("?")
        })
    }
}

/// A name in lower case, without an exporter's prefix.
fn normalized(name: &str) -> impl Iterator<Item = char> {
    const MIXAMO: &str = "mixamorig";
    let prefix_end = name.bytes().rposition(|byte| matches!(byte, b':' | b'|'));
    let mut bare = &name[prefix_end.map_or(0, |at| at + 1)..];
    if let Some((prefix, rest)) = bare.split_at_checked(MIXAMO.len())
        && prefix.eq_ignore_ascii_case(MIXAMO)
    {
        let rest = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        bare = rest.strip_prefix('_').unwrap_or(rest);
    }
    if bare.is_empty() { name } else { bare }.chars().flat_map(char::to_lowercase)
}

impl Deref for Name {
    type Target = str;
    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self((!text.is_empty()).then(|| text.into()))
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl PartialEq<str> for Name {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        let text = self.as_str();
        text.len() == other.len() && (text.is_empty() || std::ptr::eq(text, other) || text == other)
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self == other.as_str()
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.as_str().hash(hasher);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Name {
    /// The words after its last namespace, in lower case. A capital starts a word, as in `LFoot`.
    pub fn words(&self) -> Vec<String> {
        let bare = self.rsplit([':', '|']).next().unwrap_or(self);
        let mut words = Vec::new();
        for run in bare.split(|letter: char| !letter.is_alphabetic()) {
            let letters: Vec<_> = run.chars().collect();
            let is_lower =
                |index: usize| letters.get(index).is_some_and(|letter| letter.is_lowercase());
            let mut start = 0;
            for end in 1..=letters.len() {
                let is_capital = letters.get(end).is_some_and(|letter| letter.is_uppercase());
                if end == letters.len() || is_capital && (is_lower(end - 1) || is_lower(end + 1)) {
                    words.push(String::from_iter(&letters[start..end]).to_lowercase());
                    start = end;
                }
            }
        }
        words
    }
}
