#include "core/search/joinable.h"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>
#include <unordered_map>

#include "core/search/links.h"

namespace spind::search {
namespace {

// The pairings of several columns that are tried in one table.
constexpr std::size_t kMostPairings = 16;
constexpr std::size_t kMostFetchedAtOnce = 256;
constexpr std::size_t kUnknown = std::numeric_limits<std::size_t>::max();

struct Option {
  TableId table = kNoTable;
  Attnums attnums;
  // An upper bound, until the sketches have been compared.
  double containment = 1;
  std::size_t known = kUnknown;
  double judged = 0;
  double guess = 0;  // the mean over the columns
  double distinct = 0;
  double smallness = 1;  // the query's distinct values for each of its own, if they are more

  // A reference may hold only a small part of its key.
  [[nodiscard]] double confidence() const {
    return std::max(judged, guess * (containment + std::min(1.0, containment * smallness)) / 2);
  }
  // The better one comes first.
  bool operator<(const Option& other) const {
    const auto order = [](const Option& one) {
      return std::tuple(-one.confidence(), one.known, -one.containment, one.distinct, one.table);
    };
    return order(*this) != order(other) ? order(*this) < order(other) : attnums < other.attnums;
  }
};

class Finder {
 public:
  Finder(Index& index, std::span<const Column> query, std::span<const Joinable> known)
      : index_(index), query_(query), known_(known) {
    std::vector<ColumnAddress> addresses;
    for (const Column& column : query) addresses.push_back(column.address);
    for (Sketch& sketch : index.sketches_of(addresses)) {
      summaries_.push_back({query[summaries_.size()].outline, std::move(sketch)});
    }
  }

  // Compares sketches in the order of their bounds, until no bound can reach the best k.
  std::vector<Option> best(std::size_t k) {
    std::vector<Option> options = list_options();
    std::sort(options.begin(), options.end());
    std::vector<Option> best;
    const auto can_enter = [&](const Option& option) {
      return best.size() < k || option < best.back();
    };
    std::span<Option> left = options;
    for (std::size_t size = k; !left.empty() && can_enter(left.front()); size *= 2) {
      size = std::min({size, left.size(), kMostFetchedAtOnce});
      const std::span<Option> batch = left.first(size);
      left = left.subspan(size);
      compare_sketches(batch);
      std::sort(batch.begin(), batch.end());
      for (const Option& option : batch) {
        if (!can_enter(option) || !is_wanted(option)) continue;
        best.insert(std::upper_bound(best.begin(), best.end(), option), option);
        if (best.size() > k) best.pop_back();
      }
    }
    return best;
  }

 private:
  std::vector<Option> list_options() {
    Probe probe;
    for (const Summary& summary : summaries_) probe.add(summary, kPostedHashes);
    std::vector<DomainId> domains;
    index_.visit_domains(probe, [&](DomainId id, ClassId value_class, const Sample& sample) {
      std::vector<double> bounds;
      for (const Summary& summary : summaries_) {
        bounds.push_back(containment_bound(summary, value_class, sample));
      }
      if (std::ranges::max(bounds) == 0) return;
      domains.push_back(id);
      bounds_[id] = std::move(bounds);
    });
    members_ = index_.members_of(domains);
    if (!std::ranges::is_sorted(members_, {}, &Column::address)) {
      std::ranges::sort(members_, {}, &Column::address);
    }

    std::vector<Option> options;
    std::map<std::pair<TableId, Attnums>, std::size_t> places;
    for (std::size_t i = 0; i < known_.size(); ++i) {
      const Joinable& join = known_[i];
      const auto [place, is_new] = places.try_emplace({join.table, join.attnums}, options.size());
      if (is_new) options.push_back({join.table, join.attnums, 1, i, join.confidence});
      // Rejected, though the columns may also be known the other way round.
      if (join.confidence == 0 && options[place->second].judged < kLeastConfidence)
        options[place->second].judged = 0;
    }
    for (auto first = members_.begin(); first != members_.end();) {
      index_.poll();
      const TableId table = first->address.table;
      const auto end = std::find_if(
          first, members_.end(), [&](const Column& other) { return other.address.table != table; });
      for (Option& option : pairings_in({first, end})) {
        if (const auto place = places.find({table, option.attnums}); place == places.end()) {
          options.push_back(std::move(option));
        } else if (Option& judged = options[place->second]; judged.judged > 0) {
          judged.guess = option.guess;
          judged.smallness = option.smallness;
        }
      }
      first = end;
    }
    std::erase_if(options,
                  [](const Option& option) { return option.confidence() < kLeastConfidence; });
    return options;
  }

  std::vector<Option> pairings_in(std::span<const Column> table) {
    std::vector<Option> pairings{{table.front().address.table, {}}};
    for (std::size_t i = 0; i < query_.size(); ++i) {
      std::vector<Option> longer;
      for (const Column& column : table) {
        const double bound = std::min(bounds_.at(column.domain)[i], size_bound(i, column.outline));
        if (bound == 0 || column.address == query_[i].address) continue;
        for (Option pairing : pairings) {
          if (std::ranges::count(pairing.attnums, column.address.attnum) > 0) continue;
          pairing.attnums.push_back(column.address.attnum);
          pairing.containment = std::min(pairing.containment, bound);
          pairing.guess +=
              guess_confidence(labels_, query_[i], column) / static_cast<double>(query_.size());
          pairing.smallness =
              std::max(pairing.smallness, query_[i].outline.distinct / column.outline.distinct);
          pairing.distinct += column.outline.distinct;
          longer.push_back(std::move(pairing));
        }
      }
      if (query_.size() > 1 && longer.size() > kMostPairings) {
        // A column that the caller cannot read must not crowd out one that it can.
        std::erase_if(longer, [&](const Option& pairing) { return !may_read(pairing); });
        std::sort(longer.begin(), longer.end());
        longer.resize(std::min(longer.size(), kMostPairings));
      }
      pairings = std::move(longer);
    }
    return pairings;
  }

  [[nodiscard]] double size_bound(std::size_t i, const Outline& column) const {
    // Two estimated sizes may differ by chance.
    const double slack = summaries_[i].sketch.sample.is_complete ? 1 : 1.1;
    return slack * column.distinct / summaries_[i].outline.distinct;
  }

  void compare_sketches(std::span<Option> batch) {
    std::vector<ColumnAddress> addresses;
    for (const Option& option : batch) {
      for (const std::int16_t attnum : option.attnums) addresses.push_back({option.table, attnum});
    }
    const std::vector<Sketch> sketches = index_.sketches_of(addresses);
    std::size_t next = 0;
    for (Option& option : batch) {
      index_.poll();
      for (const Summary& summary : summaries_) {
        const auto member =
            std::ranges::lower_bound(members_, addresses[next], {}, &Column::address);
        const bool is_member = member != members_.end() && member->address == addresses[next];
        option.containment = std::min(
            option.containment,
            containment(summary, is_member ? member->outline : Outline{}, sketches[next].sample));
        ++next;
      }
      if (option.known != kUnknown) {
        option.containment = std::max(option.containment, known_[option.known].containment);
      }
    }
  }

  bool may_read(const Option& option) {
    return std::ranges::all_of(option.attnums, [&](std::int16_t attnum) {
      return index_.may_read({option.table, attnum});
    });
  }

  bool is_wanted(const Option& option) {
    return option.confidence() >= kLeastConfidence && may_read(option);
  }

  Index& index_;
  std::span<const Column> query_;
  std::span<const Joinable> known_;
  std::vector<Summary> summaries_;
  // For each of the query's columns.
  std::unordered_map<DomainId, std::vector<double>> bounds_;
  std::vector<Column> members_;  // of those domains, in the order of their addresses
  Labels labels_;
};

}  // namespace

std::vector<Joinable> find_joinable(Index& index, std::span<const Column> query,
                                    std::span<const Joinable> known, std::size_t k) {
  std::vector<Joinable> found;
  for (Option& option : Finder(index, query, known).best(k)) {
    found.push_back({option.table, option.attnums, option.confidence(), option.containment,
                     option.known == kUnknown ? std::nullopt : std::optional(option.known)});
  }
  return found;
}

}  // namespace spind::search
