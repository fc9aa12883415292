// Reads identifiers as words.  All word lists are in words.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spind::model {

using Words = std::vector<std::string>;

// Lower-case words, cut at punctuation, at digits and at the humps of camelCase.
Words split_words(std::string_view identifier);

// Cuts a word down to what its singular and plural share in most European languages.
std::string stem_of(std::string_view word);

// An identifier in the forms that are compared.  Words are run together, so that order_line,
// OrderLine and orderline are alike.
struct Name {
  std::string text;               // all of it: "billto2addressid"
  std::string unmarked;           // less its marker, if it has one: "billto2address"
  std::string digits;             // "2"
  std::string stem;               // what it speaks of, without digits or marker: "billtoaddr"
  std::uint64_t word_starts = 0;  // bit i is set if a word begins at stem[i]
  Words words;                    // the stem of each word in it, less those such as "of"
  bool is_marked = false;         // it has a word such as "id" or "fk"
  bool is_firmly_marked = false;  // by a word that marks nothing else, unlike "code" or "number"
  bool may_be_short = false;      // its last word does not end as only whole words do
  bool is_flag = false;           // it asks a question: "is_active"
  bool is_measure = false;        // it speaks of an amount or a position
  bool is_hierarchy = false;      // it speaks of another row of the same table: "parent"
  bool is_actor = false;          // it speaks of a person's role: "author"
  bool is_users = false;          // it speaks of those who use the application
  bool is_people = false;         // it speaks of people: "users"

  [[nodiscard]] bool starts_word(std::size_t at) const {
    return at < 64 && ((word_starts >> at) & 1U) != 0;
  }
  [[nodiscard]] std::string_view last_word() const;
};

// own_markers are words that this schema uses as others use "id".
Name column_name(std::span<const std::string> words, std::span<const std::string> own_markers);
Name table_name(std::span<const std::string> words);

// Whether the end of a stem only derives one word from another: "ment", "ation".
bool is_suffix(std::string_view ending);

// Whether a word, added to a table's name, may name a copy of that table: "bak", "2023".
bool marks_a_copy(std::string_view word);

// Whether `brief` reads as a short form of `full`: cust, dept, cust_addr, or initials.
bool abbreviates(std::string_view brief, const Name& full, std::size_t from);

// Whether a column with this last word can say which table its neighbour points to.
bool is_selector_word(std::string_view stem);

// Whether a name or a value says of a row that it is deleted, or that it is not.
enum class Liveness : std::uint8_t { kUnknown, kDeleted, kLive };
Liveness liveness_of(std::span<const std::string> words);

// Whether a column's name says that it numbers the versions of a row.
bool is_version(std::span<const std::string> words);
// The same, or that it records who changed the row last, or when.
bool tells_of_changes(std::span<const std::string> words);

// What a column's name makes it in a table of keys and values.
enum class EntryPart : std::uint8_t { kNone, kKey, kValue };
EntryPart entry_part_of(std::span<const std::string> words);

// What a table's name says of its keeping a record of the past.  An audit trail surely does.
enum class Keeping : std::uint8_t { kNothing, kHistory, kAuditTrail };
Keeping keeping_of(std::span<const std::string> words);

}  // namespace spind::model
