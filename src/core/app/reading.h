// Some tables that have been read, and the engine that works on them.
#pragma once

#include <functional>
#include <map>

#include "core/app/host.h"
#include "core/engine/discovery.h"
#include "core/engine/token_maker.h"

namespace spind::app {

struct Reading {
  Reading(Scan& with, const Server& server, const Request& request)
      : scan(&with),
        contents(scan->read(request)),
        engine(scan->leader(), contents.schema, std::move(contents.chunks),
               with_placeholders(request.options, server), std::move(contents.lone_columns)) {}

  [[nodiscard]] Tally tally_of(const engine::Dependency& found) const;
  // Counts plain relationships whatever their coverage, as far as the engine can compare them.
  std::map<Relationship, Tally> measure(const std::vector<Relationship>& relationships);

  Scan* scan;
  Contents contents;  // the engine has taken over its files
  engine::Discovery engine;

 private:
  // Their tokens depend on the seed, which a cache may have brought.
  [[nodiscard]] engine::Options with_placeholders(engine::Options options,
                                                  const Server& server) const {
    const engine::TokenMaker maker(scan->leader().tuning.seed);
    for (const std::string& each : server.placeholders)
      options.placeholders.push_back(maker.text(each));
    return options;
  }
};

// The caller's current runs, or that of one label, the newest first.
std::vector<CacheOwner> own_current_runs(Host& host, const std::optional<std::string>& label);

// The action must close the scan before it has any lasting effect.  If a cache proves damaged
// until then, the tables are read again without it, and the action starts over.
void with_reading(Host& host, Request request, const std::function<void(Reading&)>& action);

inline Relationship sides_of(const Contents& contents, const engine::Columns& dep,
                             const engine::Columns& ref) {
  Relationship sides{contents.table_of(dep[0]).id, {}, contents.table_of(ref[0]).id, {}};
  for (const engine::ColumnId id : dep) sides.dep_attnums.push_back(contents.columns[id].attnum);
  for (const engine::ColumnId id : ref) sides.ref_attnums.push_back(contents.columns[id].attnum);
  sides.subpath = contents.columns[dep[0]].subpath;
  return sides;
}

// From the catalog's numbers to the engine's.
class ColumnIds {
 public:
  explicit ColumnIds(const Contents& contents);

  // Nothing unless all the columns were read.  A condition or a subpath is passed over.
  [[nodiscard]] std::optional<engine::Candidate> of(const Relationship& sides) const;
  [[nodiscard]] std::optional<engine::ColumnId> of(Oid table, Attnum attnum) const;

 private:
  std::map<ColumnAddress, engine::ColumnId> ids_;
};

}  // namespace spind::app
