#include "core/model/binding.h"

#include "core/model/subpath.h"

namespace spind::model {
namespace {

Operand resolve(const Catalog& catalog, Operand operand) {
  while (operand.type->kind == 'd') {
    operand.is_domain = true;
    operand.not_null |= operand.type->not_null;
    operand.sized_type = operand.type->sized_base;
    operand.type = &catalog.types.at(operand.type->base);
  }
  constexpr int kHasInfiniteNumeric = 140000;
  operand.is_numeric_finite = catalog.server->version < kHasInfiniteNumeric;
  operand.operator_class = operand.type->operator_class;
  operand.type_class = class_of(operand.type->id, operand.is_enum(), operand.type->is_citext);
  return operand;
}

std::optional<Operand> values_at(const Catalog& catalog, const Operand& column,
                                 const std::string& subpath) {
  std::optional<Operand> elements = elements_of(catalog, column);
  if (subpath.find(kListItems) != std::string::npos
          ? subpath == kListItems && column.is(TypeClass::kText)
          : holds_documents(catalog, column) && (!elements || subpath.starts_with("[]"))) {
    return Operand{column.name, &catalog.types.at(type::kText), TypeClass::kText,
                   kDefaultCollation};
  }
  return subpath == "[]" ? elements : std::nullopt;
}

// A type of strings that an extension adds is compared with the others by its text.
bool can_compare(const Operand& a, const Operand& b) {
  const auto value_class = [](const Operand& side) {
    return value_class_of(side.type->id, side.type_class, [](Oid type) { return type; });
  };
  return comparable(value_class(a), value_class(b)) ||
         (a.type->category == 'S' && b.type->category == 'S');
}

// The operators of arrays, ranges and composites take any two values of one shape.  Those of enums
// take no domains.
bool have_one_shape(const Operand& a, const Operand& b) {
  if (a.type->kind == 'c' && b.type->kind == 'c') return a.type->fields == b.type->fields;
  return a.type == b.type && !(a.is_enum() && (a.is_domain || b.is_domain));
}

void compare_as_key(Binding& binding) {
  const Attnums& attnums = binding.relationship.ref_attnums;
  const Index* key = binding.ref.key_on(attnums);
  for (std::size_t i = 0; key != nullptr && i < key->operator_classes.size(); ++i) {
    OperandPair& pair =
        binding.pairs[std::ranges::find(attnums, key->columns[i]) - attnums.begin()];
    pair.ref.operator_class = key->operator_classes[i];
    pair.is_period = key->has_period && i + 1 == attnums.size();
  }
}

}  // namespace

Operand operand_of(const Catalog& catalog, const Column& column) {
  return resolve(catalog, {column.name, &catalog.types.at(column.type), TypeClass::kPrinted,
                           column.collation, false, column.not_null, 0, column.declared_type});
}

std::optional<Operand> elements_of(const Catalog& catalog, const Operand& array) {
  if (array.type->element == 0) return std::nullopt;
  return resolve(catalog, {array.name, &catalog.types.at(array.type->element), TypeClass::kPrinted,
                           array.collation});
}

bool holds_documents(const Catalog& catalog, const Operand& operand) {
  return elements_of(catalog, operand).value_or(operand).is_document();
}

bool is_deterministic(const Catalog& catalog, const Operand& operand) {
  return operand.collation == 0 || catalog.collations.at(operand.collation).is_deterministic;
}

// As ATAddForeignKeyConstraint() decides it: an operator of the key's family for just these types,
// or else the key's own operator after an implicit cast.
std::optional<KeyEquality> key_equality(const Catalog& catalog, const Operand& dep,
                                        const Operand& ref) {
  constexpr int kWantsOneCollation = 180000;
  const auto found = catalog.operator_classes.find(ref.operator_class);
  if (found == catalog.operator_classes.end() ||
      (catalog.server->version >= kWantsOneCollation && dep.collation != ref.collation &&
       !(is_deterministic(catalog, dep) && is_deterministic(catalog, ref)))) {
    return std::nullopt;
  }
  const OperatorClass& key = found->second;
  const auto by = [&](Oid right, const std::string& dep_type, const std::string& ref_type) {
    const auto equals = key.equals.find(right);
    return equals == key.equals.end()
               ? std::nullopt
               : std::optional(KeyEquality{equals->second, dep_type, ref_type});
  };
  if (key.is_polymorphic) {
    return have_one_shape(dep, ref) ? by(key.input, dep.type->sql, ref.type->sql) : std::nullopt;
  }
  if (auto direct = by(dep.type->id, dep.type->sql, key.input_sql)) return direct;
  if (!dep.type->casts_to.contains(key.input)) return std::nullopt;
  return by(key.input, key.input_sql, key.input_sql);
}

Strings Binding::dep_names() const {
  Strings names = dep_columns();
  names[0] += shown_subpath(relationship.subpath);
  return names;
}

Operand Binding::first_dep_column() const {
  return operand_of(catalog, dep.column(relationship.dep_attnums[0]));
}

Binding Binding::on_all_rows() const {
  return {catalog, relationship.on_all_rows(), dep, ref, pairs, subpath_fits};
}

std::vector<const Table*> Binding::tables() const {
  std::vector<const Table*> all = catalog.tree_of(dep);
  const std::vector<const Table*> referenced = catalog.tree_of(ref);
  all.insert(all.end(), referenced.begin(), referenced.end());
  return all;
}

std::optional<Binding> binding_of(const Catalog& catalog, const Relationship& relationship) {
  const Table* dep = catalog.find(relationship.dep);
  const Table* ref = catalog.find(relationship.ref);
  if (dep == nullptr || ref == nullptr || dep->names_of(relationship.attnums_read()).empty() ||
      ref->names_of(relationship.ref_attnums).empty()) {
    return std::nullopt;
  }
  Binding binding{catalog, relationship, *dep, *ref};
  for (std::size_t i = 0; i < relationship.dep_attnums.size(); ++i) {
    binding.pairs.push_back({operand_of(catalog, dep->column(relationship.dep_attnums[i])),
                             operand_of(catalog, ref->column(relationship.ref_attnums.at(i)))});
  }
  if (relationship.subpath.empty()) {
    compare_as_key(binding);
  } else {
    binding.pairs[0].ref.operator_class = 0;
    Operand& column = binding.pairs[0].dep;
    const std::optional<Operand> inside = values_at(catalog, column, relationship.subpath);
    binding.subpath_fits = inside.has_value();
    column = inside.value_or(column);
  }
  return binding;
}

// A partition has its table's column names, but column numbers of its own.
std::vector<const ForeignKey*> constraints_on(const Binding& binding, const Table& part) {
  if (part.foreign_keys.empty() || !binding.relationship.subpath.empty()) return {};
  const Relationship wanted = Relationship{part.id, part.attnums_of(binding.dep_columns()),
                                           binding.ref.id, binding.relationship.ref_attnums}
                                  .in_table_order();
  std::vector<const ForeignKey*> keys;
  for (const ForeignKey& key : part.foreign_keys) {
    if (key.relationship == wanted) keys.push_back(&key);
  }
  std::stable_partition(keys.begin(), keys.end(), std::mem_fn(&ForeignKey::is_valid));
  return keys;
}

const ForeignKey* constraint_for(const Binding& binding) {
  const std::vector<const ForeignKey*> keys = constraints_on(binding, binding.dep);
  return keys.empty() ? nullptr : keys[0];
}

bool is_enforced(const Binding& binding) {
  const ForeignKey* key = constraint_for(binding);
  return key != nullptr && key->is_valid;
}

bool is_match_full(const Binding& binding) {
  if (binding.pairs.size() == 1) return false;
  return std::ranges::any_of(binding.catalog.tree_of(binding.dep), [&](const Table* part) {
    return std::ranges::any_of(constraints_on(binding, *part), &ForeignKey::is_match_full);
  });
}

bool sees_heirs(const Binding& binding) {
  return binding.ref.has_heirs && constraint_for(binding) == nullptr;
}

bool has_period(const Binding& binding) {
  return std::ranges::any_of(binding.pairs, &OperandPair::is_period);
}

std::string type_mismatch(const Binding& binding) {
  const std::string& subpath = binding.relationship.subpath;
  for (const auto& [dep, ref, is_period] : binding.pairs) {
    if (!binding.subpath_fits) {
      return subst(R"(column "%s" of type %s has no values at %s)", dep.name, dep.type->title,
                   subpath);
    }
    if (can_reference(binding.catalog, dep, ref)) continue;
    if (constraint_for(binding) != nullptr) {
      return subst(R"(the constraint casts column "%s" by a function that another role owns)",
                   dep.name);
    }
    if (!can_compare(dep, ref)) {
      return subst(R"(column "%s" of type %s cannot be compared with column "%s" of type %s)",
                   dep.name + subpath, dep.type->title, ref.name, ref.type->title);
    }
  }
  return {};
}

}  // namespace spind::model
