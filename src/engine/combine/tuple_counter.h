// Removes duplicates from tuple keys and sorts them, in one hash table.
//
// Tuple keys are uniform, so their leading bits can pick the slot.  The table is then in key order
// but for neighbours that collided, and an insertion sort finishes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/key.h"
#include "engine/store/run.h"

namespace spind::engine {

class TupleCounter {
 public:
  TupleCounter(RunWriter& writer, std::size_t memory) : writer_(writer), memory_(memory) {}

  // The estimate sizes the table.  Whenever that is full, it is written out as a run.
  void start(std::uint64_t expected_distinct);
  void add(std::span<const Key> tuples);
  std::vector<Run> finish();

 private:
  struct Slot {
    Key key;
    std::uint64_t count;  // zero if the slot is free
  };

  [[nodiscard]] std::size_t home_of(Key key) const {
    return static_cast<std::size_t>((Uint128{key.high << 1} * homes_) >> 64);
  }
  void spill();

  RunWriter& writer_;
  std::size_t memory_;
  // All free between tasks.  Collisions run on past the last home instead of wrapping around.
  std::vector<Slot> slots_;
  std::size_t homes_ = 0;
  std::size_t end_ = 0;
  std::size_t used_ = 0;
  std::vector<Run> runs_;
};

}  // namespace spind::engine
