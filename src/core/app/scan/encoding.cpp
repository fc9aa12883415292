#include "core/app/scan/encoding.h"

namespace spind::app {
namespace {

// What `value::text` gives, leaving aside casts that users defined.
Method method_for_text(Oid id) {
  switch (id) {
    // These have the same tokens as their spellings.
    case type::kInt2:
      return Method::kInt16;
    case type::kInt4:
      return Method::kInt32;
    case type::kInt8:
      return Method::kInt64;
    case type::kOid:
      return Method::kOid;
    case type::kUuid:
      return Method::kUuid;
    case type::kText:
    case type::kVarchar:
    case type::kXml:
      return Method::kBytes;
    case type::kBpchar:
      return Method::kBlankPadded;
    case type::kBool:
    case type::kInet:
    case type::kCidr:
      return Method::kCast;
    default:
      return Method::kPrinted;
  }
}

Method method_for_value(const BaseType& base) {
  switch (base.id) {
    case type::kNumeric:
      return Method::kNumeric;
    case type::kFloat4:
      return Method::kFloat4;
    case type::kFloat8:
      return Method::kFloat8;
    case type::kBool:
      return Method::kBoolean;
    case type::kDate:
      return Method::kDate;
    case type::kTimestamp:
      return Method::kTimestamp;
    case type::kTimestamptz:
    case type::kTime:
    case type::kMoney:
      return Method::kScalar;
    case type::kInterval:
      return Method::kInterval;
    case type::kBytea:
      return Method::kBytes;
    case type::kInet:
    case type::kCidr:
      return Method::kInet;
    case type::kMacaddr:
      return Method::kMacaddr;
    default:
      return base.is_citext ? Method::kCitext : method_for_text(base.id);
  }
}

}  // namespace

std::optional<Encoding> ValueClasses::encoding_for(Oid type, Oid collation) {
  const BaseType& base = base_of(type);
  Encoding encoding{method_for_text(base.id), engine::kTextClass, base.id, base.category};
  if (compare_ == Compare::kText) return encoding;

  const TypeClass kind = model::class_of(base.id, base.is_enum, base.is_citext);
  if (kind == TypeClass::kPrinted && !base.has_btree_equality) return std::nullopt;
  encoding.method = method_for_value(base);
  encoding.value_class = value_class_of(base.id, kind, [&](Oid own) { return class_of(own); });
  if (kind == TypeClass::kText && collation != 0 && !types_.is_deterministic(collation)) {
    encoding.collation = collation;
    encoding.value_class = class_of(type::kText, collation);
  }
  return encoding;
}

std::optional<NestedEncoding> ValueClasses::nested_encoding_for(Oid type, Oid collation) {
  NestedEncoding nested;
  nested.element_type = base_of(type).element;
  const Oid held = base_of(nested.is_array() ? nested.element_type : type).id;
  if (held == type::kJson || held == type::kJsonb) {
    nested.document = held == type::kJson ? Document::kJson : Document::kJsonb;
    nested.number = encoding_for(type::kNumeric, 0).value();
    nested.boolean = encoding_for(type::kBool, 0).value();
    return nested;
  }
  const std::optional<Encoding> element =
      nested.is_array() ? encoding_for(held, collation) : std::nullopt;
  if (!element) return std::nullopt;
  nested.element = *element;
  return nested;
}

const BaseType& ValueClasses::base_of(Oid type) {
  const auto known = bases_.find(type);
  return known != bases_.end() ? known->second : bases_[type] = types_.base_of(type);
}

engine::ClassId ValueClasses::class_of(Oid type, Oid collation) {
  // Built-in types have the same class in every run, so that cached tokens stay good.
  if (type < model::kFirstOwnType && collation == 0) return engine::kFirstOtherClass + type;
  const auto next = static_cast<engine::ClassId>(engine::kFirstOtherClass + model::kFirstOwnType +
                                                 classes_.size());
  return classes_.try_emplace({type, collation}, next).first->second;
}

}  // namespace spind::app
