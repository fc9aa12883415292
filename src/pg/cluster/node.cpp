// The functions that a coordinator calls on its nodes, and the nodes on each other.  Any role can
// call them with anything, and reaches only what it could read itself.
#include "core/engine/cluster/node.h"

#include "pg/catalog/citus.h"
#include "pg/cluster/read_shards.h"
#include "pg/datums.h"
#include "pg/run/workers.h"
#include "pg/session.h"
#include "pg/settings.h"

extern "C" {
#include "tcop/utility.h"
#include "utils/timeout.h"

PG_FUNCTION_INFO_V1(spind_node_hold);
PG_FUNCTION_INFO_V1(spind_node_step);
PG_FUNCTION_INFO_V1(spind_node_fetch);
PG_FUNCTION_INFO_V1(spind_node_release);
}

namespace spind::pg {
namespace {

// The first step is sent while the holder is still connecting.
constexpr long kHolderWaitMilliseconds = 15'000;

class NodeMail : public engine::Mail {
 public:
  NodeMail(const StepCall& call, Scratch& scratch, TempFiles& files)
      : call_(call), scratch_(scratch), files_(files) {}

  void post(const engine::Extent& outbox) override { scratch_.post(call_.step, outbox); }

  engine::Delivery collect(engine::Site sender, const engine::Pickup& pickup) override {
    const std::uint64_t step = call_.step - 1;
    return sender == call_.self ? engine::deliver(files_, scratch_.outbox_of(step), pickup)
                                : call_.sites.fetch(sender, step, pickup, received_);
  }

  [[nodiscard]] std::uint64_t received() const { return received_; }

 private:
  const StepCall& call_;
  Scratch& scratch_;
  TempFiles& files_;
  std::uint64_t received_ = 0;
};

StepCall parse_call(Datum message) {
  const engine::Bytes bytes = from_base64(string_from(message));
  std::span<const std::byte> rest(bytes);
  std::uint64_t protocol = 0;
  engine::unpack(rest, protocol);
  if (protocol != kProtocol) {
    SPIND_ERROR(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("its build of spind or its PostgreSQL version is not the coordinator's"));
  }
  return engine::unpacked<StepCall>(rest);
}

// With no more rights than SET has.
void adopt(const std::vector<SettingValue>& settings) {
  for (const SettingValue& setting : settings) {
    engine::expect(setting.name.starts_with("spind."));
    guarded([&] {
      set_config_option(setting.name.c_str(), setting.value.c_str(), PGC_USERSET, PGC_S_SESSION,
                        GUC_ACTION_SAVE, true, 0, false);
    });
  }
}

engine::Bytes read_step(engine::Leader& leader, const StepCall& call, engine::NodeState& state) {
  const auto step = engine::unpacked<ReadStep>(call.request);
  state.self = call.self;
  state.chunks = read_shards(leader, step);
  std::uint64_t rows = 0;
  for (engine::TableId id = 0; id < step.tables.size(); ++id) {
    state.column_counts.push_back(static_cast<std::uint32_t>(step.tables[id].columns.size()));
    for (const engine::Chunk& chunk : state.chunks[id]) rows += chunk.rows;
  }
  return engine::packed(rows);
}

StepAnswer take_step(Ticket ticket, const StepCall& call) {
  Scratch scratch(ticket, call.step == 0 ? kHolderWaitMilliseconds : 0);
  TempFiles files(scratch.files());
  const engine::Extent saved = scratch.begin_step(call.step);
  app::PhaseClock clock;
  Progress progress;
  Workers workers(files, clock, &progress);
  engine::Leader leader{files, workers, tuning_from_settings(), 1, {}};
  leader.tuning.seed = call.seed;
  NodeMail mail(call, scratch, files);

  engine::NodeState state;
  StepAnswer answer;
  if (call.step == 0) {
    answer.reply = read_step(leader, call, state);
  } else {
    state = engine::load<engine::NodeState>(files, saved);
    files.remove(saved.file, saved.file + 1);
    answer.reply = engine::answer_step(leader, mail, state, call.request);
  }
  engine::Spool spool(files);
  const engine::Extent next = engine::save(spool, state);
  spool.flush();
  answer.costs = {mail.received(), files.peak_bytes(),
                  static_cast<std::uint64_t>(workers.most_launched())};
  scratch.end_step(next);
  files.close();
  scratch.close();
  return answer;
}

// Every call begins with this, so a server that is no node never looks at a message.
Ticket ticket_of(FunctionCallInfo call) {
  if (!has_citus()) {
    SPIND_ERROR(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("this database is not part of a Citus cluster"));
  }
  return static_cast<Ticket>(DatumGetInt64(call->args[0].value));
}

}  // namespace
}  // namespace spind::pg

using namespace spind;      // NOLINT(google-build-using-namespace)
using namespace spind::pg;  // NOLINT(google-build-using-namespace)

Datum spind_node_hold(PG_FUNCTION_ARGS) {
  // The statement lasts as long as the run, whose timeout is the coordinator's to set.
  disable_timeout(STATEMENT_TIMEOUT, false);
  entry_point([&] {
    const Ticket ticket = ticket_of(fcinfo);
    TempFiles files;
    Scratch scratch(ticket, files);
    scratch.wait_for_release();
    scratch.close();
    files.close();
  });
  PG_RETURN_VOID();
}

Datum spind_node_step(PG_FUNCTION_ARGS) {
  PreventCommandIfParallelMode("spind_node_step()");
  Datum reply = 0;
  entry_point([&] {
    const Ticket ticket = ticket_of(fcinfo);
    const StepCall call = parse_call(PG_GETARG_DATUM(1));
    with_settings({kSafeSearchPath}, [&] {
      adopt(call.settings);
      reply = text_datum(to_base64(engine::packed(take_step(ticket, call))));
    });
  });
  return reply;
}

Datum spind_node_fetch(PG_FUNCTION_ARGS) {
  Datum reply = 0;
  entry_point([&] {
    Scratch scratch(ticket_of(fcinfo), 0);
    const auto fetch = engine::unpacked<Fetch>(from_base64(string_from(PG_GETARG_DATUM(1))));
    TempFiles files(scratch.files());
    reply = text_datum(to_base64(
        engine::packed(engine::deliver(files, scratch.outbox_of(fetch.step), fetch.pickup))));
    files.close();
    scratch.close();
  });
  return reply;
}

Datum spind_node_release(PG_FUNCTION_ARGS) {
  entry_point([&] {
    Scratch scratch(ticket_of(fcinfo), 0);
    scratch.release();
    scratch.close();
  });
  PG_RETURN_VOID();
}
