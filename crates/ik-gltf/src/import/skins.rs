//! Skins: joints and their inverse bind matrices.

use ik_core::glam::{Affine3A, Mat4};
use ik_core::{Model, Skin};

use crate::Cause;
use crate::data::Data;
use crate::document::Document;
use crate::error::{Result, Within};

pub(super) fn add_skins(model: &mut Model, document: &Document, data: &Data) -> Result<()> {
    document.skins.read_all(|_, skin| {
        let joints = skin.joints.len();
        let inverse_binds = match skin.inverse_bind_matrices {
            Some(accessor) => matrices(data, accessor, joints).within("inverseBindMatrices")?,
            None => vec![Affine3A::IDENTITY; joints],
        };
        model.add_skin(Skin::new(skin.joints.iter().copied().zip(inverse_binds))).within("joints")
    })?;
    Ok(())
}

fn matrices(data: &Data, accessor: usize, joints: usize) -> Result<Vec<Affine3A>> {
    let matrices = data.floats::<16>(accessor)?;
    let too_few = || Cause::unexpected("count", matrices.len(), "at least the number of joints");
    let matrices = matrices.get(..joints).ok_or_else(too_few)?;
    if !matrices.as_flattened().iter().all(|number| number.is_finite()) {
        return Err(Cause::Invalid("a matrix holds a number that is not finite").into());
    }
    Ok(matrices.iter().map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix))).collect())
}
