#include "core/app/queried/pairs.h"

#include <map>
#include <tuple>

#include "core/plan/sql/values.h"

namespace spind::app {

QueriedPairs::QueriedPairs(Reader& reader, const Contents& contents, const rank::Facts& facts)
    : kinds_(contents.columns.size()) {
  // Kind 0 is for the columns that have no values, or none that a constraint could see.
  std::map<std::tuple<std::uint32_t, bool, engine::ClassId>, std::size_t> numbers;
  engine::Columns examples{0};
  std::set<std::size_t> in_keys;
  Oids tables;
  for (engine::ColumnId id = 0; id < kinds_.size(); ++id) {
    const engine::Column& column = facts.schema.columns[id];
    if (column.stands_alone || facts.findings.profiles[id].rows == 0) continue;
    const rank::ColumnFacts& known = facts.catalog.columns[id];
    const auto [entry, is_new] =
        numbers.try_emplace({known.type, known.domain != 0, column.value_class}, examples.size());
    kinds_[id] = entry->second;
    if (!facts.keys.containing(id).empty()) in_keys.insert(entry->second);
    if (!is_new) continue;
    examples.push_back(id);
    tables.insert(contents.table_of(id).id);
  }
  reader.load(std::move(tables));

  const Catalog& catalog = reader.catalog();
  std::map<std::size_t, Operand> operands;
  for (std::size_t kind = 1; kind < examples.size(); ++kind) {
    const Table* table = catalog.find(contents.table_of(examples[kind]).id);
    const Column* column =
        table != nullptr ? table->find_column(contents.columns[examples[kind]].attnum) : nullptr;
    if (column != nullptr) operands.emplace(kind, operand_of(catalog, *column));
  }
  parents_.resize(examples.size());
  for (const auto& [ref_kind, ref] : operands) {
    if (!in_keys.contains(ref_kind)) continue;
    facts.check_interrupts();
    for (const auto& [dep_kind, dep] : operands) {
      if (!can_reference(catalog, dep, ref) || plan::engine_agrees(catalog, {dep, ref})) continue;
      parents_[dep_kind].insert(ref_kind);
      referenced_.insert(ref_kind);
    }
  }
}

}  // namespace spind::app
