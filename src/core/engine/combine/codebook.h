// Numbers a column's values from zero, so that a tuple of such columns is a small number itself.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "core/engine/attribute.h"

namespace spind::engine {

struct Codebook {
  ColumnId column = 0;
  std::uint64_t values = 0;
  // A value's code is its place in these.  If there are none, it is its distance from `least`.
  std::vector<SortedRun> listed;
  Token least{};

  [[nodiscard]] std::uint64_t null_code() const { return values; }
  // For any value that is none of the column's, and lies outside its range.
  [[nodiscard]] std::uint64_t foreign_code() const { return values + 1; }
  [[nodiscard]] std::uint64_t size() const { return values + 2; }

  static auto members(auto& self) {
    return std::tie(self.column, self.values, self.listed, self.least);
  }
};
using Codebooks = std::vector<Codebook>;

// One for each column, if together they have at most so many codes for tuples; else none.
Codebooks codebooks_for(std::span<const MergedAttribute> merged, const Columns& columns,
                        std::uint64_t most_codes);

// The codes of tuples are below this.
std::uint64_t codes_in(const Codebooks& books);

}  // namespace spind::engine
