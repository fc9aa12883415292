// Matches the flat relations of an example with single tables, by sketches.
//
// A table's bound needs only the outlines of its columns and the overlap of their domains with the
// example.  Its sketches are fetched, and its privileges checked, when its match is first asked
// for.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/search/example.h"
#include "core/search/score.h"
#include "core/search/top_k.h"

namespace spind::search {

struct Pairing {
  const Field* field = nullptr;
  std::int16_t attnum = 0;
  FieldEvidence evidence;
  std::size_t part = 0;  // of a plan
  std::size_t row = 0;   // the same for parts that show the same row
};

// Leaves each field, and each column of a row, at most one partner.
void assign(std::vector<Pairing>& pairings);

struct Match {
  double score = 0;               // zero if the table does not match
  std::vector<Pairing> pairings;  // all that are possible
};

class Matcher {
 public:
  // Both must outlive the matcher.
  Matcher(Index& index, const Example& example);

  [[nodiscard]] const std::vector<Candidate>& candidates(std::size_t relation) const {
    return relations_[relation].candidates;
  }
  const Match& match(std::size_t relation, TableId table);
  // The most that each field can score there.  Empty if none can.
  [[nodiscard]] std::span<const float> field_bounds(std::size_t relation, TableId table) const;
  // What does not depend on the pairing of fields.
  TableEvidence evidence_for(std::size_t relation, TableId table);

  // Empty, or null, for what is not in the index.  They may not be readable.
  [[nodiscard]] std::span<const Column> columns_of(TableId table) const;
  [[nodiscard]] const Column* column_at(ColumnAddress address) const;
  // Whether a column that may hold a container has its name.
  bool is_namesake(const Field& container, ColumnAddress address);
  // Whether the column's name points to any table.
  bool names_a_table(const Column& column);
  Labels& labels() { return labels_; }

 private:
  struct Wanted {
    const Field* field;
    const Label* label;
    std::size_t number;  // among all fields of the example
  };
  struct WantedRelation {
    const Relation* relation;
    std::vector<Wanted> fields;
    double nulls = 0;  // fields
    std::vector<Candidate> candidates{};
    std::unordered_map<TableId, std::vector<float>> field_bounds{};
  };
  // A column, with what has been looked up for it.
  struct Offered {
    const Column* column;
    const Label* label;
    const Label* table_label;
    bool is_title;                 // it is what the table's rows are called
    const double* overlap_bounds;  // by field number; null if its domain shares no value
  };

  void probe_domains(std::size_t fields);
  std::vector<Offered> offer(std::span<const Column> table);
  // Without a sketch, the result is a bound.
  static FieldEvidence compare(const Wanted& wanted, const Offered& offered, const Sketch* sketch);
  void bound(std::size_t relation, std::span<const Offered> table);
  double score_of(std::size_t relation, TableId table, double field_scores, std::size_t pairs);

  Index& index_;
  Labels labels_;
  std::vector<WantedRelation> relations_;
  std::unordered_set<std::size_t> table_words_;  // the last of each name
  std::vector<Column> columns_;                  // in the order of their addresses
  std::unordered_map<DomainId, std::vector<double>> overlap_bounds_;
  std::map<std::pair<std::size_t, TableId>, Match> matches_;
};

}  // namespace spind::search
