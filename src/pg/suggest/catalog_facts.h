// Gathers the evidence that the system catalogs hold for the ranking.
#pragma once

#include "pg/catalog/inventory.h"
#include "rank/catalog.h"

namespace spind::pg {

// Takes no locks beyond those of the inventory, and needs no privileges on the tables.
rank::Catalog read_catalog_facts(const Inventory& inventory);

}  // namespace spind::pg
