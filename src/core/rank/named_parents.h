// What the names and the schema say of a column's parents, with no look at its values.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/rank/link.h"
#include "core/rank/model.h"

namespace spind::rank {

struct NamedParent {
  // In the order of the dependent table.  There are several columns if the parent's key has
  // several.
  engine::Candidate sides;
  // False if the parent's column is only named like its table's identifier: it has duplicates or no
  // unique index, or is just part of a key.
  bool is_key = true;
  // It would be suggested: no rival, wider key or declared key stands in its way.
  bool is_chosen = false;
  // The single-column parents of a column share this with "none", and so do the composite ones.
  double probability = 0;
  // These say nothing of rows.
  std::vector<std::string> reasons;
};

class NamedParents {
 public:
  // What the facts refer to, and the model, must outlive this object.  It judges the whole schema,
  // so make it once.
  explicit NamedParents(const Facts& facts, const Model& model = fitted_model());
  ~NamedParents();

  // The likeliest first, whatever is declared.  A composite parent is listed for the one column
  // that picks out its row.  Both sides are comparable, but either may be empty.
  [[nodiscard]] std::vector<NamedParent> of(ColumnId dep) const;

 private:
  struct Judged;
  std::unique_ptr<const Judged> judged_;
};

}  // namespace spind::rank
