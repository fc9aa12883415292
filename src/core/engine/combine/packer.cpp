#include "core/engine/combine/packer.h"

#include <algorithm>
#include <numeric>

#include "core/engine/hash.h"

namespace spind::engine {
namespace {

constexpr std::uint64_t kHashed = ~std::uint64_t{0};
// The base in which hashes are digits.
constexpr Word kOddBase = 0xD6E8FEB86659FD93U;

Word fold(Word a, Word b) {
  const Uint128 product = Uint128{a} * b;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> 64);
}

}  // namespace

Packer::Packer(Workspace& workspace, bool null_is_value)
    : process_(workspace.process), tuning_(workspace.tuning), null_is_value_(null_is_value) {}

void Packer::open(const Chunk& chunk) {
  chunk_ = chunk;
  forget();
}

void Packer::forget() {
  columns_.clear();
  parts_.clear();
}

std::span<const Word> Packer::pack(const Positions& columns, const Codebooks& books) {
  process_.check_interrupts();
  const std::size_t held =
      std::size_t{tuning_.chunk_rows} *
      (columns_.size() * (sizeof(Token) + sizeof(Code)) + parts_.size() * sizeof(Word));
  if (held > tuning_.memory / 4) forget();
  used_.clear();
  for (std::size_t place = 0; place < columns.size(); ++place) {
    used_.push_back(part_of(columns[place], books.empty() ? nullptr : &books[place]));
  }

  words_.resize(chunk_.rows);
  const auto digits_at = [&](std::size_t place) {
    return [words = used_[place].words, codes = used_[place].column->codes.data()](
               std::size_t row) { return words[codes[row]]; };
  };
  const auto append = [&, words = std::span(words_)](auto before, std::size_t place) {
    const Word base = books.empty() ? kOddBase : books[place].size();
    const auto digit = digits_at(place);
    for (std::size_t row = 0; row < words.size(); ++row)
      words[row] = before(row) * base + digit(row);
  };
  append(digits_at(0), 1);
  for (std::size_t place = 2; place < columns.size(); ++place) {
    append([words = words_.data()](std::size_t row) { return words[row]; }, place);
  }
  rows_.resize(0);
  if (!null_is_value_) drop_nulls();
  return words_;
}

void Packer::drop_nulls() {
  bool is_listed = false;
  for (const Part& part : used_) {
    const Buffer<Token>& dictionary = part.column->dictionary;
    if (dictionary.end()[-1] != kNullToken) continue;
    if (!std::exchange(is_listed, true)) {
      rows_.resize(words_.size());
      std::iota(rows_.begin(), rows_.end(), 0);
    }
    const std::size_t null = dictionary.size() - 1;
    std::size_t kept = 0;
    for (std::size_t place = 0; place < rows_.size(); ++place) {
      const Code row = rows_[kept] = rows_[place];
      words_[kept] = words_[place];
      kept += part.column->codes[row] != null ? 1 : 0;
    }
    rows_.resize(kept);
    words_.resize(kept);
  }
}

Token Packer::token_at(std::size_t place) {
  const std::size_t row = rows_.size() > 0 ? rows_[place] : place;
  tuple_.clear();
  for (const Part& part : used_) tuple_.push_back(part.column->dictionary[part.column->codes[row]]);
  return fingerprint(tuple_.data(), tuple_.size() * sizeof(Token), ~tuning_.seed);
}

const ChunkColumn& Packer::column_at(std::size_t position) {
  const ChunkColumn*& known = columns_[position];
  if (known == nullptr) {
    if (column_memory_.size() < columns_.size()) column_memory_.emplace_back();
    ChunkColumn& column = column_memory_[columns_.size() - 1];
    load_column(process_, chunk_, position, column);
    known = &column;
  }
  return *known;
}

Packer::Part Packer::part_of(std::size_t position, const Codebook* book) {
  const auto [entry, is_new] =
      parts_.try_emplace({position, book != nullptr ? book->column : kHashed});
  if (!is_new) return entry->second;

  const ChunkColumn& column = column_at(position);
  if (part_memory_.size() < parts_.size()) part_memory_.emplace_back();
  Buffer<Word>& words = part_memory_[parts_.size() - 1];
  words.resize(column.dictionary.size());
  if (book != nullptr) {
    look_up(column.dictionary, *book, words.data());
  } else {
    std::ranges::transform(column.dictionary, words.begin(), [seed = tuning_.seed](Token token) {
      return fold(fold(token.low ^ seed, kOddBase) ^ token.high, kOddBase);
    });
  }
  return entry->second = {&column, words.data()};
}

void Packer::look_up(std::span<const Token> tokens, const Codebook& book, Word* codes) {
  if (tokens.back() == kNullToken) {
    tokens = tokens.first(tokens.size() - 1);
    codes[tokens.size()] = book.null_code();
  }
  if (book.listed.empty()) {
    std::ranges::transform(
        tokens, codes,
        [least = book.least, values = book.values, foreign = book.foreign_code()](Token token) {
          const Word distance = token.low - least.low;
          return token.high == least.high && distance < values ? distance : foreign;
        });
    return;
  }

  if (listed_bytes_ > tuning_.memory / 8 && !lists_.contains(book.column)) {
    lists_.clear();
    listed_bytes_ = 0;
  }
  std::vector<Token>& list = lists_[book.column];
  if (list.empty()) {
    for (const SortedRun& sorted_run : book.listed) {
      for_each_slice(process_, sorted_run, kMaxChunkRows,
                     [&](auto some, auto) { list.insert(list.end(), some.begin(), some.end()); });
    }
    list.push_back(kNullToken);  // ends each search
    listed_bytes_ += list.size() * sizeof(Token);
  }
  std::size_t code = 0;
  for (const Token token : tokens) {
    while (list[code] < token) ++code;
    *codes++ = list[code] == token ? code : book.foreign_code();
  }
}

}  // namespace spind::engine
