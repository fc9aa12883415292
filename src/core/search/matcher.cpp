#include "core/search/matcher.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace spind::search {
namespace {

constexpr std::size_t kProbesPerField = 16;
// Where sketches can say nothing, as a column is sampled or JSON lacks its type.
constexpr double kAgreementIfUnseen = 0.5;
// One flag among many fields is no match.  But a flat example may have most of them elsewhere.
constexpr double kLeastScorePerField = 0.1;
constexpr double kScoreThatSuffices = 0.5;

// Most columns of numbers hold 1, and few hold 1048576.  Every flag holds true.
double rarity_of(const Outline& values) {
  if (values.range && values.range->is_whole) {
    const double largest = std::max(std::abs(values.range->low), std::abs(values.range->high));
    return std::min(1.0, std::log2(largest + 1) / 20);
  }
  return values.value_class == kBooleanClass ? 0 : 1;
}

bool is_wording(const Outline& values) {
  return values.value_class == engine::kTextClass && !values.range;
}

bool ranges_meet(const Outline& a, const Outline& b) {
  return a.range && b.range && a.range->low <= b.range->high && b.range->low <= a.range->high;
}

// Whatever the types.  A column of one that JSON lacks may even hold the values.
FieldEvidence by_name_alone(const Field& field, const Outline& column, double name) {
  if (field.is_null()) return {.name = name};
  const bool is_other_type = column.value_class >= engine::kFirstOtherClass;
  FieldEvidence evidence{.name = name == 1 || is_other_type ? name : 0, .is_same_class = false};
  const auto is_of_its_class = [&](const Summary& reading) {
    return reading.outline.value_class == column.value_class;
  };
  if (is_other_type && evidence.is_named() && std::ranges::none_of(field.readings, is_of_its_class))
    evidence.agreement = kAgreementIfUnseen;
  return evidence;
}

}  // namespace

void assign(std::vector<Pairing>& pairings) {
  std::ranges::stable_sort(pairings, std::greater{}, [](const Pairing& pairing) {
    return std::pair(pairing.evidence.agreement + pairing.evidence.name,
                     field_score(pairing.evidence));
  });
  std::set<const Field*> fields;
  std::set<std::pair<std::size_t, std::int16_t>> columns;
  for (const Pairing& pairing : std::exchange(pairings, {})) {
    if (fields.contains(pairing.field) || !columns.emplace(pairing.row, pairing.attnum).second)
      continue;
    fields.insert(pairing.field);
    pairings.push_back(pairing);
  }
}

Matcher::Matcher(Index& index, const Example& example)
    : index_(index), columns_(index.all_columns()) {
  std::size_t fields = 0;
  for (const Relation& relation : example) {
    WantedRelation& wanted = relations_.emplace_back(WantedRelation{&relation, {}});
    for (const Field& field : relation.fields) {
      wanted.fields.push_back({&field, &labels_.column(field.name), fields++});
      wanted.nulls += field.is_null() ? 1 : 0;
    }
  }
  probe_domains(fields);

  if (!std::ranges::is_sorted(columns_, {}, &Column::address)) {
    std::ranges::sort(columns_, {}, &Column::address);
  }
  for (std::size_t first = 0; first < columns_.size();) {
    index_.poll();
    const std::vector<Offered> table = offer(columns_of(columns_[first].address.table));
    for (std::size_t relation = 0; relation < example.size(); ++relation) bound(relation, table);
    if (const Label& name = *table[0].table_label; !name.words.empty())
      table_words_.insert(name.words.back());
    first += table.size();
  }
}

void Matcher::probe_domains(std::size_t fields) {
  std::vector<std::pair<std::size_t, const Summary*>> readings;
  Probe probe;
  for (const WantedRelation& relation : relations_) {
    for (const Wanted& wanted : relation.fields) {
      for (const Summary& reading : wanted.field->readings) {
        readings.emplace_back(wanted.number, &reading);
        probe.add(reading, std::max(kProbesPerField, kPostedHashes / fields));
      }
    }
  }
  index_.visit_domains(probe, [&](DomainId id, ClassId value_class, const Sample& sample) {
    for (const auto& [number, reading] : readings) {
      const double most = containment_bound(*reading, value_class, sample);
      if (most == 0) continue;
      double& bound = overlap_bounds_.try_emplace(id, fields).first->second[number];
      bound = std::max(bound, most);
    }
  });
}

std::span<const Column> Matcher::columns_of(TableId table) const {
  const auto table_of = [](const Column& column) { return column.address.table; };
  return {std::ranges::lower_bound(columns_, table, {}, table_of),
          std::ranges::upper_bound(columns_, table, {}, table_of)};
}

const Column* Matcher::column_at(ColumnAddress address) const {
  const auto column = std::ranges::lower_bound(columns_, address, {}, &Column::address);
  return column != columns_.end() && column->address == address ? &*column : nullptr;
}

bool Matcher::is_namesake(const Field& container, ColumnAddress address) {
  const Column* column = column_at(address);
  return column != nullptr && column->outline.value_class >= engine::kFirstOtherClass &&
         similarity(labels_.column(container.name), labels_.column(column->name)) == 1;
}

bool Matcher::names_a_table(const Column& column) {
  const Label& name = labels_.column(column.name);
  return !name.words.empty() && table_words_.contains(name.words.back());
}

std::vector<Matcher::Offered> Matcher::offer(std::span<const Column> table) {
  const Label* table_label = &labels_.table(table[0].table_name);
  std::vector<Offered> offered;
  offered.reserve(table.size());
  const auto title = std::ranges::find_if(table, [](const Column& column) {
    return is_wording(column.outline) &&
           2 * column.outline.distinct > static_cast<double>(column.table_rows);
  });
  for (const Column& column : table) {
    const auto bounds = overlap_bounds_.find(column.domain);
    offered.push_back({&column, &labels_.column(column.name), table_label,
                       &column == std::to_address(title),
                       bounds == overlap_bounds_.end() ? nullptr : bounds->second.data()});
  }
  return offered;
}

FieldEvidence Matcher::compare(const Wanted& wanted, const Offered& offered, const Sketch* sketch) {
  const Outline& column = offered.column->outline;
  const double name = similarity(*wanted.label, *offered.label);
  const double most = offered.overlap_bounds == nullptr ? 0 : offered.overlap_bounds[wanted.number];
  const double table_name = similarity(*wanted.label, *offered.table_label);
  FieldEvidence best = by_name_alone(*wanted.field, column, name);
  for (const Summary& reading : wanted.field->readings) {
    const Outline& field = reading.outline;
    const bool is_same_class = field.value_class == column.value_class;
    // {"artist": "AC/DC"} means that table's title, and no artist_id.
    const double its_name =
        offered.is_title && is_wording(field) ? std::max(name, table_name) : name;
    const bool may_be_alike =
        is_same_class && field.value_class == engine::kNumberClass && ranges_meet(field, column);
    if ((its_name == 0 && most == 0 && !may_be_alike) ||
        !engine::comparable(field.value_class, column.value_class)) {
      continue;
    }
    const double excess = column.distinct / field.distinct;
    FieldEvidence evidence{.name = its_name,
                           .overlap = std::min(most, excess),
                           .agreement = std::min(most, excess),
                           .distribution = may_be_alike ? 1.0 : 0.0,
                           .surprise = surprise_of(rarity_of(field), std::max(1.0, excess)),
                           .is_same_class = is_same_class};
    if (sketch != nullptr) {
      const bool is_unseen = is_same_class && (may_be_alike || !column.range) &&
                             overlap(reading.sketch.sample, sketch->sample).tested == 0;
      evidence.overlap = std::min(evidence.overlap, containment(reading, column, sketch->sample));
      evidence.agreement =
          std::clamp(is_unseen ? kAgreementIfUnseen : 0, evidence.overlap, evidence.agreement);
      if (may_be_alike)
        evidence.distribution -= distance(reading.sketch.histogram, sketch->histogram);
    }
    if (evidence.overlap > 0 && (is_wording(column) || column.is_unique()))
      evidence.name = std::max(its_name, table_name / 2);
    const bool is_unfit =
        is_wording(field) && column.value_class == engine::kNumberClass && evidence.overlap == 0;
    if (!is_unfit && field_score(evidence) > field_score(best)) best = evidence;
  }
  return best;
}

TableEvidence Matcher::evidence_for(std::size_t relation, TableId table) {
  const Relation& wanted = *relations_[relation].relation;
  const Column& any = columns_of(table)[0];
  const auto rows = static_cast<double>(std::max(any.table_rows, wanted.rows));
  return {.name = similarity(labels_.table(wanted.name), labels_.table(any.table_name)),
          .new_rows = 1 - static_cast<double>(wanted.rows) / rows};
}

double Matcher::score_of(std::size_t relation, TableId table, double field_scores,
                         std::size_t pairs) {
  const std::span<const Column> columns = columns_of(table);
  const WantedRelation& wanted = relations_[relation];
  const double valued = static_cast<double>(wanted.fields.size()) - wanted.nulls;
  if (field_scores <= std::min(valued * kLeastScorePerField, kScoreThatSuffices) ||
      columns[0].table_rows == 0)
    return 0;
  TableEvidence evidence = evidence_for(relation, table);
  const double width = columns.back().address.attnum;
  const double nulls = std::min(wanted.nulls, width);
  evidence.field_scores =
      field_scores + nulls * field_score({.agreement = 1, .surprise = kSurpriseOfNull});
  evidence.used_columns = std::min(1.0, (static_cast<double>(pairs) + nulls) / width);
  return table_score(evidence);
}

void Matcher::bound(std::size_t relation, std::span<const Offered> table) {
  WantedRelation& wanted = relations_[relation];
  // A column serves one field, so the best of each field and the best of each column both bound.
  std::vector<float> of_fields(wanted.fields.size());
  std::vector<float> of_columns(table.size());
  bool has_anchor = false;
  for (std::size_t field = 0; field < of_fields.size(); ++field) {
    for (std::size_t i = 0; i < table.size(); ++i) {
      const FieldEvidence evidence = compare(wanted.fields[field], table[i], nullptr);
      const auto score = static_cast<float>(field_score(evidence));
      of_fields[field] = std::max(of_fields[field], score);
      of_columns[i] = std::max(of_columns[i], score);
      has_anchor = has_anchor || evidence.is_anchor();
    }
  }
  if (!has_anchor) return;
  const auto sum = [](const auto& scores) {
    return std::reduce(scores.begin(), scores.end(), 0.0);
  };
  const auto usable = static_cast<std::size_t>(std::ranges::count_if(of_columns, std::identity{}));
  const TableId id = table[0].column->address.table;
  // These sums are rounded.
  const double most = score_of(relation, id, std::min(sum(of_fields), sum(of_columns)) + 1e-4,
                               std::min(usable, of_fields.size()));
  if (most > 0) wanted.candidates.push_back({id, most});
  wanted.field_bounds[id] = std::move(of_fields);
}

std::span<const float> Matcher::field_bounds(std::size_t relation, TableId table) const {
  const auto& all = relations_[relation].field_bounds;
  return all.contains(table) ? all.at(table) : std::span<const float>();
}

const Match& Matcher::match(std::size_t relation, TableId table) {
  const auto [entry, is_new] = matches_.try_emplace({relation, table});
  Match& match = entry->second;
  if (!is_new) return match;
  const std::vector<Wanted>& fields = relations_[relation].fields;
  std::vector<Offered> usable = offer(columns_of(table));
  std::erase_if(usable, [&](const Offered& offered) {
    const auto may_pair = [&](const Wanted& field) {
      return field_score(compare(field, offered, nullptr)) > 0;
    };
    return std::ranges::none_of(fields, may_pair) || !index_.may_read(offered.column->address);
  });
  if (usable.empty()) return match;
  std::vector<ColumnAddress> addresses;
  addresses.reserve(usable.size());
  for (const Offered& offered : usable) addresses.push_back(offered.column->address);
  const std::vector<Sketch> sketches = index_.sketches_of(addresses);
  for (const Wanted& wanted : fields) {
    index_.poll();
    for (std::size_t i = 0; i < usable.size(); ++i) {
      const FieldEvidence evidence = compare(wanted, usable[i], &sketches[i]);
      if (field_score(evidence) > 0)
        match.pairings.push_back({wanted.field, addresses[i].attnum, evidence});
    }
  }

  std::vector<Pairing> assigned = match.pairings;
  assign(assigned);
  double field_scores = 0;
  for (const Pairing& pairing : assigned) field_scores += field_score(pairing.evidence);
  if (std::ranges::any_of(assigned, &FieldEvidence::is_anchor, &Pairing::evidence))
    match.score = score_of(relation, table, field_scores, assigned.size());
  return match;
}

}  // namespace spind::search
