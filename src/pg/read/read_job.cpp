#include "pg/read/read_job.h"

#include <chrono>
#include <span>
#include <utility>

#include "core/engine/headroom.h"
#include "pg/catalog/lock_watch.h"
#include "pg/read/encoder.h"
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

}  // namespace

std::uint64_t blocks_in(std::span<const ScanTarget> targets) {
  std::uint64_t blocks = 0;
  for (const ScanTarget& target : targets) blocks += target.blocks.end - target.blocks.first;
  return blocks;
}

ReadJob::ReadJob(engine::Workspace& workspace, const Shared& shared)
    : shared_(shared),
      spool_(workspace.spool),
      maker_(workspace.tuning.seed),
      value_memory_(engine::value_memory(workspace.tuning.memory)),
      chunker_(workspace.spool, workspace.tuning, shared.keep_rows),
      shredder_(workspace.spool, workspace.tuning),
      ring_(guarded([] { return GetAccessStrategy(BAS_BULKREAD); })),
      task_context_(new_context()) {}

ReadJob::Reply ReadJob::run(const Task& task) {
  const Clock::time_point start = Clock::now();
  chunker_.begin_table(task.encodings.size());
  shredder_.begin_table(task.nested.size());
  Reply reply;
  read(task, reply);
  engine::Chunks& chunks = reply.harvest.chunks = chunker_.end_table();
  if (!chunks.empty()) chunks.front().spellings = save_spellings(spool_, spellers_);
  reply.harvest.shreds = shredder_.end_table();
  guarded([&] { MemoryContextReset(task_context_); });
  if (shared_.bytes_per_second > 0) {
    const std::uint64_t blocks = blocks_in(task.targets) - blocks_in(reply.unread);
    nap_until(start + std::chrono::milliseconds(blocks * BLCKSZ * 1000 / shared_.bytes_per_second));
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
    spellers_.assign(shared_.keep_spellings ? encoders.size() : 0, {});
    for (std::size_t i = 0; i < spellers_.size(); ++i) encoders[i].spell_with(&spellers_[i]);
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
  for (ScanTarget target : task.targets) {
    if (!obstacle) obstacle = scan(target, task.columns, ring_, read_rows);
    if (obstacle) reply.unread.push_back(target);
  }
  for (std::size_t i = 0; i < encoders.size(); ++i) {
    if (encoders[i].met_oversized_value()) reply.harvest.oversized.push_back(i);
  }
}

}  // namespace spind::pg
