#include "core/engine/sort/chunk.h"

#include <algorithm>
#include <cstring>

#include "core/engine/errors.h"
#include "core/engine/files/pack.h"
#include "core/engine/hash.h"

namespace spind::engine {
namespace {

constexpr std::uint64_t kMostShortCodes = 256;

}  // namespace

Segment load_segment(Storage& storage, const Chunk& chunk, std::size_t column) {
  Extent extent = chunk.first_segment;
  extent.offset += column * (extent.end() - extent.offset);
  return load<Segment>(storage, extent);
}

Token digest_of_column(Storage& storage, const Chunks& chunks, std::size_t column) {
  Token all{};
  for (const Chunk& chunk : chunks) {
    const Token digest = load_segment(storage, chunk, column).digest;
    all = all ^ fingerprint(&digest, sizeof digest, chunk.place);
  }
  return all;
}

std::vector<std::string> load_spellings(Storage& storage, const Chunk& chunk, std::size_t column) {
  std::vector<std::string> texts;
  if (chunk.spellings.size == 0) return texts;
  const auto spellings = load<Spellings>(storage, chunk.spellings);
  if (column >= spellings.size()) return texts;
  for (std::size_t at = 0; at < spellings[column].size(); at += texts.back().size() + 1) {
    texts.emplace_back(&spellings[column][at]);
  }
  return texts;
}

void load_column(Storage& storage, const Chunk& chunk, std::size_t column, ChunkColumn& out) {
  const Segment segment = load_segment(storage, chunk, column);
  out.dictionary.resize(0);
  out.dictionary.reserve(segment.sorted_run.records);
  // Small slices stay in the processor's cache on their way.
  constexpr std::size_t kSlice = 1024;
  for_each_slice(storage, segment.sorted_run, kSlice,
                 [&](auto tokens, auto) { out.dictionary.append(tokens); });

  Bytes scratch;
  const std::span<const std::byte> codes = read_record(storage, segment.codes, scratch);
  const bool is_short = segment.sorted_run.records <= kMostShortCodes;
  if (codes.size() != chunk.rows * (is_short ? 1 : sizeof(Code))) {
    throw DamagedFile("A chunk has not one code for each row.");
  }
  out.codes.resize(chunk.rows);
  if (is_short) {
    std::transform(codes.begin(), codes.end(), out.codes.begin(),
                   [](std::byte code) { return static_cast<Code>(code); });
  } else {
    std::memcpy(out.codes.data(), codes.data(), codes.size());
  }
}

void ChunkWriter::add_column(std::span<const Token> rows) {
  dictionary_.build(rows);
  writer_.append(dictionary_.tokens(), dictionary_.counts());
  const SortedRun sorted_run = writer_.finish();
  segments_.push_back({sorted_run, keep_rows_ ? write_codes() : Extent{}});
  if (!keep_digests_) return;
  const std::span<const Token> tokens = dictionary_.tokens();
  const std::span<const Code> codes = dictionary_.codes();
  segments_.back().digest = fingerprint(tokens.data(), tokens.size_bytes(), 0) ^
                            fingerprint(codes.data(), codes.size_bytes(), 1);
}

Extent ChunkWriter::write_codes() {
  const std::span<const Code> codes = dictionary_.codes();
  if (dictionary_.tokens().size() > kMostShortCodes) {
    return spool_.append_record(std::as_bytes(codes));
  }
  short_codes_.assign(codes.begin(), codes.end());
  return spool_.append_record(std::as_bytes(std::span(short_codes_)));
}

Chunk ChunkWriter::finish(std::uint64_t rows) {
  Chunk chunk{.rows = rows, .first_segment = {}};
  for (const Segment& segment : segments_) {
    const Extent extent = save(spool_, segment);
    if (&segment == segments_.data()) chunk.first_segment = extent;
  }
  segments_.clear();
  return chunk;
}

}  // namespace spind::engine
