#include "client/read/nested_reader.h"

#include <charconv>

namespace spind::client {

NestedReader::NestedReader(const app::NestedEncoding& encoding, const engine::TokenMaker& maker,
                           nested::Shredder& shredder)
    : encoding_(encoding),
      maker_(&maker),
      shredder_(&shredder),
      elements_(encoding.element, maker, nullptr),
      numbers_(encoding.number, maker, nullptr),
      booleans_(encoding.boolean, maker, nullptr) {}

void NestedReader::read(std::string_view field) {
  if (encoding_.is_array()) return read_array(Wire(field));
  read_document(field);
}

// As unnest() does, this takes no notice of dimensions.
void NestedReader::read_array(Wire array) {
  const auto dimensions = array.number<std::uint32_t>();
  array.bytes(8);  // the flags, and the type of its elements
  std::uint64_t count = 1;
  for (std::uint32_t i = 0; i < dimensions; ++i) {
    count *= array.number<std::uint32_t>();
    array.bytes(4);  // the lower bound
  }
  if (!shredder_->add_container(nested::kArray, dimensions == 0)) return;
  shredder_->enter_element();
  for (; count > 0; --count) {
    const std::optional<std::string_view> element = array.field();
    if (!element) {
      shredder_->add_scalar(nested::kNull, engine::kNullToken);
    } else if (encoding_.document == app::Document::kNone) {
      shredder_->add_scalar(nested::kTyped, elements_.token_of(*element));
    } else {
      read_document(*element);
    }
  }
  shredder_->leave();
}

void NestedReader::read_document(std::string_view printed) {
  if (printed.empty()) return shredder_->add_unreadable();
  rest_ = printed;
  read_value();
}

void NestedReader::read_value() {
  const std::string_view start = rest_;
  const char first = take();
  if (first == '{') return read_container(nested::kObject, '}');
  if (first == '[') return read_container(nested::kArray, ']');
  if (first == '"') return shredder_->add_scalar(nested::kString, maker_->text(take_string()));

  const std::string_view word = start.substr(0, start.find_first_of(",]}"));
  rest_ = start.substr(word.size());
  if (first == 'n') return shredder_->add_scalar(nested::kNull, engine::kNullToken);
  if (first != 't' && first != 'f') {
    return shredder_->add_scalar(nested::kNumber, numbers_.token_of_decimal(word));
  }
  const char truth = first == 't' ? 1 : 0;
  const bool is_binary = encoding_.boolean.method == app::Method::kBoolean;
  shredder_->add_scalar(nested::kBoolean,
                        booleans_.token_of(is_binary ? std::string_view(&truth, 1) : word));
}

// The shredder bounds the depth of this recursion.  A blank follows each comma and colon.
void NestedReader::read_container(nested::Kinds kind, char end) {
  if (!shredder_->add_container(kind, rest_.starts_with(end))) return skip_container();
  for (;; take()) {
    if (kind == nested::kObject) {
      take();
      shredder_->enter_member(take_string());
      take();
      take();
    } else {
      shredder_->enter_element();
    }
    read_value();
    shredder_->leave();
    if (take() == end) return;
  }
}

void NestedReader::skip_container() {
  for (std::size_t depth = 1; depth > 0;) {
    const char next = take();
    if (next == '"') take_string();
    if (next == '{' || next == '[') ++depth;
    if (next == '}' || next == ']') --depth;
  }
}

// After its opening quote.  Only control characters are printed as \u00XX.
const std::string& NestedReader::take_string() {
  constexpr std::string_view kEscapes = "bfnrt";
  constexpr std::string_view kEscaped = "\b\f\n\r\t";
  string_.clear();
  for (char next = take(); next != '"'; next = take()) {
    if (next != '\\') {
      string_ += next;
    } else if (next = take(); next == 'u') {
      const std::array code{take(), take(), take(), take()};
      std::from_chars(code.begin(), code.end(), string_.append(1, '\0').back(), 16);
    } else {
      const std::size_t at = kEscapes.find(next);
      string_ += at != kEscapes.npos ? kEscaped[at] : next;
    }
  }
  return string_;
}

char NestedReader::take() {
  if (rest_.empty()) throw Garbled{};
  const char next = rest_.front();
  rest_.remove_prefix(1);
  return next;
}

}  // namespace spind::client
