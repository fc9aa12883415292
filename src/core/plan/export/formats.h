// The results in other programs' formats.  Names stay text in each, whatever they hold.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "core/plan/export/graph.h"

namespace spind::plan {

std::string as_dot(const Graph& graph);
std::string as_mermaid(const Graph& graph);
std::string as_dbml(const Graph& graph);

// Both leave out what the tool learns from a constraint.
std::string as_dbt(const Graph& graph);
std::string as_tbls(const Graph& graph);

std::string as_json(const Graph& graph, const std::optional<std::string>& label);
std::string as_metanome(const std::set<Names>& dependencies);

}  // namespace spind::plan
