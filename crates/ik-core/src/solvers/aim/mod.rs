//! Aims one axis of a bone at a target.

mod cone;

pub(crate) use cone::Cone;
