// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

namespace gr::chowliu {

//! Aligns for any vector width, and leaves new numbers unset so that their pages are
//! touched only once.
template <class T>
struct aligned_allocator {
    using value_type = T;

    aligned_allocator() = default;
    template <class U>
    aligned_allocator(const aligned_allocator<U>& /*other*/)
    {
    }

    T* allocate(std::size_t count)
    {
        constexpr std::size_t cache_line = 64;
        constexpr std::size_t huge_page = std::size_t{ 2 } << 20;
        const std::size_t bytes = count * sizeof(T);
        const bool large = bytes >= huge_page;
        void* memory = nullptr;
        if (posix_memalign(&memory, large ? huge_page : cache_line, bytes) != 0) {
            throw std::bad_alloc();
        }
#ifdef MADV_HUGEPAGE
        // Page faults and TLB misses otherwise cost as much as the arithmetic.
        if (large) {
            madvise(memory, bytes, MADV_HUGEPAGE);
        }
#endif
        return static_cast<T*>(memory);
    }

    void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }

    template <class U>
    void construct(U* place)
    {
        ::new (static_cast<void*>(place)) U;
    }

    bool operator==(const aligned_allocator& /*other*/) const { return true; }
    bool operator!=(const aligned_allocator& /*other*/) const { return false; }
};

template <class T>
using aligned_buffer = std::vector<T, aligned_allocator<T>>;

} // namespace gr::chowliu
