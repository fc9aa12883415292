// The links of a run, in contests: those that compete for one anchor.
//
// A run can have millions of links, at 300 bytes each.  So they are made anew for every pass, and
// only those of one contest exist at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/rank/link.h"

namespace spind::rank {

// By their sides, in table order.
using DeclaredKeys = std::map<std::pair<Columns, Columns>, const ForeignKey*>;
DeclaredKeys declared_keys(const Catalog& catalog);

class Contests {
 public:
  // The links and their dependencies last only for the call.  Links of the same columns are
  // neighbours, in order of key.
  using Visit = std::function<void(std::span<Link>)>;
  enum class Entrants : std::uint8_t { kAll, kFromKeys };

  // The arguments must outlive this object.
  Contests(const Facts& facts, std::span<const engine::Dependency> measured);

  // Links are numbered as findings.into_keys are, and then as the measured ones are.
  [[nodiscard]] std::size_t size() const {
    return facts_.findings.into_keys.size() + measured_.size();
  }
  // Drops the links that are not marked, by number.
  void keep(const std::vector<bool>& is_kept);
  void for_each(Entrants entrants, const Visit& visit) const;

 private:
  struct Entry {
    ColumnId anchor : 30;
    bool is_composite : 1;
    bool is_from_key : 1;
    std::uint32_t number;

    [[nodiscard]] auto contest() const { return std::pair(+anchor, +is_composite); }
  };

  [[nodiscard]] engine::Dependency dependency(std::uint32_t number) const;
  [[nodiscard]] Link link_of(const engine::Dependency& dependency, std::uint32_t number) const;

  const Facts& facts_;
  std::span<const engine::Dependency> measured_;
  DeclaredKeys declared_;
  std::vector<bool> starts_declared_;                // by ColumnId
  std::vector<std::array<std::uint32_t, 2>> sizes_;  // by anchor, and whether composite
  std::vector<Entry> entries_;                       // by contest
};

}  // namespace spind::rank
