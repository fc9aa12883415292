// References that hold only under a condition on another column.  See docs/semantics.md.
#pragma once

#include "core/engine/subsets.h"
#include "core/rank/judgement.h"
#include "core/rank/ranking.h"

namespace spind::rank {

// Adds them to the ranking, and turns down the suggestions that they replace.
void add_conditions(const Judgement& judgement, engine::Subsets& subsets, Ranking& ranking);

}  // namespace spind::rank
