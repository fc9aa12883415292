#include "core/plan/steps/script.h"

#include "core/plan/sql/citus.h"
#include "core/plan/steps/plpgsql.h"

namespace spind::plan {
namespace {

constexpr std::size_t kLongestName = 63;
constexpr std::size_t kHashDigits = 8;

// In how many ways the columns of a table spell `rest`, each followed by an underscore.
int readings_of(std::string_view rest, const Table& table) {
  if (rest.empty()) return 1;
  int readings = 0;
  for (const Column& column : table.columns) {
    if (rest.starts_with(column.name + '_')) {
      readings += readings_of(rest.substr(column.name.size() + 1), table);
    }
    if (readings > 1) break;
  }
  return readings;
}

// Whether other columns would spell it too, as a_b (c) and a (b_c) do.
bool is_ambiguous(const Catalog& catalog, const std::string& schema, const std::string& stem) {
  int readings = 0;
  for (std::size_t cut = 0; (cut = stem.find('_', cut + 1)) != std::string::npos;) {
    const auto named = catalog.names.find({schema, stem.substr(0, cut)});
    if (named == catalog.names.end()) continue;
    if (const Table* table = catalog.find(named->second)) {
      readings += readings_of(stem.substr(cut + 1) + '_', *table);
    }
  }
  return readings > 1;
}

}  // namespace

// A statement that waits for a strong lock makes everyone else wait behind it, so it must give up
// soon.  A concurrent index build holds up nobody, and has to outwait every older transaction.
Steps as_script(const Binding& binding, const Steps& steps) {
  const std::string caveat =
      has_shards(binding)
          ? " Citus passes no such limit on to its workers, so outside the DO blocks a step waits "
            "there for as long as it must."
          : "";
  const Step impatient{
      subst("SET lock_timeout = '%s'", kShortWait), "none",
      "Gives up rather than make others queue. Run the script again if it times out." + caveat};
  const Step patient{
      "SET lock_timeout = '10min'", "none",
      "A concurrent build waits for older transactions, and holds up no reads or writes." + caveat};
  Steps script;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (i == 0 || steps[i].is_concurrent != steps[i - 1].is_concurrent) {
      script.push_back(steps[i].is_concurrent ? patient : impatient);
    }
    script.push_back(steps[i]);
  }
  if (!steps.empty()) script.push_back({"RESET lock_timeout", "none", "Restores the setting."});
  std::int32_t number = 0;
  for (Step& step : script) {
    step.number = ++number;
    step.sql += ';';
  }
  return script;
}

std::string lock_on(const Catalog& catalog, const char* mode, const Table& table) {
  return subst("%s on %s", mode, catalog.quoted(table.name));
}

std::string lock_with_heirs(const Catalog& catalog, const char* mode, const Table& table) {
  return lock_on(catalog, mode, table) + (table.has_heirs ? " and its inheritance children" : "");
}

std::string lock_with_parent(const Binding& binding, const char* mode, const Table& table) {
  return lock_on(binding.catalog, mode, table) +
         (table.id == binding.ref.id ? "" : " and " + binding.catalog.quoted(binding.ref.name));
}

std::string fit_name(const Catalog& catalog, const std::string& stem, const std::string& ending) {
  std::size_t length = 0;
  while (length < stem.size()) {
    const std::size_t longer = length + catalog.server->character_bytes(&stem[length]);
    if (longer + ending.size() > kLongestName) break;
    length = longer;
  }
  return stem.substr(0, length) + ending;
}

// Plans that are printed together, before any has run, must not pick the same name.  So a name gets
// a hash of its table and columns if it is too long or ambiguous.
std::string new_name(const Catalog& catalog, const Table& table, const Strings& columns,
                     const std::string& suffix, const std::vector<Oid>& to_be_dropped) {
  const auto is_taken = [&](const std::string& name) {
    const auto named = catalog.names.find({table.schema, name});
    return contains(table.constraint_names, name) ||
           (named != catalog.names.end() && !contains(to_be_dropped, named->second));
  };
  const std::string stem = table.name + '_' + join(columns, "_");
  std::string name = stem + '_' + suffix;
  if (name.size() <= kLongestName && !is_ambiguous(catalog, table.schema, stem) &&
      !is_taken(name)) {
    return name;
  }
  for (int attempt = 1;; ++attempt) {
    const std::string hash = catalog.server->sha256_hex(
        subst("%s {%s} %s", catalog.quoted(table.name), join(columns, ","), attempt));
    name = fit_name(catalog, stem, subst("_%s_%s", hash.substr(0, kHashDigits), suffix));
    if (!is_taken(name)) return name;
  }
}

}  // namespace spind::plan
