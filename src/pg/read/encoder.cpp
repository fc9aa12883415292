#include "pg/read/encoder.h"

#include <sys/socket.h>

#include <array>
#include <cmath>

#include "core/app/scan/tokens.h"
#include "pg/compat.h"
#include "pg/read/numeric.h"
#include "pg/read/row_values.h"
#include "pg/read/value_memory.h"

extern "C" {
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
#include "utils/formatting.h"
#include "utils/inet.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"
}

namespace spind::pg {
namespace {

using app::bytes_of;
using app::without_padding;
using engine::Token;
using engine::TokenMaker;

constexpr int kRememberedBits = 6;
constexpr std::size_t kTokensAhead = 8;

// `exact_below` bounds the whole numbers that print as themselves.
template <typename Float>
Token float_token(const TokenMaker& maker, Float value, Float exact_below,
                  int (*print)(Float, char*)) {
  if (std::fabs(value) < exact_below && value == std::trunc(value)) {
    return engine::whole_token(static_cast<std::int64_t>(value));
  }
  std::array<char, DOUBLE_SHORTEST_DECIMAL_LEN> digits{};
  const auto length = static_cast<std::size_t>(print(value, digits.data()));
  return maker.printed_number({digits.data(), length});
}

Token inet_token(const TokenMaker& maker, engine::ClassId value_class, const inet* address) {
  return maker.bytes(value_class, {VARDATA_ANY(address), offsetof(inet_struct, ipaddr) +
                                                             std::size_t(ip_addrsize(address))});
}

Token collated_token(const TokenMaker& maker, const Encoding& encoding, std::string_view value) {
  const Datum text =
      PointerGetDatum(cstring_to_text_with_len(value.data(), static_cast<int>(value.size())));
  const Token seeds = app::collation_seeds(maker, encoding.value_class);
  const auto hash = [&](std::uint64_t seed) {
    return DatumGetUInt64(
        DirectFunctionCall2Coll(hashtextextended, encoding.collation, text, UInt64GetDatum(seed)));
  };
  return maker.bytes(encoding.value_class, bytes_of(Token{hash(seeds.low), hash(seeds.high)}));
}

Oid printing_function(const Encoding& encoding) {
  if (encoding.method == Method::kCast) return encoding.type == BOOLOID ? F_TEXT_BOOL : F_TEXT_INET;
  Oid function = InvalidOid;
  bool is_varlena = false;
  if (encoding.method == Method::kPrinted) getTypeOutputInfo(encoding.type, &function, &is_varlena);
  return function;
}

}  // namespace

Encoder::Encoder(const Encoding& encoding, const TokenMaker& maker, std::size_t value_memory)
    : encoding_(encoding),
      maker_(&maker),
      value_memory_(value_memory),
      is_bounded_(value_memory != SIZE_MAX && get_typlen(encoding.type) == -1) {
  const Oid function = printing_function(encoding);
  if (!OidIsValid(function)) return;
  fmgr_info(function, &function_);
  if (get_typbyval(encoding.type)) {
    remembered_ = static_cast<Remembered*>(palloc0(sizeof(Remembered) << kRememberedBits));
  }
}

// A value that is remembered would never reach it.
void Encoder::spell_with(app::Speller* speller) {
  speller_ = speller;
  if (remembered_ != nullptr) std::fill_n(remembered_, 1 << kRememberedBits, Remembered{});
}

[[gnu::always_inline]] inline Token Encoder::string(std::string_view value) const {
  if (encoding_.value_class == engine::kTextClass) return app::text_token(*maker_, value, speller_);
  if (OidIsValid(encoding_.collation)) return collated_token(*maker_, encoding_, value);
  return maker_->bytes(encoding_.value_class, value);
}

Token Encoder::printed(Datum value) {
  const auto print = [&] {
    return string(encoding_.method == Method::kCast ? contents_of(FunctionCall1(&function_, value))
                                                    : OutputFunctionCall(&function_, value));
  };
  if (remembered_ == nullptr) return print();
  Remembered& slot = remembered_[engine::scatter({value, 0}) >> (64 - kRememberedBits)];
  if (!slot.is_set || slot.value != value) slot = {value, print(), true};
  return slot.token;
}

template <typename Values>
[[gnu::always_inline]] inline Token Encoder::encode(Values& values, int column) {
  switch (encoding_.method) {
    case Method::kInt32:
      return engine::whole_token(values.four_bytes(column));
    case Method::kInt64:
      return engine::whole_token(values.eight_bytes(column));
    case Method::kNumeric:
      if (const auto stored = values.short_contents(column)) [[likely]]
        return numeric_token(*maker_, *stored);
      break;
    case Method::kDate:
      return TokenMaker::scalar(encoding_.value_class, values.four_bytes(column));
    case Method::kTimestamp:
      return app::timestamp_token(*maker_, encoding_.value_class, values.eight_bytes(column));
    case Method::kScalar:
      return TokenMaker::scalar(encoding_.value_class, values.eight_bytes(column));
    case Method::kBytes:
      if (const auto text = values.short_contents(column)) [[likely]]
        return string(*text);
      break;
    case Method::kBlankPadded:
      if (const auto text = values.short_contents(column)) [[likely]]
        return string(without_padding(*text));
      break;
    default:
      break;
  }
  return encode_datum(values.datum(column));
}

[[gnu::noinline]] Token Encoder::encode_datum(Datum value) {
  const engine::ClassId value_class = encoding_.value_class;
  switch (encoding_.method) {
    case Method::kBoolean:
      return TokenMaker::scalar(value_class, DatumGetBool(value) ? 1 : 0);
    case Method::kInt16:
      return engine::whole_token(DatumGetInt16(value));
    case Method::kOid:
      return engine::whole_token(DatumGetObjectId(value));
    case Method::kFloat4:
      return float_token(*maker_, DatumGetFloat4(value), 1e7F, float_to_shortest_decimal_bufn);
    case Method::kFloat8:
      return float_token(*maker_, DatumGetFloat8(value), 1e15, double_to_shortest_decimal_bufn);
    case Method::kUuid:
      return app::uuid_token(*maker_, std::to_array(DatumGetUUIDP(value)->data), speller_);
    case Method::kInterval: {
      const Interval* span = DatumGetIntervalP(value);
      return app::interval_token(*maker_, value_class, span->month, span->day, span->time);
    }
    case Method::kInet:
      return inet_token(*maker_, value_class, DatumGetInetPP(value));
    case Method::kMacaddr:
      return maker_->bytes(value_class, bytes_of(*DatumGetMacaddrP(value)));
    default:
      return encode_within_memory(value);
  }
}

Token Encoder::encode_within_memory(Datum value) {
  if (scratch_ == nullptr) {
    scratch_ = AllocSetContextCreateInternal(context_, "spind value", ALLOCSET_DEFAULT_SIZES);
  }
  MemoryContext outer = MemoryContextSwitchTo(scratch_);
  if (is_bounded_ && !met_oversized_value())
    most_needed_ = std::max(most_needed_, memory_for(value));
  const Token token = met_oversized_value() ? engine::kNullToken : converted(value);
  MemoryContextSwitchTo(outer);
  if (!scratch_->isReset) MemoryContextReset(scratch_);
  return token;
}

// May replace the value by its decompressed form.
std::size_t Encoder::memory_for(Datum& value) const {
  if (encoding_.method == Method::kCitext || OidIsValid(encoding_.collation)) {
    return memory_to_fold(value);
  }
  const std::size_t to_read = memory_to_read(value);
  if (to_read > value_memory_ || encoding_.method != Method::kPrinted) return to_read;
  value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));
  return std::max(to_read, memory_to_print(function_.fn_oid, value, value_memory_));
}

Token Encoder::converted(Datum value) {
  switch (encoding_.method) {
    case Method::kNumeric:
      return numeric_token(*maker_, contents_of(value));
    case Method::kBytes:
      return string(contents_of(value));
    case Method::kBlankPadded:
      return string(without_padding(contents_of(value)));
    case Method::kCitext: {
      const std::string_view text = contents_of(value);
      return maker_->bytes(encoding_.value_class,
                           str_tolower(text.data(), text.size(), DEFAULT_COLLATION_OID));
    }
    default:
      return printed(value);
  }
}

Token Encoder::encode_value(Datum value) {
  LoneValue lone(value);
  return encode(lone, 0);
}

void Encoder::encode_row(Encoder* encoders, TupleTableSlot* row, Token* tokens,
                         std::size_t stride) {
  auto encode_all = [=, columns = row->tts_tupleDescriptor->natts](auto values) mutable {
    for (int column = 0; column < columns; ++column, tokens += stride) {
      // Wide rows write to more places at once than the processor follows by itself.
      __builtin_prefetch(tokens + kTokensAhead, 1);
      *tokens =
          values.is_null(column) ? engine::kNullToken : encoders[column].encode(values, column);
    }
  };
  if (TupleValues::can_read(row)) {
    encode_all(TupleValues(row));
  } else {
    encode_all(SlotValues(row));
  }
}

}  // namespace spind::pg
