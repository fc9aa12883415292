#include "pg/read/nested_reader.h"

#include "pg/read/row_values.h"
#include "pg/read/value_memory.h"

extern "C" {
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
}

namespace spind::pg {

// The parser holds nothing but memory, so its errors can be caught without a subtransaction, as
// xml_is_document() does.  PostgreSQL 15 has no other way.
Jsonb* jsonb_from_json(Datum json) {
  const char* printed = text_to_cstring(DatumGetTextPP(json));
  MemoryContext context = CurrentMemoryContext;
  Jsonb* volatile converted = nullptr;
  PG_TRY();
  { converted = DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(printed))); }
  PG_CATCH();
  {
    const int category = ERRCODE_TO_CATEGORY(geterrcode());
    if (category != ERRCODE_DATA_EXCEPTION && category != ERRCODE_PROGRAM_LIMIT_EXCEEDED &&
        category != ERRCODE_FEATURE_NOT_SUPPORTED) {
      PG_RE_THROW();
    }
    MemoryContextSwitchTo(context);
    FlushErrorState();
  }
  PG_END_TRY();
  return converted;
}

NestedReader::NestedReader(const app::NestedEncoding& encoding, const engine::TokenMaker& maker,
                           nested::Shredder& shredder)
    : encoding_(encoding),
      maker_(&maker),
      shredder_(&shredder),
      elements_(encoding.element, maker, shredder.value_memory()),
      numbers_(encoding.number, maker),
      booleans_(encoding.boolean, maker),
      scratch_(AllocSetContextCreateInternal(CurrentMemoryContext, "spind document",
                                             ALLOCSET_DEFAULT_SIZES)) {
  if (!encoding.is_array()) return;
  layout_.element_type = encoding.element_type;
  get_typlenbyvalalign(encoding.element_type, &layout_.typlen, &layout_.typbyval,
                       &layout_.typalign);
}

void NestedReader::read(Datum value) {
  if (met_oversized_value_) return;
  MemoryContext outer = MemoryContextSwitchTo(scratch_);
  needed_ = 0;
  if (encoding_.is_array()) {
    read_array(value);
  } else {
    read_document(value);
  }
  MemoryContextSwitchTo(outer);
  MemoryContextReset(scratch_);
  met_oversized_value_ |= elements_.met_oversized_value();
  if (met_oversized_value_) shredder_->give_up_column();
}

bool NestedReader::afford(std::size_t bytes) {
  needed_ += bytes;
  met_oversized_value_ |= needed_ > shredder_->value_memory();
  return !met_oversized_value_;
}

// As unnest() does, this takes no notice of dimensions.
void NestedReader::read_array(Datum value) {
  if (!afford(memory_to_read(value))) return;
  ArrayType* array = DatumGetArrayTypeP(value);
  if (!shredder_->add_container(nested::kArray, ARR_NDIM(array) == 0)) return;
  ArrayIterator elements = array_create_iterator(array, 0, &layout_);
  Datum element = 0;
  bool is_null = false;
  shredder_->enter_element();
  while (array_iterate(elements, &element, &is_null)) {
    CHECK_FOR_INTERRUPTS();
    if (is_null) {
      shredder_->add_scalar(nested::kNull, engine::kNullToken);
    } else if (encoding_.document == app::Document::kNone) {
      shredder_->add_scalar(nested::kTyped, elements_.encode_value(element));
    } else {
      read_document(element);
    }
  }
  shredder_->leave();
}

void NestedReader::read_document(Datum value) {
  if (!afford(memory_to_read(value))) return;
  value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));
  if (encoding_.document == app::Document::kJson && !afford(memory_to_parse(contents_of(value))))
    return;
  Jsonb* document =
      encoding_.document == app::Document::kJsonb ? DatumGetJsonbP(value) : jsonb_from_json(value);
  JsonbValue scalar;
  if (document == nullptr) {
    shredder_->add_unreadable();
  } else if (JsonbExtractScalar(&document->root, &scalar)) {
    read_json(scalar);
  } else {
    read_container(&document->root);
  }
}

// The shredder bounds the depth of this recursion.
void NestedReader::read_container(JsonbContainer* container) {
  const nested::Kinds kind = JsonContainerIsObject(container) ? nested::kObject : nested::kArray;
  if (!shredder_->add_container(kind, JsonContainerSize(container) == 0)) return;
  JsonbIterator* iterator = JsonbIteratorInit(container);
  JsonbValue value;
  for (JsonbIteratorToken part = WJB_BEGIN_ARRAY; part != WJB_DONE;) {
    CHECK_FOR_INTERRUPTS();
    part = JsonbIteratorNext(&iterator, &value, true);
    if (part == WJB_KEY) {
      shredder_->enter_member(
          {value.val.string.val, static_cast<std::size_t>(value.val.string.len)});
    } else if (part == WJB_VALUE || part == WJB_ELEM) {
      if (part == WJB_ELEM) shredder_->enter_element();
      read_json(value);
      shredder_->leave();
    }
  }
}

void NestedReader::read_json(const JsonbValue& value) {
  switch (value.type) {
    case jbvNull:
      return shredder_->add_scalar(nested::kNull, engine::kNullToken);
    case jbvBool:
      return shredder_->add_scalar(nested::kBoolean,
                                   booleans_.encode_value(BoolGetDatum(value.val.boolean)));
    case jbvNumeric:
      return shredder_->add_scalar(nested::kNumber,
                                   numbers_.encode_value(NumericGetDatum(value.val.numeric)));
    case jbvString:
      return shredder_->add_scalar(
          nested::kString,
          maker_->text({value.val.string.val, static_cast<std::size_t>(value.val.string.len)}));
    default:
      return read_container(value.val.binary.data);
  }
}

}  // namespace spind::pg
