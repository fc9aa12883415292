#include "pg/settings.h"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <string_view>

#include "core/engine/headroom.h"
#include "core/engine/model.h"
#include "core/model/text.h"
#include "core/model/vocabulary.h"
#include "pg/guard.h"

extern "C" {
#include "mb/pg_wchar.h"
#include "postmaster/bgworker_internals.h"
#include "replication/logicallauncher.h"
#include "utils/guc.h"
}

namespace spind::pg {
namespace {

constexpr int kKilobyte = 1024;
// Fewer processes run if each would get less.
constexpr int kLeastKilobytesPerProcess = 4 * 1024;

int max_workers;
int work_mem_kb;
int temp_limit_kb;
int read_rate_kb;
int lock_wait;
int history_runs;
int search_budget;
int result_budget;
int candidate_limit;
char* placeholders;
char* vocabulary;
int min_parallel_values;
int chunk_rows;
int merge_fan_in;
int bloom_filter;
bool early_stop;
bool sampled_ranges;

constexpr std::array<config_enum_entry, 4> kFilterModes{{
    {"off", static_cast<int>(engine::FilterMode::kOff), false},
    {"once", static_cast<int>(engine::FilterMode::kOnce), false},
    {"refined", static_cast<int>(engine::FilterMode::kRefined), false},
    {nullptr, 0, false},
}};

struct IntegerSetting {
  const char* name;
  const char* description;
  int* variable;
  int initial;
  int least;
  int most;
  int flags;
};

constexpr engine::Budgets kBudgets;
constexpr engine::Tuning kTuning;

constexpr std::array<IntegerSetting, 12> kIntegerSettings{{
    {"spind.max_workers",
     "Sets the most background workers of a run; -1 takes at most half of those there are.",
     &max_workers, -1, -1, MAX_PARALLEL_WORKER_LIMIT, 0},
    {"spind.work_mem", "Sets the memory of a run, all processes together.", &work_mem_kb,
     256 * 1024, 1024, MAX_KILOBYTES, GUC_UNIT_KB},
    {"spind.temp_limit",
     "Limits the temporary files of a run, all together; with -1 only free disk space does.",
     &temp_limit_kb, -1, -1, INT_MAX, GUC_UNIT_KB},
    {"spind.read_rate", "Limits how much of its tables a run reads a second; 0 means no limit.",
     &read_rate_kb, 0, 0, INT_MAX, GUC_UNIT_KB},
    {"spind.lock_wait", "Sets how long a run waits for locked tables before it skips them.",
     &lock_wait, 5000, 0, INT_MAX, GUC_UNIT_MS},
    {"spind.history_runs", "Sets how many runs, and how many checks, of a label are kept.",
     &history_runs, 30, 1, INT_MAX, 0},
    {"spind.search_budget", "Sets how many n-ary candidates an auto search spends on full levels.",
     &search_budget, kBudgets.candidates, 0, INT_MAX, 0},
    {"spind.result_budget",
     "Sets the unary results past which an auto search keeps only the likeliest parents.",
     &result_budget, kBudgets.unary_results, 0, INT_MAX, 0},
    {"spind.candidate_limit", "Sets the candidates past which an exhaustive search fails.",
     &candidate_limit, kBudgets.candidate_limit, 1, INT_MAX, 0},
    {"spind.min_parallel_values", "Sets the values that a phase needs for each process it uses.",
     &min_parallel_values, 250'000, 0, INT_MAX, 0},
    {"spind.chunk_rows", "Sets the most rows in a chunk.", &chunk_rows, kTuning.chunk_rows, 1,
     engine::kMaxChunkRows, 0},
    {"spind.merge_fan_in", "Sets the most sorted runs that one merge reads.", &merge_fan_in,
     kTuning.fan_in, 2, 65536, 0},
}};

// Calls the action with each item of a comma-separated list, without its blanks and single quotes.
template <typename Action>
void for_each_item(std::string_view list, Action action) {
  while (!list.empty()) {
    const std::size_t comma = std::min(list.find(','), list.size());
    const std::string_view item = model::trimmed(list.substr(0, comma));
    list.remove_prefix(std::min(comma + 1, list.size()));
    if (item.size() >= 2 && item.front() == '\'' && item.back() == '\'') {
      action(item.substr(1, item.size() - 2));
    } else if (!item.empty()) {
      action(item);
    }
  }
}

bool check_placeholders(char** value, void** /*extra*/, GucSource /*source*/) {
  std::size_t items = 0;
  for_each_item(*value, [&](std::string_view) { ++items; });
  if (items <= engine::kMaxPlaceholders) return true;
  GUC_check_errdetail("The list may have at most %zu values.", engine::kMaxPlaceholders);
  return false;
}

// No exception may reach the server, and no error of the server may skip a destructor.
bool check_vocabulary(char** value, void** /*extra*/, GucSource /*source*/) {
  std::array<char, 512> fault{};
  try {
    const std::string text = model::Vocabulary(*value).fault();
    if (text.empty()) return true;
    text.copy(fault.data(), fault.size() - 1);
  } catch (const std::bad_alloc&) {
    return false;
  }
  const int whole = pg_mbcliplen(fault.data(), fault.size() - 1, fault.size() - 5);
  GUC_check_errdetail("%.*s", whole, fault.data());
  GUC_check_errhint("Write rules such as 'cust = customer, lnk = id'.");
  return false;
}

int processors() {
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::max(1L, sysconf(_SC_NPROCESSORS_ONLN)));
}

int processes() {
  const int workers =
      max_workers >= 0
          ? std::min({max_workers, max_parallel_workers, max_worker_processes})
          : engine::default_workers({processors(), max_parallel_workers, max_worker_processes,
                                     max_logical_replication_workers});
  return std::max(1, std::min(workers + 1, work_mem_kb / kLeastKilobytesPerProcess));
}

}  // namespace

void define_settings() {
  for (const IntegerSetting& setting : kIntegerSettings) {
    DefineCustomIntVariable(setting.name, setting.description, nullptr, setting.variable,
                            setting.initial, setting.least, setting.most, PGC_USERSET,
                            setting.flags, nullptr, nullptr, nullptr);
  }
  DefineCustomStringVariable(
      "spind.placeholders", "Lists the values that applications write to mean \"no parent\".",
      nullptr, &placeholders, "0, -1, '', 00000000-0000-0000-0000-000000000000", PGC_USERSET, 0,
      check_placeholders, nullptr, nullptr);
  DefineCustomStringVariable("spind.vocabulary", "Lists words in names, each with what it means.",
                             nullptr, &vocabulary, "", PGC_USERSET, 0, check_vocabulary, nullptr,
                             nullptr);
  DefineCustomEnumVariable("spind.bloom_filter",
                           "Sets when the filter of dependent values is built.", nullptr,
                           &bloom_filter, static_cast<int>(kTuning.filter), kFilterModes.data(),
                           PGC_USERSET, 0, nullptr, nullptr, nullptr);
  DefineCustomBoolVariable("spind.early_stop", "Stops reading for candidates that have failed.",
                           nullptr, &early_stop, kTuning.early_stop, PGC_USERSET, 0, nullptr,
                           nullptr, nullptr);
  DefineCustomBoolVariable("spind.sampled_ranges", "Splits work at keys taken from a sample.",
                           nullptr, &sampled_ranges, kTuning.sampled_ranges, PGC_USERSET, 0,
                           nullptr, nullptr, nullptr);
  MarkGUCPrefixReserved("spind");
}

engine::Tuning tuning_from_settings() {
  engine::Tuning tuning;
  if (!pg_strong_random(&tuning.seed, sizeof tuning.seed)) {
    SPIND_ERROR(errmsg("could not generate a random seed"));
  }
  tuning.processes = static_cast<unsigned>(processes());
  tuning.memory = static_cast<std::size_t>(work_mem_kb) * kKilobyte / tuning.processes;
  tuning.min_parallel_values = static_cast<std::uint64_t>(min_parallel_values);
  tuning.chunk_rows = static_cast<std::uint32_t>(chunk_rows);
  tuning.fan_in = static_cast<std::uint32_t>(merge_fan_in);
  tuning.filter = static_cast<engine::FilterMode>(bloom_filter);
  tuning.early_stop = early_stop;
  tuning.sampled_ranges = sampled_ranges;
  return tuning;
}

engine::Budgets budgets_from_settings() {
  return {.candidates = static_cast<std::uint64_t>(search_budget),
          .unary_results = static_cast<std::uint64_t>(result_budget),
          .candidate_limit = static_cast<std::uint64_t>(candidate_limit)};
}

std::vector<std::string> placeholders_from_settings() {
  std::vector<std::string> items;
  for_each_item(placeholders, [&](std::string_view item) {
    if (std::find(items.begin(), items.end(), item) == items.end()) items.emplace_back(item);
  });
  return items;
}

std::string vocabulary_from_settings() { return vocabulary; }

std::size_t history_runs_from_settings() { return history_runs; }

int lock_wait_ms() { return lock_wait; }

std::uint64_t read_bytes_per_second() {
  return static_cast<std::uint64_t>(read_rate_kb) * kKilobyte;
}

std::optional<TempLimit> temp_limit() {
  const bool is_own =
      temp_limit_kb >= 0 && (temp_file_limit < 0 || temp_limit_kb <= temp_file_limit);
  const int kilobytes = is_own ? temp_limit_kb : temp_file_limit;
  if (kilobytes < 0) return std::nullopt;
  return TempLimit{static_cast<std::uint64_t>(kilobytes) * kKilobyte,
                   is_own ? "spind.temp_limit" : "temp_file_limit"};
}

}  // namespace spind::pg
