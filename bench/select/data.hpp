// The arrays of a row, and a digest of what a call has made of them.
#pragma once

#include "select/job.hpp"

namespace bench {

struct select_input {
  select_kind kind;
  /// The percentage of items that are kept, the mean length of a run, the length of a segment, or the needles
  /// for each 1,024 items.
  u32 shape = 0;
  u32 pitch = 0;  // from one range to the next
  bool sorts_needles = true;
};

class select_data {
 public:
  select_data(const select_input& input, std::size_t n);

  const select_job& job() const { return job_; }

  /// Queues fresh input, and spoils the outputs.
  void prepare() const;
  /// Of the call's result, and of all the outputs that it stands for.
  u64 digest(u64 result) const;
  /// What a call with this result must read and write.
  std::size_t bytes_moved(u64 result) const;

 private:
  struct output_words {
    std::size_t first;
    std::size_t second;
  };
  output_words written(u64 result) const;

  select_input input_;
  buffer in_, second_, out_, second_out_, begins_, ends_;
  select_job job_;
};

}  // namespace bench
