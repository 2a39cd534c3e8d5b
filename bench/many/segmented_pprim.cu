#include "many/segmented_job.hpp"

#include <thrustx/pprim.cuh>

namespace bench {
namespace {

template <class Layout>
void sort_segments(const sort_job& job, const Layout& layout) {
  pprim::segmented_sort_by_key(pprim::par.on(main_stream()), layout, static_cast<u32*>(job.keys),
                               static_cast<u32*>(job.values));
}

template <class Layout>
void scan_segments(const scan_job& job, const Layout& layout) {
  pprim::segmented_exclusive_scan(pprim::par.on(main_stream()), layout, static_cast<u32*>(job.in),
                                  static_cast<u32*>(job.out));
}

}  // namespace

void pprim_segmented_sort(const sort_job& job, device_offsets layout) {
  sort_segments(job, pprim::offsets(layout.offsets, layout.segments, job.n));
}

void pprim_counted_sort(const sort_job& job, device_count layout) {
  sort_segments(job, pprim::counted(layout.count, layout.array_size));
}

void pprim_counted_scan(const scan_job& job, device_count layout) {
  scan_segments(job, pprim::counted(layout.count, layout.array_size));
}

void pprim_scan_rows(const scan_job& job, u32 row_length, u32 pitch) {
  scan_segments(job, pprim::rows(job.n / pitch, row_length, pitch));
}

void pprim_scan_ranges(const scan_job& job, device_ranges layout) {
  scan_segments(job, pprim::ranges(layout.begins, layout.ends, layout.segments, job.n));
}

}  // namespace bench
