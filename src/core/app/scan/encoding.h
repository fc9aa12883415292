// Decides for each type which values it can be compared with, and how its tokens are made.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "core/app/request.h"
#include "core/engine/model.h"

namespace spind::app {

enum class Method : std::uint8_t {
  kInt16,
  kInt32,
  kInt64,
  kOid,
  kNumeric,
  kFloat4,
  kFloat8,
  kUuid,
  kDate,
  kTimestamp,
  kBoolean,
  kScalar,  // any other 64-bit integer in disguise
  kInterval,
  kInet,
  kMacaddr,
  kCitext,
  // The rest yield a string.
  kBytes,
  kBlankPadded,
  kPrinted,  // by the type's output function
  kCast,     // by its built-in cast to text
};

struct Encoding {
  Method method = Method::kBytes;
  engine::ClassId value_class = engine::kTextClass;
  Oid type = type::kText;  // no domain
  char category = 'S';     // pg_type.typcategory
  // A nondeterministic collation, which then decides whether two strings are equal.
  Oid collation = 0;

  bool operator==(const Encoding&) const = default;
};

enum class Document : std::uint8_t { kNone, kJson, kJsonb };

// For the values inside an array, a document or an array of documents.
struct NestedEncoding {
  Document document = Document::kNone;
  Oid element_type = 0;  // of an array
  Encoding element;
  // In a document.  Its strings are plain text.
  Encoding number;
  Encoding boolean;

  [[nodiscard]] bool is_array() const { return element_type != 0; }
};

// Of a type, or of the one that a domain is over.
struct BaseType {
  Oid id = 0;
  char category = 'U';
  Oid element = 0;  // of an array
  bool is_enum = false;
  bool is_citext = false;
  bool has_btree_equality = false;
};

// What a host knows of types, and of their operators.
class Types {
 public:
  virtual ~Types() = default;

  virtual BaseType base_of(Oid type) = 0;
  virtual std::string title_of(Oid type) = 0;
  virtual bool is_deterministic(Oid collation) = 0;
  // The operator LIKE, for the name of a table or "table.column".
  virtual bool is_like(const std::string& name, const std::string& pattern) = 0;
};

class ValueClasses {
 public:
  ValueClasses(Types& types, Compare compare) : types_(types), compare_(compare) {}

  // Returns nothing if values of the type cannot be compared.
  std::optional<Encoding> encoding_for(Oid type, Oid collation);
  // Returns nothing if values of the type hold no others that can be compared.
  std::optional<NestedEncoding> nested_encoding_for(Oid type, Oid collation);

 private:
  const BaseType& base_of(Oid type);
  engine::ClassId class_of(Oid type, Oid collation = 0);

  Types& types_;
  Compare compare_;
  std::map<Oid, BaseType> bases_;
  std::map<std::pair<Oid, Oid>, engine::ClassId> classes_;
};

}  // namespace spind::app
