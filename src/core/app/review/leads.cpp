#include "core/app/review/leads.h"

#include <set>
#include <tuple>

#include "core/app/drift.h"
#include "core/app/review/branches.h"
#include "core/model/confidence.h"
#include "core/model/subpath.h"
#include "core/rank/workload.h"

namespace spind::app {
namespace {

constexpr double kLeastProbability = 0.1;
constexpr std::size_t kNamedLeadsPerColumn = 2;
constexpr double kJoinedProbability = 0.9;

Relationship sides_in(const Docket& docket, const engine::Candidate& columns) {
  return sides_of(docket.reading.contents, columns.dep, columns.ref).in_table_order();
}

// Empty columns are the ranking's concern.
bool is_open(const Docket& docket, engine::ColumnId id) {
  return !docket.facts.schema.columns[id].stands_alone &&
         docket.facts.findings.profiles[id].rows > 0 && !docket.is_declared(id);
}

void add_named(Docket& docket, const rank::NamedParents& named, Leads& leads) {
  const rank::Facts& facts = docket.facts;
  for (engine::ColumnId id = 0; id < facts.schema.columns.size(); ++id) {
    facts.check_interrupts();
    if (!is_open(docket, id)) continue;
    std::vector<rank::NamedParent> parents = named.of(id);
    parents.resize(std::min(parents.size(), kNamedLeadsPerColumn));
    for (const rank::NamedParent& parent : parents) {
      if (parent.probability < kLeastProbability) break;
      const auto& [dep, ref] = parent.sides;
      const rank::NameMatch match = facts.names.of_table(id, facts.table_of(ref[0])).match;
      // Tables that number their own rows under one name do not point to one another.
      if (match < rank::NameMatch::kRole &&
          facts.catalog.tables[facts.table_of(id)].primary_key == dep) {
        continue;
      }
      // A name with a role, or with only part of the table's, may mean another: partner_coupon_id.
      leads.add(sides_in(docket, parent.sides), parent.probability,
                match >= rank::NameMatch::kNeighbour && facts.names.column(id).is_marked,
                parent.reasons);
    }
  }
}

// A join between two keys does not say which is the parent.
void add_joined(Docket& docket, Leads& leads) {
  const rank::Workload workload(docket.facts);
  for (const rank::Joined& joined : workload.all()) {
    const auto& [dep, ref] = joined.sides;
    if (!is_open(docket, dep[0]) || joined.is_one_of_several ||
        workload.find(ref, dep) != nullptr) {
      continue;
    }
    const std::vector<const char*> reasons = joined.reasons();
    leads.add(sides_in(docket, joined.sides),
              joined.is_conclusive() ? kJoinedProbability : kMediumScore, false,
              {reasons.begin(), reasons.end()});
  }
}

// Tenants' schemas have the same tables, whose parents are their own or shared.
class Siblings {
 public:
  explicit Siblings(Docket& docket) : docket_(docket), contents_(docket.reading.contents) {
    for (engine::TableId id = 0; id < contents_.tables.size(); ++id) {
      by_name_[contents_.tables[id].name][contents_.tables[id].schema] = id;
    }
  }

  void add_to(Leads& leads) {
    for (const auto& [table, rows] : docket_.rows()) {
      docket_.facts.check_interrupts();
      for (const Evidence& row : rows) {
        if (!row.is_suggested || row.score < kMediumScore || !row.relationship.is_plain()) continue;
        if (const auto columns = docket_.ids.of(row.relationship)) add(*columns, *row.score, leads);
      }
    }
  }

 private:
  void add(const engine::Candidate& example, double score, Leads& leads) {
    const TableEntry& dep = contents_.table_of(example.dep[0]);
    const TableEntry& ref = contents_.table_of(example.ref[0]);
    const auto& namesakes = by_name_[dep.name];
    const std::string shared_schema = dep.schema == ref.schema ? "" : ref.schema;
    if (namesakes.size() == 1 ||
        !seen_.emplace(dep.name, names_of(example.dep), shared_schema, ref.name).second) {
      return;
    }
    for (const auto& [schema, table] : namesakes) {
      const auto parent = by_name_[ref.name].find(shared_schema.empty() ? schema : shared_schema);
      if (schema == dep.schema || parent == by_name_[ref.name].end()) continue;
      const engine::Candidate columns{like(example.dep, table), like(example.ref, parent->second)};
      if (!columns.dep.empty() && !columns.ref.empty() && is_open(docket_, columns.dep[0])) {
        leads.add(sides_in(docket_, columns), score, true,
                  {"the same columns reference this table in another schema"});
      }
    }
  }

  [[nodiscard]] Strings names_of(const engine::Columns& columns) const {
    return spell_each(columns, [&](engine::ColumnId id) { return contents_.columns[id].name; });
  }

  // Empty if the table lacks one of them.
  [[nodiscard]] engine::Columns like(const engine::Columns& columns, engine::TableId table) const {
    const engine::Table& range = contents_.schema.tables[table];
    const auto all = std::span(contents_.columns).subspan(range.first_column, range.column_count);
    engine::Columns found;
    for (const std::string& name : names_of(columns)) {
      const auto column = std::ranges::find(all, name, &ColumnEntry::name);
      if (column == all.end()) return {};
      found.push_back(range.first_column + static_cast<engine::ColumnId>(column - all.begin()));
    }
    return found;
  }

  Docket& docket_;
  const Contents& contents_;
  std::map<std::string, std::map<std::string, engine::TableId>> by_name_;  // and by schema
  std::set<std::tuple<std::string, Strings, std::string, std::string>> seen_;
};

// The values inside a column are not the run's concern unless it looked there.
bool was_read(const Docket& docket, const Relationship& sides) {
  if (shown_subpath(sides.subpath).empty()) {
    return docket.ids.of(sides) &&
           (!sides.has_condition() || docket.ids.of(sides.dep, sides.condition.attnum));
  }
  const auto opened_it = [&](const TableEntry& table) {
    return table.id == sides.dep &&
           std::ranges::count(table.nested, sides.dep_attnums[0], &NestedColumn::attnum) > 0;
  };
  return docket.ids.of(sides.ref, sides.ref_attnums[0]) &&
         std::ranges::any_of(docket.reading.contents.tables, opened_it);
}

void add_remembered(Docket& docket, Leads& leads) {
  std::map<Relationship, Count> newest;
  docket.reader.store().counts().visit({}, [&](Count&& count) {
    if (count.is_check || count.is_recount() || count.role != docket.reader.database().role())
      return;
    Count& known = newest[count.relationship];
    if (count.run_id > known.run_id) known = std::move(count);
  });
  // What was kept for its decay stays until it is repaired, even if it gets no worse.
  std::set<std::pair<RunId, Relationship>> decayed;
  docket.reader.store().evidence().visit({}, [&](Evidence&& row) {
    if (contains(row.reasons, kSuggestedEarlier)) decayed.emplace(row.run_id, row.relationship);
  });
  for (const auto& [then, count] : newest) {
    // Only a decision gives certainty, and it may have been retracted.
    if (!count.score || count.score == 1.0 || count.change == Change::kGone) continue;
    const Relationship sides = successor_of(docket.reader, count);
    const Evidence* now = docket.find(sides);
    if ((sides != then && newest.contains(sides)) || !was_read(docket, sides) ||
        (now != nullptr && now->is_suggested &&
         now->score >= std::min(kMediumScore, *count.score))) {
      continue;
    }
    Lead& lead = leads[sides];
    lead.earlier_score = count.score;
    if (!decayed.contains({count.run_id, then}))
      lead.earlier_orphans = count.last_orphans().value_or(0);
  }
  for (const Decision& decision : docket.reader.registry().decisions()) {
    const Relationship& sides = decision.relationship;
    if (decision.approves() && decision.digest.empty() && docket.find(sides) == nullptr &&
        was_read(docket, sides)) {
      leads[sides].is_approved = true;
    }
  }
}

}  // namespace

Lead& Leads::add(const Relationship& sides, double probability, bool is_plain,
                 const Strings& reasons) {
  Lead& lead = (*this)[sides];
  lead.is_plain |= is_plain;
  lead.probability = std::max(lead.probability, probability);
  for (const std::string& reason : reasons) {
    if (!model::contains(lead.reasons, reason)) lead.reasons.push_back(reason);
  }
  return lead;
}

Leads leads_of(Docket& docket, const rank::NamedParents& named) {
  Leads leads;
  add_named(docket, named, leads);
  add_joined(docket, leads);
  Siblings(docket).add_to(leads);
  add_branches(docket, leads);
  add_remembered(docket, leads);
  return leads;
}

}  // namespace spind::app
