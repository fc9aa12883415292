// All that the ranking is given in one run, as text, so that it can be ranked again with no server.
// Only one build reads what it wrote, so the format has no version.
#pragma once

#include <cstdint>
#include <iomanip>
#include <istream>
#include <ostream>
#include <string>
#include <type_traits>
#include <vector>

#include "core/engine/findings.h"
#include "core/rank/catalog.h"

namespace spind::bench {

struct Recording {
  engine::Schema schema;
  rank::Catalog catalog;
  engine::Findings findings;
  std::vector<engine::Dependency> into_keys;
  std::vector<engine::Dependency> measured;
};

// Reads from an input stream, or writes to an output stream.
template <typename Stream>
class Tape {
 public:
  explicit Tape(Stream& stream) : stream_(stream) {}

  void move(Recording& all) {
    each(all.schema.tables, all.schema.columns, all.catalog.tables, all.catalog.columns,
         all.catalog.foreign_keys, all.findings.profiles, all.findings.keys, all.into_keys,
         all.measured);
  }

 private:
  static constexpr bool kReads = std::is_base_of_v<std::istream, Stream>;

  void each(auto&... values) { (move(values), ...); }

  void move(engine::Table& it) { each(it.first_column, it.column_count, it.keys, it.declares_key); }
  void move(engine::Column& it) { each(it.table, it.value_class, it.stands_alone); }
  void move(rank::TableFacts& it) { each(it.name, it.schema, it.primary_key); }
  void move(rank::ForeignKey& it) { each(it.dep, it.ref, it.is_valid); }
  void move(rank::ColumnFacts& it) {
    each(it.name, it.family, it.type, it.domain, it.is_generated, it.is_indexed);
  }
  void move(engine::Dependency& it) {
    each(it.dep, it.ref, it.counts.total, it.counts.violations, it.counts.dep_distinct,
         it.counts.ref_distinct, it.counts.ref_is_unique, it.placeholder_rows);
  }
  void move(engine::Profile& it) {
    auto high = static_cast<std::int64_t>(it.whole_sum >> 64);
    auto low = static_cast<std::uint64_t>(it.whole_sum);
    each(it.rows, it.null_rows, it.distinct, it.commonest_rows, it.whole_distinct, it.whole_min,
         it.whole_max, high, low);
    it.whole_sum = high;
    it.whole_sum = (it.whole_sum << 64) + low;
    for (std::uint64_t& rows : it.placeholder_rows) move(rows);
  }

  template <typename Item>
  void move(std::vector<Item>& items) {
    std::size_t size = items.size();
    move(size);
    items.resize(size);
    for (Item& item : items) move(item);
  }

  void move(std::string& text) {
    if constexpr (kReads) {
      stream_ >> std::quoted(text);
    } else {
      stream_ << std::quoted(text) << '\n';
    }
  }

  template <typename Number>
  requires std::is_scalar_v<Number>
  void move(Number& number) {
    auto wide = static_cast<std::int64_t>(number);
    if constexpr (kReads) {
      stream_ >> wide;
      number = static_cast<Number>(wide);
    } else {
      stream_ << wide << ' ';
    }
  }

  Stream& stream_;
};

}  // namespace spind::bench
