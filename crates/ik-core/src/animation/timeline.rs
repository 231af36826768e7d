//! Finds the two rows of a clip around a time, without searching all of them.

/// The shortest duration to divide by, in seconds, for a clip whose keys are all at time 0.
const MIN_DURATION: f32 = 1e-6;

/// Ascending times, with an index of equal buckets over them.
#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    pub times: Vec<f32>,
    /// For each bucket, and one past the last, how many times lie in earlier buckets.
    earlier: Vec<u32>,
    buckets_per_second: f32,
}

/// The indices of the two rows around a time, and the time's fraction of the interval between them.
#[derive(Clone, Copy)]
pub(crate) struct RowSpan {
    pub from: usize,
    pub to: usize,
    pub fraction: f32,
}

impl Timeline {
    pub fn new(times: Vec<f32>) -> Self {
        let buckets = times.len().max(1);
        let buckets_per_second =
            buckets as f32 / times.last().map_or(1.0, |end| end.max(MIN_DURATION));
        let mut timeline = Self { times, earlier: vec![0; buckets + 1], buckets_per_second };
        timeline.earlier = (0..=buckets)
            .map(|bucket| {
                timeline.times.partition_point(|&time| timeline.bucket(time) < bucket) as u32
            })
            .collect();
        timeline
    }

    #[inline]
    fn bucket(&self, time: f32) -> usize {
        ((time * self.buckets_per_second) as usize).min(self.earlier.len() - 2)
    }

    /// The rows around `time`. For a time out of range or NaN, both are the first or the last row.
    #[inline]
    pub fn span(&self, time: f32) -> RowSpan {
        let bucket = self.bucket(time);
        let (low, high) = (self.earlier[bucket] as usize, self.earlier[bucket + 1] as usize);
        let to = low + self.times[low..high].partition_point(|&row| row <= time);
        let from = to.saturating_sub(1);
        if to == 0 || to == self.times.len() {
            return RowSpan { from, to: from, fraction: 0.0 };
        }
        let fraction = (time - self.times[from]) / (self.times[to] - self.times[from]);
        RowSpan { from, to, fraction }
    }
}
