// An example, shredded into flat relations, with the shape that puts them together again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/text.h"
#include "core/search/sketch.h"

namespace spind::search {

using model::Strings;

inline constexpr std::size_t kMostExampleBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMostExampleDepth = 12;
inline constexpr std::size_t kMostRelations = 16;
inline constexpr std::size_t kMostFields = 256;
// The distinct values of a field that are looked for in sketches.
inline constexpr std::size_t kExampleHashes = 1024;
// The rows of a list that are looked for in tables.
inline constexpr std::size_t kMostTriedRows = 20;

struct Field {
  std::string name;
  // A JSON string may be a text or a timestamp, so its values are sketched in each class that they
  // can be read in.  Empty if the field is always null.
  std::vector<Summary> readings;
  // For each tried row of its list, the ways in which a column may spell the value.  A null has
  // none.
  std::vector<Strings> values{};
  // Of a container: the relations that begin within it.
  std::size_t first_inside = 0;
  std::size_t end_inside = 0;

  [[nodiscard]] bool is_container() const { return end_inside > 0; }
  [[nodiscard]] bool is_null() const { return readings.empty() && !is_container(); }
};

// The root and each array is a list of rows.  Any other relation adds fields to its parent's list.
struct Relation {
  std::string name;
  std::size_t parent = 0;
  std::size_t list = 0;
  std::uint64_t rows = 0;
  std::vector<Field> fields;
  // Nested objects and arrays as whole values, since one column may hold them.
  std::vector<Field> containers{};
  // Of a list: for each tried row, the one in its parent's list that it belongs to.
  std::vector<std::size_t> owners{};

  [[nodiscard]] std::vector<const Field*> fields_and_containers() const {
    std::vector<const Field*> all;
    for (const auto* some : {&fields, &containers}) {
      for (const Field& field : *some) all.push_back(&field);
    }
    return all;
  }
};

// The root is first, and a parent comes before its children.  Each has at least one field.
using Example = std::vector<Relation>;

// What the example has at one path.
struct Shape {
  enum class Kind : std::uint8_t {
    kValue,
    kObject,
    kArray,  // its one member is the element
    kMap,    // an object whose keys are data; its members are the key and the value
  };
  struct Place {
    std::size_t relation = 0;
    std::size_t position = 0;
  };

  Kind kind = Kind::kValue;
  std::string key{};  // in the enclosing object
  std::vector<Shape> members{};
  // Among the fields if it is a value, and else among the containers.
  std::optional<Place> field{};
  // A container that begins no relation shows the current row of the enclosing one.
  std::optional<std::size_t> begins{};
  std::string type{};  // of a table's column
};

}  // namespace spind::search
