#include "core/rank/contests.h"

#include <algorithm>
#include <tuple>

#include "core/rank/whole_keys.h"

namespace spind::rank {

DeclaredKeys declared_keys(const Catalog& catalog) {
  DeclaredKeys declared;
  for (const ForeignKey& key : catalog.foreign_keys) {
    if (key.ref.empty()) continue;
    engine::Candidate sides = in_table_order(key.dep, key.ref);
    const ForeignKey*& entry = declared[{std::move(sides.dep), std::move(sides.ref)}];
    if (entry == nullptr || key.is_valid) entry = &key;
  }
  return declared;
}

Contests::Contests(const Facts& facts, std::span<const engine::Dependency> measured)
    : facts_(facts),
      measured_(measured),
      declared_(declared_keys(facts.catalog)),
      starts_declared_(facts.schema.columns.size()),
      sizes_(facts.schema.columns.size()) {
  for (const auto& entry : declared_) starts_declared_[entry.first.first[0]] = true;
  entries_.reserve(size());
  for (std::uint32_t number = 0; number < size(); ++number) {
    facts.check_interrupts();
    const engine::Dependency each = dependency(number);
    if (facts.keys.find(each.ref) == kNoKey) continue;
    entries_.push_back({anchor_of(facts, each).dep, each.dep.size() > 1,
                        facts.keys.find(each.dep) != kNoKey, number});
    ++sizes_[entries_.back().anchor].at(entries_.back().is_composite ? 1 : 0);
  }
  std::sort(entries_.begin(), entries_.end(), [&](const Entry& a, const Entry& b) {
    facts.check_interrupts();
    return a.contest() < b.contest();
  });
}

engine::Dependency Contests::dependency(std::uint32_t number) const {
  const engine::DependencyList& found = facts_.findings.into_keys;
  return number < found.size() ? found[number] : measured_[number - found.size()];
}

Link Contests::link_of(const engine::Dependency& dependency, std::uint32_t number) const {
  Link link = make_link(facts_, dependency, facts_.keys.find(dependency.ref));
  link.number = number;
  link.rivals = sizes_[link.anchor.dep].at(link.is_composite() ? 1 : 0) - 1;
  if (starts_declared_[dependency.dep[0]]) {
    const auto entry = declared_.find({dependency.dep, dependency.ref});
    if (entry != declared_.end()) link.declared = entry->second;
  }
  return link;
}

void Contests::keep(const std::vector<bool>& is_kept) {
  std::erase_if(entries_, [&](const Entry& entry) { return !is_kept[entry.number]; });
}

void Contests::for_each(Entrants entrants, const Visit& visit) const {
  std::vector<engine::Dependency> dependencies;
  std::vector<Link> links;
  const auto visit_contest = [&](std::span<const Entry> entries) {
    links.clear();
    dependencies.clear();
    // The links point into it.
    dependencies.reserve(entries.size());
    for (const Entry& entry : entries) {
      facts_.check_interrupts();
      if (entrants == Entrants::kFromKeys && !entry.is_from_key) continue;
      links.push_back(link_of(dependencies.emplace_back(dependency(entry.number)), entry.number));
    }
    std::sort(links.begin(), links.end(), [&](const Link& a, const Link& b) {
      facts_.check_interrupts();
      if (!a.is_composite()) return a.key < b.key;
      return std::forward_as_tuple(a.dep().size(), a.dep(), a.key, a.ref()) <
             std::forward_as_tuple(b.dep().size(), b.dep(), b.key, b.ref());
    });
    visit(links);
  };
  for_each_group(
      std::span(entries_),
      [](const Entry& a, const Entry& b) { return a.contest() == b.contest(); }, visit_contest);
}

}  // namespace spind::rank
