// Evidence that the corpora lack, so that its weights are stated in weights.h and not fitted:
// joins, indexes, defaults, domains, several schemas, copies of tables, and what the user has
// decided.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/rank/link.h"
#include "core/rank/workload.h"

namespace spind::rank {

class Priors {
 public:
  // The facts must outlive this object.
  explicit Priors(const Facts& facts);

  // Takes the log odds from the fitted model, and returns those with this evidence too.  If reasons
  // is not null, the evidence is added to it.
  double weigh(const Link& link, double odds, std::vector<std::string>* reasons = nullptr) const;

  // 1 if a key is declared or the user approved the link, 0 if they rejected it.
  [[nodiscard]] std::optional<double> known_probability(const Link& link) const;

 private:
  class Tally;
  // Of the columns of one name: how many are known to reference a key, and known not to.
  struct Taught {
    int approved = 0;
    int rejected = 0;
  };

  void find_copies();
  void teach(const Columns& dep, const Columns& ref, bool is_approved);
  void weigh_column(const Link& link, Tally& tally) const;
  void weigh_parent(const Link& link, Tally& tally) const;
  void weigh_lessons(const Link& link, Tally& tally) const;

  const Facts& facts_;
  Workload workload_;
  std::set<std::pair<std::uint32_t, std::string_view>> table_names_;  // with their schemas
  // By TableId: the words that set a copy's name apart from its original's; empty for others.
  std::vector<Words> copy_marks_;
  std::map<std::pair<Columns, Columns>, bool> lessons_;
  std::map<std::pair<std::uint32_t, KeyId>, Taught> taught_;  // by name group
};

}  // namespace spind::rank
