// Shreds an example into flat relations.
#pragma once

#include "core/search/example.h"
#include "pg/server.h"

namespace spind::pg {

struct Shredded {
  search::Example example;
  search::Shape shape;
  // Set if the example is a table, whose shape is then one object of values.
  Oid relid = InvalidOid;
};

// Both fail on an example that is empty or too large.
Shredded shred_json(Datum jsonb);
Shredded shred_table(Oid relid);

}  // namespace spind::pg
