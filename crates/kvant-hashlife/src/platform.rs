//! All of this crate's `unsafe`: memory mappings and two x86-64 instructions.
//!
//! No concurrency argument depends on this module. Threads share only slices of atomics.
#![allow(unsafe_code, reason = "each item states what it is needed for")]

/// Starts fetching the cache line `offset` bytes into `items[index]`. The item need not exist.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize, offset: usize) {
    let address = items.as_ptr().wrapping_add(index).cast::<i8>();
    let _address = address.wrapping_add(offset);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch of any address has no effect but on the cache.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
    }
}

/// Returns a mask whose bit `i` is set if byte `i` of the little-endian `words` equals `byte`.
#[inline(always)]
pub(crate) fn match_bytes(words: [u64; 2], byte: u8) -> u32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE2.
    return unsafe {
        use std::arch::x86_64::*;
        let bytes = _mm_set_epi64x(words[1] as i64, words[0] as i64);
        let repeated = _mm_set1_epi32((u32::from(byte) * 0x0101_0101) as i32);
        _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, repeated)) as u32
    };
    #[cfg(not(target_arch = "x86_64"))]
    match_bytes_portably(words, byte)
}

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn match_bytes_portably(words: [u64; 2], byte: u8) -> u32 {
    const ONES: u64 = u64::MAX / 0xff;
    let [low, high] = words.map(|word| {
        let differences = word ^ (ONES * u64::from(byte));
        let unequal = ((differences & (0x7f * ONES)) + 0x7f * ONES) | differences;
        // The product gathers the lowest bit of each byte in its top byte.
        ((!unequal >> 7 & ONES).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
    });
    low | high << 8
}

#[cfg(all(target_os = "linux", not(shuttle)))]
pub(crate) use linux::Mapping;

#[cfg(all(target_os = "linux", not(shuttle)))]
mod linux {
    use bytemuck::Zeroable;
    use std::ops::Deref;

    /// A slice in an anonymous memory mapping. Unlike a `Vec`, it is resized without a copy, takes no
    /// physical memory until it is written, and can use huge pages, without which most lookups miss the
    /// TLB.
    pub(crate) struct Mapping<T> {
        /// The start of a mapping of `byte_count` bytes that only this value refers to. Every `T` that
        /// fits in it is initialized: it is either zero or was written through `Deref`.
        start: *mut T,
        byte_count: usize,
        len: usize,
        page_size: usize,
    }

    // SAFETY: a mapping owns its items as a `Box<[T]>` does.
    unsafe impl<T: Send> Send for Mapping<T> {}
    // SAFETY: `&Mapping<T>` gives access only to `&[T]`.
    unsafe impl<T: Sync> Sync for Mapping<T> {}

    impl<T: Zeroable> Mapping<T> {
        /// Maps `len` zeroed items, rounded up to a multiple of `page_size` bytes. Returns `None` if the
        /// system rejects the request.
        pub(crate) fn new(len: usize, page_size: usize, uses_huge_pages: bool) -> Option<Self> {
            const { assert!(align_of::<T>() <= 4096 && !std::mem::needs_drop::<T>()) };
            let byte_count = Self::count_bytes(len, page_size)?;
            let access = libc::PROT_READ | libc::PROT_WRITE;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            // SAFETY: a new anonymous mapping overlaps nothing.
            let start =
                unsafe { libc::mmap(std::ptr::null_mut(), byte_count, access, flags, -1, 0) };
            if start == libc::MAP_FAILED {
                return None;
            }
            if uses_huge_pages {
                // SAFETY: the advice changes no contents. If it is rejected, only speed is lost.
                unsafe { libc::madvise(start, byte_count, libc::MADV_HUGEPAGE) };
            }
            Some(Self {
                start: start.cast(),
                byte_count,
                len,
                page_size,
            })
        }

        /// Changes the length and keeps the items that fit. New items are zero or keep an earlier value.
        /// Returns `None`, with nothing changed, if the system rejects the request.
        pub(crate) fn resize(&mut self, len: usize) -> Option<()> {
            let byte_count = Self::count_bytes(len, self.page_size)?;
            // SAFETY: this is the whole mapping, `&mut self` excludes borrows, and `start` is replaced.
            let start = unsafe {
                libc::mremap(
                    self.start.cast(),
                    self.byte_count,
                    byte_count,
                    libc::MREMAP_MAYMOVE,
                )
            };
            if start == libc::MAP_FAILED {
                return None;
            }
            // The old end of the mapping may have cut an item, whose other bytes are now zero.
            let cut_index = self.byte_count / size_of::<T>();
            (self.start, self.byte_count, self.len) = (start.cast(), byte_count, len);
            if cut_index < byte_count / size_of::<T>() {
                // SAFETY: the item lies within the mapping.
                unsafe { self.start.add(cut_index).write(T::zeroed()) };
            }
            Some(())
        }

        fn count_bytes(len: usize, page_size: usize) -> Option<usize> {
            let byte_count = len
                .checked_mul(size_of::<T>())?
                .checked_next_multiple_of(page_size)?;
            (byte_count <= isize::MAX as usize).then_some(byte_count)
        }
    }

    impl<T> Deref for Mapping<T> {
        type Target = [T];

        #[inline(always)]
        fn deref(&self) -> &[T] {
            // SAFETY: `len` items fit in the mapping, and they are initialized (see `start`).
            unsafe { std::slice::from_raw_parts(self.start, self.len) }
        }
    }

    impl<T> Drop for Mapping<T> {
        fn drop(&mut self) {
            // SAFETY: this is the whole mapping, and nothing uses it again.
            unsafe { libc::munmap(self.start.cast(), self.byte_count) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_byte_matchers_are_exact() {
        let bytes = [0, 1, 0, 127, 128, 255, 254, 1, 1, 129, 0, 0, 7, 128, 255, 0];
        let words = [0, 1].map(|index| u64::from_le_bytes(bytes.as_chunks().0[index]));
        for byte in 0..=255 {
            let expected = (0..16)
                .map(|index| u32::from(bytes[index] == byte) << index)
                .sum();
            let actual = [match_bytes, match_bytes_portably].map(|matcher| matcher(words, byte));
            assert_eq!(actual, [expected; 2]);
        }
    }
}
