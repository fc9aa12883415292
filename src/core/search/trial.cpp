#include "core/search/trial.h"

#include <algorithm>
#include <numeric>

namespace spind::search {
namespace {

using Row = RowPool::Row;
using Rows = RowPool::Rows;
using Values = RowPool::Values;

constexpr std::size_t kMostWishes = 16;
constexpr std::size_t kMostWishedColumns = 32;
constexpr std::size_t kMostFollowedRows = 100;

// How many of some sorted values the rows have, each in a cell of its own.
std::size_t count_shared(const Values& values, const Rows& rows) {
  std::size_t shared = 0;
  for (auto run = std::ranges::upper_bound(values, 0U); run != values.end();) {
    const auto end = std::upper_bound(run, values.end(), *run);
    std::ptrdiff_t cells = 0;
    for (const Row* row : rows) cells += std::ssize(std::ranges::equal_range(row->sorted, *run));
    shared += std::min(cells, end - std::exchange(run, end));
  }
  return shared;
}

class Trial {
 public:
  Trial(const Example& example, Matcher& matcher, RowPool& pool, const Plan& plan,
        const std::function<void()>& poll)
      : example_(example), matcher_(matcher), pool_(pool), plan_(plan), poll_(poll) {
    for (const Relation& relation : example) {
      auto& rows = sorted_.emplace_back(example[relation.list].owners.size());
      for (const Field* field : relation.fields_and_containers()) {
        for (std::size_t row = 0; row < rows.size(); ++row) {
          const bool has_value = row < field->values.size();
          rows[row].push_back(has_value ? pool.value_of(field->values[row]) : 0);
          values_[field].push_back(rows[row].back());
        }
      }
      for (Values& row : rows) std::ranges::sort(row);
    }
    for (std::size_t part = 0; part < plan.parts.size(); ++part) {
      const std::size_t list = list_of(part);
      lookups_.push_back(between(plan.grain_of(example, list).value(), plan.path_to(part)));
      if (plan.first_of(list) == part) entries_[list] = plan.route_into(example, list);
    }
  }

  Answer run() && {
    const std::size_t failures = pool_.failures();
    const Rows roots = pool_.joined(read_rows(), entries_.at(0));
    is_thorough_ = pool_.failures() == failures;
    // Once the columns are known, rows that had the values in others lose their seats.
    for (int pass = 0; pass < 2; ++pass) {
      seatings_.clear();
      seats_.clear();
      for (std::size_t row = 0; row < example_[0].owners.size(); ++row) {
        const Seating best = seat(0, row, roots);
        seats_.insert(seats_.end(), best.seats.begin(), best.seats.end());
      }
      pair_columns();
    }
    return answer();
  }

 private:
  // A row of the example, at a row of one part's table.
  struct Seat {
    std::size_t part;
    std::size_t row;
    const Row* at;
  };
  struct Seating {
    std::size_t agreeing = 0;
    std::vector<Seat> seats;
  };

  [[nodiscard]] std::size_t list_of(std::size_t part) const {
    return example_[plan_.parts[part].relation].list;
  }
  // The first part that shows the same row.
  [[nodiscard]] std::size_t row_of(std::size_t part) const {
    std::size_t first = 0;
    while (list_of(first) != list_of(part) || lookups_[first] != lookups_[part]) ++first;
    return first;
  }

  // Among the cells of a row.
  [[nodiscard]] std::size_t place_of(const Pairing& pairing) const {
    const Attnums& columns = pool_.columns_of(plan_.parts[pairing.part].table);
    return std::ranges::lower_bound(columns, pairing.attnum) - columns.begin();
  }
  [[nodiscard]] bool agrees(const Seat& seat, const Pairing& pairing) const {
    return seat.part == pairing.part &&
           seat.at->cells[place_of(pairing)] == values_.at(pairing.field)[seat.row];
  }

  // The most selective first, and the rows that may be expected to meet them all.
  std::pair<std::vector<Test>, double> wishes_for(const Part& part) {
    std::map<const Field*, std::pair<double, Test>> by_field;
    for (const Pairing& pairing : matcher_.match(part.relation, part.table).pairings) {
      if (pairing.evidence.agreement == 0) continue;
      auto& [share, test] = by_field[pairing.field];
      share += 1 / matcher_.column_at({part.table, pairing.attnum})->outline.distinct;
      if (test.attnums.size() < kMostWishedColumns) test.attnums.push_back(pairing.attnum);
    }
    std::multimap<double, Test> by_share;
    for (auto& [field, wish] : by_field) {
      for (const Strings& texts : field->values)
        wish.second.values.insert(wish.second.values.end(), texts.begin(), texts.end());
      if (!wish.second.values.empty()) by_share.insert(std::move(wish));
    }
    std::vector<Test> wishes;
    double rows = by_share.empty()
                      ? HUGE_VAL
                      : static_cast<double>(matcher_.columns_of(part.table)[0].table_rows);
    for (auto& [share, test] : by_share) {
      rows *= std::min(share, 1.0);
      if (wishes.size() < kMostWishes) wishes.push_back(std::move(test));
    }
    return {std::move(wishes), rows};
  }

  // For each row of the example, those that have most of its values.
  [[nodiscard]] Rows likeliest(const Rows& rows, const Part& part) const {
    Rows kept;
    for (const Values& values : sorted_[part.relation]) {
      poll_();
      std::map<std::size_t, Rows, std::greater<>> by_count;
      for (const Row* row : rows) by_count[count_shared(values, {row})].push_back(row);
      if (by_count.empty()) break;
      Rows& best = by_count.begin()->second;
      best.resize(std::min(best.size(), kMostFollowedRows / sorted_[part.relation].size()));
      for (const Row* row : best) {
        if (std::ranges::count(kept, row) == 0) kept.push_back(row);
      }
    }
    return kept;
  }

  // Goes from the most telling part to the first, and from there to all.  Returns the first's rows.
  Rows read_rows() {
    const std::vector<Part>& parts = plan_.parts;
    std::vector<std::pair<std::vector<Test>, double>> wishes;
    wishes.reserve(parts.size());
    for (const Part& part : parts) wishes.push_back(wishes_for(part));
    auto at = static_cast<std::size_t>(
        std::ranges::min_element(wishes, {}, [](const auto& its) { return its.second; }) -
        wishes.begin());
    if (wishes[at].first.empty()) return {};
    std::vector<Rows> rows(parts.size());
    rows[at] = likeliest(pool_.seek(parts[at].table, wishes[at].first), parts[at]);
    const auto go = [&](std::size_t from, std::size_t to, const Route& route) {
      rows[to] = likeliest(pool_.follow(rows[from], route, wishes[to].first), parts[to]);
    };
    for (; at > 0; at = parts[at].from) go(at, parts[at].from, between(parts[at].route, {}));
    for (at = 1; at < parts.size(); ++at) go(parts[at].from, at, parts[at].route);
    return rows[0];
  }

  [[nodiscard]] std::size_t count_agreeing(const std::vector<Seat>& seats) const {
    std::size_t agreeing = 0;
    std::map<std::size_t, Rows> by_relation;
    for (const Seat& seat : seats) {
      if (columns_.empty()) by_relation[plan_.parts[seat.part].relation].push_back(seat.at);
      for (const Pairing& column : columns_) agreeing += agrees(seat, column) ? 1 : 0;
    }
    for (const auto& [relation, rows] : by_relation)
      agreeing += count_shared(sorted_[relation][seats[0].row], rows);
    return agreeing;
  }

  // The best seats for a row of a list, and for all that is nested in it.
  Seating seat(std::size_t list, std::size_t row, const Rows& grains) {
    const Seating* best = nullptr;
    for (const Row* grain : grains) {
      const auto [entry, is_new] = seatings_.try_emplace({list, row, grain});
      if (is_new) entry->second = seat_at(list, row, grain);
      if (best == nullptr || entry->second.agreeing > best->agreeing) best = &entry->second;
    }
    return best == nullptr ? Seating{} : *best;
  }

  Seating seat_at(std::size_t list, std::size_t row, const Row* grain) {
    poll_();
    std::vector<Seat> own;
    for (std::size_t part = 0; part < plan_.parts.size(); ++part) {
      if (list_of(part) != list) continue;
      const Rows found = pool_.joined({grain}, lookups_[part]);
      if (!found.empty()) own.push_back({part, row, found[0]});
    }
    Seating all{count_agreeing(own), own};
    for (const auto& [inner, route] : entries_) {
      const auto from =
          std::ranges::find(own, plan_.parts[*plan_.first_of(inner)].from, &Seat::part);
      if (inner == 0 || from == own.end()) continue;
      const Rows grains = pool_.joined({from->at}, route);
      for (std::size_t item = 0; item < example_[inner].owners.size(); ++item) {
        if (example_[inner].owners[item] != row) continue;
        const Seating nested = seat(inner, item, grains);
        all.agreeing += nested.agreeing;
        all.seats.insert(all.seats.end(), nested.seats.begin(), nested.seats.end());
      }
    }
    return all;
  }

  // The seats at which a column agrees with a field.
  struct Agreement {
    double values = 0;
    double nulls = 0;
    double respelled = 0;  // among the values
  };
  [[nodiscard]] Agreement count_equal(const Pairing& pairing) const {
    Agreement equal;
    for (const Seat& seat : seats_) {
      if (!agrees(seat, pairing)) continue;
      const bool is_null = values_.at(pairing.field)[seat.row] == 0;
      ++(is_null ? equal.nulls : equal.values);
      if (!is_null &&
          seat.at->lengths[place_of(pairing)] != pairing.field->values[seat.row][0].size())
        ++equal.respelled;
    }
    return equal;
  }

  void pair_columns() {
    columns_.clear();
    for (std::size_t part = 0; part < plan_.parts.size(); ++part) {
      const auto& [relation, table, from, route] = plan_.parts[part];
      const std::size_t row = row_of(part);
      std::map<std::pair<const Field*, std::int16_t>, FieldEvidence> sketched;
      for (const Pairing& pairing : matcher_.match(relation, table).pairings)
        sketched[{pairing.field, pairing.attnum}] = pairing.evidence;
      for (const Field* field : example_[relation].fields_and_containers()) {
        poll_();
        for (const std::int16_t attnum : pool_.columns_of(table)) {
          const auto known = sketched.find({field, attnum});
          const FieldEvidence unknown{.surprise =
                                          field->is_null() ? kSurpriseOfNull : kSurpriseOfOther};
          Pairing pairing{field, attnum, known == sketched.end() ? unknown : known->second, part,
                          row};
          pairing.evidence.agreement = agreement_of(pairing);
          if (field_score(pairing.evidence) > 0) columns_.push_back(pairing);
        }
      }
    }
    assign(columns_);
  }

  [[nodiscard]] double agreement_of(const Pairing& pairing) const {
    const auto [values, nulls, respelled] = count_equal(pairing);
    const bool has_values = !pairing.field->is_null();
    const double agreement = has_values && values == 0
                                 ? 0
                                 : (values + nulls - respelled / 100) /
                                       std::max<double>(1, values_.at(pairing.field).size());
    return is_thorough_ ? agreement : std::max(agreement, pairing.evidence.overlap / 2);
  }

  Answer answer() {
    Answer answer{plan_, {}};
    std::vector<bool> is_inside(example_.size());
    double wanted = 0;
    double found = 0;
    for (std::size_t relation = 0; relation < example_.size(); ++relation) {
      if (is_inside[relation]) continue;
      TableEvidence evidence;
      for (const Field* field : example_[relation].fields_and_containers()) {
        const auto column = std::ranges::find(columns_, field, &Pairing::field);
        if (column == columns_.end() && field->is_container()) continue;
        wanted += std::ranges::count_if(values_[field], std::identity{});
        if (column == columns_.end()) continue;
        found += count_equal(*column).values;
        double fields = field->is_container() ? 0 : 1;
        for (std::size_t inner = field->first_inside; inner < field->end_inside; ++inner) {
          is_inside[inner] = true;
          fields += static_cast<double>(example_[inner].fields.size()) + 1;
        }
        evidence.field_scores += fields * field_score(column->evidence);
        // A null shows only that the table has room for the field.
        if (!field->is_null() || column->evidence.name > 0) answer.columns.push_back(*column);
      }
      double columns = 0;
      for (std::size_t part = 0; part < plan_.parts.size(); ++part) {
        const TableId table = plan_.parts[part].table;
        if (plan_.parts[part].relation != relation) continue;
        const TableEvidence its = matcher_.evidence_for(relation, table);
        evidence.name = std::max(evidence.name, its.name);
        evidence.new_rows = std::max(evidence.new_rows, its.new_rows);
        evidence.used_columns +=
            static_cast<double>(std::ranges::count_if(columns_, [&](const Pairing& column) {
              return column.part == part || column.row == part;
            }));
        columns += static_cast<double>(pool_.columns_of(table).size());
      }
      evidence.used_columns /= std::max(columns, 1.0);
      answer.score += table_score(evidence);
    }
    if (wanted > 0 && (is_thorough_ || found == wanted)) answer.reproduced = found / wanted;
    return answer;
  }

  const Example& example_;
  Matcher& matcher_;
  RowPool& pool_;
  const Plan& plan_;
  const std::function<void()>& poll_;
  std::map<const Field*, Values> values_;    // by row
  std::vector<std::vector<Values>> sorted_;  // by relation and row
  std::vector<Route> lookups_;               // by part, from the grain of its list
  std::map<std::size_t, Route> entries_;     // by list
  bool is_thorough_ = true;
  std::map<std::tuple<std::size_t, std::size_t, const Row*>, Seating> seatings_;
  std::vector<Seat> seats_;
  std::vector<Pairing> columns_;
};

}  // namespace

std::optional<Answer> try_plan(const Example& example, Matcher& matcher, RowPool& pool, Plan plan,
                               const std::function<void()>& poll) {
  while (!plan.parts.empty()) {
    Answer answer = Trial(example, matcher, pool, plan, poll).run();
    std::vector<bool> is_used(plan.parts.size());
    for (const Pairing& column : answer.columns) {
      if (column.evidence.is_anchor()) is_used[column.part] = true;
    }
    for (std::size_t part = plan.parts.size(); part-- > 0;) {
      if (is_used[part]) {
        is_used[plan.parts[part].from] = true;
        continue;
      }
      plan.parts.erase(plan.parts.begin() + static_cast<std::ptrdiff_t>(part));
      for (Part& later : plan.parts) later.from -= later.from > part ? 1 : 0;
    }
    if (plan == answer.plan) return answer;
  }
  return std::nullopt;
}

}  // namespace spind::search
