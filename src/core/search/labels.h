// Compares the names of fields, columns and tables.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/model/words.h"

namespace spind::search {

// A name as hashes, since one search compares a great many.
struct Label {
  std::size_t text = 0;     // its words run together
  std::size_t subject = 0;  // what it speaks of; zero for a name such as "id"
  std::vector<std::size_t> words;
};

class Labels {
 public:
  const Label& column(const std::string& name) {
    const auto [entry, is_new] = columns_.try_emplace(name);
    if (is_new) entry->second = label_of(model::column_name(model::split_words(name), {}));
    return entry->second;
  }

  const Label& table(const std::string& name) {
    const auto [entry, is_new] = tables_.try_emplace(name);
    if (is_new) entry->second = label_of(model::table_name(model::split_words(name)));
    return entry->second;
  }

 private:
  static Label label_of(const model::Name& name) {
    const std::hash<std::string_view> hash;
    Label label{name.text.empty() ? 0 : hash(name.text), 0, {}};
    if (name.stem.empty()) return label;
    label.subject = hash(name.stem + name.digits);
    for (std::size_t start = 0, end = 1; end <= name.stem.size(); ++end) {
      if (end < name.stem.size() && !name.starts_word(end)) continue;
      label.words.push_back(hash(model::stem_of(name.stem.substr(start, end - start))));
      start = end;
    }
    return label;
  }

  std::unordered_map<std::string, Label> columns_;
  std::unordered_map<std::string, Label> tables_;
};

inline bool have_same_subject(const Label& a, const Label& b) {
  return a.subject != 0 && a.subject == b.subject;
}

// As "site" is for "dcim_site".
inline bool is_short_for(const Label& a, const Label& b) {
  return !a.words.empty() && a.words.size() < b.words.size() &&
         std::equal(a.words.rbegin(), a.words.rend(), b.words.rbegin());
}

inline bool names_table(const Label& column, const Label& table) {
  return have_same_subject(column, table) || is_short_for(column, table);
}

// From 0 to 1.
inline double similarity(const Label& a, const Label& b) {
  if (a.text != 0 && a.text == b.text) return a.subject == 0 ? 0.7 : 1;
  if (have_same_subject(a, b)) return 0.9;
  if (is_short_for(a, b) || is_short_for(b, a)) return 0.6;
  std::ptrdiff_t shared = 0;
  for (const std::size_t word : a.words) shared += std::ranges::count(b.words, word) > 0 ? 1 : 0;
  if (shared == 0) return 0;
  return 0.7 * static_cast<double>(shared) /
         static_cast<double>(std::max(a.words.size(), b.words.size()));
}

}  // namespace spind::search
