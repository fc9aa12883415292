// Which values compare with which.  The engine's encodings and the predicates in SQL both follow
// these classes.
#pragma once

#include <cstdint>

namespace spind::model {

using Oid = std::uint32_t;

// The built-in types, whose OIDs never change.
namespace type {
inline constexpr Oid kBool = 16;
inline constexpr Oid kBytea = 17;
inline constexpr Oid kChar = 18;
inline constexpr Oid kName = 19;
inline constexpr Oid kInt8 = 20;
inline constexpr Oid kInt2 = 21;
inline constexpr Oid kInt4 = 23;
inline constexpr Oid kText = 25;
inline constexpr Oid kOid = 26;
inline constexpr Oid kJson = 114;
inline constexpr Oid kXml = 142;
inline constexpr Oid kCidr = 650;
inline constexpr Oid kFloat4 = 700;
inline constexpr Oid kFloat8 = 701;
inline constexpr Oid kMoney = 790;
inline constexpr Oid kMacaddr = 829;
inline constexpr Oid kInet = 869;
inline constexpr Oid kBpchar = 1042;
inline constexpr Oid kVarchar = 1043;
inline constexpr Oid kDate = 1082;
inline constexpr Oid kTime = 1083;
inline constexpr Oid kTimestamp = 1114;
inline constexpr Oid kTimestamptz = 1184;
inline constexpr Oid kInterval = 1186;
inline constexpr Oid kNumeric = 1700;
inline constexpr Oid kUuid = 2950;
inline constexpr Oid kJsonb = 3802;
}  // namespace type

// Those below it are built in.
inline constexpr Oid kFirstOwnType = 16384;
inline constexpr Oid kDefaultCollation = 100;

enum class TypeClass : std::uint8_t {
  kInteger,  // these three are all numbers
  kNumeric,
  kFloat,
  kText,
  kUuid,
  kTimestamp,
  kNative,   // a class of its own, equal by the type's operator
  kPrinted,  // a class of its own, equal where the values print the same
};

// Takes a type that is no domain.
constexpr TypeClass class_of(Oid base_type, bool is_enum, bool is_citext) {
  using namespace type;  // NOLINT(google-build-using-namespace)
  const auto is_one_of = [&](auto... types) { return ((base_type == types) || ...); };
  if (is_one_of(kInt2, kInt4, kInt8, kOid)) return TypeClass::kInteger;
  if (is_one_of(kNumeric)) return TypeClass::kNumeric;
  if (is_one_of(kFloat4, kFloat8)) return TypeClass::kFloat;
  if (is_one_of(kText, kVarchar, kBpchar, kName, kChar) || is_enum) return TypeClass::kText;
  if (is_one_of(kUuid)) return TypeClass::kUuid;
  if (is_one_of(kDate, kTimestamp)) return TypeClass::kTimestamp;
  const bool is_native =
      is_one_of(kBool, kTimestamptz, kTime, kInterval, kBytea, kMoney, kInet, kCidr, kMacaddr);
  return is_native || is_citext ? TypeClass::kNative : TypeClass::kPrinted;
}

constexpr bool is_number(TypeClass type_class) { return type_class <= TypeClass::kFloat; }

// Values are compared within a value class.  A run numbers those that have no constant from
// kFirstOtherClass, one for each type.
using ClassId = std::uint32_t;
inline constexpr ClassId kTextClass = 0;
inline constexpr ClassId kNumberClass = 1;
inline constexpr ClassId kUuidClass = 2;
inline constexpr ClassId kFirstOtherClass = 3;

// `number_of` gives the class of a type, from kFirstOtherClass.
constexpr ClassId value_class_of(Oid base_type, TypeClass type_class, auto number_of) {
  if (is_number(type_class)) return kNumberClass;
  if (type_class == TypeClass::kText) return kTextClass;
  if (type_class == TypeClass::kUuid) return kUuidClass;
  return number_of(type_class == TypeClass::kTimestamp ? type::kTimestamp : base_type);
}

// Ids are often stored as text, so text also meets numbers and uuids.
constexpr bool comparable(ClassId a, ClassId b) {
  return a == b || (a == kTextClass && b < kFirstOtherClass) ||
         (b == kTextClass && a < kFirstOtherClass);
}

}  // namespace spind::model
