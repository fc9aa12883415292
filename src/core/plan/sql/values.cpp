#include "core/plan/sql/values.h"

#include <limits>

namespace spind::plan {
namespace {

bool has_fractions(const Operand& operand) {
  return operand.is_number() && !operand.is(TypeClass::kInteger);
}

bool outgrows_numeric(const Operand& operand) {
  return operand.is(TypeClass::kFloat) && operand.is_numeric_finite;
}

// Text equals only a whole number in bigint's range.
std::string as_comparable_text(const Operand& operand, const std::string& source) {
  if (!has_fractions(operand)) return as_text(operand, source);
  return subst(
      "CASE WHEN %1 = trunc(%1) AND %1 BETWEEN '-9223372036854775808' AND '9223372036854775807' "
      "THEN %2 END",
      in_class(operand, source), as_text(operand, source));
}

std::string cast_to(const std::string& type, const Operand& operand, const std::string& source) {
  return operand.is_domain || operand.type->sql != type ? source + "::" + type : source;
}

// The parent's collation decides, as it does for a foreign key.
std::string collate_clause(const Catalog& catalog, const OperandPair& pair) {
  const Oid collation = pair.ref.collation;
  if (pair.dep.collation == 0 || collation == 0 || pair.dep.collation == collation) return {};
  return " COLLATE " + catalog.collations.at(collation).sql;
}

}  // namespace

std::string printed(const std::string& source) {
  return subst("CASE WHEN %1 IS DISTINCT FROM NULL THEN pg_catalog.concat(%1) END", source);
}

std::string in_class(const Operand& operand, const std::string& source) {
  if (operand.is(TypeClass::kPrinted) || operand.is_enum()) return printed(source);
  // The greatest power of ten stands in for an infinity that numeric cannot hold.
  if (outgrows_numeric(operand)) {
    return subst("replace(%s::text, 'Infinity', '1e131071')::numeric", source);
  }
  if (operand.is(TypeClass::kFloat)) return source + "::text::numeric";
  if (operand.is(type::kOid)) return source + "::bigint";
  if (operand.is(TypeClass::kText) && !operand.is(type::kText)) return source + "::text";
  return operand.is_domain ? source + "::" + operand.type->sql : source;
}

std::string as_text(const Operand& operand, const std::string& source) {
  if (outgrows_numeric(operand)) {
    return subst(
        "CASE WHEN %1::text ~ 'Inf' THEN %1::text ELSE trim_scale(%1::text::numeric)::text END",
        source);
  }
  const bool is_text = operand.is(TypeClass::kText) || operand.is(TypeClass::kPrinted);
  return subst(is_text                  ? "%s"
               : has_fractions(operand) ? "trim_scale(%s)::text"
                                        : "%s::text",
               in_class(operand, source));
}

std::optional<std::int64_t> largest_value(const Operand& operand) {
  if (operand.is(type::kInt2)) return std::numeric_limits<std::int16_t>::max();
  if (operand.is(type::kInt4)) return std::numeric_limits<std::int32_t>::max();
  if (operand.is(type::kInt8)) return std::numeric_limits<std::int64_t>::max();
  return std::nullopt;
}

std::string range_of(const Operand& integer) {
  const std::optional<std::int64_t> largest = largest_value(integer);
  return largest ? subst("%s AND %s", -*largest - 1, *largest) : "0 AND 4294967295";
}

bool engine_agrees(const Catalog& catalog, const OperandPair& pair) {
  const auto& [dep, ref, is_period] = pair;
  if (!can_reference(catalog, dep, ref)) return true;
  if (is_period || ref.operator_class != ref.type->operator_class ||
      (dep.collation != ref.collation &&
       !(is_deterministic(catalog, dep) && is_deterministic(catalog, ref)))) {
    return false;
  }
  if (dep.type == ref.type) return !dep.is(TypeClass::kPrinted);
  const auto is_exact_number = [](const Operand& side) {
    return side.is_number() && !side.is(TypeClass::kFloat) && !side.is(type::kOid);
  };
  return (is_exact_number(dep) && is_exact_number(ref)) ||
         (dep.is(TypeClass::kTimestamp) && ref.is(TypeClass::kTimestamp)) ||
         (dep.is(TypeClass::kText) && !dep.is_enum() &&
          (ref.is(type::kText) || ref.is(type::kVarchar)));
}

std::string as_key_operand(const Catalog& catalog, const OperandPair& pair,
                           const std::string& source) {
  const KeyEquality key = key_equality(catalog, pair.dep, pair.ref).value_or(KeyEquality{});
  return cast_to(key.dep_type, pair.dep, source) +
         (is_deterministic(catalog, pair.ref) ? "" : collate_clause(catalog, pair));
}

Comparison comparison_of(const Catalog& catalog, const OperandPair& pair,
                         const std::string& dep_source, const std::string& ref_source) {
  const auto& [dep, ref, is_period] = pair;
  std::string dep_value = in_class(dep, dep_source);
  std::string ref_value = in_class(ref, ref_source);
  std::string equals = "=";
  // Enums are equal by their labels either way, and a user's cast could capture their operator.
  if (const auto key = key_equality(catalog, dep, ref); key && !ref.is_enum()) {
    dep_value = cast_to(key->dep_type, dep, dep_source);
    ref_value = cast_to(key->ref_type, ref, ref_source);
    // The key rejects a row by the error of this cast.
    if (dep.is(type::kInt8) && ref.is(type::kOid)) {
      dep_value = subst("CASE WHEN %s BETWEEN %s THEN %s END", in_class(dep, dep_source),
                        range_of(ref), dep_value);
    }
    equals = is_period ? "OPERATOR(pg_catalog.&&)" : key->equals;
  } else if (dep.is_number() && ref.is_number()) {
    if (has_fractions(dep) != has_fractions(ref)) {
      (has_fractions(ref) ? dep_value : ref_value) += "::numeric";
    }
  } else if (dep.is(TypeClass::kNative) && dep.type == ref.type) {
    equals = subst("OPERATOR(%s.=)", dep.type->schema);
  } else if (dep.type_class != ref.type_class || dep.is(TypeClass::kNative)) {
    dep_value = as_comparable_text(dep, dep_source);
    ref_value = as_comparable_text(ref, ref_source);
  }
  return {ref_value, equals, dep_value, collate_clause(catalog, pair)};
}

std::string equal(const Catalog& catalog, const OperandPair& pair, const std::string& dep_source,
                  const std::string& ref_source) {
  const auto [ref, equals, dep, collate] = comparison_of(catalog, pair, dep_source, ref_source);
  return subst("%s %s %s%s", ref, equals, dep, collate);
}

std::string all_equal(const Binding& binding, const Strings& dep_sources,
                      const Strings& ref_sources) {
  Strings tests;
  for (OperandPair pair : binding.pairs) {
    if (!engine_agrees(binding.catalog, pair)) pair.ref.operator_class = 0;
    tests.push_back(
        equal(binding.catalog, pair, dep_sources.at(tests.size()), ref_sources.at(tests.size())));
  }
  return join(tests, " AND ");
}

// Against a number or a uuid, text also loses what their input functions pass over.
std::string loosely(const OperandPair& pair, const Operand& side, const std::string& source) {
  const auto has = [&](auto test) { return test(pair.dep) || test(pair.ref); };
  const char* noise = R"(^\s*(0+(?=\S))?|\s+$)";
  if (has(std::mem_fn(&Operand::is_number))) noise = R"(^\s*\+?(0+(?=\d))?|(\.0*)?\s*$)";
  if (has([](const Operand& each) { return each.is(TypeClass::kUuid); })) noise = R"([-{}\s])";
  return subst(R"(regexp_replace(lower(%s COLLATE "default"), %s, '', 'g'))", as_text(side, source),
               sql_literal(noise));
}

std::string nearly_equal(const Catalog& catalog, const OperandPair& pair,
                         const std::string& dep_source, const std::string& ref_source) {
  if (!can_differ_in_spelling(pair)) return equal(catalog, pair, dep_source, ref_source);
  return loosely(pair, pair.ref, ref_source) + " = " + loosely(pair, pair.dep, dep_source);
}

// By way of text, so that 17.5 fails to become an integer rather than turning into 18.
std::string converted(const Catalog& catalog, const OperandPair& pair, const std::string& source) {
  if (can_reference(catalog, pair.dep, pair.ref)) return source;
  return as_text(pair.dep, source) + (pair.ref.is(type::kText) ? "" : "::" + pair.ref.type->sql);
}

// PostgreSQL 15 has no pg_input_is_valid.
std::string is_castable(const Catalog& catalog, const OperandPair& pair,
                        const std::string& source) {
  const auto& [dep, ref, is_period] = pair;
  if (can_reference(catalog, dep, ref)) return {};
  const std::string spelled = subst(R"((%s COLLATE "C"))", as_text(dep, source));
  if (ref.is(TypeClass::kInteger)) {
    return subst("CASE WHEN %1 ~ %2 THEN %1::numeric BETWEEN %3 ELSE false END", spelled,
                 sql_literal(R"(^\s*[-+]?0*[0-9]{1,19}\s*$)"), range_of(ref));
  }
  // These two cut off what they cannot hold.
  if (ref.is(type::kChar) || ref.is(type::kName)) {
    return subst("%s = %s", spelled, as_text(ref, converted(catalog, pair, source)));
  }
  if (ref.is_enum()) {
    return subst("%s = ANY (ARRAY[%s]::text[])", spelled,
                 join(spell_each(ref.type->labels, sql_literal), ", "));
  }
  if (ref.is_number()) {
    const bool is_finite = ref.is(TypeClass::kNumeric) && ref.is_numeric_finite;
    return spelled + " ~* " +
           sql_literal(
               subst(R"(^\s*([-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]{1,2})?%s)|nan)\s*$)",
                     is_finite ? "" : "|inf|infinity"));
  }
  if (!ref.is(TypeClass::kUuid)) return {};
  return spelled + " ~* " +
         sql_literal(R"(^(([0-9a-f]{4}-?){7}[0-9a-f]{4}|\{([0-9a-f]{4}-?){7}[0-9a-f]{4}\})$)");
}

std::string if_castable(const Catalog& catalog, const OperandPair& pair, const std::string& source,
                        const std::string& test) {
  const std::string castable = is_castable(catalog, pair, source);
  return castable.empty() ? test : subst("CASE WHEN %s THEN %s ELSE false END", castable, test);
}

}  // namespace spind::plan
