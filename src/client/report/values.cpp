#include "client/report/values.h"

#include <algorithm>
#include <chrono>

#include "client/formats/data.h"
#include "client/formats/utf8.h"
#include "client/output.h"
#include "client/report/relationships.h"
#include "core/model/json.h"
#include "core/plan/steps/warnings.h"

namespace spind::client {
namespace {

constexpr std::size_t kMostKeysWithValues = 100;
constexpr std::int32_t kMostValues = 10;
constexpr std::size_t kLongestValue = 100;
constexpr int kMillisecondsForAKey = 5000;
constexpr std::chrono::seconds kTimeForAllKeys{30};

// How the sentences start in which a plan's notes tell of values, and what stands for each.
constexpr std::pair<std::string_view, std::string_view> kTellingSentences[] = {
    {plan::kRefusedValues, "It is refused until the values that would be lost are repaired"},
    {plan::kReachedValue, "the parent's keys have used half of its range or more"},
};

std::size_t end_of_sentence(const std::string& text, std::size_t at) {
  for (bool is_quoted = false; at < text.size() && (is_quoted || text[at] != '.'); ++at) {
    is_quoted ^= text[at] == '\'';
  }
  return at;
}

void limit_statements(Connection& connection) {
  const int given = std::stoi(
      connection.query("SELECT setting FROM pg_settings WHERE name = 'statement_timeout'").value());
  if (given == 0 || given > kMillisecondsForAKey) {
    connection.set("statement_timeout", std::to_string(kMillisecondsForAKey));
  }
}

std::string values_of(Service& service, const Row& key) {
  try {
    const bool on_all_rows = key.number("deleted_orphan_rows") > 0 && key["orphan_rows"] == "0";
    Rows values = service.orphans(std::stoll(key.text("id")), kMostValues, on_all_rows);
    for (Cells& row : values.cells) {
      Cell& value = row[place_of(values.headings, "value")];
      value = shortened(value.value_or(""), kLongestValue);
    }
    return subst(R"({"values":%s})", as_json_array(values));
  } catch (const Failure& failure) {
    return JsonObject().add("failure", failure.message).text();
  }
}

}  // namespace

std::string orphan_values_as_json(Service& service, Rows keys) {
  keys.keep_if([](const Row& key) {
    return is_open(key) && key.number("orphan_rows") + key.number("placeholder_rows") +
                                   key.number("deleted_orphan_rows") >
                               0;
  });
  keys.add_column({"is_guess"}, [](const Row& key) {
    return key["confidence"] == "low" && !key["decision"] ? "t" : "f";
  });
  keys.sort_by({"-is_broken", "is_guess", "-orphan_rows"});

  limit_statements(service.connection());
  const auto deadline = std::chrono::steady_clock::now() + kTimeForAllKeys;
  Strings members;
  for (const Row& key : keys.each()) {
    if (members.size() == kMostKeysWithValues || std::chrono::steady_clock::now() > deadline) {
      say("warning", {subst("the report has the values of %s of the %s keys with orphans",
                            members.size(), keys.size()),
                      "\"spind orphans ID\" lists those of any."});
      break;
    }
    members.push_back(subst(R"("%s":%s)", key.text("id"), values_of(service, key)));
  }
  return '{' + join(members, ",") + '}';
}

void remove_values(Service::Plan& plan) {
  if (plan.failure) plan.failure = without_quoted_value(*plan.failure);
  for (Cells& step : plan.steps.cells) {
    Cell& note = step[place_of(plan.steps.headings, "note")];
    if (!note) continue;
    for (const auto& [start, instead] : kTellingSentences) {
      for (std::size_t at = 0; (at = note->find(start, at)) != std::string::npos;) {
        note->replace(at, end_of_sentence(*note, at + start.size()) - at, instead);
      }
    }
  }
}

std::string without_quoted_value(const std::string& message) {
  return message.substr(0, message.find(": \""));
}

}  // namespace spind::client
