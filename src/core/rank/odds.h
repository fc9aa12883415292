// Adds up the evidence for one link, and puts the same evidence into words.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/rank/habit.h"
#include "core/rank/link.h"
#include "core/rank/workload.h"

namespace spind::rank {

class Scales {
 public:
  // The facts must outlive this object.
  explicit Scales(const Facts& facts);

  // The log odds that the link is a foreign key, before it meets its rivals.  If reasons is not
  // null, the evidence is added to it.  Reasons give names and counts, never values.
  double weigh(const Link& link, const Habit& habit,
               std::vector<std::string>* reasons = nullptr) const;
  // The same, less what the column's name says.
  double weigh_without_names(const Link& link, const Habit& habit,
                             std::vector<std::string>* reasons) const;

  // Why a suggestion needs more than a glance, however good its odds; null if it does not.
  [[nodiscard]] const char* doubt_about(const Link& link) const;

 private:
  class Tally;

  double weigh_rest(Tally& tally, const Habit& habit) const;
  void weigh_name(Tally& tally, const Habit& habit) const;
  void weigh_missing_name(Tally& tally, const Habit& habit) const;
  void weigh_values(Tally& tally, const Habit& habit) const;
  void weigh_parent(Tally& tally) const;
  void weigh_column(Tally& tally) const;
  void weigh_types(Tally& tally) const;
  void weigh_pairs(Tally& tally, const Habit& habit) const;

  const Facts& facts_;
  Workload workload_;
};

// Squeezes the scores from medium upwards into the lower part of the medium band, in order.
double held_to_medium(double score);

// "1 row", "2 rows".
std::string count_of(std::uint64_t count, const char* noun);

}  // namespace spind::rank
