#include "pg/datums.h"

extern "C" {
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace spind::pg {
namespace {

struct Layout {
  int16 length = 0;
  bool by_value = false;
  char alignment = 0;
};

Layout layout_of(Oid type) {
  Layout layout;
  get_typlenbyvalalign(type, &layout.length, &layout.by_value, &layout.alignment);
  return layout;
}

}  // namespace

std::string string_from(Datum value) {
  return guarded([&] { return TextDatumGetCString(value); });
}

std::vector<std::optional<Datum>> elements_of(Datum array) {
  Datum* values = nullptr;
  bool* nulls = nullptr;
  int count = 0;
  guarded([&] {
    ArrayType* flat = DatumGetArrayTypeP(array);
    const Layout layout = layout_of(ARR_ELEMTYPE(flat));
    deconstruct_array(flat, ARR_ELEMTYPE(flat), layout.length, layout.by_value, layout.alignment,
                      &values, &nulls, &count);
  });
  std::vector<std::optional<Datum>> elements(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (!nulls[i]) elements[i] = values[i];
  }
  return elements;
}

Datum text_datum(std::string_view value) {
  return guarded([&] {
    return PointerGetDatum(cstring_to_text_with_len(value.data(), static_cast<int>(value.size())));
  });
}

Datum array_datum(std::span<const Datum> elements, Oid element_type) {
  return guarded([&] {
    const Layout layout = layout_of(element_type);
    return PointerGetDatum(construct_array(const_cast<Datum*>(elements.data()),
                                           static_cast<int>(elements.size()), element_type,
                                           layout.length, layout.by_value, layout.alignment));
  });
}

std::string quoted(const std::string& name) {
  return guarded([&] { return quote_identifier(name.c_str()); });
}

std::string quoted(const std::string& schema, const std::string& name) {
  return quoted(schema) + '.' + quoted(name);
}

}  // namespace spind::pg
