#include "pg/read/read_job.h"

#include <chrono>
#include <span>
#include <utility>

#include "core/engine/headroom.h"
#include "pg/cache/proof.h"
#include "pg/catalog/lock_watch.h"
#include "pg/read/nested_reader.h"
#include "pg/session.h"

extern "C" {
#include "executor/tuptable.h"
#include "utils/memutils.h"
}

namespace spind::pg {
namespace {

using Clock = std::chrono::steady_clock;

// Takes rows straight from the executor.  No C++ frame below it has anything to unwind.
struct RowReceiver {
  DestReceiver callbacks;
  engine::Chunker* chunker;
  Encoder* encoders;
  MemoryContext row_context;
  // For receive_nested_row().
  nested::Shredder* shredder;
  std::span<NestedReader> readers;
  ResourceOwner file_owner;
};

bool receive_row(TupleTableSlot* slot, DestReceiver* self) {
  if (LockWatch::must_stop()) return false;
  const auto* receiver = reinterpret_cast<RowReceiver*>(self);
  MemoryContext outer = MemoryContextSwitchTo(receiver->row_context);
  Encoder::encode_row(receiver->encoders, slot, receiver->chunker->next_row(),
                      receiver->chunker->stride());
  receiver->chunker->commit_row();
  MemoryContextSwitchTo(outer);
  if (!receiver->row_context->isReset) MemoryContextReset(receiver->row_context);
  return true;
}

// One row can hold any number of values, so the shredder writes its files from within the executor.
// They must outlast the portal.
bool receive_nested_row(TupleTableSlot* slot, DestReceiver* self) {
  if (LockWatch::must_stop()) return false;
  const auto* receiver = reinterpret_cast<RowReceiver*>(self);
  slot_getallattrs(slot);
  MemoryContext outer = MemoryContextSwitchTo(receiver->row_context);
  const std::size_t plain = slot->tts_tupleDescriptor->natts - receiver->readers.size();
  for (std::size_t i = 0; i < plain; ++i) {
    receiver->chunker->next_row()[i * receiver->chunker->stride()] =
        slot->tts_isnull[i] ? engine::kNullToken
                            : receiver->encoders[i].encode_value(slot->tts_values[i]);
  }
  receiver->chunker->commit_row();

  ResourceOwner portal_owner = std::exchange(CurrentResourceOwner, receiver->file_owner);
  entry_point([&] {
    for (std::size_t i = 0; i < receiver->readers.size(); ++i) {
      if (slot->tts_isnull[plain + i]) continue;
      receiver->shredder->start(i);
      receiver->readers[i].read(slot->tts_values[plain + i]);
    }
  });
  CurrentResourceOwner = portal_owner;
  MemoryContextSwitchTo(outer);
  MemoryContextReset(receiver->row_context);
  return true;
}

MemoryContext new_context() {
  return guarded([] {
    return AllocSetContextCreateInternal(CurrentMemoryContext, "spind read",
                                         ALLOCSET_DEFAULT_SIZES);
  });
}

// A new file has other rows, and a column of the same name but another number other values.
Signatures signatures_of(const Signatures& meanings, const RelationFacts& relation,
                         const std::vector<AttributeFacts>& columns) {
  Signatures signatures;
  for (std::size_t i = 0; i < meanings.size(); ++i) {
    signatures.push_back(engine::digest_of(meanings[i], relation.file, columns[i].attnum));
  }
  return signatures;
}

}  // namespace

std::uint64_t blocks_in(std::span<const ScanTarget> targets) {
  std::uint64_t blocks = 0;
  for (const ScanTarget& target : targets) blocks += target.blocks.end - target.blocks.first;
  return blocks;
}

ReadJob::ReadJob(engine::Workspace& workspace, const Shared& shared)
    : shared_(shared),
      has_cache_(workspace.tuning.has_cache),
      own_spool_(workspace.process),
      spool_(shared.leaves_cache ? own_spool_ : workspace.spool),
      maker_(workspace.tuning.seed),
      value_memory_(engine::value_memory(workspace.tuning.memory)),
      chunker_(spool_, workspace.tuning, shared.keep_rows),
      shredder_(workspace.spool, workspace.tuning),
      ring_(guarded([] { return GetAccessStrategy(BAS_BULKREAD); })),
      task_context_(new_context()) {}

ReadJob::Reply ReadJob::run(const Task& task) {
  const Clock::time_point start = Clock::now();
  chunker_.begin_table(task.encodings.size());
  shredder_.begin_table(task.nested.size());
  Reply reply;
  blocks_read_ = 0;
  read(task, reply);
  reply.harvest.shreds = shredder_.end_table();
  guarded([&] { MemoryContextReset(task_context_); });
  if (shared_.bytes_per_second > 0) {
    nap_until(start +
              std::chrono::milliseconds(blocks_read_ * BLCKSZ * 1000 / shared_.bytes_per_second));
  }
  return reply;
}

void ReadJob::read(const Task& task, Reply& reply) {
  std::vector<Encoder> encoders;
  encoders.reserve(task.encodings.size());
  std::vector<NestedReader> readers;
  readers.reserve(task.nested.size());
  const auto nothing = [](DestReceiver*) {};
  RowReceiver receiver{{task.nested.empty() ? receive_row : receive_nested_row,
                        [](DestReceiver*, int, TupleDesc) {}, nothing, nothing, DestTuplestore},
                       &chunker_,
                       nullptr,
                       nullptr,
                       &shredder_,
                       {},
                       CurrentResourceOwner};
  // Only a lock on the table keeps its types from being dropped.
  const auto prepare = [&] {
    MemoryContext outer = MemoryContextSwitchTo(task_context_);
    guarded([&] {
      for (const Encoding& encoding : task.encodings)
        encoders.emplace_back(encoding, maker_, value_memory_);
      for (const app::NestedEncoding& nested : task.nested)
        readers.emplace_back(nested, maker_, shredder_);
    });
    start_spelling(encoders);
    receiver.encoders = encoders.data();
    receiver.readers = readers;
    receiver.row_context = new_context();
    MemoryContextSwitchTo(outer);
  };
  const std::function read_rows = [&](const FetchRows& fetch) {
    if (receiver.row_context == nullptr) prepare();
    for (std::size_t room = chunker_.room(); fetch(room, &receiver.callbacks) == room;
         room = chunker_.room()) {
      owned_by(receiver.file_owner, [&] { chunker_.flush(); });
    }
  };

  Obstacle& obstacle = reply.harvest.obstacle;
  for (std::size_t i = 0; i < task.targets.size(); ++i) {
    const ScanTarget& given = task.targets[i];
    ScanTarget target = given;
    Signatures at_rest;
    const std::size_t spared = reply.spared.size();
    const auto inspect = [&](const RelationFacts& relation, const auto& columns) {
      if (!target.is_cacheable || task.meanings.empty() || target.rows_sent > 0) return true;
      Signatures signatures = signatures_of(task.meanings, relation, columns);
      if (!is_needed(task, i, signatures, reply)) return false;
      if (shared_.leaves_cache && is_all_visible(target.relid, target.blocks))
        at_rest = std::move(signatures);
      return true;
    };
    if (!obstacle) obstacle = scan(target, task.columns, ring_, read_rows, inspect);
    if (obstacle) {
      reply.unread.push_back(target);
    } else if (reply.spared.size() == spared) {
      blocks_read_ += blocks_in({&target, 1});
    }
    if (!has_cache_ && i + 1 < task.targets.size()) continue;

    engine::Chunks chunks = end_chunks(reply.harvest, given);
    start_spelling(encoders);
    const engine::FileId file = own_spool_.finish_file().file;
    if (!at_rest.empty() && !obstacle && reply.spared.size() == spared &&
        std::ranges::none_of(encoders, &Encoder::met_large_value)) {
      reply.pieces.push_back({{InvalidOid, target.relid, target.blocks.first, target.blocks.end},
                              std::move(at_rest),
                              std::move(chunks),
                              file});
    }
  }
  for (std::size_t i = 0; i < encoders.size(); ++i) {
    if (encoders[i].met_oversized_value()) reply.harvest.oversized.push_back(i);
  }
}

void ReadJob::start_spelling(std::span<Encoder> encoders) {
  spellers_.assign(shared_.keep_spellings ? encoders.size() : 0, {});
  for (std::size_t i = 0; i < spellers_.size(); ++i) encoders[i].spell_with(&spellers_[i]);
}

// A run that leaves a cache takes no piece with more columns, lest their data stay in it.
bool ReadJob::is_needed(const Task& task, std::size_t target, const Signatures& columns,
                        Reply& reply) {
  const Signatures& cached = task.cached[target];
  if (shared_.leaves_cache && cached != columns) return true;
  Spared spared{target, {}};
  for (const engine::Token column : columns) {
    spared.positions.push_back(std::ranges::find(cached, column) - cached.begin());
    if (spared.positions.back() == cached.size()) return true;
  }
  const ScanTarget& part = task.targets[target];
  if (!is_unchanged_since(shared_.mark, part.relid, part.blocks, ring_, blocks_read_)) return true;
  reply.spared.push_back(std::move(spared));
  return false;
}

engine::Chunks ReadJob::end_chunks(app::Harvest& harvest, const ScanTarget& last) {
  engine::Chunks chunks = chunker_.end_table();
  if (!chunks.empty()) chunks.front().spellings = save_spellings(spool_, spellers_);
  std::uint64_t row = last.rows_sent;
  for (engine::Chunk& chunk : chunks) {
    if (has_cache_) chunk.place = engine::digest_of(last.relid, last.blocks.first, row).low;
    row += chunk.rows;
    harvest.chunks.push_back(chunk);
  }
  return chunks;
}

}  // namespace spind::pg
