// A relationship as today's catalog has it: its tables, and its columns with their types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/catalog.h"

namespace spind::model {

// One side of a comparison: a column, or the values inside one.
struct Operand {
  std::string name;  // the column's
  const Type* type;  // with domains resolved
  TypeClass type_class;
  Oid collation = 0;
  bool is_domain = false;
  bool not_null = false;
  // By which it compares as a key; 0 where no foreign key could compare it.
  Oid operator_class = 0;
  // The type with its length or precision, in a full snapshot.
  std::string sized_type{};
  // Whether the server's numeric lacks infinities, as before PostgreSQL 14.
  bool is_numeric_finite = false;

  [[nodiscard]] bool is(TypeClass wanted) const { return type_class == wanted; }
  [[nodiscard]] bool is(Oid wanted) const { return type->id == wanted; }
  [[nodiscard]] bool is_number() const { return model::is_number(type_class); }
  [[nodiscard]] bool is_enum() const { return type->kind == 'e'; }
  [[nodiscard]] bool is_string() const { return is(TypeClass::kText) || type->is_citext; }
  [[nodiscard]] bool is_document() const { return is(type::kJson) || is(type::kJsonb); }
};

Operand operand_of(const Catalog& catalog, const Column& column);
// Nothing unless it is an array.
std::optional<Operand> elements_of(const Catalog& catalog, const Operand& array);
// Whether it holds documents, or arrays of them.
bool holds_documents(const Catalog& catalog, const Operand& operand);

bool is_deterministic(const Catalog& catalog, const Operand& operand);

// How a foreign key compares two columns.
struct KeyEquality {
  std::string equals;
  // The types that the operator takes.  A side that has another is cast.
  std::string dep_type;
  std::string ref_type;
};

// The server's own choice.  Nothing if it would refuse the pair.
std::optional<KeyEquality> key_equality(const Catalog& catalog, const Operand& dep,
                                        const Operand& ref);

// Whether a foreign key can pair the two with no change of type.
inline bool can_reference(const Catalog& catalog, const Operand& dep, const Operand& ref) {
  return key_equality(catalog, dep, ref).has_value();
}

struct OperandPair {
  Operand dep;  // the scalars of a document come as text
  Operand ref;
  // The parents' periods must cover the dependent one, and need not equal it.
  bool is_period = false;
};

// The catalog must outlive it.
struct Binding {
  const Catalog& catalog;
  Relationship relationship;
  const Table& dep;
  const Table& ref;
  std::vector<OperandPair> pairs{};
  // Whether the dependent column's type can have values at the subpath.
  bool subpath_fits = true;

  [[nodiscard]] Strings dep_columns() const { return dep.names_of(relationship.dep_attnums); }
  [[nodiscard]] Strings ref_columns() const { return ref.names_of(relationship.ref_attnums); }
  // With any subpath, as in tag_ids[].
  [[nodiscard]] Strings dep_names() const;
  [[nodiscard]] Operand first_dep_column() const;
  [[nodiscard]] Binding on_all_rows() const;
  // Both tables, with their partitions.
  [[nodiscard]] std::vector<const Table*> tables() const;
};

// Nothing if one of its tables or columns has been dropped.
std::optional<Binding> binding_of(const Catalog& catalog, const Relationship& relationship);

// The foreign key on exactly these columns, a valid one first; null if there is none.
const ForeignKey* constraint_for(const Binding& binding);
// The same for one of the dependent table's partitions, or the table itself, but all of them.
std::vector<const ForeignKey*> constraints_on(const Binding& binding, const Table& part);
bool is_enforced(const Binding& binding);
// Whether a constraint rejects the rows that are null in only some of their columns.
bool is_match_full(const Binding& binding);
// Whether the rows of the parent's inheritance children count, as they do in a join.
bool sees_heirs(const Binding& binding);
bool has_period(const Binding& binding);

// Why no dependent row can ever match; empty if some can.
std::string type_mismatch(const Binding& binding);

}  // namespace spind::model
