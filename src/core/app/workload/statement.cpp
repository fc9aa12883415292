// A statement as it was written, whose names are still to be resolved.
#include "core/app/workload/code.h"

namespace spind::app::workload {
namespace {

std::string_view name_in(const Syntax& string) { return string["sval"].text(); }

bool names_equality(const Syntax& name) { return name_in(name.last()) == "="; }

bool may_equate(const Syntax& node) {
  if (!node.is("A_Expr")) return node.is("BoolExpr") || node.is("SubLink");
  const std::string_view kind = node["kind"].text();
  return (kind == "AEXPR_OP" || kind == "AEXPR_NOT_DISTINCT") && names_equality(node["name"]);
}

bool is_scalar_subquery(const Syntax& node) {
  return node.is("SubLink") && node["subLinkType"].text() == "EXPR_SUBLINK";
}

Relation renamed(Relation rows, const Syntax& list) {
  const Syntax::Parts names = list.parts();
  if (names.empty()) return rows;
  // Where some columns are unknown, so are the places of the others.
  if (rows.is_open) return unknown_relation();
  for (std::size_t i = 0; i < names.size() && i < rows.fields.size(); ++i) {
    rows.fields[i].name = name_in(names[i]);
  }
  return rows;
}

// One level of a query.
class Statement {
 public:
  Statement(JoinFinder& finder, const Scope* outer)
      : finder_(finder), ctes_(outer), scope_(&ctes_) {}

  Relation read(const Syntax& node) && {
    if (node.is("SelectStmt")) return select(node);
    const Effort::Level level(finder_.effort());
    for (const char* tag : {"PrepareStmt", "DeclareCursorStmt", "CopyStmt", "CreateTableAsStmt"}) {
      if (node.is(tag)) return subquery(node["query"], ctes_);
    }
    if (node.is("InsertStmt")) {
      define(node["withClause"]);
      subquery(node["selectStmt"], ctes_);
    } else if (node.is("UpdateStmt")) {
      change(node, node["fromClause"].parts(), node["whereClause"]);
      search(node["targetList"]);
    } else if (node.is("DeleteStmt")) {
      change(node, node["usingClause"].parts(), node["whereClause"]);
    } else if (node.is("MergeStmt")) {
      change(node, {node["sourceRelation"]}, node["joinCondition"]);
    }
    return unknown_relation();
  }

 private:
  Relation subquery(const Syntax& node, const Scope& outer) {
    return Statement(finder_, &outer).read(node);
  }

  void define(const Syntax& with) {
    for (const Syntax& cte : with["ctes"].parts()) {
      const std::string_view name = cte["ctename"].text();
      const auto rows = [&] {
        return renamed(subquery(cte["ctequery"], ctes_), cte["aliascolnames"]);
      };
      if (with["recursive"].is_true()) {
        // The second time, it knows its own columns.
        ctes_.define(name, unknown_relation());
        ctes_.define(name, rows());
        finder_.effort().reread(cte.size());
      }
      ctes_.define(name, rows());
    }
  }

  void change(const Syntax& statement, const Syntax::Parts& sources, const Syntax& condition) {
    define(statement["withClause"]);
    add_table(statement["relation"]);
    for (const Syntax& item : sources) add_item(item);
    search(condition);
  }

  // The first part of a UNION gives its columns.
  Relation select(const Syntax& query) {
    const Effort::Level level(finder_.effort());
    define(query["withClause"]);
    if (query["larg"].exists()) {
      Statement(finder_, &ctes_).select(query["rarg"]);
      return Statement(finder_, &ctes_).select(query["larg"]);
    }
    for (const Syntax& item : query["fromClause"].parts()) add_item(item);
    for (const char* clause : {"whereClause", "havingClause", "sortClause", "valuesLists"}) {
      search(query[clause]);
    }
    Relation rows{{}, query["valuesLists"].exists()};
    for (const Syntax& target : query["targetList"].parts()) {
      const Syntax& value = target["val"];
      if (value.is("ColumnRef") && value["fields"].last().is("A_Star")) {
        const Relation all = scope_.star(name_in(value["fields"].last(1)));
        rows.fields.insert(rows.fields.end(), all.fields.begin(), all.fields.end());
        rows.is_open |= all.is_open;
        continue;
      }
      Field& field = rows.fields.emplace_back(value_of(value));
      if (target["name"].exists()) field.name = target["name"].text();
    }
    return rows;
  }

  void add_item(const Syntax& item) {
    const Effort::Level level(finder_.effort());
    if (item.is("RangeTableSample")) {
      add_table(item["relation"]);
    } else if (item.is("RangeVar")) {
      add_table(item);
    } else if (item.is("RangeSubselect")) {
      add(item["alias"], "",
          subquery(item["subquery"], item["lateral"].is_true() ? scope_ : ctes_));
    } else if (item.is("JoinExpr") && item["alias"].exists()) {
      Statement inside(finder_, &scope_);
      inside.add_join(item);
      add(item["alias"], "", inside.scope_.star(""));
    } else if (item.is("JoinExpr")) {
      add_join(item);
    } else {
      add(item.is("RangeFunction") ? item["alias"] : Syntax::missing(), "", unknown_relation());
    }
  }

  void add_table(const Syntax& table) {
    const std::string_view schema = table["schemaname"].text();
    const std::string_view name = table["relname"].text();
    const Relation* cte = schema.empty() ? ctes_.defined(name) : nullptr;
    add(table["alias"], name,
        cte != nullptr ? finder_.mention(*cte) : finder_.mention(schema, name));
  }

  void add(const Syntax& alias, std::string_view name, Relation rows) {
    scope_.add(alias.exists() ? alias["aliasname"].text() : name,
               renamed(std::move(rows), alias["colnames"]));
  }

  void add_join(const Syntax& join) {
    Fields& fields = scope_.unqualified();
    const std::size_t left = fields.size();
    add_item(join["larg"]);
    const std::size_t right = fields.size();
    add_item(join["rarg"]);
    std::vector<std::string_view> names;
    for (const Syntax& name : join["usingClause"].parts()) names.push_back(name_in(name));
    if (join["isNatural"].is_true()) {
      for (std::size_t i = left; i < right; ++i) names.push_back(fields[i].name);
    }
    finder_.equate_using(fields, left, right, names);
    search(join["quals"]);
  }

  // The column that an expression is, apart from casts.  Any other is searched for joins.
  Field value_of(const Syntax& expression) {
    const Syntax* bare = &expression;
    while (bare->is("TypeCast") || bare->is("CollateClause")) bare = &(*bare)["arg"];
    const Syntax& node = *bare;
    if (node.is("ColumnRef")) {
      return scope_.find(name_in(node["fields"].last(1)), name_in(node["fields"].last()));
    }
    if (is_scalar_subquery(node)) {
      const Fields row = row_of(node);
      return row.size() == 1 ? row[0] : Field{};
    }
    search(node);
    return {};
  }

  Fields row_of(const Syntax& node) {
    if (is_scalar_subquery(node)) return subquery(node["subselect"], scope_).fields;
    if (!node.is("RowExpr")) return {value_of(node)};
    Fields row;
    for (const Syntax& part : node["args"].parts()) row.push_back(value_of(part));
    return row;
  }

  void search(const Syntax& expression) {
    for (const Syntax& node : expression.outermost(may_equate)) {
      const Effort::Level level(finder_.effort());
      finder_.effort().spend(1);
      if (node.is("A_Expr")) {
        const Fields left = row_of(node["lexpr"]);
        finder_.equate(left, row_of(node["rexpr"]));
      } else if (node.is("SubLink")) {
        test(node);
      } else if (node["boolop"].text() != "OR_EXPR") {
        search(node["args"]);
      } else {
        for (const Syntax& arm : node["args"].parts()) finder_.in_alternative([&] { search(arm); });
      }
    }
  }

  // IN has no operator.
  void test(const Syntax& link) {
    const Fields tested = row_of(link["testexpr"]);
    const Relation found = subquery(link["subselect"], scope_);
    if (link["subLinkType"].text() == "ANY_SUBLINK" &&
        (!link["operName"].exists() || names_equality(link["operName"]))) {
      finder_.equate(tested, found.fields);
    }
  }

  JoinFinder& finder_;
  Scope ctes_;  // all that a subquery in FROM sees, unless it is LATERAL
  Scope scope_;
};

}  // namespace

Fields read_statement(const Syntax& statement, const Code& code) {
  return Statement(code.finder, &code.variables).read(statement).fields;
}

}  // namespace spind::app::workload
