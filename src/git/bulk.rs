//! Reads many blobs at once, on every core.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use anyhow::Result;
use gix::objs::{Find, FindHeader};

use super::{MAX_FILE_BYTES, Oid, Repo};

/// Neighbours in a tree are neighbours in a pack, so a thread takes several in a row.
const STRIDE: usize = 256;
const MAX_THREADS: usize = 8;

impl Repo {
    /// Gives `take` what `digest` makes of each blob, with its index, in no order.
    ///
    /// `digest` gets `None` for a blob that is not on this machine: a partial clone is not made to
    /// download one. A blob over [`MAX_FILE_BYTES`] is given as empty.
    pub fn digest_blobs<T: Send>(
        &self,
        ids: &[&Oid],
        digest: impl Fn(usize, Option<&[u8]>) -> T + Sync,
        mut take: impl FnMut(usize, T) -> Result<()>,
    ) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = |objects: gix::OdbHandle, done: mpsc::SyncSender<Vec<(usize, T)>>| {
            let mut buffer = Vec::new();
            let mut one = |at: usize| {
                let bytes = match objects.try_header(&ids[at].0).ok().flatten() {
                    Some(header) if header.size > MAX_FILE_BYTES => Some(&[][..]),
                    Some(_) => {
                        (objects.try_find(&ids[at].0, &mut buffer).ok().flatten()).map(|it| it.data)
                    }
                    None => None,
                };
                (at, digest(at, bytes))
            };
            loop {
                let start = next.fetch_add(STRIDE, Ordering::Relaxed);
                let stride = start..ids.len().min(start + STRIDE);
                if stride.is_empty() || done.send(stride.map(&mut one).collect()).is_err() {
                    return;
                }
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            let (sender, strides) = mpsc::sync_channel(MAX_THREADS);
            for _ in 0..cores.min(MAX_THREADS).min(ids.len().div_ceil(STRIDE)) {
                let (work, objects, done) = (&work, self.git.objects.clone(), sender.clone());
                scope.spawn(move || work(objects, done));
            }
            drop(sender);
            strides
                .into_iter()
                .flatten()
                .try_for_each(|(at, it)| take(at, it))
        })
    }
}
