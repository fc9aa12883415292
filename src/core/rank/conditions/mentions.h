// The tables that a value names: 'Post', 'App\Models\Post' or 'public.posts' for posts.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/rank/link.h"

namespace spind::rank {

struct Mention {
  std::vector<TableId> tables;
  // Whether it has all of the table's name.  Otherwise it lacks a prefix that tables share.
  bool is_whole = false;
};

class Mentions {
 public:
  explicit Mentions(const Facts& facts);

  [[nodiscard]] Mention in(std::span<const std::string> words) const;

 private:
  std::unordered_map<std::string, std::vector<TableId>> by_name_;
  std::unordered_map<std::string, std::vector<TableId>> by_core_;
};

}  // namespace spind::rank
