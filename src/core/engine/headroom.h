// What a run leaves to the rest of the server.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spind::engine {

// The machine, and the server's settings of these names.
struct WorkerSupply {
  int processors = 1;
  int max_parallel_workers = 0;
  int max_worker_processes = 0;
  int max_logical_replication_workers = 0;
};

// The workers that a run starts beside its own process, unless it is told a number.  It takes half
// of the processors, but two if there are two; half of the parallel workers; and half of the slots
// that replication cannot claim, which pg_cron and other extensions need too.
constexpr int default_workers(const WorkerSupply& supply) {
  const int processes = std::max(std::min(supply.processors, 2), supply.processors / 2);
  const int slots = supply.max_worker_processes - supply.max_logical_replication_workers;
  return std::max(0, std::min({processes - 1, supply.max_parallel_workers / 2, slots / 2}));
}

// The bytes that must stay free on a file system while a run holds `held` bytes of files.  That is
// a tenth of it, but a fuller disk still serves a run that is small beside what it has left.
constexpr std::uint64_t disk_reserve(std::uint64_t capacity, std::uint64_t held) {
  return std::min(capacity / 10, 4 * held);
}

// The bytes that a cache may have.  It stays, so it leaves the whole tenth.
constexpr std::uint64_t room_for_cache(std::uint64_t capacity, std::uint64_t free) {
  return free - std::min(free, capacity / 10);
}

// The bytes for working on one value, of a process's `memory`: the half that chunks leave, but
// enough for any ordinary value.  A column with a value that needs more is skipped.
constexpr std::size_t value_memory(std::size_t memory) {
  return std::max(memory / 2, std::size_t{32} << 20);
}

}  // namespace spind::engine
