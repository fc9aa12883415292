#include "client/read/row_sink.h"

namespace spind::client {

RowSink::RowSink(engine::Storage& storage, const engine::Tuning& tuning,
                 const engine::Options& options, const Inventory& inventory,
                 std::string_view oversized)
    : inventory_(inventory),
      oversized_(oversized),
      keeps_spellings_(options.for_suggestions),
      spool_(storage),
      maker_(tuning.seed),
      chunker_(spool_, tuning, options.needs_rows()),
      shredder_(spool_, tuning) {}

void RowSink::begin(engine::TableId table) {
  const std::span<const app::ColumnEntry> columns = inventory_.columns_of(table);
  spellers_.assign(keeps_spellings_ ? columns.size() : 0, {});
  decoders_.clear();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    decoders_.emplace_back(columns[i].encoding, maker_, keeps_spellings_ ? &spellers_[i] : nullptr);
  }
  readers_.clear();
  for (const app::NestedColumn& column : inventory_.tables[table].nested) {
    readers_.emplace_back(column.encoding, maker_, shredder_);
  }
  chunker_.begin_table(decoders_.size());
  shredder_.begin_table(readers_.size());
}

// The first message starts with a header, and the last has -1 for its number of fields.
bool RowSink::take(std::string_view message) {
  constexpr std::size_t kTokensAhead = 8;
  Wire row(message);
  if (message.starts_with("PGCOPY")) {
    row.bytes(15);  // the signature and the flags
    row.field();
  }
  if (row.number<std::int16_t>() < 0) return false;

  engine::Token* token = chunker_.next_row();
  for (std::size_t i = 0; i < decoders_.size(); ++i, token += chunker_.stride()) {
    __builtin_prefetch(token + kTokensAhead, 1);
    const std::optional<std::string_view> field = row.field();
    if (field == oversized_ && !contains(harvest_.oversized, i)) harvest_.oversized.push_back(i);
    *token = field ? decoders_[i].token_of(*field) : engine::kNullToken;
  }
  for (std::size_t i = 0; i < readers_.size(); ++i) {
    const std::optional<std::string_view> field = row.field();
    if (!field) continue;
    shredder_.start(i);
    if (field == oversized_) {
      shredder_.give_up_column();
    } else {
      readers_[i].read(*field);
    }
  }
  chunker_.commit_row();
  if (chunker_.room() == 0) chunker_.flush();
  return true;
}

app::Harvest RowSink::end() {
  engine::Chunks& chunks = harvest_.chunks = chunker_.end_table();
  if (!chunks.empty()) chunks.front().spellings = save_spellings(spool_, spellers_);
  harvest_.shreds = shredder_.end_table();
  return std::exchange(harvest_, {});
}

}  // namespace spind::client
