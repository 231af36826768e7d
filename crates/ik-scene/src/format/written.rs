//! Reading and writing whole files, for scenes and profiles alike.

use std::path::Path;
use std::sync::Arc;

use super::patch::patch_file;
use super::term::Term;
use super::write::Writer;
use super::{ComponentSet, WrittenScene, read_profile, read_scene};
use crate::diagnostics::{LoadError, Problems, SaveError, Source};

/// The parsed content of a file.
pub(crate) trait Written: Sized {
    /// Reads the text, and skips the parts that it reports as invalid.
    fn read(source: &Arc<Source>, problems: &mut Problems) -> Self;

    fn term(&self, writer: Writer) -> Result<Term, SaveError>;

    /// Reads the text, and fails on any problem.
    fn parse(source: &Arc<Source>) -> Result<Self, LoadError> {
        let mut problems = Problems::default();
        let content = Self::read(source, &mut problems);
        problems.fail_on_any().map(|()| content)
    }

    /// Whether two texts hold the same values, whatever their comments and layout.
    fn are_same(one: &Arc<Source>, other: &Arc<Source>) -> bool {
        let values = |source: &Arc<Source>| Self::parse(source).ok()?.to_ron().ok();
        one.text == other.text || values(one) == values(other)
    }

    /// Formats it from scratch, with its paths unchanged.
    fn to_ron(&self) -> Result<String, SaveError> {
        Ok(self.term(Writer { folder: None })?.to_file())
    }

    /// The text of `layout`, edited to hold these values in a file at `path`.
    fn laid_out_as(&self, layout: &Arc<Source>, path: &Path) -> Result<String, SaveError> {
        let term_of = |source: &Arc<Source>| {
            Self::parse(source)?.term(Writer { folder: Some(source.folder()) })
        };
        let new = self.term(Writer { folder: path.parent() })?;
        let mismatch =
            || SaveError::Unwritable("the edited text would not hold these values".into());
        let text = patch_file(&layout.text, &term_of(layout)?, &new).ok_or_else(mismatch)?;
        // Parsed again, so that a bug in patching cannot corrupt a file.
        if term_of(&Source::new(&text, path))? == new {
            Ok(layout.as_stored(&text))
        } else {
            Err(mismatch())
        }
    }
}

impl Written for WrittenScene {
    fn read(source: &Arc<Source>, problems: &mut Problems) -> Self {
        read_scene(source, problems)
    }

    fn term(&self, writer: Writer) -> Result<Term, SaveError> {
        writer.scene(self)
    }
}

impl Written for ComponentSet {
    fn read(source: &Arc<Source>, problems: &mut Problems) -> Self {
        read_profile(source, problems)
    }

    fn term(&self, writer: Writer) -> Result<Term, SaveError> {
        writer.profile(self)
    }
}
