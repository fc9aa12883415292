#include "core/app/no_parent.h"

#include <cmath>
#include <tuple>

#include "core/app/suggestions.h"
#include "core/model/subpath.h"

namespace spind::app {
namespace {

constexpr std::size_t kMostNearest = 3;

using Reasons = std::set<std::string>;

std::string as_percentage(double share) {
  const std::int64_t tenths = std::llround(share * 1000);
  return subst("%s.%s%%", tenths / 10, tenths % 10);
}

class NoParent {
 public:
  NoParent(Reader& reader, const Relationship& side)
      : reader_(reader),
        catalog_(reader.catalog()),
        side_(side),
        table_(catalog_.tables.at(side.dep)),
        names_(table_.names_of(side.dep_attnums)) {
    const Operand first = operand_of(catalog_, table_.column(side.dep_attnums[0]));
    has_inside_ = names_.size() == 1 && (first.is_document() || elements_of(catalog_, first));
  }

  Explanation explanation() {
    Explanation row;
    const auto enforces = [&](const ForeignKey& key) {
      return key.is_valid && key.relationship.dep_attnums == side_.dep_attnums;
    };
    row.verdict = std::ranges::any_of(table_.foreign_keys, enforces) ? "enforced" : "not_suggested";
    for (const auto source : {&NoParent::wider_keys, &NoParent::omissions, &NoParent::nearest}) {
      if (row.reasons.empty()) row.reasons = (this->*source)();
    }
    return row;
  }

 private:
  [[nodiscard]] std::string list_of(const Attnums& attnums) const {
    return catalog_.quoted(table_.names_of(attnums));
  }

  Strings wider_keys() {
    Strings reasons;
    for (const ForeignKey& key : table_.foreign_keys) {
      const Relationship& sides = key.relationship;
      if (key.inherited_from == table_.id || !is_within(side_.dep_attnums, sides.dep_attnums))
        continue;
      reader_.load({sides.ref});
      if (const Table* parent = catalog_.find(sides.ref)) {
        reasons.push_back(subst("constraint %s on (%s) references %s", catalog_.quoted(key.name),
                                list_of(sides.dep_attnums), catalog_.name_of(*parent)));
      }
    }
    Reasons ranked;
    for (const Chosen& chosen : chosen_parents(reader_)) {
      const Relationship& sides = chosen.binding.relationship;
      if (sides.subpath.empty() && side_.subpath.empty() &&
          is_within(side_.dep_attnums, sides.dep_attnums)) {
        ranked.insert(subst("these columns are part of (%s), which was ranked as a whole",
                            list_of(sides.dep_attnums)));
      }
    }
    reasons.insert(reasons.end(), ranked.begin(), ranked.end());
    return reasons;
  }

  Strings omissions() {
    Reasons found;
    for (const Skipped& skipped : reader_.skipped()) {
      if (skipped.relid != table_.id) continue;
      if (!skipped.column || contains(names_, *skipped.column)) {
        found.insert(
            subst("the run left out %s: %s",
                  skipped.column ? "column " + catalog_.quoted(*skipped.column) : "the table",
                  skipped.reason));
      } else if (is_cut_above(*skipped.column)) {
        found.insert(subst("the run left out %s: %s", *skipped.column, skipped.reason));
      }
    }
    bool was_opened = false;
    for (const Evidence& row : reader_.evidence()) {
      const Relationship& sides = row.relationship;
      if (shown_subpath(sides.subpath).empty()) continue;
      was_opened = true;
      if (row.is_suggested && sides.dep_attnums == side_.dep_attnums && side_.subpath.empty()) {
        found.insert(names_[0] + sides.subpath +
                     " has a suggested parent; ask for it by that name");
      }
    }
    if (found.empty() && has_inside_ && !was_opened && !was_read(true)) {
      return {
          "no stored run that you may see has searched inside this column; pass nested => true"};
    }
    return {found.begin(), found.end()};
  }

  [[nodiscard]] bool is_cut_above(std::string_view cut) const {
    if (!has_inside_ || !cut.ends_with(kElidedSubpath)) return false;
    cut.remove_suffix(kElidedSubpath.size());
    return cut.starts_with(names_[0]) && (names_[0] + side_.subpath).starts_with(cut);
  }

  bool was_read(bool inside) {
    for (const Run& run : reader_.current_runs()) {
      if (!reader_.may_see_ranking(run)) continue;
      for (const Scope& scope : reader_.store().scopes().find({"run_id", run.run_id})) {
        if (contains(scope.relids, table_.id) && (scope.is_nested || !inside)) return true;
      }
    }
    return false;
  }

  Strings nearest() {
    if (!was_read(false)) {
      return {"no stored run that you may see has read this table; run spind_discover first"};
    }
    std::set<std::tuple<double, std::string, Strings, bool>> holders;
    for (const Result& result : reader_.results({"dep_relid", table_.id})) {
      if (result.sides.dep_attnums == side_.dep_attnums &&
          (!has_inside_ || result.names.dep_columns[0] == names_[0] + side_.subpath)) {
        holders.emplace(-result.coverage, result.names.ref_table, result.names.ref_columns,
                        result.ref_is_unique);
      }
    }
    Strings reasons{""};
    bool has_key = false;
    std::set<std::pair<std::string, Strings>> listed;
    for (const auto& [lack, table, columns, is_unique] : holders) {
      if (listed.size() == kMostNearest || !listed.emplace(table, columns).second) continue;
      has_key |= is_unique;
      reasons.push_back(
          subst("%s of its rows match %s (%s), %s", as_percentage(-lack), catalog_.quoted(table),
                catalog_.quoted(columns),
                is_unique ? "which was not ranked as a parent" : "which is not unique"));
    }
    reasons[0] =
        subst("no %s holds the values, among the tables that the run read and that you may read",
              has_key ? "likely parent" : "key");
    if (holders.empty() && !side_.subpath.empty()) {
      reasons.emplace_back(
          "or the run met no such path; name a parent to have the values counted now");
    }
    return reasons;
  }

  Reader& reader_;
  const Catalog& catalog_;
  const Relationship& side_;
  const Table& table_;
  Strings names_;
  bool has_inside_ = false;
};

}  // namespace

Explanation explain_no_parent(Reader& reader, const Relationship& side) {
  return NoParent(reader, side).explanation();
}

}  // namespace spind::app
