//! Resizable arrays of atomics: on the heap when they are small, and in a memory mapping otherwise.

#[cfg(all(target_os = "linux", not(shuttle)))]
use crate::platform::Mapping;
use crate::sync::{AtomicU8, AtomicU64};
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;

#[cfg(not(shuttle))]
use bytemuck::Zeroable;
/// Shuttle's atomics are not plain integers, so they are never placed in a mapping.
#[cfg(shuttle)]
use std::default::Default as Zeroable;

/// The page size that a large buffer requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PageSize {
    Small,
    Huge,
}

impl PageSize {
    /// A buffer takes less than this many bytes beyond its items.
    pub(super) const fn bytes(self) -> usize {
        match self {
            Self::Small => 64 << 10,
            Self::Huge => 2 << 20,
        }
    }
}

/// The system rejected an allocation.
#[derive(Debug)]
pub(super) struct AllocError;

/// A value made of atomics. Its default is all zeros.
pub(super) trait AtomicItem: Default + Zeroable + Sync {
    /// Copies `source`, which no other thread is writing.
    fn copy_from(&self, source: &Self);
}

impl AtomicItem for AtomicU8 {
    #[inline(always)]
    fn copy_from(&self, source: &Self) {
        self.store(source.load(Relaxed), Relaxed);
    }
}

impl AtomicItem for AtomicU64 {
    #[inline(always)]
    fn copy_from(&self, source: &Self) {
        self.store(source.load(Relaxed), Relaxed);
    }
}

#[inline(always)]
pub(super) fn copy_items<T: AtomicItem>(source: &[T], destination: &[T]) {
    for (source, destination) in source.iter().zip(destination) {
        destination.copy_from(source);
    }
}

enum Storage<T> {
    Heap(Vec<T>),
    #[cfg(all(target_os = "linux", not(shuttle)))]
    Mapped(Mapping<T>),
}

pub(super) struct Buffer<T> {
    storage: Storage<T>,
    page_size: PageSize,
}

impl<T: AtomicItem> Buffer<T> {
    pub(super) fn new(page_size: PageSize) -> Self {
        Self {
            storage: Storage::Heap(Vec::new()),
            page_size,
        }
    }

    /// Changes the length and keeps the items that fit. A new item is zero, or has the value that it
    /// had before the buffer was shrunk.
    pub(super) fn resize(&mut self, len: usize) -> Result<(), AllocError> {
        #[cfg(all(target_os = "linux", not(shuttle)))]
        {
            // From this size on, one huge page is faster to fault in than the small pages would be.
            const MIN_MAPPING_BYTES: usize = 256 << 10;
            if len >= MIN_MAPPING_BYTES / size_of::<T>() {
                if let Storage::Mapped(mapping) = &mut self.storage {
                    return mapping.resize(len).ok_or(AllocError);
                }
                let is_huge = self.page_size == PageSize::Huge;
                let mapping =
                    Mapping::new(len, self.page_size.bytes(), is_huge).ok_or(AllocError)?;
                copy_items(self, &mapping);
                self.storage = Storage::Mapped(mapping);
                return Ok(());
            }
        }
        let mut items = Vec::new();
        items.try_reserve_exact(len).map_err(|_| AllocError)?;
        items.resize_with(len, T::default);
        copy_items(self, &items);
        self.storage = Storage::Heap(items);
        Ok(())
    }

    /// Returns a buffer of the same length with copies of the first `copied_len` items.
    pub(super) fn clone_prefix(&self, copied_len: usize) -> Self {
        let mut copy = Self::new(self.page_size);
        if copy.resize(self.len()).is_err() {
            std::alloc::handle_alloc_error(std::alloc::Layout::for_value::<[T]>(self));
        }
        copy_items(&self[..copied_len], &copy);
        copy
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val::<[T]>(self)
    }
}

impl<T: AtomicItem> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        self.clone_prefix(self.len())
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.storage {
            Storage::Heap(items) => items,
            #[cfg(all(target_os = "linux", not(shuttle)))]
            Storage::Mapped(mapping) => mapping,
        }
    }
}

#[cfg(all(test, not(shuttle)))]
mod tests {
    use super::*;
    use crate::store::Node;

    #[test]
    fn items_survive_every_kind_of_resize() {
        let has_keys = |nodes: &[Node]| (0..).zip(nodes).all(|(id, node)| node.key() == [id; 4]);
        for page_size in [PageSize::Small, PageSize::Huge] {
            let mut buffer = Buffer::<Node>::new(page_size);
            for len in [1, 100, 20_000, 300_000, 15_000, 400_000, 7, 0, 40_000] {
                let kept_len = buffer.len().min(len);
                buffer.resize(len).unwrap();
                assert_eq!(buffer.len(), len);
                assert!(has_keys(&buffer[..kept_len]));
                (0..)
                    .zip(&*buffer)
                    .for_each(|(id, node)| node.initialize([id; 4]));
                assert!(has_keys(&buffer.clone()));
            }
            assert!(buffer.resize(usize::MAX / 4).is_err());
            assert!(buffer.len() == 40_000 && has_keys(&buffer));
        }
    }
}
