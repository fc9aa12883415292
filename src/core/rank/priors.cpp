#include "core/rank/priors.h"

#include <algorithm>

#include "core/rank/weights.h"
#include "core/rank/whole_keys.h"

namespace spind::rank {
namespace {

// The original may have gained columns since.
bool has_columns_of(const Facts& facts, TableId copy, TableId original) {
  const auto names_in = [&](TableId id) {
    const engine::Table& table = facts.schema.tables[id];
    std::set<std::string_view> names;
    for (ColumnId i = 0; i < table.column_count; ++i) {
      names.insert(facts.catalog.columns[table.first_column + i].name);
    }
    return names;
  };
  const auto own = names_in(copy);
  const auto others = names_in(original);
  const auto shared = static_cast<std::size_t>(
      std::ranges::count_if(own, [&](std::string_view name) { return others.contains(name); }));
  return 4 * shared >= 3 * own.size() && 2 * shared >= others.size();
}

// status_id means order_statuses in one table, and return_statuses in another.
bool depends_on_table(const Facts& facts, ColumnId dep, TableId parent) {
  const auto ends_in_name = [&](TableId id) {
    return facts.names.schema_of(id) == facts.names.schema_of(parent) &&
           facts.names.table(id).stem.ends_with(facts.names.column(dep).stem);
  };
  if (!ends_in_name(parent)) return false;
  for (TableId id = 0; id < facts.schema.tables.size(); ++id) {
    if (id != parent && ends_in_name(id)) return true;
  }
  return false;
}

}  // namespace

class Priors::Tally {
 public:
  explicit Tally(std::vector<std::string>* reasons) : reasons_(reasons) {}

  void add(double odds, const char* reason = nullptr) {
    odds_ += odds;
    if (reasons_ != nullptr && reason != nullptr) reasons_->emplace_back(reason);
  }
  [[nodiscard]] double odds() const { return odds_; }

 private:
  std::vector<std::string>* reasons_;
  double odds_ = 0;
};

Priors::Priors(const Facts& facts) : facts_(facts), workload_(facts) {
  for (const TableFacts& table : facts.catalog.tables)
    table_names_.emplace(table.schema, table.name);
  find_copies();
  for (const ForeignKey& key : facts.catalog.foreign_keys) teach(key.dep, key.ref, true);
  for (const auto& [sides, is_approved] : facts.catalog.lessons) {
    teach(sides.dep, sides.ref, is_approved);
  }
}

void Priors::find_copies() {
  const std::vector<TableFacts>& tables = facts_.catalog.tables;
  std::map<std::pair<std::uint32_t, Words>, TableId> by_name;
  for (TableId id = 0; id < tables.size(); ++id) {
    by_name.try_emplace({tables[id].schema, facts_.catalog.vocabulary.words_of(tables[id].name)},
                        id);
  }
  copy_marks_.resize(tables.size());
  for (const auto& [name, id] : by_name) {
    facts_.check_interrupts();
    const Words& words = name.second;
    const auto is_original = [&, schema = name.first, copy = id](auto first, auto last) {
      const auto entry = by_name.find({schema, Words(first, last)});
      return entry != by_name.end() && has_columns_of(facts_, copy, entry->second);
    };
    // The mark begins with a telling word: orders_bak_before_upgrade, old_orders.
    for (auto cut = words.begin() + (words.empty() ? 0 : 1); cut != words.end(); ++cut) {
      if (model::marks_a_copy(*cut) && is_original(words.begin(), cut)) {
        copy_marks_[id].assign(cut, words.end());
      } else if (std::all_of(words.begin(), cut, model::marks_a_copy) &&
                 is_original(cut, words.end())) {
        copy_marks_[id].assign(words.begin(), cut);
      }
    }
  }
}

void Priors::teach(const Columns& dep, const Columns& ref, bool is_approved) {
  const KeyId key = facts_.keys.find(ref);
  if (key == kNoKey) return;
  engine::Candidate sides = in_table_order(dep, ref);
  const bool is_new = lessons_.try_emplace({sides.dep, sides.ref}, is_approved).second;
  // That one table's "id" is a reference says nothing of another's.
  if (!is_new || dep.size() > 1 || facts_.names.is_identifier(dep[0])) return;
  if (is_approved && depends_on_table(facts_, dep[0], facts_.keys[key].table)) return;
  Taught& taught = taught_[{facts_.names.name_group(dep[0]), key}];
  ++(is_approved ? taught.approved : taught.rejected);
}

std::optional<double> Priors::known_probability(const Link& link) const {
  if (lessons_.empty()) return std::nullopt;
  const auto entry = lessons_.find({link.dep(), link.ref()});
  if (entry == lessons_.end()) return std::nullopt;
  return entry->second ? 1 : 0;
}

double Priors::weigh(const Link& link, double odds, std::vector<std::string>* reasons) const {
  Tally tally(reasons);
  tally.add(odds);
  weigh_parent(link, tally);
  weigh_column(link, tally);
  weigh_lessons(link, tally);
  const Joined* joined = workload_.find(link.dep(), link.ref());
  if (joined == nullptr) return tally.odds();
  for (const char* reason : joined->reasons()) tally.add(0, reason);
  return joined->weigh(tally.odds());
}

void Priors::weigh_parent(const Link& link, Tally& tally) const {
  const TableId child = facts_.table_of(link.anchor.dep);
  const TableId parent = facts_.keys[link.key].table;
  const TableFacts& table = facts_.catalog.tables[parent];
  const std::uint32_t schema = facts_.catalog.tables[child].schema;
  if (facts_.catalog.columns[link.anchor.ref].is_generated) tally.add(weight::kGeneratedParent);
  if (schema != table.schema && table_names_.contains({schema, table.name})) {
    tally.add(weight::kOtherTenant, "the column's own schema has a table of the parent's name");
  } else if (schema != table.schema) {
    tally.add(weight::kOtherSchema, "the parent is in another schema");
  }
  const bool is_asked_for =
      facts_.names.column(link.anchor.dep).unmarked == facts_.names.table(parent).text;
  if (!copy_marks_[parent].empty() && copy_marks_[parent] != copy_marks_[child] && !is_asked_for) {
    tally.add(weight::kCopy, "the parent looks like a copy of another table");
  } else if (!copy_marks_[child].empty() && link.is_own_key &&
             facts_.names.is_identifier(link.anchor.dep)) {
    tally.add(weight::kCopy, "the table looks like a copy, and this is its own key");
  } else if (!copy_marks_[child].empty() && copy_marks_[child][0].size() > 1 &&
             copy_marks_[child][0][0] > '9') {
    // With a number, it may as well be one year's share of the rows.
    tally.add(weight::kInCopy, "the table looks like a copy, which seldom needs constraints");
  }
}

void Priors::weigh_column(const Link& link, Tally& tally) const {
  const ColumnFacts& dep = facts_.catalog.columns[link.anchor.dep];
  const ColumnFacts& ref = facts_.catalog.columns[link.anchor.ref];
  // A reference is sometimes declared serial by mistake, but then its values repeat.
  if (dep.is_generated && facts_.findings.profiles[link.anchor.dep].is_unique()) {
    tally.add(weight::kGenerated, "the column generates its own values");
  }
  if (dep.is_indexed) tally.add(weight::kIndexed, "the column has an index");
  if (dep.domain != 0 && dep.domain == ref.domain) {
    tally.add(weight::kSameDomain, "both columns have the same domain");
  } else if (dep.domain != 0 && ref.domain != 0) {
    tally.add(weight::kOtherDomain, "the columns have different domains");
  }
}

void Priors::weigh_lessons(const Link& link, Tally& tally) const {
  if (taught_.empty() || link.is_composite() || facts_.names.is_identifier(link.anchor.dep)) return;
  const auto entry = taught_.find({facts_.names.name_group(link.anchor.dep), link.key});
  if (entry == taught_.end()) return;
  auto [approved, rejected] = entry->second;
  if (const std::optional<double> own = known_probability(link)) --(*own > 0 ? approved : rejected);
  if (approved > rejected && !link.better_named) {
    tally.add(weight::kTaught,
              "another column of this name is declared or accepted to reference this parent");
  } else if (rejected > approved && !(link.naming.match >= NameMatch::kRole &&
                                      facts_.names.column(link.anchor.dep).is_marked)) {
    // A plainly named key is rejected for reasons of its own table, such as being a log.
    tally.add(-weight::kTaught, "this parent was rejected for another column of this name");
  }
}

}  // namespace spind::rank
