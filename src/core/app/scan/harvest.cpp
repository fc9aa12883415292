#include "core/app/scan/harvest.h"

#include <utility>

#include "core/engine/nested/outline.h"
#include "core/engine/sort/projection.h"

namespace spind::app {
namespace {

constexpr const char* kOversizedReason =
    R"(a value needs more memory than "spind.work_mem" allows)";

// Numbers the columns of a table's keys anew.  `ids` has the new id of each column that stays.
void renumber_keys(engine::Table& table, const std::vector<std::optional<engine::ColumnId>>& ids) {
  const auto move_key = [&](const engine::Columns& key, bool was_whole) {
    engine::Columns kept;
    for (const engine::ColumnId old : key) {
      if (const std::optional<engine::ColumnId> id = ids[old - table.first_column])
        kept.push_back(*id);
    }
    if (kept.empty()) return;
    (was_whole && kept.size() == key.size() ? table.keys : table.partly_read_keys).push_back(kept);
  };
  for (const engine::Columns& key : std::exchange(table.partly_read_keys, {})) move_key(key, false);
  for (const engine::Columns& key : std::exchange(table.keys, {})) move_key(key, true);
}

void keep_only(engine::Storage& storage, engine::Chunks& chunks,
               const std::vector<std::size_t>& positions) {
  engine::Spool spool(storage);
  for (engine::Chunk& chunk : chunks) chunk = engine::project(storage, spool, chunk, positions);
  spool.flush();
}

// Each value has the token of its own class.  Text meets the most others, so a mixture counts as
// text.
Encoding encoding_of(const NestedEncoding& column, nested::Kinds kinds) {
  switch (kinds) {
    case nested::kTyped:
      return column.element;
    case nested::kNumber:
      return column.number;
    case nested::kBoolean:
      return column.boolean;
    default:
      return {};
  }
}

std::string reason_for(const nested::Cut& cut) {
  switch (cut.reason) {
    case nested::Cut::Reason::kTooDeep:
      return "nested more than " + std::to_string(nested::kMostDepth) + " levels deep";
    case nested::Cut::Reason::kTooManyPaths:
      return counted(cut.count, "path", "paths") + " here would pass the limit of " +
             std::to_string(nested::kMostPaths) + " in a column";
    case nested::Cut::Reason::kOversized:
      return kOversizedReason;
    case nested::Cut::Reason::kUnreadable:
      break;
  }
  return counted(cut.count, "value", "values") + " cannot be converted to jsonb";
}

void add_lone_columns(Contents& contents, engine::TableId id, const NestedColumn& column,
                      nested::Outline outline) {
  for (nested::Attribute& attribute : outline.attributes) {
    const Encoding encoding = encoding_of(column.encoding, attribute.kinds);
    const std::string subpath = nested::spell(attribute.path);
    contents.columns.push_back(
        {column.attnum, column.name + subpath, encoding,
         attribute.kinds == nested::kTyped ? column.encoding.element_type : 0, subpath,
         nested::subject_of(column.name, attribute.path)});
    contents.schema.columns.push_back({id, encoding.value_class, true});
    contents.lone_columns.push_back(std::move(attribute.sorted_runs));
  }
  for (const nested::Cut& cut : outline.cuts) {
    const std::string path = cut.path.empty() ? "" : nested::spell(cut.path);
    contents.skipped.push_back(
        contents.tables[id].skipped(column.name + path + "->...", reason_for(cut), false));
    ++contents.nested_cuts;
  }
}

}  // namespace

void Harvest::add(const Harvest& part) {
  const auto append = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  append(chunks, part.chunks);
  append(oversized, part.oversized);
  shreds.resize(part.shreds.size());
  for (std::size_t i = 0; i < shreds.size(); ++i) append(shreds[i], part.shreds[i]);
}

void skip_unread(engine::Storage& storage, Inventory& inventory, Harvests& harvests) {
  engine::Schema schema = std::exchange(inventory.schema, {});
  std::vector<TableEntry> tables = std::exchange(inventory.tables, {});
  std::vector<ColumnEntry> columns = std::exchange(inventory.columns, {});
  for (engine::TableId id = 0; id < tables.size(); ++id) {
    Harvest& harvest = harvests[id];
    if (harvest.obstacle) {
      inventory.skipped.push_back(tables[id].skipped({}, harvest.obstacle.reason(), true));
      continue;
    }
    engine::Table& table = schema.tables[id];
    const auto first = static_cast<engine::ColumnId>(inventory.columns.size());
    std::vector<std::optional<engine::ColumnId>> ids(table.column_count);
    std::vector<std::size_t> kept;
    for (std::size_t position = 0; position < table.column_count; ++position) {
      ColumnEntry& column = columns[table.first_column + position];
      if (contains(harvest.oversized, position)) {
        inventory.skipped.push_back(tables[id].skipped(column.name, kOversizedReason, true));
        continue;
      }
      ids[position] = inventory.columns.size();
      kept.push_back(position);
      inventory.schema.columns.push_back(
          {static_cast<engine::TableId>(inventory.tables.size()), column.encoding.value_class});
      inventory.columns.push_back(std::move(column));
    }
    if (kept.size() < table.column_count) keep_only(storage, harvest.chunks, kept);
    renumber_keys(table, ids);
    table.first_column = first;
    table.column_count = static_cast<std::uint32_t>(kept.size());
    inventory.schema.tables.push_back(std::move(table));
    inventory.tables.push_back(std::move(tables[id]));
  }
  std::erase_if(harvests, [](const Harvest& harvest) { return bool{harvest.obstacle}; });
}

Contents contents_of(engine::Leader& leader, Inventory inventory, Harvests harvests) {
  Contents contents{std::move(inventory)};
  engine::Spool spool(leader.process);
  for (engine::TableId id = 0; id < harvests.size(); ++id) {
    Harvest& harvest = harvests[id];
    for (std::size_t i = 0; i < harvest.shreds.size(); ++i) {
      add_lone_columns(
          contents, id, contents.tables[id].nested[i],
          nested::draw_outline(leader.process, spool, leader.tuning, harvest.shreds[i]));
    }
    for (const engine::Chunk& chunk : harvest.chunks) contents.rows += chunk.rows;
    contents.reused_rows += harvest.reused_rows;
    contents.chunk_count += harvest.chunks.size();
    contents.chunks.push_back(std::move(harvest.chunks));
  }
  spool.flush();
  return contents;
}

}  // namespace spind::app
