#include "core/app/known_keys.h"

#include "core/model/confidence.h"

namespace spind::app {
namespace {

// A suggestion whose score is hidden may well be high.
std::vector<Relationship> undeclared_keys(Reader& reader, double least_score) {
  const plan::Registry& registry = reader.registry();
  std::vector<Relationship> keys;
  for (const Decision& decision : registry.decisions()) {
    if (decision.approves() && decision.digest.empty()) keys.push_back(decision.relationship);
  }
  for (const Evidence& row : reader.evidence()) {
    if (row.is_suggested && row.score.value_or(1) >= least_score &&
        !registry.is_rejected(row.relationship)) {
      keys.push_back(row.relationship);
    }
  }
  return keys;
}

}  // namespace

std::set<Relationship> KnownKeys::around(const Oids& tables) {
  Reader reader(host_);
  std::vector<Relationship> keys = undeclared_keys(reader, kHighScore);
  keys.insert(keys.end(), declared().begin(), declared().end());
  std::set<Relationship> near;
  for (const Relationship& key : keys) {
    if (tables.contains(key.dep) || tables.contains(key.ref)) near.insert(key.on_all_rows());
  }
  return near;
}

bool KnownKeys::lead(Oid from, Oid to) {
  Oids seen{from};
  for (std::vector<Oid> open{from}; !open.empty() && !seen.contains(to);) {
    host_.database.interrupt_check()();
    const Oids& parents = parents_of(open.back());
    open.pop_back();
    for (const Oid parent : parents) {
      if (seen.insert(parent).second) open.push_back(parent);
    }
  }
  return seen.contains(to);
}

const std::vector<Relationship>& KnownKeys::declared() {
  if (!declared_) declared_ = declared_keys(host_.database, Keys::kAll);
  return *declared_;
}

const Oids& KnownKeys::parents_of(Oid table) {
  const auto [entry, is_new] = parents_.try_emplace(table);
  if (!is_new) return entry->second;
  for (const Relationship& key : declared()) {
    if (key.dep == table) entry->second.insert(key.ref);
  }
  Reader reader(host_, table);
  for (const Relationship& key : undeclared_keys(reader, kMediumScore)) {
    if (key.on_all_rows().is_plain()) entry->second.insert(key.ref);
  }
  return entry->second;
}

}  // namespace spind::app
