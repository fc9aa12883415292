// What the rest of a schema reveals about one link: from its tables, and then from what a first
// round of the ranking believes of its other columns.  No column ever vouches for itself.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/rank/link.h"

namespace spind::rank {

// What is remembered of a link that may well be a foreign key.
struct Belief {
  Belief(const Facts& facts, const Link& link, double its_probability, double its_preference);

  Columns dep;
  Columns ref;
  std::uint64_t rows;
  ColumnId anchor;
  KeyId key;
  double probability;
  // The probability that this is the parent, if the column has any.  0 unless it is marked as a
  // reference, but named after no parent.
  double preference;
  bool is_unmarked;
  bool is_orphaned;
  bool is_retyped;
};

// The outcome of a round.
struct Beliefs {
  std::vector<Belief> held;
  // For every single-column link, however unlikely: its column's name group and its key.
  std::vector<std::pair<std::uint32_t, KeyId>> fitting;
};

class Habit {
 public:
  // The facts must outlive this object.
  explicit Habit(const Facts& facts);

  // The share of main keys whose names have a word such as "id".
  [[nodiscard]] double marked_keys() const { return marked_keys_; }
  // The share of them that have several columns.
  [[nodiscard]] double composite_keys() const { return composite_keys_; }
  // Beside any id of its own, it has only columns that are named as references, and several.
  [[nodiscard]] bool is_link_table(TableId table) const { return is_link_table_[table]; }
  // It has a text column, beside its main key, whose values all differ.
  [[nodiscard]] bool has_label(TableId table) const { return has_label_[table]; }
  // How many other tables count up their rows in a main key that is named as this column is.
  [[nodiscard]] double fellow_counters(engine::ColumnPair link) const;

  // Replaces what was learned before.  The rest of this class needs it.
  void learn(Beliefs beliefs);
  [[nodiscard]] bool has_beliefs() const { return !by_column_.empty(); }
  [[nodiscard]] std::span<const Belief> beliefs() const { return beliefs_.held; }

  // How rare the foreign keys of each kind are here: minus the logarithm of their share.
  struct Rarity {
    double unmarked = 0;
    double orphaned = 0;
    double retyped = 0;
    double composite = 0;
  };
  [[nodiscard]] const Rarity& rarity() const { return rarity_; }

  // The expected number of references to a key.
  [[nodiscard]] double references(KeyId key) const { return references_[key]; }

  // Of some other columns: how many there are, and how many reference this key or another.
  struct Poll {
    double columns = 0;
    double here = 0;
    double elsewhere = 0;
  };
  struct Votes {
    double references = 0;      // to this key
    double all_references = 0;  // to all keys of its class, and one more for each of them
    double suitors = 0;         // the preferences for this key
    Poll namesakes;             // the columns of the same name
    Poll endings;               // the columns that only end in the same word
  };
  [[nodiscard]] Votes votes_on(const Link& link) const;

  // Probabilities that other links touch this one's columns or tables.
  struct Surroundings {
    double key_is_reference = 0;      // the parent's key references another
    double parent_points_back = 0;    // the parent references the child
    double neighbour_has_parent = 0;  // another single column of the child references the parent
    double parent_refers = 0;         // a column of the parent references something
    double child_refers = 0;          // the child has some other reference
    double among_references = 0;      // the columns next to the anchor reference something
    double anchor_has_parent = 0;     // the anchor alone references something
    double anchors_wider_key = 0;     // the column picks the row in a composite reference
    double scopes_wider_key = 0;      // it is another part of one
    double implied_by_wider_key = 0;  // which holds for all its rows, and leads on to this key
  };
  [[nodiscard]] Surroundings surroundings_of(const Link& link) const;

 private:
  // By a group of columns: its size, and the references from it, in all and by key.
  struct Polls {
    std::vector<double> columns;
    std::vector<double> references;
    std::unordered_map<std::uint64_t, double> by_key;

    void add(std::uint32_t group, const Belief& belief);
    [[nodiscard]] Poll of(std::uint32_t group, KeyId key) const;
  };

  [[nodiscard]] std::size_t class_slot(KeyId key) const;
  [[nodiscard]] bool is_polled(ColumnId id) const;
  void learn_rarity();

  const Facts& facts_;
  bool has_rows_ = false;
  double marked_keys_ = 0;
  double composite_keys_ = 0;
  std::array<double, engine::kFirstOtherClass + 1> keys_by_class_{};
  std::vector<bool> is_link_table_;
  std::vector<bool> has_label_;
  std::vector<double> counters_;  // by name group

  Beliefs beliefs_;
  Rarity rarity_;
  std::vector<double> references_;  // by KeyId
  std::vector<double> outgoing_;    // by TableId
  std::vector<double> suitors_;     // by KeyId
  std::array<double, engine::kFirstOtherClass + 1> references_by_class_{};
  Polls namesakes_;
  Polls endings_;
  std::vector<std::vector<const Belief*>> by_column_;
  // By child and parent, the expected number of single-column references.
  std::unordered_map<std::uint64_t, double> between_tables_;
};

// Words that begin or end the names of many sure links to different parents: "lnk", "ptr".
Words learn_markers(const Facts& facts, std::span<const Belief> beliefs);

}  // namespace spind::rank
