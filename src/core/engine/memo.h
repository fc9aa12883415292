// What the last run has worked out, each finding under a digest of all that it rests on.
//
// Columns are known by a digest of their rows.  So a finding outlasts changes to other columns and
// tables, and rows that were read again but had not changed.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "core/engine/files/pack.h"
#include "core/engine/hash.h"

namespace spind::engine {

// The parts must have no padding.
template <typename... Parts>
Token digest_of(const Parts&... parts) {
  Bytes bytes;
  (pack(parts, bytes), ...);
  return fingerprint(bytes.data(), bytes.size(), 0);
}

class Memo {
 public:
  // The first part of a key.
  enum class Topic : std::uint8_t { kMergedColumn, kValueSets, kVerdict, kUniqueness, kWitness };
  // Nothing where a finding is not to be kept.
  using Key = std::optional<Token>;

  struct Entry {
    Token key{};
    Bytes finding;
    // Those that the finding points into.  They hold nothing else of worth.
    std::vector<FileId> files;

    static auto members(auto& self) { return std::tie(self.key, self.finding, self.files); }
  };

  Memo() = default;
  explicit Memo(std::vector<Entry> earlier) {
    for (Entry& entry : earlier) earlier_.emplace(entry.key, std::move(entry));
  }

  // Returns whether it is known.
  template <typename Finding>
  bool recall(const Key& key, Finding& finding) {
    if (!key) return false;
    current_.insert(earlier_.extract(*key));
    const auto known = current_.find(*key);
    if (known == current_.end()) return false;
    std::span<const std::byte> bytes(known->second.finding);
    unpack(bytes, finding);
    ++recalled_;
    return true;
  }

  template <typename Finding>
  void note(const Key& key, const Finding& finding, std::vector<FileId> files = {}) {
    if (!key || current_.size() >= kMostEntries) return;
    Entry& entry = current_[*key] = {*key, {}, std::move(files)};
    pack(finding, entry.finding);
  }

  // Those that this run has recalled or noted.
  [[nodiscard]] const std::map<Token, Entry>& current() const { return current_; }
  [[nodiscard]] std::uint64_t recalled() const { return recalled_; }

 private:
  static constexpr std::size_t kMostEntries = 100'000;

  std::map<Token, Entry> earlier_;
  std::map<Token, Entry> current_;
  std::uint64_t recalled_ = 0;
};

}  // namespace spind::engine
