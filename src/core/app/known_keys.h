// The declared, accepted and suggested relationships around one that a script is written for.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/app/reader.h"

namespace spind::app {

class KnownKeys {
 public:
  explicit KnownKeys(Host& host) : host_(host) {}

  // The declared, accepted and highly likely ones that start or end at one of these tables.
  std::set<Relationship> around(const Oids& tables);

  // Whether the keys lead from one table to another.  Any suggestion counts here, since it may be
  // applied next.
  bool lead(Oid from, Oid to);

 private:
  const std::vector<Relationship>& declared();
  const Oids& parents_of(Oid table);

  Host& host_;
  std::optional<std::vector<Relationship>> declared_;
  std::map<Oid, Oids> parents_;
};

}  // namespace spind::app
