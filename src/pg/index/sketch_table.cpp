#include "pg/index/sketch_table.h"

#include <chrono>
#include <optional>
#include "core/app/scan/sharing.h"

#include "core/engine/buffer.h"
#include "core/search/index.h"
#include "pg/catalog/lock_watch.h"
#include "pg/index/index_tables.h"
#include "pg/read/cursor.h"
#include "pg/read/encoder.h"
#include "pg/read/read_tables.h"
#include "pg/session.h"
#include "pg/settings.h"
#include "pg/spi.h"

extern "C" {
#include "catalog/pg_type.h"
#include "executor/instrument.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
}

namespace spind::pg {
namespace {

static_assert(search::kBooleanClass == BOOLOID);

using Clock = std::chrono::steady_clock;

constexpr std::size_t kValuesPerFetch = 16384;
// A sampler has up to eight slots for each hash that it keeps, and a reservoir one number.
constexpr std::size_t kBytesPerHash = 40;

// Takes rows straight from the executor.  No C++ frame below it has anything to unwind.
struct RowReceiver {
  DestReceiver callbacks;
  Encoder* encoders;
  const Encoding* encodings;
  MemoryContext row_context;
  // Column c of row r is at [c * stride + r].
  engine::Token* tokens;
  double* numbers;
  std::size_t stride;
  std::size_t rows;
};

double number_from(Datum value, Method method) {
  if (method == Method::kFloat4) return DatumGetFloat4(value);
  return DatumGetFloat8(
      method == Method::kFloat8 ? value : DirectFunctionCall1(numeric_float8_no_overflow, value));
}

bool receive_row(TupleTableSlot* slot, DestReceiver* self) {
  if (LockWatch::must_stop()) return false;
  auto* receiver = reinterpret_cast<RowReceiver*>(self);
  MemoryContext outer = MemoryContextSwitchTo(receiver->row_context);
  Encoder::encode_row(receiver->encoders, slot, receiver->tokens + receiver->rows,
                      receiver->stride);
  for (int column = 0; column < slot->tts_tupleDescriptor->natts; ++column) {
    const Encoding& encoding = receiver->encodings[column];
    const std::size_t cell = column * receiver->stride + receiver->rows;
    if (encoding.value_class == engine::kNumberClass &&
        search::hides_number(receiver->tokens[cell])) {
      bool is_null = false;
      receiver->numbers[cell] =
          number_from(slot_getattr(slot, column + 1, &is_null), encoding.method);
    }
  }
  ++receiver->rows;
  MemoryContextSwitchTo(outer);
  if (!receiver->row_context->isReset) MemoryContextReset(receiver->row_context);
  return true;
}

// Keeps to spind.read_rate.
class Throttle {
 public:
  void wait() const {
    if (rate_ == 0) return;
    nap_until(start_ +
              std::chrono::milliseconds((blocks_touched() - blocks_) * BLCKSZ * 1000 / rate_));
  }

 private:
  static std::uint64_t blocks_touched() {
    return pgBufferUsage.shared_blks_hit + pgBufferUsage.shared_blks_read;
  }

  std::uint64_t rate_ = settings().read_bytes_per_second();
  std::uint64_t blocks_ = blocks_touched();
  Clock::time_point start_ = Clock::now();
};

class TableSketcher {
 public:
  // Needs an SPI connection that ends with it, and a lock that keeps the columns' types.
  explicit TableSketcher(std::span<const ColumnEntry> columns)
      : stride_(std::max<std::size_t>(1, kValuesPerFetch / columns.size())) {
    const engine::Tuning tuning = tuning_from_settings();
    const std::size_t capacity =
        std::clamp(tuning.memory * tuning.processes / kBytesPerHash / columns.size(),
                   search::kPostedHashes, search::kMostHashes);
    encoders_.reserve(columns.size());
    for (const ColumnEntry& column : columns) {
      const Encoding& encoding = encodings_.emplace_back(with_lasting_class(column.encoding));
      sketchers_.emplace_back(encoding.value_class, capacity);
      guarded([&] { encoders_.emplace_back(encoding, maker_); });
    }
    tokens_.resize(stride_ * columns.size());
    numbers_.resize(tokens_.size());
    row_context_ = guarded([] {
      return AllocSetContextCreateInternal(CurrentMemoryContext, "spind sketch",
                                           ALLOCSET_DEFAULT_SIZES);
    });
  }

  // Returns whether more rows may follow.
  bool read_some(const FetchRows& fetch) {
    const auto nothing = [](DestReceiver*) {};
    RowReceiver receiver{
        {receive_row, [](DestReceiver*, int, TupleDesc) {}, nothing, nothing, DestTuplestore},
        encoders_.data(),
        encodings_.data(),
        row_context_,
        tokens_.data(),
        numbers_.data(),
        stride_,
        0};
    rows_ += fetch(stride_, &receiver.callbacks);
    for (std::size_t i = 0; i < sketchers_.size(); ++i) {
      sketchers_[i].add({&tokens_[i * stride_], receiver.rows}, &numbers_[i * stride_]);
    }
    return receiver.rows == stride_;
  }

  [[nodiscard]] TableSketch finish() const {
    TableSketch sketch{rows_, {}};
    for (const search::Sketcher& sketcher : sketchers_) {
      check_for_interrupts();
      sketch.columns.push_back(sketcher.finish());
    }
    return sketch;
  }

 private:
  engine::TokenMaker maker_{search::kTokenSeed};
  std::size_t stride_;
  std::vector<Encoding> encodings_;
  std::vector<Encoder> encoders_;
  std::vector<search::Sketcher> sketchers_;
  engine::Buffer<engine::Token> tokens_;
  engine::Buffer<double> numbers_;
  MemoryContext row_context_;
  std::uint64_t rows_ = 0;
};

TableSketch sketch_parts(std::vector<ScanTarget> parts, std::span<const ColumnEntry> columns,
                         Patience& patience, BufferAccessStrategy ring) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &ColumnEntry::name);
  std::optional<TableSketcher> sketcher;
  const Throttle throttle;
  for (ScanTarget& part : parts) {
    const std::function read = [&](const FetchRows& fetch) {
      if (!sketcher) sketcher.emplace(columns);
      while (sketcher->read_some(fetch)) {
        // A query can be cancelled in its sleep.  Any other scan sleeps when it has no lock.
        if (part.access == Access::kQuery) throttle.wait();
      }
    };
    while (const Obstacle obstacle = scan(part, names, ring, read)) {
      if (obstacle.kind != Obstacle::Kind::kLocked || !patience.wait_for(obstacle.relid)) {
        return {0, {}, obstacle};
      }
    }
    throttle.wait();
  }
  if (!sketcher) sketcher.emplace(columns);
  return sketcher->finish();
}

}  // namespace

Encoding with_lasting_class(Encoding encoding) {
  if (encoding.value_class < engine::kFirstOtherClass) return encoding;
  encoding.value_class = OidIsValid(encoding.collation) ? encoding.collation
                         : encoding.type == DATEOID     ? TIMESTAMPOID
                                                        : encoding.type;
  return encoding;
}

TableSketch sketch_table(Inventory& inventory, engine::TableId id, BufferAccessStrategy ring) {
  const TableEntry& table = inventory.tables[id];
  const std::span<const ColumnEntry> columns = inventory.columns_of(id);
  TableSketch sketch;
  const auto read = [&](const std::vector<ScanTarget>& parts) {
    with_spi([&] { sketch = sketch_parts(parts, columns, inventory.patience, ring); });
    return sketch.obstacle;
  };
  if (table.leaves) {
    with_sequential_scans([&] {
      read(parts_of(table, app::throttled(MaxBlockNumber, settings().blocks_per_second(BLCKSZ))));
    });
  } else if (const Obstacle obstacle = as_restricted_reader(table.id, inventory.patience, [&] {
               with_callers_search_path([&] { read({{table.id, Access::kQuery}}); });
               return sketch.obstacle;
             })) {
    return {0, {}, obstacle};
  }
  return sketch;
}

}  // namespace spind::pg
