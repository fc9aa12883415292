#include "core/rank/link.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <tuple>

namespace spind::rank {
namespace {

bool is_uuid(const Facts& facts, ColumnId dep, ColumnId ref) {
  return facts.schema.columns[dep].value_class == engine::kUuidClass ||
         facts.schema.columns[ref].value_class == engine::kUuidClass;
}

// What a dependent name puts before the key column's: "ship" in ship_zip for zip.
std::optional<std::string_view> role_of(const Name& dep, const Name& ref) {
  if (ref.text.empty() || !dep.text.ends_with(ref.text)) return std::nullopt;
  return std::string_view(dep.text).substr(0, dep.text.size() - ref.text.size());
}

void compare_names(const Facts& facts, Link& link) {
  std::optional<std::string_view> common_role;
  std::size_t pairs_with_role = 0;
  for (std::size_t i = 0; i < link.dep().size(); ++i) {
    const ColumnId dep = link.dep()[i];
    const auto role = role_of(facts.names.column(dep), facts.names.column(link.ref()[i]));
    if (role && !role->empty()) {
      link.has_mixed_roles |= common_role && common_role != role;
      common_role = role;
      ++pairs_with_role;
    } else if (!role && dep != link.anchor.dep &&
               facts.names.of_column(dep, link.ref()[i]).match <= NameMatch::kSharedWord) {
      ++link.disagreeing_pairs;
    }
  }
  link.has_one_role = pairs_with_role > 1 && !link.has_mixed_roles;
}

// A tenant column matches in every combination, right or wrong.  So a composite key is as
// surprising as its least surprising pair, leaving out those that the names vouch for.
Surprise composite_surprise(const Facts& facts, const Link& link) {
  const std::vector<engine::Profile>& profiles = facts.findings.profiles;
  std::optional<Surprise> weakest;
  double combinations = 1;
  for (std::size_t i = 0; i < link.dep().size(); ++i) {
    const ColumnId dep = link.dep()[i];
    const ColumnId ref = link.ref()[i];
    combinations *= static_cast<double>(profiles[ref].distinct);
    if (dep != link.anchor.dep && role_of(facts.names.column(dep), facts.names.column(ref)))
      continue;
    const Surprise pair = surprise_of(profiles[dep], profiles[ref], is_uuid(facts, dep, ref), 0, 0);
    if (!weakest || pair.total() < weakest->total()) weakest = pair;
  }
  Surprise surprise = weakest.value_or(Surprise{});
  surprise.matched = matched_values(link.counts(), 0);
  // Most combinations of the parent's values are not in it.  Small numbers hit the ones that
  // are all the same, since every tenant has a row 1.
  const auto present = static_cast<double>(link.counts().ref_distinct);
  if (surprise.total() > 0 && !surprise.huddles && combinations > present && present > 0) {
    surprise.hits += surprise.matched * std::log(combinations / present);
  }
  return surprise;
}

bool is_extension(const Facts& facts, const Link& link) {
  const TableId child = facts.table_of(link.anchor.dep);
  const TableId parent = facts.keys[link.key].table;
  if (link.counts().total == 0 || link.counts().violations > 0 ||
      link.counts().dep_distinct != link.counts().ref_distinct ||
      !facts.names.extends(child, parent)) {
    return false;
  }
  // If a column already points from one to the other, the equal keys are a coincidence.
  const auto points_to = [&](TableId from, TableId to) {
    const engine::Table& table = facts.schema.tables[from];
    for (ColumnId id = table.first_column; id < table.first_column + table.column_count; ++id) {
      if (facts.names.of_table(id, to).match >= NameMatch::kUnprefixed) return true;
    }
    return false;
  };
  return !points_to(child, parent) && !points_to(parent, child);
}

void classify(const Facts& facts, Link& link) {
  const Key& key = facts.keys[link.key];
  const ColumnId ref = link.anchor.ref;
  link.is_own_key = link.own_key != kNoKey && facts.keys[link.own_key].grade == KeyGrade::kMain;
  // Where no key is declared, a column that names another table may well be unique by chance.
  const TableId child = facts.table_of(link.anchor.dep);
  if (!facts.schema.tables[child].declares_key && link.table_naming.match >= NameMatch::kRole &&
      !facts.names.is_identifier(link.anchor.dep)) {
    link.is_own_key = false;
  }
  link.is_extension = link.is_own_key && is_extension(facts, link);
  link.is_counter = link.is_own_key && link.surprise.starts_low && !link.is_extension &&
                    !is_sparse(*link.profile);
  link.is_into_bare_pairs =
      link.is_composite() && key.columns.size() == facts.schema.tables[key.table].column_count &&
      facts.table_of(link.anchor.dep) != key.table &&
      (link.table_naming.match <= NameMatch::kSharedWord || link.better_named);
  link.has_weak_key =
      key.grade == KeyGrade::kIncidental || link.is_into_bare_pairs ||
      (key.grade == KeyGrade::kAlternate && link.is_composite()) ||
      is_unlikely_key_type(facts.catalog.columns[ref], facts.findings.profiles[ref]);
}

Naming naming_of(const Facts& facts, const Link& link) {
  const ColumnId dep = link.anchor.dep;
  if (link.is_own_key) {
    // A key that is named after its own table speaks of no other.
    const Naming own = facts.names.of_table(dep, facts.table_of(dep));
    if (own.match >= NameMatch::kPart && own >= link.table_naming) return {};
    // Nor does it help that two counters have the same name.
    if (link.is_counter) {
      return link.table_naming.match >= NameMatch::kAbbreviation ? link.table_naming : Naming{};
    }
  }
  // Many tables have a name or an email, and in some it is unique.
  const Naming of_key = facts.names.of_key(dep, link.anchor.ref);
  if (facts.keys[link.key].grade != KeyGrade::kMain && !facts.names.column(dep).is_marked &&
      of_key.match < NameMatch::kTable) {
    return link.table_naming;
  }
  return std::max(link.table_naming, of_key);
}

}  // namespace

Link make_link(const Facts& facts, const engine::Dependency& dependency, KeyId key,
               const engine::Profile* subset) {
  Link link;
  link.dependency = &dependency;
  link.key = key;
  link.own_key = subset != nullptr ? kNoKey : facts.keys.find(dependency.dep);
  link.anchor = anchor_of(facts, dependency);
  if (link.is_composite()) {
    compare_names(facts, link);
    link.profile = &facts.findings.profiles[link.anchor.dep];
    link.surprise = composite_surprise(facts, link);
  } else {
    const auto [dep, ref] = link.anchor;
    link.profile = subset != nullptr ? subset : &facts.findings.profiles[dep];
    link.surprise =
        surprise_of(*link.profile, facts.findings.profiles[ref], is_uuid(facts, dep, ref),
                    dependency.counts.violations, dependency.placeholder_rows);
  }
  link.table_naming = facts.names.of_table(link.anchor.dep, facts.keys[key].table);
  link.better_named = facts.names.better_named(link.anchor.dep, link.table_naming);
  classify(facts, link);
  link.naming = naming_of(facts, link);
  return link;
}

engine::ColumnPair anchor_of(const Facts& facts, const engine::Dependency& dependency) {
  const TableId parent = facts.table_of(dependency.ref[0]);
  const auto fitness = [&](std::size_t i) {
    const ColumnId dep = dependency.dep[i];
    const ColumnId ref = dependency.ref[i];
    const Naming naming = facts.names.of_table(dep, parent);
    return std::tuple(dep != ref, !facts.names.better_named(dep, naming),
                      naming.match > NameMatch::kSharedWord,
                      facts.names.column(dep).text != facts.names.column(ref).text,
                      facts.findings.profiles[ref].distinct, facts.findings.profiles[dep].distinct);
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i < dependency.dep.size(); ++i) {
    if (fitness(i) > fitness(best)) best = i;
  }
  return {dependency.dep[best], dependency.ref[best]};
}

}  // namespace spind::rank
