#include "core/search/trial.h"

#include <algorithm>

#include "core/search/scout.h"

namespace spind::search {
namespace {

using Row = RowPool::Row;
using Rows = RowPool::Rows;

class Trial {
 public:
  Trial(const Example& example, Matcher& matcher, RowPool& pool, const Plan& plan,
        const std::function<void()>& poll)
      : example_(example), matcher_(matcher), pool_(pool), plan_(plan), poll_(poll) {
    for (std::size_t part = 0; part < plan.parts.size(); ++part) {
      const std::size_t list = list_of(part);
      lookups_.push_back(between(plan.grain_of(example, list).value(), plan.path_to(part)));
      if (plan.first_of(list) == part) entries_[list] = plan.route_into(example, list);
      for (Pairing pairing :
           matcher.match(plan.parts[part].relation, plan.parts[part].table).pairings) {
        pairing.part = part;
        if (pairing.evidence.is_named() &&
            std::ranges::binary_search(columns_of(part), pairing.attnum))
          columns_.push_back(pairing);
      }
    }
  }

  Answer run() && {
    const std::size_t failures = pool_.failures();
    const Rows roots = pool_.joined(scout(plan_, matcher_, pool_), entries_.at(0));
    // A key that was sought by another value may have further rows.
    for (std::size_t part = 0; part < plan_.parts.size(); ++part) {
      if (list_of(part) == 0) pool_.follow(roots, lookups_[part], {});
    }
    is_thorough_ = pool_.failures() == failures;
    // At first only names have paired columns.  Then rows that had the values in others lose their
    // seats.
    for (const bool is_paired : {false, true}) {
      is_paired_ = is_paired;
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
  // A row of the example, at a row of one part's table.  Where a key is not unique, the query may
  // take any of several.
  struct Seat {
    std::size_t part;
    std::size_t row;
    Rows at;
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

  [[nodiscard]] const Attnums& columns_of(std::size_t part) const {
    return pool_.columns_of(plan_.parts[part].table);
  }
  // Among the cells of a row.
  [[nodiscard]] std::size_t place_of(const Pairing& pairing) const {
    const Attnums& columns = columns_of(pairing.part);
    return std::ranges::lower_bound(columns, pairing.attnum) - columns.begin();
  }
  [[nodiscard]] bool agrees(const Seat& seat, const Pairing& pairing) const {
    return seat.part == pairing.part && std::ranges::all_of(seat.at, [&](const Row* row) {
             return row->cells[place_of(pairing)] == pool_.values_of(pairing.field)[seat.row];
           });
  }

  [[nodiscard]] std::size_t count_agreeing(const std::vector<Seat>& seats) const {
    std::size_t agreeing = 0;
    std::map<std::size_t, Rows> by_relation;
    for (const Seat& seat : seats) {
      if (!is_paired_) by_relation[plan_.parts[seat.part].relation].push_back(seat.at[0]);
      for (const Pairing& column : columns_) agreeing += agrees(seat, column) ? 1 : 0;
    }
    for (const auto& [relation, rows] : by_relation)
      agreeing += RowPool::count_shared(pool_.sorted_values(relation)[seats[0].row], rows);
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
      if (!found.empty()) own.push_back({part, row, found});
    }
    Seating all{count_agreeing(own), own};
    for (const auto& [inner, route] : entries_) {
      const auto from =
          std::ranges::find(own, plan_.parts[*plan_.first_of(inner)].from, &Seat::part);
      if (inner == 0 || from == own.end()) continue;
      const Rows grains = pool_.joined({from->at[0]}, route);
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
      const bool is_null = pool_.values_of(pairing.field)[seat.row] == 0;
      ++(is_null ? equal.nulls : equal.values);
      if (!is_null &&
          seat.at[0]->lengths[place_of(pairing)] != pairing.field->values[seat.row][0].size())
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
        for (const std::int16_t attnum : columns_of(part)) {
          const auto known = sketched.find({field, attnum});
          Pairing pairing{field, attnum, known == sketched.end() ? FieldEvidence{} : known->second,
                          part, row};
          FieldEvidence& evidence = pairing.evidence;
          evidence.agreement = agreement_of(pairing);
          if (evidence.overlap == 0 && evidence.agreement > 0) {
            evidence.surprise = field->is_null() ? kSurpriseOfNull : kSurpriseOfOther;
            evidence.is_same_class = true;
          }
          if (field->is_container() && !plan_.first_of(field->first_inside))
            evidence.name = matcher_.is_namesake(*field, {table, attnum}) ? 1 : 0;
          if (field_score(evidence) > 0) columns_.push_back(pairing);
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
                                       std::max<double>(1, pool_.values_of(pairing.field).size());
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
        wanted += std::ranges::count_if(pool_.values_of(field), std::identity{});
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
  std::vector<Route> lookups_;            // by part, from the grain of its list
  std::map<std::size_t, Route> entries_;  // by list
  bool is_thorough_ = true;
  bool is_paired_ = false;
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
