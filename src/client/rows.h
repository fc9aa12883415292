// What passes from a service to the formats: named, typed columns of text.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/text.h"

namespace spind::client {

// A value as PostgreSQL prints it, with times in the ISO style and in UTC.
using Cell = std::optional<std::string>;
using Cells = std::vector<Cell>;

enum class Holds : std::uint8_t { kText, kNumber, kBoolean, kTime, kJson, kTexts, kNumbers };

struct Heading {
  std::string name;
  Holds holds = Holds::kText;
};
using Headings = std::vector<Heading>;

std::size_t place_of(const Headings& headings, std::string_view name);

// A view of one row.
class Row {
 public:
  Row(const Headings& headings, const Cells& cells) : headings_(&headings), cells_(&cells) {}

  const Cell& operator[](std::string_view name) const {
    return (*cells_)[place_of(*headings_, name)];
  }
  // These take a null for the empty string, the empty array, and 0.
  [[nodiscard]] std::string text(std::string_view name) const { return (*this)[name].value_or(""); }
  [[nodiscard]] model::Strings list(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name) const;

 private:
  const Headings* headings_;
  const Cells* cells_;
};

struct Rows {
  Headings headings;
  std::vector<Cells> cells{};

  [[nodiscard]] bool empty() const { return cells.empty(); }
  [[nodiscard]] std::size_t size() const { return cells.size(); }
  [[nodiscard]] Row front() const { return {headings, cells.at(0)}; }
  [[nodiscard]] std::vector<Row> each() const&;
  [[nodiscard]] std::vector<Row> each() const&& = delete;

  void keep_if(const std::function<bool(const Row&)>& is_wanted);
  // Stable, and with nulls last.  A minus before a column's name reverses its order.
  void sort_by(const model::Strings& names);
  void add_column(Heading heading, const std::function<Cell(const Row&)>& cell_for);
};

}  // namespace spind::client
