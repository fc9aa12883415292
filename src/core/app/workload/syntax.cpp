#include "core/app/workload/syntax.h"

#include <charconv>

#include "core/app/workload/scope.h"

namespace spind::app::workload {

const Syntax& Syntax::missing() {
  static const Syntax nothing;
  return nothing;
}

std::int64_t Syntax::number() const {
  std::int64_t number = 0;
  std::from_chars(text().data(), text().data() + text().size(), number);
  return number;
}

const Syntax& Syntax::operator[](std::string_view field) const {
  for (const Syntax* part = this + 1; part < this + size_; part += part->size_) {
    if (part->field_ == field) return *part;
  }
  return missing();
}

Syntax::Parts Syntax::parts() const {
  Parts parts;
  for (const Syntax* part = this + 1; part < this + size_; part += part->size_) {
    parts.emplace_back(*part);
  }
  return parts;
}

const Syntax& Syntax::first(std::size_t skipped) const {
  const Parts all = parts();
  return skipped < all.size() ? all[skipped].get() : missing();
}

const Syntax& Syntax::last(std::size_t skipped) const {
  const Parts all = parts();
  return skipped < all.size() ? all[all.size() - 1 - skipped].get() : missing();
}

Syntax::Parts Syntax::outermost(const std::function<bool(const Syntax&)>& test) const {
  Parts found;
  for (const Syntax* node = this; node < this + size_;) {
    const bool is_picked = !node->is_text_ && test(*node);
    if (is_picked) found.emplace_back(*node);
    node += is_picked ? node->size_ : 1;
  }
  return found;
}

void SyntaxTree::open(std::string_view field) {
  open_.push_back(nodes_.size());
  nodes_.emplace_back(Syntax()).field_ = field;
}

void SyntaxTree::set_tag(std::string_view tag) { innermost().word_ = tag; }

void SyntaxTree::add_text(std::string_view field, std::string_view text) {
  Syntax& leaf = nodes_.emplace_back(Syntax());
  leaf.field_ = field;
  leaf.word_ = text;
  leaf.size_ = 1;
  leaf.is_text_ = true;
}

void SyntaxTree::close() {
  Syntax& node = innermost();
  node.size_ = nodes_.size() - open_.back();
  open_.pop_back();
}

const Syntax& SyntaxTree::root() const {
  if (nodes_.empty() || !open_.empty()) throw Unreadable{};
  return nodes_.front();
}

Syntax& SyntaxTree::innermost() {
  if (open_.empty()) throw Unreadable{};
  return nodes_[open_.back()];
}

}  // namespace spind::app::workload
