// The spind.* settings.  A host gets their values from its users.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/engine/options.h"
#include "core/model/text.h"

namespace spind::app {

struct Settings {
  int max_workers = -1;
  int work_mem_kb = 256 * 1024;
  int temp_limit_kb = -1;
  int read_rate_kb = 0;
  int lock_wait_ms = 5000;
  int history_runs = 30;
  int search_budget = engine::Budgets{}.candidates;
  int result_budget = engine::Budgets{}.unary_results;
  int candidate_limit = engine::Budgets{}.candidate_limit;
  int min_parallel_values = 250'000;
  int chunk_rows = engine::Tuning{}.chunk_rows;
  int merge_fan_in = engine::Tuning{}.fan_in;
  bool early_stop = engine::Tuning{}.early_stop;

  // For a run that may start so many workers.
  [[nodiscard]] engine::Tuning tuning(int workers, std::uint64_t seed) const;
  [[nodiscard]] engine::Budgets budgets() const;
  // Zero if there is no limit.
  [[nodiscard]] std::uint64_t read_bytes_per_second() const {
    return static_cast<std::uint64_t>(read_rate_kb) * 1024;
  }
  [[nodiscard]] double blocks_per_second(std::uint64_t block_bytes) const {
    return static_cast<double>(read_bytes_per_second()) / static_cast<double>(block_bytes);
  }
};

// One of the server's own.
struct Setting {
  const char* name;
  const char* value;
};

// Anyone who may create a function on the user's path could otherwise run code as the user.
inline constexpr Setting kSafeSearchPath{"search_path", "pg_catalog, pg_temp"};

enum class Unit : std::uint8_t { kNone, kKilobytes, kMilliseconds };

struct IntegerSetting {
  const char* name;
  const char* description;
  int Settings::*value;
  int least;
  int most = INT_MAX;
  Unit unit = Unit::kNone;
};

inline constexpr std::array<IntegerSetting, 12> kIntegerSettings{{
    {"spind.max_workers",
     "Sets the most background workers of a run; -1 takes at most half of those there are.",
     &Settings::max_workers, -1, 1024},
    {"spind.work_mem", "Sets the memory of a run, all processes together.", &Settings::work_mem_kb,
     1024, INT_MAX, Unit::kKilobytes},
    {"spind.temp_limit",
     "Limits the temporary files of a run, all together; with -1 only free disk space does.",
     &Settings::temp_limit_kb, -1, INT_MAX, Unit::kKilobytes},
    {"spind.read_rate", "Limits how much of its tables a run reads a second; 0 means no limit.",
     &Settings::read_rate_kb, 0, INT_MAX, Unit::kKilobytes},
    {"spind.lock_wait", "Sets how long a run waits for locked tables before it skips them.",
     &Settings::lock_wait_ms, 0, INT_MAX, Unit::kMilliseconds},
    {"spind.history_runs", "Sets how many runs, and how many checks, of a label are kept.",
     &Settings::history_runs, 1},
    {"spind.search_budget", "Sets how many n-ary candidates an auto search spends on full levels.",
     &Settings::search_budget, 0},
    {"spind.result_budget",
     "Sets the unary results past which an auto search keeps only the likeliest parents.",
     &Settings::result_budget, 0},
    {"spind.candidate_limit", "Sets the candidates past which an exhaustive search fails.",
     &Settings::candidate_limit, 1},
    {"spind.min_parallel_values", "Sets the values that a phase needs for each process it uses.",
     &Settings::min_parallel_values, 0},
    {"spind.chunk_rows", "Sets the most rows in a chunk.", &Settings::chunk_rows, 1,
     engine::kMaxChunkRows},
    {"spind.merge_fan_in", "Sets the most sorted runs that one merge reads.",
     &Settings::merge_fan_in, 2, 65536},
}};

struct FlagSetting {
  const char* name;
  const char* description;
  bool Settings::*value;
};

inline constexpr std::array<FlagSetting, 1> kFlagSettings{{
    {"spind.early_stop", "Stops reading for candidates that have failed.", &Settings::early_stop},
}};

inline constexpr const char* kDefaultPlaceholders =
    "0, -1, '', 00000000-0000-0000-0000-000000000000";

// The items of a comma-separated list, without their blanks and single quotes, and with no repeats.
model::Strings placeholders_in(std::string_view list);
// What is wrong with the list; empty if nothing is.
std::string fault_of_placeholders(std::string_view list);

}  // namespace spind::app
