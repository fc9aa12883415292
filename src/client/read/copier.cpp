#include "client/read/copier.h"

#include <thread>

namespace spind::client {
namespace {

using Kind = app::Obstacle::Kind;

constexpr double kBytesBetweenPauses = 65536;
constexpr const char* kEndTrip = "ROLLBACK TO trip; RELEASE trip";

bool is_check(const Result& result) { return PQfnumber(result.get(), "is_intact") == 0; }

}  // namespace

Copier::Copier(const CopyContext& context, Connection& connection, std::function<void()> on_tick)
    : context_(context),
      connection_(connection),
      on_tick_(std::move(on_tick)),
      sink_(context.leader.process, context.leader.tuning, context.options, context.inventory,
            context.statements.oversized()) {}

void Copier::carefully(const auto& action) {
  if (trip_.failure) return;
  try {
    action();
  } catch (const Garbled&) {
    current_.is_garbled = true;
  } catch (...) {
    trip_.failure = std::current_exception();
    connection_.cancel();
  }
}

std::vector<Outcome> Copier::read(std::span<const Piece> pieces) {
  const Statements& statements = context_.statements;
  std::string script = subst(
      "SAVEPOINT trip; %s; SAVEPOINT piece;\n",
      Statements::settings_for(*pieces[0].source, context_.database.connection.search_path()));
  for (const Piece& piece : pieces) {
    script +=
        subst("%s;%s;\nROLLBACK TO piece;\n", statements.copy(piece), statements.check(piece));
  }
  trip_ = {pieces};
  begin_piece();
  connection_.stream(script + kEndTrip,
                     {[&](std::string_view row) { carefully([&] { take_row(row); }); },
                      [&](const Result& result) { carefully([&] { take_result(result); }); }},
                     this);
  if (trip_.failure) std::rethrow_exception(trip_.failure);
  if (const std::optional<Failure> refusal = trip_.refusal) {
    connection_.execute(kEndTrip);
    if (!trip_.is_over) end_piece(obstacle_behind(*refusal));
  }
  return std::move(trip_.outcomes);
}

void Copier::begin_piece() {
  const Piece& piece = trip_.pieces[trip_.outcomes.size()];
  const auto block_bytes = static_cast<double>(context_.database.facts.block_bytes);
  current_ = {piece, piece.source->blocks_per_row * block_bytes};
  sink_.begin(piece.table);
}

void Copier::end_piece(Kind obstacle) {
  Outcome& outcome = trip_.outcomes.emplace_back(Outcome{current_.piece, sink_.end()});
  outcome.harvest.obstacle = {obstacle, current_.piece.source->id};
  trip_.is_over = trip_.refusal || trip_.outcomes.size() == trip_.pieces.size();
  if (!trip_.is_over) begin_piece();
}

void Copier::take_row(std::string_view message) {
  if (current_.is_garbled || !sink_.take(message)) return;
  ++current_.piece.rows_taken;
  current_.bytes += std::max(static_cast<double>(message.size()), current_.least_bytes_per_row);
  if (current_.bytes - current_.charged_bytes >= kBytesBetweenPauses) keep_pace();
}

void Copier::take_result(const Result& result) {
  if (result.has_failed()) {
    trip_.refusal = result.failure();
  } else if (is_check(result)) {
    // Blocks with no live row count too.
    const std::uint64_t bytes = current_.piece.blocks * context_.database.facts.block_bytes;
    current_.bytes = std::max(current_.bytes, static_cast<double>(bytes));
    keep_pace();
    end_piece(result.value() == "t" && !current_.is_garbled ? Kind::kNone : Kind::kChanged);
  }
}

// A statement that names a table which has changed can fail in any way.
Kind Copier::obstacle_behind(const Failure& failure) {
  if (met_lock(failure, trip_.is_giving_way)) {
    return current_.is_garbled ? Kind::kChanged : Kind::kLocked;
  }
  const Source& source = *current_.piece.source;
  if (failure.sqlstate == sqlstate::kInsufficientPrivilege && !source.is_computed)
    return Kind::kDenied;
  bool is_intact = true;
  if (failure.sqlstate != kCancelled) {
    const auto take = [&](const Result& result) {
      if (is_check(result)) is_intact = result.value() == "t";
      if (result.has_failed() && result.failure().sqlstate.starts_with("42")) is_intact = false;
    };
    connection_.stream("SAVEPOINT trip;" + context_.statements.check(current_.piece), {{}, take},
                       nullptr);
    connection_.execute(kEndTrip);
  }
  if (!is_intact) return Kind::kChanged;
  throw explained({subst("could not read %s: %s", source.name, failure.message), failure.hint,
                   failure.detail, failure.sqlstate});
}

// Once it gives way, it takes what the server has sent at once, or that would keep its lock.
void Copier::keep_pace() {
  const Clock::time_point until = context_.throttle.charge(
      current_.bytes - std::exchange(current_.charged_bytes, current_.bytes));
  for (tick(); Clock::now() < until && !trip_.is_giving_way && !trip_.failure; tick()) {
    std::this_thread::sleep_until(std::min(until, Clock::now() + std::chrono::milliseconds(50)));
  }
}

void Copier::tick() {
  if (trip_.failure) return connection_.cancel();
  carefully([&] {
    context_.leader.process.check_interrupts();
    on_tick_();
    trip_.is_giving_way |= context_.database.lock_watch.make_way(connection_);
  });
}

}  // namespace spind::client
