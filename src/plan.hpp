// What a handle names: a plan, or a sparse matrix.
#pragma once

#include "plan_memory.hpp"
#include "settings.hpp"

#include <memory>
#include <mutex>

namespace pprim::cudpp {

/// The most that a call may ask for. In a matrix, the items are the nonzeros.
struct capacity {
  std::size_t items = 0;
  std::size_t rows = 1;
  std::size_t pitch = 0;
};

/// A matrix in CSR form, on the device.
struct sparse_matrix {
  const void* values = nullptr;
  const std::size_t* row_offsets = nullptr;  // one more than there are rows
  const unsigned* columns = nullptr;
};

struct plan : settings {
  plan(const settings& chosen, const capacity& limits, std::size_t scratch_bytes, std::size_t constant_bytes)
      : settings(chosen), most(limits), memory(scratch_bytes, constant_bytes) {}

  capacity most;
  plan_memory memory;
  sparse_matrix matrix;
  unsigned seed = 0;
  std::mutex calling;  // threads that share a plan take turns
};

std::shared_ptr<plan> make_plan(const settings& chosen, capacity most);

/// From arrays on the host. `row_starts` lacks the end of the last row.
std::shared_ptr<plan> make_matrix(const settings& chosen, std::size_t nonzeros, std::size_t rows,
                                  const void* values, const unsigned* row_starts, const unsigned* columns);

}  // namespace pprim::cudpp
