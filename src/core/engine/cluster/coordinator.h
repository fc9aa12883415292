// The coordinator's side of a run.  It sends steps, and receives only counts.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "core/engine/cluster/steps.h"
#include "core/engine/combine/combinations.h"
#include "core/engine/shards.h"

namespace spind::engine {

class Nodes : public Mail {
 public:
  // Has every node call answer_step(), and returns their replies in order.
  virtual std::vector<Bytes> ask_all(const Bytes& request) = 0;
};

class Coordinator : public Shards {
 public:
  // The nodes have read their shards.  The first `owners` of them share the tokens.  `is_sharded`
  // is indexed by TableId.  Until it is destroyed, this is Leader::shards.
  Coordinator(Leader& leader, Nodes& nodes, Site owners, std::vector<bool> is_sharded);
  ~Coordinator() override { leader_.shards = no_shards(); }
  Coordinator(const Coordinator&) = delete;
  Coordinator& operator=(const Coordinator&) = delete;

  [[nodiscard]] bool exist() const override { return true; }
  void merge_columns(Attributes& merged, const std::vector<Token>& placeholders) override;
  void merge_combinations(Attributes& merged, const Data& data,
                          std::span<const Combination> combinations, bool null_is_value) override;
  void merge_subsets(Attributes& merged, std::span<const Split> splits,
                     const std::vector<Token>& placeholders) override;
  void group(std::vector<SavedPage>& pages, std::span<const MergedAttribute> merged,
             std::span<const Member> members, const Counting& counting) override;
  void screen(const Level& level, std::vector<std::size_t>& chosen) override;
  void find_duplicates(std::vector<bool>& has_duplicates, const Data& data,
                       std::span<const Columns> combinations) override;
  void spell_values(std::vector<Value>& values, const Data& data, ColumnId column) override;
  void spell_rows(std::vector<SpelledRow>& rows, const Data& data, ColumnId key,
                  const Columns& texts) override;

 private:
  [[nodiscard]] bool is_sharded(const Data& data, const Columns& columns) const {
    return is_sharded_[data.table_of(columns)];
  }
  template <typename Step>
  std::vector<typename Step::Reply> ask(const Step& step);
  std::vector<Postings> map(MapStep step);
  void reduce(Attributes& merged, std::vector<Postings> postings,
              const std::vector<Token>& placeholders);
  void sieve(const Level& level, MissStep step, std::span<const std::size_t> tested,
             std::vector<bool>& is_refuted);

  Leader& leader_;
  Nodes& nodes_;
  Site owners_;
  std::vector<bool> is_sharded_;
  BatchId next_batch_ = 0;
  // The nodes keep a batch for as long as some attribute refers to it.
  std::map<BatchId, std::weak_ptr<const BatchId>> batches_;
};

}  // namespace spind::engine
