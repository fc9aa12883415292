// The validation phase: from merged attributes to the candidates that hold.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/engine/job.h"
#include "core/engine/sort/merge.h"
#include "core/engine/validate/count_job.h"

namespace spind::engine {

class Validator {
 public:
  // `merged` and `referenced` are indexed by AttributeId.  `merged` must outlive the validator.
  Validator(Leader& leader, std::span<const MergedAttribute> merged,
            std::vector<Referenced> referenced, const Counting& counting);

  // Reads the attributes, range by range.  Removes the dependents whose candidates all failed in
  // the first ranges, since those are not read to their end.  Call it once, before count().
  void read(std::vector<Dependent>& dependents, Scope scope);

  // Takes some of the dependents that read() left.  The matches come in their order.
  std::vector<Match> count(std::span<const Dependent> dependents, const CountRequest& request);

  // Takes an attribute out of the candidates of later counts.
  void exclude_referenced(AttributeId attribute) { referenced_[attribute].is_eligible = false; }

  // The value sets that read() found.
  [[nodiscard]] const std::vector<SavedPage>& pages() const { return pages_; }
  // In place of read(), if those are known.
  void take(std::vector<SavedPage> pages) { pages_ = std::move(pages); }

 private:
  [[nodiscard]] std::vector<Member> members_for(std::span<const Dependent> dependents,
                                                Scope scope) const;
  [[nodiscard]] std::vector<MergeInput> inputs_for(std::span<const Dependent> dependents,
                                                   Scope scope) const;
  void group(std::vector<MergeInput> inputs, std::span<const TokenRange> ranges,
             std::uint64_t records_per_range);
  void drop_hopeless(std::vector<Dependent>& dependents, Scope scope);

  Leader& leader_;
  std::span<const MergedAttribute> merged_;
  std::vector<Referenced> referenced_;
  Counting counting_;
  std::vector<SavedPage> pages_;
};

}  // namespace spind::engine
