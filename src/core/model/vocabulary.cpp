#include "core/model/vocabulary.h"

#include <algorithm>
#include <functional>
#include <span>

#include "core/model/text.h"

namespace spind::model {

Vocabulary::Vocabulary(std::string_view rules) {
  while (!rules.empty()) {
    const std::size_t end = std::min(rules.find_first_of(",;\n"), rules.size());
    if (const std::string_view rule = trimmed(rules.substr(0, end)); !rule.empty()) add(rule);
    rules.remove_prefix(std::min(end + 1, rules.size()));
  }
  std::ranges::stable_sort(rules_, std::greater{},
                           [](const Rule& rule) { return rule.written.size(); });
}

void Vocabulary::add(std::string_view rule) {
  const auto refuse = [&](const char* why) {
    if (fault_.empty()) fault_ = subst("The rule \"%s\" %s.", rule, std::string_view(why));
  };
  if (std::ranges::count(rule, '=') != 1) return refuse("must have exactly one \"=\"");
  if (rule.find_first_of("*%") != std::string_view::npos) {
    return refuse("has a wildcard, but rules replace whole words wherever they stand");
  }
  const std::size_t sign = rule.find('=');
  Rule parsed{split_words(rule.substr(0, sign)), split_words(rule.substr(sign + 1))};
  if (parsed.written.empty()) return refuse("has no word before its \"=\"");
  if (std::ranges::find(rules_, parsed.written, &Rule::written) != rules_.end()) {
    return refuse("is the second for those words");
  }
  rules_.push_back(std::move(parsed));
}

Words Vocabulary::words_of(std::string_view identifier) const {
  Words written = split_words(identifier);
  if (rules_.empty()) return written;
  const auto is_same = [](const std::string& word, const std::string& in_rule) {
    return word.starts_with(in_rule) &&
           (word == in_rule || word == in_rule + 's' || word == in_rule + "es");
  };
  Words meant;
  for (std::span<const std::string> rest(written); !rest.empty();) {
    const auto rule = std::ranges::find_if(rules_, [&](const Rule& each) {
      return each.written.size() <= rest.size() &&
             std::ranges::equal(rest.first(each.written.size()), each.written, is_same);
    });
    if (rule == rules_.end()) {
      meant.push_back(rest[0]);
    } else {
      meant.insert(meant.end(), rule->meant.begin(), rule->meant.end());
    }
    rest = rest.subspan(rule == rules_.end() ? 1 : rule->written.size());
  }
  return meant;
}

}  // namespace spind::model
