#include "fiber.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstddef>

#include "fault.hpp"
#include "sanitizer.hpp"

// Not inlining is too little for GCC: it would see that a switch uses few registers, and let its callers keep
// values in the others, which the next fiber then overwrites.
#if __has_cpp_attribute(gnu::noipa)
#define SIMULATOR_SWITCHES_STACKS [[gnu::noipa, gnu::no_sanitize_address]]
#else
#define SIMULATOR_SWITCHES_STACKS [[gnu::noinline, gnu::no_sanitize_address]]
#endif

namespace simulator {
namespace {

// Pages are backed only once they are touched, so a stack can be generous.
constexpr std::size_t slot_bytes = std::size_t{512} << 10;
constexpr std::size_t guard_bytes = std::size_t{64} << 10;

struct stack_bounds {
  const void* bottom;
  std::size_t bytes;
};

std::array<fiber, max_fibers> fibers;
int fibers_made = 0;
fiber maker;
void (*next_body)() = nullptr;

/// All stacks lie in one mapping. The guards stay readable, since a sanitizer's unwinder may stray into them.
std::byte* arena() {
  static void* const start =
      mmap(nullptr, max_fibers * slot_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) fault("cannot map the fibers' stacks");
  return static_cast<std::byte*>(start);
}

// __builtin_longjmp may not stand in the function that calls __builtin_setjmp.
SIMULATOR_SWITCHES_STACKS void resume(fiber& to) { __builtin_longjmp(to.resume_point.data(), 1); }

void begin_fiber() {
  void (*const body)() = next_body;
  switch_fiber(fibers[fibers_made], maker);
  body();
}

SIMULATOR_SWITCHES_STACKS void run_until_suspended(const ucontext_t& context) {
  if (__builtin_setjmp(maker.resume_point.data()) == 0) setcontext(&context);
}

void make_fiber() {
  std::byte* stack = arena() + fibers_made * slot_bytes + guard_bytes;
  if (mprotect(stack, slot_bytes - guard_bytes, PROT_READ | PROT_WRITE) != 0) fault("cannot map a stack");
  // Stacks whose tops were aligned alike would share a few cache sets.
  const std::size_t stagger = static_cast<std::size_t>(fibers_made * 5 % 64) * 64;
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = stack;
  context.uc_stack.ss_size = slot_bytes - guard_bytes - stagger;
  makecontext(&context, begin_fiber, 0);
  run_until_suspended(context);
  ++fibers_made;
}

/// Tells AddressSanitizer where the stack is. Returns where it was.
stack_bounds announce(stack_bounds next) {
  stack_bounds before{};
  if (&__sanitizer_start_switch_fiber == nullptr) return before;
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, next.bottom, next.bytes);
  __sanitizer_finish_switch_fiber(fake_stack, &before.bottom, &before.bytes);
  return before;
}

}  // namespace

fiber& pooled_fiber(int index, void (*body)()) {
  next_body = body;
  while (fibers_made <= index) make_fiber();
  return fibers[index];
}

SIMULATOR_SWITCHES_STACKS void switch_fiber(fiber& from, fiber& to) {
  if (__builtin_setjmp(from.resume_point.data()) == 0) resume(to);
}

void enter_fibers(fiber& host, fiber& first) {
  // The sanitizer is told that the arena is one stack, so the switches within it need no announcement.
  const stack_bounds host_stack = announce({arena(), max_fibers * slot_bytes});
  switch_fiber(host, first);
  announce(host_stack);
}

}  // namespace simulator
