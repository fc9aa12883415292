// All that the core needs from the program that it runs in.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/app/database.h"
#include "core/app/request.h"
#include "core/app/scan/harvest.h"
#include "core/app/store.h"
#include "core/engine/job.h"
#include "core/model/json.h"
#include "core/rank/catalog.h"

namespace spind::app {

namespace workload {
struct Code;
}

// One reading of some tables, with the temporary files and the processes to work on them.
class Scan {
 public:
  virtual ~Scan() = default;

  virtual engine::Leader& leader() = 0;
  // Reads each table once, all under one snapshot.
  virtual Contents read(const Request& request) = 0;
  // Tells the code's finder of its equalities, as far as it can be read.  Runs none of it, and
  // neither fails nor speaks because of what it says.
  virtual void parse(const workload::Code& code) = 0;
  // Has the database see the catalogs and privileges of now, as much may have happened meanwhile.
  virtual void catch_up() = 0;

  // Catches up, and removes the files.  Call it unless an error intervenes.
  virtual void close() = 0;
  // After a DamagedFile: if a cache may be the cause, closes the scan and returns true.
  virtual bool give_up_cache() { return false; }
  // Fills in what the run has cost until now.
  virtual void add_costs(Run& run, JsonObject& counters) = 0;
};

struct Host {
  Database& database;
  Store& store;
  std::function<std::unique_ptr<Scan>()> start_scan;
};

}  // namespace spind::app
