// A k-nearest-neighbour self-join of distributions, by Kolmogorov-Smirnov distance.
//
// After Mohan's kNN-DP: the distributions are put in order on a Z curve, which is cut at sampled
// boundaries into parts of equal cost, and the workers join each part with itself and with the k
// beyond either edge.  Equal histograms are compared once.  A curve parts some near neighbours, so
// there are several, and at the end each distribution tries its neighbours' neighbours.
#pragma once

#include <cstddef>
#include <vector>

#include "core/engine/job.h"
#include "core/search/sketch.h"

namespace spind::search {

struct Neighbour {
  double distance = 0;
  std::size_t position = 0;

  auto operator<=>(const Neighbour&) const = default;
};

using Neighbours = std::vector<std::vector<Neighbour>>;

// For each histogram, none of them empty, the nearest others in order.
Neighbours nearest_neighbours(engine::Leader& leader, std::vector<Histogram> histograms,
                              std::size_t k);

}  // namespace spind::search
