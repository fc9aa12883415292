#include "core/app/search/joins.h"

#include "core/model/confidence.h"

namespace spind::app {

std::vector<KnownLink> known_links(Reader& reader, Oid table) {
  const plan::Registry& registry = reader.registry();
  std::vector<KnownLink> links;
  std::set<Relationship> listed;
  const auto add = [&](const Relationship& sides, KnownLink::Basis basis, double confidence,
                       std::optional<double> coverage) {
    if ((table != 0 && sides.dep != table && sides.ref != table) || !sides.is_plain() ||
        !reader.may_read(sides) || !listed.insert(sides).second) {
      return;
    }
    if (const Decision* decision = registry.decision_on(sides);
        decision != nullptr && basis != KnownLink::kDeclared) {
      basis = KnownLink::kAccepted;
      confidence = decision->approves() ? 1 : 0;
    }
    links.push_back({{sides.dep, sides.dep_attnums, sides.ref, sides.ref_attnums, confidence},
                     basis,
                     coverage});
  };

  for (const Relationship& key : declared_keys(reader.database(), Keys::kNotValidated)) {
    add(key, KnownLink::kDeclared, 1, std::nullopt);
  }
  for (const Relationship& key : declared_keys(reader.database(), Keys::kAll)) {
    add(key, KnownLink::kDeclared, 1, 1);
  }
  for (const Evidence& row : reader.evidence()) {
    const double score = row.score.value_or(kMediumScore);
    if (score < search::kLeastConfidence || row.tally.total == 0) continue;
    // A runner-up may be an accident.
    add(row.relationship, row.is_suggested ? KnownLink::kSuggested : KnownLink::kDependency,
        row.is_suggested ? score : score * search::kLeastConfidence, row.tally.shown_coverage());
  }
  if (table != 0) {
    reader.load({table});
    std::vector<Result> results = reader.results({"dep_relid", table});
    std::ranges::stable_sort(results, std::greater{}, &Result::run_id);
    for (const Result& result : results) {
      const Table* dep = reader.catalog().find(table);
      const bool is_whole = dep != nullptr && !dep->attnums_of(result.names.dep_columns).empty();
      if (!is_whole || result.total == 0) continue;
      // The ranking has passed over it, so it only lends its count to what sketches find.
      add(result.sides.in_table_order(), KnownLink::kDependency, search::kLeastConfidence / 100,
          result.coverage);
    }
  }
  for (const Decision& decision : registry.decisions()) {
    add(decision.relationship, KnownLink::kAccepted, 1, std::nullopt);
  }
  std::ranges::stable_sort(links, {}, [](const KnownLink& known) {
    return std::pair(-known.link.confidence, known.basis);
  });
  return links;
}

search::Keys unique_keys(Database& database) {
  search::Keys keys;
  database.query(
      "SELECT indrelid, (indkey::int2[])[0:indnkeyatts - 1] FROM pg_index "
      "WHERE indisunique AND indisvalid AND indpred IS NULL",
      {}, [&](Row row) {
        keys.insert({row.take<Oid>(), row.take<Attnums>()});
      });
  return keys;
}

}  // namespace spind::app
