// One call of an SQL function: its arguments, and the rows that it returns.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/app/calls.h"
#include "pg/host/server_host.h"
#include "pg/store/row_codec.h"

extern "C" {
#include "commands/trigger.h"
}

namespace spind::pg {

class Call {
 public:
  Call(FunctionCallInfo call, ServerHost& host) : host(host), call_(call) {}

  [[nodiscard]] FunctionCallInfo info() const { return call_; }
  [[nodiscard]] std::optional<Datum> argument(int position) const;
  [[nodiscard]] Datum required(int position, const char* name) const;
  [[nodiscard]] std::optional<std::string> text(int position) const;
  [[nodiscard]] std::optional<bool> flag(int position) const {
    const std::optional<Datum> given = argument(position);
    return given ? std::optional(DatumGetBool(*given)) : std::nullopt;
  }
  // 0 for null.
  [[nodiscard]] Oid table(int position) const {
    return DatumGetObjectId(argument(position).value_or(0));
  }
  // A table, followed by an array of names.
  [[nodiscard]] app::NamedSide side(int position) const;

  // Fails unless it is the call of a row trigger on one of these relations of the extension.
  [[nodiscard]] const TriggerData& trigger_on(std::span<const char* const> relations) const;

  // Fails in a read-only transaction, with the function's name.
  void require_writable() const;

  // The function's columns pick the fields by name.
  template <typename Record>
  void add_row(const Record& record) {
    MemoryContext outer = start_row();
    codec_->encode(record);
    finish_row(outer);
  }
  template <typename Record>
  void add_rows(const std::vector<Record>& records) {
    for (const Record& record : records) add_row(record);
  }

  void return_text(const std::string& text);

  ServerHost& host;
  Datum result = 0;

 private:
  MemoryContext start_row();
  void finish_row(MemoryContext outer);

  FunctionCallInfo call_;
  std::optional<RowCodec> codec_;
  MemoryContext row_memory_ = nullptr;
};

// A DBA can keep roles out of the extension's schema, but they must still be able to dump.
enum class Callers : std::uint8_t { kUsersOfSchema, kAll };

// The body of every function that calls the core.  All that it allocates is freed.
Datum serve(FunctionCallInfo call, Callers callers, void (*function)(Call&));

}  // namespace spind::pg

// Defines a function for the server, whose body has a Call named `call`.
#define SPIND_FUNCTION(name) SPIND_FUNCTION_FOR(kUsersOfSchema, name)
#define SPIND_FUNCTION_FOR(callers, name)                                      \
  static void name##_body(spind::pg::Call& call);                              \
  extern "C" {                                                                 \
  PG_FUNCTION_INFO_V1(name);                                                   \
  Datum name(PG_FUNCTION_ARGS) {                                               \
    return spind::pg::serve(fcinfo, spind::pg::Callers::callers, name##_body); \
  }                                                                            \
  }                                                                            \
  static void name##_body(spind::pg::Call& call)
