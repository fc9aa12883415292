// Equality in SQL: a foreign key's where there could be one, and else the engine's.  Each function
// takes the SQL of a value as `source`, and returns an expression.
//
// The expressions never run code that a table's owner wrote.  Casts are written only between
// built-in types, or where the catalog vouches for them; other types go through concat(), which
// calls the output function.  Operands have exactly the types of their operator, so that one
// elsewhere on the search_path cannot be a better match.
#pragma once

#include <string>

#include "core/model/binding.h"

namespace spind::plan {

using namespace model;  // NOLINT(google-build-using-namespace)

// By its output function, and null for a null.
std::string printed(const std::string& source);
// In the type in which its class is compared.
std::string in_class(const Operand& operand, const std::string& source);
// Spelled plainly.
std::string as_text(const Operand& operand, const std::string& source);

// Of a signed integer's type.
std::optional<std::int64_t> largest_value(const Operand& operand);
// For BETWEEN.
std::string range_of(const Operand& integer);

// Whether the engine finds just those values equal that equal() does.
bool engine_agrees(const Catalog& catalog, const OperandPair& pair);

// A dependent value as a foreign key's operator takes it.  The pair must be able to form one.
std::string as_key_operand(const Catalog& catalog, const OperandPair& pair,
                           const std::string& source);

// The two sides as they are compared.  Values are equal where these are, so they also serve to
// group.
struct Comparison {
  std::string ref;
  std::string equals;
  std::string dep;
  std::string collate;  // empty, or a clause with a space before it
};
Comparison comparison_of(const Catalog& catalog, const OperandPair& pair,
                         const std::string& dep_source, const std::string& ref_source);

// True where a dependent value equals a referenced one.
std::string equal(const Catalog& catalog, const OperandPair& pair, const std::string& dep_source,
                  const std::string& ref_source);

// True where the engine finds all pairs of a relationship equal.
std::string all_equal(const Binding& binding, const Strings& dep_sources,
                      const Strings& ref_sources);

// What is left of a value of one side without its case, outer white space and leading zeros.
std::string loosely(const OperandPair& pair, const Operand& side, const std::string& source);
inline bool can_differ_in_spelling(const OperandPair& pair) {
  return pair.dep.is_string() || pair.ref.is_string();
}
// True where two values are equal, or differ only in their spelling.
std::string nearly_equal(const Catalog& catalog, const OperandPair& pair,
                         const std::string& dep_source, const std::string& ref_source);

// A dependent value in the parent's type.
std::string converted(const Catalog& catalog, const OperandPair& pair, const std::string& source);
// True for a value that the parent's type can hold; empty if it holds all.
std::string is_castable(const Catalog& catalog, const OperandPair& pair, const std::string& source);
// `test` where the value is castable, and else false.
std::string if_castable(const Catalog& catalog, const OperandPair& pair, const std::string& source,
                        const std::string& test);

}  // namespace spind::plan
