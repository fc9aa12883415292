// Puts the evidence for a link into words.  They give names and counts, never values.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/rank/features.h"

namespace spind::rank {

using Reasons = std::vector<std::string>;

// Each adds to the reasons.  A feature that the weights give no say is left out.
void explain_names(const Facts& facts, const Link& link, const PerFeature& features,
                   Reasons& reasons);
void explain_rest(const Facts& facts, const Link& link, const PerFeature& features,
                  const PerFeature& weights, Reasons& reasons);

// Why a link is not suggested.
std::string verdict_on(const Facts& facts, const Link& link);
// What to look at in a suggestion that is not sure.
const char* doubt_about(const Link& link);

// "1 row", "2 rows".
std::string count_of(std::uint64_t count, const char* noun);

}  // namespace spind::rank
