// The results in other programs' formats.  Names stay text in each, whatever they hold.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "core/plan/export/graph.h"
#include "core/plan/steps/script.h"

namespace spind::plan {

std::string as_dot(const Graph& graph);
std::string as_mermaid(const Graph& graph);
std::string as_dbml(const Graph& graph);

// Both leave out what the tool learns from a constraint.
std::string as_dbt(const Graph& graph);
std::string as_tbls(const Graph& graph);

std::string as_json(const Graph& graph, const std::optional<std::string>& label);
std::string as_metanome(const std::set<Names>& dependencies);

// The plans as one script for psql.  `plan_for` gives nothing if a table stayed locked.
std::string as_sql(const Graph& graph,
                   const std::function<std::optional<Steps>(const Edge&, Id)>& plan_for);

}  // namespace spind::plan
