// Where each rank cuts its sorted records, so that every rank receives as many as it has.
//
// It is a radix selection of all splitters at once, as in histogram sort (Kale and Krishnan, "A Comparison
// Based Parallel Sorting Algorithm", 1993), but exact. Each round tries all values of the next digit: ranks
// count their records below each by a binary search, and add the counts up. The rank's number follows the key
// as its last digits, which splits equal keys stably. No round waits for the host.
#pragma once

#include <thrustx/detail/call/scratch_plan.hpp>
#include <thrustx/detail/distributed/records.cuh>

PPRIM_BEGIN_DETAIL
namespace distributed {

/// Block `b` finds the cut before the share of rank `b`, with a thread for each value of a digit.
template <class Format>
struct splitting_kernel {
  static constexpr int threads = sort::digit_values;
  static constexpr int min_blocks = 1;
  static constexpr int field_digits = Format::fields::widest;
  static constexpr int key_digits = Format::fields::count * field_digits;

  struct splitter {
    typename Format::key key;
    int rank;
  };

  Format format;
  std::size_t length;
  int rank;
  int rounds;
  const typename Format::record* records = nullptr;
  splitter* splitters = nullptr;
  /// For each candidate: the records below it, less those that the cut must have before it.
  std::int64_t* surpluses = nullptr;
  std::size_t* cuts = nullptr;
  int round = 0;

  PPRIM_DEVICE void operator()() {
    const int cut = hw::block_index();
    const int digit = hw::thread_index();
    std::int64_t* const surplus = surpluses + static_cast<std::size_t>(cut) * threads + digit;

    // Keep the last candidate of the round before that has no surplus. The first never has one.
    if (round == 0) {
      if (digit == 0) splitters[cut] = {};
    } else if (surplus[0] <= 0 && (digit == threads - 1 || surplus[1] > 0)) {
      const splitter chosen = with_digit(splitters[cut], round - 1, digit);
      splitters[cut] = chosen;
      // What is still missing ties with the splitter, and lies on its rank.
      if (round == rounds) cuts[cut] = count_below(chosen) + (rank == chosen.rank ? -surplus[0] : 0);
    }
    if (round == rounds) return;
    hw::sync_block();

    const std::size_t below = count_below(with_digit(splitters[cut], round, digit));
    surplus[0] = static_cast<std::int64_t>(below) - static_cast<std::int64_t>(rank < cut ? length : 0);
  }

 private:
  [[nodiscard]] PPRIM_DEVICE splitter with_digit(splitter prefix, int place, int digit) const {
    if (place < key_digits) {
      auto& field = prefix.key.field[place / field_digits];
      field |= static_cast<sort::plain_t<decltype(field)>>(digit)
               << sort::digit_bits * (field_digits - 1 - place % field_digits);
    } else {
      prefix.rank |= digit << sort::digit_bits * (rounds - 1 - place);
    }
    return prefix;
  }

  PPRIM_DEVICE std::size_t count_below(const splitter& bound) {
    return distributed::partition_point(std::size_t{0}, length, [&](std::size_t position) {
      const auto key = format.key_of(records[position]);
      return rank < bound.rank ? bound.key < key : !(key < bound.key);
    });
  }
};

template <class Format>
class splitting {
  using kernel = splitting_kernel<Format>;

 public:
  splitting(const Format& format, std::size_t length, int rank, int ranks)
      : kernel_{format, length, rank, kernel::key_digits + divide_up(index_bits(ranks), sort::digit_bits)},
        cuts_(ranks + 1) {}

  void load(const device_info& device) { launcher_ = launcher<kernel>(device); }

  void lay_out(scratch_plan& scratch) {
    kernel_.splitters = scratch.take<typename kernel::splitter>(cuts_);
    kernel_.surpluses = scratch.take<std::int64_t>(candidates());
    kernel_.cuts = scratch.take<std::size_t>(cuts_);
  }

  /// `add_up(numbers, count)` enqueues their sum over all ranks. Returns the cuts, on the device: rank `r`
  /// gets the records from cut `r` to cut `r + 1`.
  template <class AddUp>
  std::size_t* enqueue(cudaStream_t stream, const typename Format::record* sorted, AddUp add_up) {
    kernel_.records = sorted;
    for (kernel_.round = 0; kernel_.round <= kernel_.rounds; ++kernel_.round) {
      if (kernel_.round > 0) add_up(kernel_.surpluses, candidates());
      launcher_.launch(kernel_, cuts_, 0, stream);
    }
    return kernel_.cuts;
  }

 private:
  [[nodiscard]] std::size_t candidates() const { return static_cast<std::size_t>(cuts_) * kernel::threads; }

  kernel kernel_;
  int cuts_;
  launcher<kernel> launcher_;
};

}  // namespace distributed
PPRIM_END_DETAIL
