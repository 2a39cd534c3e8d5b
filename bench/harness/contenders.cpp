#include "harness/contenders.hpp"

#include <memory>

namespace bench {

const char* thrust_name(policy_kind kind) {
  if (kind == policy_kind::par) return "thrust_par";
  return kind == policy_kind::par_nosync ? "thrust_nosync" : "thrust_arena";
}

contender pprim_contender(const policy_call& call, policy_kind kind) {
  return {"pprim", [call, kind, memory = std::make_shared<arena>()] {
            call({kind, main_stream(), memory.get()});
            if (kind == policy_kind::par_nosync) wait();
          }};
}

contender thrust_contender(const policy_call& call, policy_kind kind) {
  return {thrust_name(kind), [call, kind, memory = std::make_shared<arena>()] {
            call({kind, main_stream(), memory.get()});
            if (kind != policy_kind::par) wait();
          }};
}

contender cub_contender(const cub_call& call, const std::function<void()>& collect) {
  std::size_t needed = 0;
  call(nullptr, needed);
  const auto timed = [call, storage = std::make_shared<buffer>(needed + 1)] {
    std::size_t bytes = storage->size();
    call(storage->data(), bytes);
    wait();
  };
  return {"cub", timed, collect};
}

std::vector<contender> four_peers(const contender& cub, const policy_call& thrust_call) {
  return {cub, thrust_contender(thrust_call, policy_kind::with_arena),
          thrust_contender(thrust_call, policy_kind::par_nosync),
          thrust_contender(thrust_call, policy_kind::par)};
}

}  // namespace bench
