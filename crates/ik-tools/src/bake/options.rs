/// What to bake, and what to call it.
#[derive(Clone, Debug)]
pub struct BakeOptions {
    pub(super) name: String,
    pub(super) character: Option<String>,
    pub(super) copy: usize,
    pub(super) in_place: bool,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self { name: "Baked".into(), character: None, copy: 0, in_place: false }
    }
}

impl BakeOptions {
    /// The clip's name, `Baked` by default. A number is added if the model has such a clip already.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The entity to bake, with its descendants: a name, or `#2` for the scene's third character.
    /// Optional if the scene has only one character.
    #[must_use]
    pub fn character(self, name: impl Into<String>) -> Self {
        Self { character: Some(name.into()), ..self }
    }

    /// The copy to bake in a crowd, 0 by default.
    #[must_use]
    pub fn copy(self, copy: usize) -> Self {
        Self { copy, ..self }
    }

    /// Whether to leave out the entity's own position, rotation and scale.
    #[must_use]
    pub fn in_place(self, in_place: bool) -> Self {
        Self { in_place, ..self }
    }
}
