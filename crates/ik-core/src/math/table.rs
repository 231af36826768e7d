//! Rows of lane values in scratch memory.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{Ordering, compiler_fence};

use super::{Lane, Lanewise, MAX_LANES, map_inlined};

/// The number of cells (lane values) in a struct.
pub(crate) const fn cells_of<T: Lanewise<f32>>() -> usize {
    T::CELLS
}

/// A slice of `T`, with each of its lane values stored as a plain `Lane::Stored` cell.
pub(crate) struct Table<'a, F: Lane, T> {
    token: F::Token,
    cells: &'a mut [F::Stored],
    row: PhantomData<T>,
}

impl<'a, F: Lane, T: Lanewise<F>> Table<'a, F, T> {
    /// Splits the memory for `rows` rows off the front of `cells`.
    #[inline(always)]
    pub fn take(lanes: F, cells: &mut &'a mut [F::Stored], rows: usize) -> Self {
        let (taken, rest) = std::mem::take(cells).split_at_mut(rows * T::CELLS);
        *cells = rest;
        Self { token: lanes.token(), cells: taken, row: PhantomData }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.cells.len() / T::CELLS
    }

    /// Reborrows the table as a local, so that a loop need not reload its pointer after each store.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Table<'_, F, T> {
        Table { token: self.token, cells: self.cells, row: PhantomData }
    }

    /// The first rows as arrays, so that a loop over tables of one length checks an index once.
    #[inline(always)]
    pub fn rows<const CELLS: usize>(&mut self, len: usize) -> &mut [[F::Stored; CELLS]] {
        const { assert!(CELLS == T::CELLS) };
        &mut self.cells.as_chunks_mut().0[..len]
    }

    /// Its numbers, if it has only one lane.
    #[inline(always)]
    pub fn as_floats(&mut self) -> Option<&mut [f32]> {
        F::as_one_lane(self.cells)
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        T::read(F::zero(self.token), &self.cells[Self::span(row)])
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, value: T) {
        value.write(&mut self.cells[Self::span(row)]);
    }

    /// Changes only the lanes of `mask`.
    #[inline(always)]
    pub fn set_where(&mut self, mask: F::Mask, row: usize, value: T) {
        if !F::any(!mask) {
            return self.set(row, value);
        }
        let merged = T::select(mask, value, self.get(row));
        // Stops the compiler from emitting masked stores, which take twenty times as long on AMD.
        compiler_fence(Ordering::SeqCst);
        self.set(row, merged);
    }

    #[inline(always)]
    pub fn get_lane(&self, row: usize, lane: usize) -> T::One {
        T::read_lane(&self.cells[Self::span(row)], lane)
    }

    #[inline(always)]
    pub fn set_lane(&mut self, row: usize, lane: usize, value: T::One) {
        T::write_lane(value, &mut self.cells[Self::span(row)], lane);
    }

    /// Fills each lane of a row from its own row of a table with one lane.
    #[inline(always)]
    pub fn gather_row<L: Lane, U: Lanewise<L>>(
        &mut self,
        row: usize,
        from: &Table<L, U>,
        rows: &[usize; MAX_LANES],
    ) {
        let sources = map_inlined(*rows, |row| &from.cells[Table::<L, U>::span(row)]);
        for (index, cell) in self.cells[Self::span(row)].iter_mut().enumerate() {
            *cell =
                F::zero(self.token).per_lane(|lane| L::as_floats(&sources[lane][index])[0]).store();
        }
    }

    /// The cells of a row. Casting through `u32` rules out overflow, which saves a bounds check.
    #[inline(always)]
    fn span(row: usize) -> Range<usize> {
        let first = row as u32 as usize * T::CELLS;
        first..first + T::CELLS
    }
}
