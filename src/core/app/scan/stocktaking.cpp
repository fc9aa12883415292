#include "core/app/scan/stocktaking.h"

#include "core/model/message.h"

namespace spind::app {
namespace {

void add_key(const Attnums& attnums, const std::vector<ColumnEntry>& columns,
             engine::Table& table) {
  table.declares_key = true;
  engine::Columns key;
  for (engine::ColumnId i = 0; i < columns.size(); ++i) {
    if (contains(attnums, columns[i].attnum)) key.push_back(table.first_column + i);
  }
  if (key.empty()) return;
  (key.size() == attnums.size() ? table.keys : table.partly_read_keys).push_back(std::move(key));
}

}  // namespace

Stocktaking::Stocktaking(const Request& request, Types& types, bool is_standby,
                         Inventory& inventory)
    : request_(request),
      types_(types),
      classes_(types, request.compare),
      is_standby_(is_standby),
      inventory_(inventory) {
  inventory.unused_patterns = request.exclude;
}

bool Stocktaking::wants(const TableEntry& table, const Outline& outline) {
  if (!Table{.schema = "", .name = "", .kind = outline.kind}.has_rows()) {
    throw Error(sqlstate::kWrongObjectType,
                {subst(R"(cannot search relation "%s")", table.name),
                 "Name tables, views, materialized views or foreign tables."});
  }
  const auto skip = [&](std::string reason, bool is_surprising) {
    inventory_.skipped.push_back(table.skipped({}, std::move(reason), is_surprising));
    return false;
  };
  if (!request_.tables) {
    if (outline.extension == "spind") return false;
    if (outline.extension) return skip("belongs to extension " + *outline.extension, false);
    // A copy of a parent's rows would compete with the parent.
    if (table.name.starts_with(kSavedPrefix)) {
      return skip("holds rows that a fix script saved", false);
    }
  }
  if (const auto reason = exclusion_of(table.name)) return skip(*reason, false);
  if (outline.is_others_temporary) return skip("temporary table of another session", true);
  return outline.may_select || skip("permission denied", true);
}

void Stocktaking::add_columns(Draft& draft, std::span<const Attribute> attributes,
                              bool is_filtered_by_policy) {
  if (is_filtered_by_policy) {
    draft.objection = "row-level security would hide rows";
    return;
  }
  const TableEntry& table = draft.table;
  std::vector<Skipped>& skipped = draft.omissions.skipped;
  if (attributes.empty()) skipped.push_back(table.skipped({}, "has no columns", false));
  for (const Attribute& attribute : attributes) {
    const std::string& name = attribute.name;
    if (request_.columns && !request_.columns->contains({table.id, attribute.attnum})) continue;
    if (const auto reason = exclusion_of(table.name + '.' + name)) {
      skipped.push_back(table.skipped(name, *reason, false));
    } else if (!attribute.may_select) {
      skipped.push_back(table.skipped(name, "permission denied", true));
    } else if (const auto encoding = classes_.encoding_for(attribute.type, attribute.collation)) {
      draft.columns.push_back({attribute.attnum, name, *encoding, attribute.type});
      open_column(draft, attribute);
    } else if (!open_column(draft, attribute)) {
      skipped.push_back(table.skipped(
          name, subst("type %s has no btree equality", types_.title_of(attribute.type)), false));
    }
  }
}

// Returns whether the column is to be searched inside.
bool Stocktaking::open_column(Draft& draft, const Attribute& attribute) {
  const auto encoding = classes_.nested_encoding_for(attribute.type, attribute.collation);
  if (!encoding) return false;
  if (request_.nested) {
    draft.table.nested.push_back({attribute.attnum, attribute.name, *encoding});
  } else {
    ++draft.omissions.unopened_columns;
  }
  return request_.nested;
}

bool Stocktaking::add_member(Draft& draft, const Member& member) const {
  if (draft.objection != nullptr || member.kind == 'p') return false;
  if (!member.is_populated) {
    draft.objection = "materialized view has not been populated";
  } else if (member.has_storage() && member.persistence == 'u' && is_standby_) {
    draft.objection = "unlogged table cannot be read on a standby";
  } else if (!member.has_storage()) {
    if (!request_.tables) draft.objection = "has foreign partitions, and is read only when named";
    draft.table.leaves.reset();
  }
  return draft.objection == nullptr && draft.table.leaves;
}

void Stocktaking::add(Draft draft, std::vector<Attnums> keys) {
  if (draft.objection != nullptr) {
    return inventory_.skipped.push_back(draft.table.skipped({}, draft.objection, true));
  }
  std::ranges::move(draft.omissions.skipped, std::back_inserter(inventory_.skipped));
  inventory_.unopened_columns += draft.omissions.unopened_columns;
  if (draft.columns.empty() && draft.table.nested.empty()) return;

  engine::Table& table = inventory_.schema.tables.emplace_back();
  table.first_column = static_cast<engine::ColumnId>(inventory_.columns.size());
  table.column_count = static_cast<std::uint32_t>(draft.columns.size());
  // The order of the indexes' OIDs does not survive a dump.
  std::ranges::sort(keys);
  for (const Attnums& key : keys) add_key(key, draft.columns, table);
  for (ColumnEntry& column : draft.columns) {
    inventory_.schema.columns.push_back(
        {static_cast<engine::TableId>(inventory_.tables.size()), column.encoding.value_class});
    inventory_.columns.push_back(std::move(column));
  }
  inventory_.tables.push_back(std::move(draft.table));
}

std::optional<std::string> Stocktaking::exclusion_of(const std::string& name) {
  std::optional<std::string> reason;
  for (const std::string& pattern : request_.exclude) {
    if (!types_.is_like(name, pattern)) continue;
    std::erase(inventory_.unused_patterns, pattern);
    reason = subst(R"(excluded by pattern "%s")", pattern);
  }
  return reason;
}

}  // namespace spind::app
