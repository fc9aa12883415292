#include "client/rows.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "core/model/arrays.h"

namespace spind::client {
namespace {

double number_in(const std::string& text) { return std::strtod(text.c_str(), nullptr); }

}  // namespace

std::size_t place_of(const Headings& headings, std::string_view name) {
  const auto found = std::ranges::find(headings, name, &Heading::name);
  if (found == headings.end()) throw std::logic_error(model::subst("no column %s", name));
  return found - headings.begin();
}

model::Strings Row::list(std::string_view name) const { return model::array_elements(text(name)); }

double Row::number(std::string_view name) const { return number_in(text(name)); }

std::vector<Row> Rows::each() const& {
  std::vector<Row> rows;
  rows.reserve(cells.size());
  for (const Cells& row : cells) rows.emplace_back(headings, row);
  return rows;
}

void Rows::keep_if(const std::function<bool(const Row&)>& is_wanted) {
  std::erase_if(cells, [&](const Cells& row) { return !is_wanted({headings, row}); });
}

void Rows::sort_by(const model::Strings& names) {
  for (const std::string& name : model::Strings(names.rbegin(), names.rend())) {
    const bool is_reversed = name.starts_with('-');
    const std::size_t place = place_of(headings, name.substr(is_reversed ? 1 : 0));
    const auto is_less = [&](const std::string& a, const std::string& b) {
      return headings[place].holds == Holds::kNumber ? number_in(a) < number_in(b) : a < b;
    };
    std::ranges::stable_sort(cells, [&](const Cells& one, const Cells& other) {
      const Cell& a = one[place];
      const Cell& b = other[place];
      if (!a || !b) return a && !b;
      return is_reversed ? is_less(*b, *a) : is_less(*a, *b);
    });
  }
}

void Rows::add_column(Heading heading, const std::function<Cell(const Row&)>& cell_for) {
  for (Cells& row : cells) row.push_back(cell_for({headings, row}));
  headings.push_back(std::move(heading));
}

}  // namespace spind::client
