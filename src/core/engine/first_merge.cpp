#include "core/engine/first_merge.h"

#include <map>

#include "core/engine/shards.h"
#include "core/engine/sort/merge.h"

namespace spind::engine {
namespace {

void take_digests(Leader& leader, Data& data) {
  if (!leader.tuning.has_cache || leader.shards->exist()) return;
  for (TableId id = 0; id < data.schema.tables.size(); ++id) {
    for (std::size_t column = 0; column < data.schema.tables[id].column_count; ++column) {
      data.digests.push_back(digest_of_column(leader.process, data.chunks[id], column));
    }
  }
}

std::vector<FileId> files_of(const MergedAttribute& merged) {
  std::vector<FileId> files;
  files.reserve(merged.sorted_runs.size());
  for (const SortedRun& each : merged.sorted_runs) files.push_back(each.first_block.file);
  return files;
}

}  // namespace

std::vector<MergedAttribute> merge_columns(Leader& leader, Data& data,
                                           const std::vector<Token>& placeholders,
                                           std::vector<std::vector<SortedRun>> lone_columns) {
  leader.enter(Phase::kMerge);
  take_digests(leader, data);
  std::vector<Backlog> backlogs = column_backlogs(data.schema, data.chunks);
  for (std::vector<SortedRun>& sorted_runs : lone_columns)
    backlogs.emplace_back(std::move(sorted_runs));

  std::vector<Memo::Key> keys(backlogs.size());
  std::map<ColumnId, MergedAttribute> recalled;
  for (ColumnId id = 0; id < data.digests.size(); ++id) {
    // One chunk needs no merge, and its sorted run stays in the chunk's file.
    if (backlogs[id].size() > 1)
      keys[id] = data.key_for(Memo::Topic::kMergedColumn, {id}, placeholders);
    if (MergedAttribute known; leader.memo.recall(keys[id], known)) {
      recalled[id] = std::move(known);
      backlogs[id] = Backlog(std::vector<SortedRun>());
    }
  }
  std::vector<MergedAttribute> merged =
      merge_attributes(leader, std::move(backlogs), placeholders, !data.digests.empty());
  for (ColumnId id = 0; id < data.digests.size(); ++id) {
    if (recalled.contains(id)) {
      merged[id] = std::move(recalled[id]);
    } else {
      leader.memo.note(keys[id], merged[id], files_of(merged[id]));
    }
  }

  leader.shards->merge_columns(merged, placeholders);
  for (const MergedAttribute& column : merged) {
    data.profiles.push_back(column.profile);
    data.cells += column.profile.rows + column.profile.null_rows;
  }
  return merged;
}

}  // namespace spind::engine
