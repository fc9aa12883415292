// The joins that search knows of other than from sketches.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/app/reader.h"
#include "core/search/shortlist.h"

namespace spind::app {

struct KnownLink {
  // The strongest first.
  enum Basis : std::uint8_t { kDeclared, kAccepted, kSuggested, kDependency };
  static constexpr std::array kBasisNames{"declared", "accepted", "suggested", "dependency"};

  search::Link link;
  Basis basis = kDependency;
  // If it was enforced or counted.
  std::optional<double> coverage{};
};

// Declared keys, decisions and the parents that discovery ranked, the surest first.  With a table,
// only those that touch it, and also all of its other dependencies.
std::vector<KnownLink> known_links(Reader& reader, Oid table = 0);

search::Keys unique_keys(Database& database);

}  // namespace spind::app
