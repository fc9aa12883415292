// Writes the query that yields an answer's rows in the example's shape.
#pragma once

#include <string>
#include <vector>

#include "core/app/reader.h"
#include "core/search/plan.h"

namespace spind::app {

struct AnswerQuery {
  std::string sql;
  // In order of appearance, with those that only connect others.
  std::vector<const Table*> tables;
  // The paths of the fields that have no column.
  Strings unmatched;
};

// It yields a column for each of the shape's members if those have types, and else documents.
AnswerQuery query_for(Reader& reader, const search::Example& example, const search::Shape& shape,
                      const search::Answer& answer);

}  // namespace spind::app
