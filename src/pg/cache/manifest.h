// The one file of a cache that says what the others hold.
//
//   | version | checksum | the members of Manifest, as pack() writes them |
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/engine/memo.h"
#include "pg/cache/piece.h"

namespace spind::pg {

inline constexpr const char* kManifestName = "manifest";

struct Manifest {
  // Of the run that wrote it.  If that is the label's current run, this server's WAL has all that
  // the run had seen, whatever has crashed or been restored since.
  std::int64_t started_at = 0;
  XLogRecPtr mark = InvalidXLogRecPtr;
  std::uint64_t seed = 0;
  std::vector<Piece> pieces;
  std::vector<engine::Memo::Entry> findings;

  static auto members(auto& self) {
    return std::tie(self.started_at, self.mark, self.seed, self.pieces, self.findings);
  }
};

// Nothing if it is missing or damaged, or comes from another database or version.
std::optional<Manifest> read_manifest(const std::string& directory);
// Returns whether it could.
bool write_manifest(const std::string& directory, const Manifest& manifest);

}  // namespace spind::pg
