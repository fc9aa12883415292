// Some tables that have been read, and the engine that works on them.
#pragma once

#include <map>
#include <memory>

#include "core/app/host.h"
#include "core/engine/discovery.h"
#include "core/engine/token_maker.h"

namespace spind::app {

struct Reading {
  Reading(Host& host, Request& request)
      : scan(host.start_scan()),
        contents(read(*scan, host.database.server(), request)),
        engine(scan->leader(), contents.schema, std::move(contents.chunks), request.options,
               std::move(contents.lone_columns)) {}

  [[nodiscard]] Tally tally_of(const engine::Dependency& found) const;
  // Counts plain relationships whatever their coverage, as far as the engine can compare them.
  std::map<Relationship, Tally> measure(const std::vector<Relationship>& relationships);

  std::unique_ptr<Scan> scan;
  Contents contents;  // the engine has taken over its files
  engine::Discovery engine;

 private:
  static Contents read(Scan& scan, const Server& server, Request& request) {
    for (const std::string& placeholder : server.placeholders) {
      request.options.placeholders.push_back(
          engine::TokenMaker(scan.leader().tuning.seed).text(placeholder));
    }
    return scan.read(request);
  }
};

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
