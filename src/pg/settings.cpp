#include "pg/settings.h"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <string_view>

#include "core/engine/headroom.h"
#include "core/model/vocabulary.h"
#include "pg/guard.h"

extern "C" {
#include "mb/pg_wchar.h"
#include "replication/logicallauncher.h"
#include "utils/guc.h"
}

namespace spind::pg {
namespace {

app::Settings values;
int cache_limit_kb = 0;
char* placeholders;
char* vocabulary;

// No exception may reach the server, and no error of the server may skip a destructor.
bool passes(const char* value, std::string (*fault_of)(std::string_view)) {
  std::array<char, 512> fault{};
  try {
    const std::string text = fault_of(value);
    if (text.empty()) return true;
    text.copy(fault.data(), fault.size() - 1);
  } catch (const std::bad_alloc&) {
    return false;
  }
  const int whole = pg_mbcliplen(fault.data(), fault.size() - 1, fault.size() - 5);
  GUC_check_errdetail("%.*s", whole, fault.data());
  return false;
}

bool check_placeholders(char** value, void** /*extra*/, GucSource /*source*/) {
  return passes(*value, app::fault_of_placeholders);
}

bool check_vocabulary(char** value, void** /*extra*/, GucSource /*source*/) {
  if (passes(*value, [](std::string_view rules) { return model::Vocabulary(rules).fault(); })) {
    return true;
  }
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

int workers() {
  if (values.max_workers >= 0) {
    return std::min({values.max_workers, max_parallel_workers, max_worker_processes});
  }
  return engine::default_workers(
      {processors(), max_parallel_workers, max_worker_processes, max_logical_replication_workers});
}

}  // namespace

void define_settings() {
  constexpr app::Settings kDefaults;
  for (const app::IntegerSetting& setting : app::kIntegerSettings) {
    const int unit = setting.unit == app::Unit::kKilobytes      ? GUC_UNIT_KB
                     : setting.unit == app::Unit::kMilliseconds ? GUC_UNIT_MS
                                                                : 0;
    DefineCustomIntVariable(setting.name, setting.description, nullptr, &(values.*setting.value),
                            kDefaults.*setting.value, setting.least, setting.most, PGC_USERSET,
                            unit, nullptr, nullptr, nullptr);
  }
  for (const app::FlagSetting& setting : app::kFlagSettings) {
    DefineCustomBoolVariable(setting.name, setting.description, nullptr, &(values.*setting.value),
                             kDefaults.*setting.value, PGC_USERSET, 0, nullptr, nullptr, nullptr);
  }
  DefineCustomIntVariable(
      "spind.cache_limit",
      "Limits what a stored run keeps for the next of its label; 0 keeps nothing.", nullptr,
      &cache_limit_kb, 0, 0, INT_MAX, PGC_USERSET, GUC_UNIT_KB, nullptr, nullptr, nullptr);
  DefineCustomStringVariable("spind.placeholders",
                             "Lists the values that applications write to mean \"no parent\".",
                             nullptr, &placeholders, app::kDefaultPlaceholders, PGC_USERSET, 0,
                             check_placeholders, nullptr, nullptr);
  DefineCustomStringVariable("spind.vocabulary", "Lists words in names, each with what it means.",
                             nullptr, &vocabulary, "", PGC_USERSET, 0, check_vocabulary, nullptr,
                             nullptr);
  MarkGUCPrefixReserved("spind");
}

const app::Settings& settings() { return values; }

std::uint64_t random_seed() {
  std::uint64_t seed = 0;
  if (!pg_strong_random(&seed, sizeof seed)) {
    SPIND_ERROR(errmsg("could not generate a random seed"));
  }
  return seed;
}

engine::Tuning tuning_from_settings() { return values.tuning(workers(), random_seed()); }

std::vector<std::string> placeholders_from_settings() { return app::placeholders_in(placeholders); }

std::string vocabulary_from_settings() { return vocabulary; }

std::uint64_t cache_limit() { return static_cast<std::uint64_t>(cache_limit_kb) * 1024; }

std::optional<TempLimit> temp_limit() {
  const int own = values.temp_limit_kb;
  const bool is_own = own >= 0 && (temp_file_limit < 0 || own <= temp_file_limit);
  const int kilobytes = is_own ? own : temp_file_limit;
  if (kilobytes < 0) return std::nullopt;
  return TempLimit{static_cast<std::uint64_t>(kilobytes) * 1024,
                   is_own ? "spind.temp_limit" : "temp_file_limit"};
}

}  // namespace spind::pg
