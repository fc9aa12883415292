#include "text_pool.h"

#include <cmath>
#include <sstream>
#include <vector>

namespace spind::bench {
namespace {

constexpr size_t kPoolBytes = size_t{128} << 20;

// How steeply a word's frequency falls with its place in the list.  This value makes comments
// repeat about as often as those of the TPC's generator.
constexpr double kDecay = 0.84;

class Words {
 public:
  explicit Words(const char* list) {
    std::istringstream stream(list);
    for (std::string word; stream >> word;) {
      const double weight = 300 * std::pow(kDecay, static_cast<double>(words_.size()));
      draws_.insert(draws_.end(), 1 + static_cast<size_t>(weight), words_.size());
      words_.push_back(word + ' ');
    }
  }

  const std::string& draw(Random& random) const {
    return words_[draws_[random.between(0, std::ssize(draws_) - 1)]];
  }

 private:
  std::vector<std::string> words_;
  std::vector<size_t> draws_;
};

}  // namespace

TextPool::TextPool() {
  const Words nouns(
      "shipments invoices pallets containers ledgers couriers manifests harbours parcels "
      "warehouses tariffs receipts barges clerks crates refunds lanterns bridges gardens otters");
  const Words verbs(
      "arrive wait drift settle return gather travel linger circle wander pause rest turn float "
      "climb follow vanish appear hurry stumble");
  const Words adjectives(
      "overdue heavy spare urgent modest sealed narrow fragile distant patient hollow golden "
      "ordinary curious steady nimble");
  const Words adverbs(
      "promptly gradually seldom politely gently rarely eagerly calmly openly briskly warily "
      "neatly loosely proudly");
  const Words prepositions(
      "behind toward beside under across near without around beyond inside past before");

  Random random(0, 0);
  const auto add_noun_phrase = [&] {
    const int64_t form = random.between(1, 10);
    if (form > 5) text_ += adverbs.draw(random);
    if (form > 1) text_ += adjectives.draw(random);
    text_ += nouns.draw(random);
  };
  text_.reserve(kPoolBytes + 256);
  while (text_.size() < kPoolBytes) {
    add_noun_phrase();
    text_ += verbs.draw(random);
    if (random.between(0, 1) == 1) text_ += adverbs.draw(random);
    if (random.between(0, 1) == 1) {
      text_ += prepositions.draw(random);
      text_ += "the ";
      add_noun_phrase();
    }
    text_.insert(text_.size() - 1, ".");
  }
}

std::string_view TextPool::cut(Random& random, int min_length, int max_length) const {
  const int64_t length = random.between(min_length, max_length);
  return std::string_view(text_).substr(random.between(0, std::ssize(text_) - length), length);
}

}  // namespace spind::bench
