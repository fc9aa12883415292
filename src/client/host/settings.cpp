#include "client/host/settings.h"

#include <cmath>
#include <cstdlib>
#include <map>

#include "client/failure.h"
#include "core/model/vocabulary.h"

namespace spind::client {
namespace {

using namespace model;  // NOLINT(google-build-using-namespace)

constexpr const char* kPlaceholders = "spind.placeholders";
constexpr const char* kVocabulary = "spind.vocabulary";

[[noreturn]] void refuse(const std::string& name, const std::string& value, std::string why) {
  throw Failure{subst(R"(invalid value for parameter "%s": "%s")", name, value), std::move(why)};
}

std::map<std::string_view, double> factors_of(app::Unit unit) {
  if (unit == app::Unit::kKilobytes) {
    return {{"", 1}, {"B", 1.0 / 1024}, {"kB", 1}, {"MB", 0x1p10}, {"GB", 0x1p20}, {"TB", 0x1p30}};
  }
  if (unit == app::Unit::kMilliseconds) {
    return {{"", 1}, {"us", 1e-3}, {"ms", 1}, {"s", 1e3}, {"min", 6e4}, {"h", 36e5}, {"d", 864e5}};
  }
  return {{"", 1}};
}

int integer_of(const app::IntegerSetting& setting, const std::string& value) {
  char* unit = nullptr;
  const double number = std::strtod(value.c_str(), &unit);
  const std::map<std::string_view, double> factors = factors_of(setting.unit);
  const auto factor = factors.find(trimmed(unit));
  if (unit == value.c_str() || factor == factors.end()) {
    const Strings units = spell_each(factors, [](const auto& each) { return each.first; });
    refuse(setting.name, value,
           units.size() == 1
               ? "Write a number."
               : subst("Write a number, perhaps with a unit: %s.", join(units, ", ")));
  }
  const double whole = std::round(number * factor->second);
  if (whole >= setting.least && whole <= setting.most) return static_cast<int>(whole);
  refuse(setting.name, value,
         subst("The valid range is %s to %s%s.", setting.least, setting.most,
               std::array{"", " kB", " ms"}.at(static_cast<std::size_t>(setting.unit))));
}

int choice_of(const std::string& name, const std::string& value, const Strings& choices) {
  const auto chosen = std::ranges::find(choices, lower_case(trimmed(value)));
  if (chosen == choices.end()) refuse(name, value, subst("Write one of %s.", join(choices, ", ")));
  return static_cast<int>(chosen - choices.begin());
}

}  // namespace

Strings setting_names() {
  Strings names{kPlaceholders, kVocabulary};
  for (const app::IntegerSetting& setting : app::kIntegerSettings) names.emplace_back(setting.name);
  for (const app::FlagSetting& setting : app::kFlagSettings) names.emplace_back(setting.name);
  return names;
}

void apply_setting(const std::string& name, const std::string& value, app::Settings& settings,
                   Server& server) {
  const auto* integer = std::ranges::find(app::kIntegerSettings, name, &app::IntegerSetting::name);
  const auto* flag = std::ranges::find(app::kFlagSettings, name, &app::FlagSetting::name);
  std::string fault;
  if (integer != app::kIntegerSettings.end()) {
    settings.*integer->value = integer_of(*integer, value);
  } else if (flag != app::kFlagSettings.end()) {
    settings.*flag->value =
        choice_of(name, value, {"off", "on", "false", "true", "no", "yes", "0", "1"}) % 2 == 1;
  } else if (name == kPlaceholders) {
    fault = app::fault_of_placeholders(value);
    server.placeholders = app::placeholders_in(value);
  } else if (name == kVocabulary) {
    fault = Vocabulary(value).fault();
    server.vocabulary = value;
  } else if (name == "spind.cache_limit") {
    throw Failure{"spind.cache_limit needs the extension",
                  "Only inside the server can spind prove that rows have not changed."};
  } else {
    throw Failure{subst(R"(invalid configuration parameter name "%s")", name),
                  subst("spind has %s.", join(setting_names(), ", "))};
  }
  if (!fault.empty()) refuse(name, value, fault);
}

}  // namespace spind::client
