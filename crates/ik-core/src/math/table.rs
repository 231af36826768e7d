//! Rows of lane values in scratch memory.

use std::marker::PhantomData;

use super::{Lane, Lanewise};

/// The numbers in a struct of lane values.
pub(crate) const fn cells_of<T: Lanewise<f32>>() -> usize {
    T::CELLS
}

/// A slice of `T`, kept in the form that names no CPU level.
pub(crate) struct Table<'a, F: Lane, T> {
    lanes: F,
    cells: &'a mut [F::Stored],
    row: PhantomData<T>,
}

impl<'a, F: Lane, T: Lanewise<F>> Table<'a, F, T> {
    /// Takes the room for `rows` off the front of `cells`.
    #[inline(always)]
    pub fn take(lanes: F, cells: &mut &'a mut [F::Stored], rows: usize) -> Self {
        let (taken, rest) = std::mem::take(cells).split_at_mut(rows * T::CELLS);
        *cells = rest;
        Self { lanes, cells: taken, row: PhantomData }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.cells.len() / T::CELLS
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        T::read(self.lanes, &self.cells[row * T::CELLS..][..T::CELLS])
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, value: T) {
        value.write(&mut self.cells[row * T::CELLS..][..T::CELLS]);
    }
}
