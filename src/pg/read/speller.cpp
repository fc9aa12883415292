#include "pg/read/speller.h"

#include <string_view>

#include "engine/subsets.h"
#include "pg/read/row_values.h"

extern "C" {
#include "utils/fmgroids.h"
}

namespace spind::pg {
namespace {

constexpr int kSlotBits = 11;
constexpr std::size_t kSlots = std::size_t{1} << kSlotBits;
static_assert(kSlots >= 2 * engine::kMostSpelledValues);

// The text that has the same key as the value.
std::string_view text_of(Datum value, const Encoding& encoding) {
  if (encoding.method == Method::kUuid) return OidOutputFunctionCall(F_UUID_OUT, value);
  if (encoding.method == Method::kPrinted) return OidOutputFunctionCall(encoding.function, value);
  const std::string_view text = contents_of(value);
  return encoding.method == Method::kBlankPadded ? text.substr(0, text.find_last_not_of(' ') + 1)
                                                 : text;
}

}  // namespace

Speller::Speller(std::span<const Encoding> encodings)
    : context_(CurrentMemoryContext),
      columns_(static_cast<Column*>(palloc(encodings.size() * sizeof(Column)))) {
  for (std::size_t position = 0; position < encodings.size(); ++position) {
    const engine::ClassId value_class = encodings[position].value_class;
    if (value_class == engine::kTextClass || value_class == engine::kUuidClass) {
      columns_[watched_++] = {position, encodings[position], nullptr, nullptr, 0, {}};
    }
  }
}

bool Speller::note(Column& column, engine::Key key, TupleTableSlot* row) {
  if (column.keys == nullptr) {
    MemoryContext outer = MemoryContextSwitchTo(context_);
    column.keys = static_cast<engine::Key*>(palloc(engine::kMostSpelledValues * sizeof key));
    column.slots = static_cast<std::uint16_t*>(palloc0(kSlots * sizeof *column.slots));
    initStringInfo(&column.texts);
    MemoryContextSwitchTo(outer);
  }
  std::size_t slot = engine::scatter(key) >> (64 - kSlotBits);
  for (; column.slots[slot] != 0; slot = (slot + 1) % kSlots) {
    if (column.keys[column.slots[slot] - 1] == key) return true;
  }
  if (column.count == engine::kMostSpelledValues) return false;
  column.keys[column.count] = key;
  column.slots[slot] = ++column.count;

  bool is_null = false;
  const std::string_view text =
      text_of(slot_getattr(row, static_cast<int>(column.position) + 1, &is_null), column.encoding);
  if (text.size() <= engine::kLongestSpelling) {
    appendBinaryStringInfo(&column.texts, text.data(), static_cast<int>(text.size()));
    appendStringInfoChar(&column.texts, '\0');
  }
  return true;
}

engine::Spellings Speller::spellings() const {
  engine::Spellings spellings;
  for (const Column& column : std::span(columns_, watched_)) {
    if (column.texts.len == 0) continue;
    spellings.resize(std::max(spellings.size(), column.position + 1));
    spellings[column.position].assign(column.texts.data, column.texts.len);
  }
  return spellings;
}

}  // namespace spind::pg
