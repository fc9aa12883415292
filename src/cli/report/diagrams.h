// The report's diagrams, laid out by Graphviz.
#pragma once

#include <string>
#include <vector>

namespace spind::cli {

struct Key {
  struct Table {
    std::string oid;
    std::string name;
  };

  Table dependent;
  Table referenced;
  std::string columns;
  std::string kind;  // "declared", "accepted", or a suggestion's confidence
  std::string id;    // of the suggestion; empty for other keys
};

struct Diagram {
  std::string table;  // the OID of the table in the middle, or "all"
  size_t keys_left_out = 0;
  std::string svg = {};
};

// One diagram of each table's neighbourhood, and one of all tables unless they are too many.
// In the SVG a table has the id "tOID" and a suggestion "sID".  Throws Failure if dot does.
std::vector<Diagram> draw_diagrams(const std::vector<Key>& keys);

}  // namespace spind::cli
