// The tables that an example's fields come from, and how they are joined.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/search/example.h"
#include "core/search/matcher.h"

namespace spind::search {

// A table that gives fields to a relation.  A flat relation may have several.
struct Part {
  std::size_t relation = 0;
  TableId table = kNoTable;
  std::size_t from = 0;  // an earlier part, where its route starts
  Route route{};

  auto operator<=>(const Part&) const = default;
};

struct Plan {
  std::vector<Part> parts;

  // The one that joins the relation to its parent.
  [[nodiscard]] std::optional<std::size_t> first_of(std::size_t relation) const;
  // Paths start from the first part's table.
  [[nodiscard]] Route path_to(std::size_t part) const;
  // The path to the table that has a row for each of a list's.  All its other tables are looked up
  // from there.  Nothing if there is no such table, so that rows would multiply.
  [[nodiscard]] std::optional<Route> grain_of(const Example& example, std::size_t list) const;
  // To there, from the part that the list is nested in.
  [[nodiscard]] Route route_into(const Example& example, std::size_t list) const;

  auto operator<=>(const Plan&) const = default;
};

struct Answer {
  Plan plan;
  std::vector<Pairing> columns;
  double score = 0;
  // The share of the example's tried values that were found in rows that join as the plan says.
  // Nothing if not all its tables could be read.
  std::optional<double> reproduced{};

  [[nodiscard]] bool takes_from(std::size_t part) const {
    return std::ranges::count(columns, part, &Pairing::part) > 0;
  }
};

}  // namespace spind::search
