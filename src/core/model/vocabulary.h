// A user's rules for reading names: "cust = customer, lnk = id, ship_via = shipper_id, xx =".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/words.h"

namespace spind::model {

class Vocabulary {
 public:
  Vocabulary() = default;
  // Leaves out the rules that are faulty.
  explicit Vocabulary(std::string_view rules);

  // What is wrong with the first faulty rule; empty if there is none.
  [[nodiscard]] const std::string& fault() const { return fault_; }

  // As split_words(), with each run of words that has a rule replaced once, by the longest rule.
  [[nodiscard]] Words words_of(std::string_view identifier) const;

 private:
  struct Rule {
    Words written;
    Words meant;
  };

  void add(std::string_view rule);

  std::vector<Rule> rules_;
  std::string fault_;
};

}  // namespace spind::model
