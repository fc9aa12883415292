// Scripts for the shop, with the answers of its tables made up.
#pragma once

#include "core/plan/steps/script.h"
#include "core/plan/steps/subject.h"
#include "model_fixture.h"

namespace spind::plan {

// One to a line, without the lock timeouts and the schema.
inline std::string statements(const Steps& steps) {
  std::string text = "\n";
  for (const Step& step : steps) {
    if (step.sql.starts_with("SET") || step.sql.starts_with("RESET")) continue;
    text += replaced(step.sql, "public.", "") + '\n';
  }
  return text;
}

inline std::string notes(const Steps& steps) {
  return join(spell_each(steps, [](const Step& step) { return step.note + ' ' + step.warning; }),
              " ");
}

struct ScriptTest : ShopTest {
  Subject subject() {
    const auto peek = [this](const Binding& /*on*/, const std::string& query) {
      ++peeks;
      return query.starts_with("SELECT DISTINCT") ? values : Strings{std::to_string(number)};
    };
    return {binding().on_all_rows(),
            42,
            last_count,
            peek,
            [](const Table&) { return std::vector<Neighbour>{}; },
            [this] { return is_cycle; }};
  }

  std::optional<Tally> last_count = Tally{100};
  // What every count or maximum gives, and every list of values.
  std::int64_t number = 0;
  Strings values;
  bool is_cycle = false;
  int peeks = 0;
};

}  // namespace spind::plan
