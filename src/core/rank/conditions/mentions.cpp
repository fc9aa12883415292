#include "core/rank/conditions/mentions.h"

namespace spind::rank {
namespace {

// A longer value is a sentence, whatever its last word.
constexpr std::size_t kMostWords = 8;

}  // namespace

Mentions::Mentions(const Facts& facts) {
  for (TableId id = 0; id < facts.schema.tables.size(); ++id) {
    const Name& name = facts.names.table(id);
    by_name_[name.stem + name.digits].push_back(id);
    if (const std::size_t prefix = facts.names.prefix_length(id); prefix > 0) {
      by_core_[name.stem.substr(prefix) + name.digits].push_back(id);
    }
  }
}

// What comes before the table's name is taken for a module or a schema.
Mention Mentions::in(std::span<const std::string> words) const {
  if (words.size() > kMostWords) return {};
  for (std::span<const std::string> rest(words); !rest.empty(); rest = rest.subspan(1)) {
    const Name name = model::table_name(rest);
    if (name.stem.empty()) break;
    const std::string term = name.stem + name.digits;
    if (const auto entry = by_name_.find(term); entry != by_name_.end()) {
      return {entry->second, true};
    }
    if (const auto entry = by_core_.find(term); entry != by_core_.end()) {
      return {entry->second, false};
    }
  }
  return {};
}

}  // namespace spind::rank
