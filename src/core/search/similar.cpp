#include "core/search/similar.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <utility>

namespace spind::search {
namespace {

constexpr std::size_t kDimensions = 4;
constexpr int kBitsPerDimension = 16;
constexpr std::size_t kCurves = 3;
constexpr std::size_t kPartSize = 96;
constexpr std::size_t kSampleInterval = 4;
constexpr std::size_t kQuantiles = 16;
constexpr std::size_t kMostPooledValues = std::size_t{1} << 14;

using Positions = std::vector<std::size_t>;

// The mean of each quarter of a distribution.  Values count by their rank among all columns'
// values, from 0 to 1, since the distance too depends only on their order.
using Point = std::array<double, kDimensions>;

double quantile(const Histogram& histogram, std::size_t i) {
  const float share = (static_cast<float>(i) + 0.5F) / kQuantiles;
  return histogram
      .values[std::ranges::lower_bound(histogram.shares, share) - histogram.shares.begin()];
}

Point point_of(const Histogram& histogram, std::span<const double> pool) {
  Point point{};
  for (std::size_t i = 0; i < kQuantiles; ++i) {
    const auto below = std::ranges::lower_bound(pool, quantile(histogram, i)) - pool.begin();
    point[i * kDimensions / kQuantiles] +=
        static_cast<double>(below) / static_cast<double>(pool.size()) * kDimensions / kQuantiles;
  }
  return point;
}

// Each curve is shifted, so that its jumps fall elsewhere, and leads with another axis.
std::uint64_t z_value(const Point& point, std::size_t curve) {
  const double shift = static_cast<double>(curve) / kCurves;
  std::uint64_t z = 0;
  for (int bit = kBitsPerDimension - 1; bit >= 0; --bit) {
    for (std::size_t axis = 0; axis < kDimensions; ++axis) {
      const auto cell = static_cast<std::uint64_t>((point[(axis + curve) % kDimensions] + shift) *
                                                   (1 << (kBitsPerDimension - 1)));
      z = z << 1 | (cell >> bit & 1);
    }
  }
  return z;
}

// The positions of the histograms, in the order of each curve.
std::vector<Positions> curves_through(std::span<const Histogram> histograms) {
  std::vector<double> pool;
  for (std::size_t i = 0; i < kMostPooledValues; ++i)
    pool.push_back(quantile(histograms[i * histograms.size() / kMostPooledValues], i % kQuantiles));
  std::ranges::sort(pool);
  std::vector<Point> points;
  points.reserve(histograms.size());
  for (const Histogram& histogram : histograms) points.push_back(point_of(histogram, pool));
  std::vector<Positions> curves;
  for (std::size_t curve = 0; curve < kCurves; ++curve) {
    std::vector<std::uint64_t> z(points.size());
    std::ranges::transform(points, z.begin(),
                           [&](const Point& point) { return z_value(point, curve); });
    Positions& order = curves.emplace_back(points.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t position) { return z[position]; });
  }
  return curves;
}

// A part costs its members times their steps, so it has fewer members where they have more steps.
Positions part_ends(std::span<const Histogram> histograms, const Positions& order, std::size_t k) {
  std::vector<std::size_t> sampled_steps;
  for (std::size_t i = 0; i < order.size(); i += kSampleInterval)
    sampled_steps.push_back(histograms[order[i]].values.size());
  const std::size_t wanted = std::max(kPartSize, 2 * k) / kSampleInterval;
  const std::size_t fair_cost = wanted * wanted *
                                std::reduce(sampled_steps.begin(), sampled_steps.end()) /
                                sampled_steps.size();
  Positions ends;
  std::size_t members = 0;
  std::size_t steps = 0;
  for (std::size_t i = 0; i + 1 < sampled_steps.size(); ++i) {
    steps += sampled_steps[i];
    if (++members * steps < fair_cost) continue;
    ends.push_back((i + 1) * kSampleInterval);
    members = steps = 0;
  }
  ends.push_back(order.size());
  return ends;
}

// The nearest that are known of some histograms, which all differ.
struct Crowd {
  std::size_t k = 0;
  std::vector<engine::Extent> histograms;
  Neighbours nearest;

  [[nodiscard]] double reach(std::size_t position) const {
    return nearest[position].size() < k ? 1 : nearest[position].back().distance;
  }

  // Returns whether it is new among the nearest.
  bool offer(std::size_t position, Neighbour neighbour) {
    if (neighbour.distance > reach(position)) return false;
    std::vector<Neighbour>& known = nearest[position];
    const auto place = std::ranges::lower_bound(known, neighbour);
    if (place != known.end() && *place == neighbour) return false;
    known.insert(place, neighbour);
    if (known.size() > k) known.pop_back();
    return true;
  }

  static auto members(auto& self) { return std::tie(self.k, self.histograms, self.nearest); }
};

// What a process has found spares it later comparisons, but changes no result.
class NeighboursJob {
 public:
  static constexpr engine::JobKind kKind = engine::JobKind::kNeighbours;
  using Shared = Crowd;
  // The first `own` positions are compared with all.  With none, each is with its neighbours'
  // neighbours.
  struct Task {
    Positions positions;
    std::size_t own = 0;

    static auto members(auto& self) { return std::tie(self.positions, self.own); }
  };
  struct Found {
    std::size_t position = 0;
    Neighbour neighbour;
  };
  using Reply = std::vector<Found>;

  NeighboursJob(engine::Workspace& workspace, Crowd crowd)
      : process_(workspace.process),
        crowd_(std::move(crowd)),
        given_(crowd_.nearest),
        histograms_(given_.size()) {}

  Reply run(const Task& task) {
    for (std::size_t i = 0; i < (task.own > 0 ? task.own : task.positions.size()); ++i) {
      process_.check_interrupts();
      const std::size_t position = task.positions[i];
      // The closest on the curve come first, so that the rest can be given up early.
      if (task.own > 0) {
        for (const std::size_t other : std::span(task.positions).subspan(i + 1))
          compare(position, other);
      } else {
        for (const std::size_t other : two_away(position)) compare(position, other);
      }
    }
    std::erase_if(found_, [&](const Found& one) {
      return one.neighbour.distance > crowd_.reach(one.position);
    });
    return std::exchange(found_, {});
  }

 private:
  [[nodiscard]] Positions two_away(std::size_t position) const {
    Positions others;
    for (const Neighbour& near : given_[position]) {
      for (const Neighbour& next : given_[near.position]) others.push_back(next.position);
    }
    std::ranges::sort(others);
    others.erase(std::unique(others.begin(), others.end()), others.end());
    std::erase(others, position);
    return others;
  }

  const Histogram& histogram_at(std::size_t position) {
    Histogram& histogram = histograms_[position];
    if (histogram.values.empty())
      histogram = engine::load<Histogram>(process_, crowd_.histograms[position]);
    return histogram;
  }

  void compare(std::size_t a, std::size_t b) {
    const double gap =
        distance(histogram_at(a), histogram_at(b), std::max(crowd_.reach(a), crowd_.reach(b)));
    for (const Found& one : {Found{a, {gap, b}}, Found{b, {gap, a}}}) {
      if (crowd_.offer(one.position, one.neighbour)) found_.push_back(one);
    }
  }

  engine::Process& process_;
  Crowd crowd_;
  Neighbours given_;
  std::vector<Histogram> histograms_;
  Reply found_;
};

void run_tasks(engine::Leader& leader, Crowd& crowd,
               const std::vector<NeighboursJob::Task>& tasks) {
  engine::with_scratch_files(leader.process, [&] {
    engine::Job<NeighboursJob> job(leader, crowd);
    for (const NeighboursJob::Task& task : tasks)
      job.add(task, task.positions.size() * kPartSize * kQuantiles);
    job.run();
    for (std::size_t task = 0; task < job.size(); ++task) {
      for (const auto& [position, neighbour] : job.reply(task)) crowd.offer(position, neighbour);
    }
  });
}

// One curve after the other, so that every process knows what the last has found.
Neighbours join(engine::Leader& leader, const std::vector<Histogram>& histograms, std::size_t k) {
  engine::Spool spool(leader.process);
  Crowd crowd{k, {}, Neighbours(histograms.size())};
  for (const Histogram& histogram : histograms)
    crowd.histograms.push_back(engine::save(spool, histogram));
  spool.flush();
  std::vector<NeighboursJob::Task> parts;
  for (const Positions& order : curves_through(histograms)) {
    parts.clear();
    std::size_t first = 0;
    for (const std::size_t end : part_ends(histograms, order, k)) {
      Positions positions(&order[first], order.data() + std::min(order.size(), end + k));
      positions.insert(positions.end(), &order[first - std::min(first, k)], &order[first]);
      parts.push_back({std::move(positions), end - std::exchange(first, end)});
    }
    run_tasks(leader, crowd, parts);
  }
  for (NeighboursJob::Task& part : parts) part.positions.resize(std::exchange(part.own, 0));
  run_tasks(leader, crowd, parts);
  return std::move(crowd.nearest);
}

}  // namespace

Neighbours nearest_neighbours(engine::Leader& leader, std::vector<Histogram> histograms,
                              std::size_t k) {
  if (histograms.empty()) return {};
  std::vector<std::size_t> order(histograms.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return histograms[a] < histograms[b]; });
  std::vector<Histogram> different;
  std::vector<Positions> twins;
  for (const std::size_t position : order) {
    if (different.empty() || different.back() != histograms[position]) {
      different.push_back(std::move(histograms[position]));
      twins.emplace_back();
    }
    twins.back().push_back(position);
  }

  // With very short lists there would be no neighbours' neighbours to try.
  constexpr std::size_t kLeastKept = 10;
  Neighbours nearest_groups = join(leader, different, std::max(k, kLeastKept));
  Neighbours nearest(order.size());
  for (std::size_t group = 0; group < twins.size(); ++group) {
    nearest_groups[group].insert(nearest_groups[group].begin(), {0, group});
    for (const std::size_t position : twins[group]) {
      leader.process.check_interrupts();
      for (const Neighbour& near : nearest_groups[group]) {
        for (const std::size_t other : twins[near.position]) {
          if (nearest[position].size() == k) break;
          if (other != position) nearest[position].push_back({near.distance, other});
        }
      }
    }
  }
  return nearest;
}

}  // namespace spind::search
