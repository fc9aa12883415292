#include "pg/run/workers.h"

#include "pg/read/read_job.h"
#include "pg/spi.h"

extern "C" {
#include "access/parallel.h"
#include "access/xact.h"
#include "pgstat.h"
#include "port/atomics.h"

PGDLLEXPORT void spind_worker_main(dsm_segment* segment, shm_toc* toc);
}

namespace spind::pg {
namespace {

constexpr uint64 kBoardKey = 1;
constexpr uint64 kSlotsKey = 2;

// What the processes of a job share, beside its slots.
struct Board {
  engine::JobHeader job;
  dsm_handle files = 0;
  std::uint64_t tasks = 0;
  pg_atomic_uint64 next_task{};
};

class BoardQueue : public engine::TaskQueue {
 public:
  BoardQueue(Board& board, engine::Extent* slots, const Progress* progress)
      : board_(board), slots_(slots), progress_(progress) {}

  engine::Extent* claim() override {
    check_for_interrupts();
    const std::uint64_t task = pg_atomic_fetch_add_u64(&board_.next_task, 1);
    if (task >= board_.tasks) return nullptr;
    if (progress_ != nullptr) progress_->count(task, board_.tasks);
    ++claimed_;
    return &slots_[task];
  }
  [[nodiscard]] std::uint64_t claimed() const { return claimed_; }

 private:
  Board& board_;
  engine::Extent* slots_;
  const Progress* progress_;
  std::uint64_t claimed_ = 0;
};

void init_board(Board& board, const engine::JobHeader& job, const TempFiles& files,
                std::size_t tasks) {
  board.job = job;
  board.files = files.handle();
  board.tasks = tasks;
  pg_atomic_init_u64(&board.next_task, 0);
}

// Returns the number of tasks done.  Only the leader reports progress.
std::uint64_t take_part(TempFiles& files, Board& board, engine::Extent* slots,
                        const Progress* progress) {
  BoardQueue queue(board, slots, progress);
  if (board.job.kind == engine::JobKind::kRead) {
    with_spi([&] { engine::work_as<ReadJob>(files, board.job, queue); });
  } else {
    engine::work(files, board.job, queue);
  }
  return queue.claimed();
}

}  // namespace

void Workers::enter_phase(engine::Phase phase, unsigned arity) {
  clock_.enter(phase);
  if (progress_ != nullptr) progress_->enter(phase, arity);
}

void Workers::run(const engine::JobHeader& job, std::span<engine::Extent> slots,
                  unsigned processes) {
  const auto start = app::PhaseClock::Clock::now();
  if (processes > 1) {
    run_in_parallel(job, slots, static_cast<int>(processes) - 1);
  } else {
    Board board;
    init_board(board, job, files_, slots.size());
    take_part(files_, board, slots.data(), progress_);
  }
  if (progress_ != nullptr) progress_->count(slots.size(), slots.size());
  clock_.add_divisible(app::PhaseClock::Clock::now() - start);
}

void Workers::run_in_parallel(const engine::JobHeader& job, std::span<engine::Extent> slots,
                              int workers) {
  Board* board = nullptr;
  engine::Extent* shared_slots = nullptr;
  ParallelContext* context = guarded([&] {
    EnterParallelMode();
    ParallelContext* created = CreateParallelContext("$libdir/spind", "spind_worker_main", workers);
    shm_toc_estimate_chunk(&created->estimator, sizeof(Board));
    shm_toc_estimate_chunk(&created->estimator, slots.size_bytes());
    shm_toc_estimate_keys(&created->estimator, 2);
    InitializeParallelDSM(created);

    board = new (shm_toc_allocate(created->toc, sizeof(Board))) Board;
    init_board(*board, job, files_, slots.size());
    shm_toc_insert(created->toc, kBoardKey, board);
    shared_slots = static_cast<engine::Extent*>(shm_toc_allocate(created->toc, slots.size_bytes()));
    std::copy(slots.begin(), slots.end(), shared_slots);
    shm_toc_insert(created->toc, kSlotsKey, shared_slots);
    LaunchParallelWorkers(created);
    return created;
  });
  most_launched_ = std::max(most_launched_, context->nworkers_launched);

  tasks_by_workers_ += slots.size() - take_part(files_, *board, shared_slots, progress_);

  guarded([&] {
    WaitForParallelWorkersToFinish(context);
    std::copy_n(shared_slots, slots.size(), slots.begin());
    DestroyParallelContext(context);
    ExitParallelMode();
  });
}

}  // namespace spind::pg

void spind_worker_main(dsm_segment* /*segment*/, shm_toc* toc) {
  using namespace spind::pg;  // NOLINT(google-build-using-namespace)
  auto* board = static_cast<Board*>(shm_toc_lookup(toc, kBoardKey, false));
  auto* slots = static_cast<spind::engine::Extent*>(shm_toc_lookup(toc, kSlotsKey, false));
  pgstat_report_activity(STATE_RUNNING, "spind worker");
  entry_point([&] {
    TempFiles files(board->files);
    take_part(files, *board, slots, nullptr);
    files.close();
  });
}
