// Views and BEGIN ATOMIC bodies, whose names the server has resolved.  Deparsing would lock tables.
#include "pg/compat.h"
#include "pg/workload/parse.h"

extern "C" {
#include "utils/lsyscache.h"
}

namespace spind::pg {
namespace {

using workload::Field;
using workload::Fields;

// What is cast, or null if the node is no cast.
Node* cast_argument(Node* node) {
  if (IsA(node, RelabelType)) return as_node(castNode(RelabelType, node)->arg);
  if (IsA(node, CoerceViaIO)) return as_node(castNode(CoerceViaIO, node)->arg);
  if (IsA(node, CoerceToDomain)) return as_node(castNode(CoerceToDomain, node)->arg);
  if (IsA(node, CollateExpr)) return as_node(castNode(CollateExpr, node)->arg);
  if (!IsA(node, FuncExpr)) return nullptr;
  const FuncExpr* call = castNode(FuncExpr, node);
  const bool is_cast =
      call->funcformat == COERCE_EXPLICIT_CAST || call->funcformat == COERCE_IMPLICIT_CAST;
  return is_cast ? as_node(linitial(call->args)) : nullptr;
}

bool may_join(Node* node) { return IsA(node, OpExpr) || IsA(node, BoolExpr) || IsA(node, SubLink); }

bool is_equality(const OpExpr& call) {
  const char* name = guarded([&] { return get_opname(call.opno); });
  return list_length(call.args) == 2 && name != nullptr && strcmp(name, "=") == 0;
}

Field numbered(const Fields& fields, int number) {
  return number > 0 && number <= std::ssize(fields) ? fields[number - 1] : Field{};
}

// One level of a query.
class QueryTree {
 public:
  QueryTree(workload::JoinFinder& finder, const QueryTree* outer)
      : finder_(finder), outer_(outer) {}

  Fields read(const Query& query) && {
    check_depth();
    for (const auto* cte : nodes_in<CommonTableExpr>(query.cteList)) {
      // The second time, a recursive one knows its own columns.
      for (int round = cte->cterecursive ? 2 : 1; round > 0; --round) {
        ctes_[cte->ctename] = subquery(cte->ctequery);
      }
    }
    for (const auto* entry : nodes_in<RangeTblEntry>(query.rtable)) {
      entries_.push_back(fields_of(*entry));
      finder_.effort().spend(1 + entries_.back().size());
    }
    for (Node* clause : {as_node(query.jointree), query.havingQual, merge_condition(query)}) {
      search(clause);
    }
    Fields columns;
    for (const auto* target : nodes_in<TargetEntry>(query.targetList)) {
      Field field = value_of(as_node(target->expr));
      field.name = target->resname != nullptr ? target->resname : "";
      if (!target->resjunk) columns.push_back(field);
    }
    return columns;
  }

 private:
  Fields subquery(void* query) const {
    return QueryTree(finder_, this).read(*static_cast<Query*>(query));
  }

  [[nodiscard]] const QueryTree& above(Index levels) const {
    const QueryTree* level = this;
    for (; levels > 0 && level->outer_ != nullptr; --levels) level = level->outer_;
    return *level;
  }

  Fields fields_of(const RangeTblEntry& entry) {
    if (entry.rtekind == RTE_RELATION) return finder_.mention(entry.relid).fields;
    if (entry.rtekind == RTE_SUBQUERY) return subquery(entry.subquery);
    if (entry.rtekind == RTE_CTE) {
      const auto& ctes = above(entry.ctelevelsup).ctes_;
      const auto cte = ctes.find(entry.ctename);
      return cte == ctes.end() ? Fields{} : finder_.mention({cte->second}).fields;
    }
    Fields fields;
    for (Node* each :
         nodes_in(entry.rtekind == RTE_JOIN ? entry.joinaliasvars : grouped_expressions(entry))) {
      fields.push_back(value_of(each));
    }
    return fields;
  }

  // The column that an expression is, apart from casts.  Any other is searched for joins.
  Field value_of(Node* node) {
    if (node == nullptr) return {};
    while (Node* argument = cast_argument(node)) node = argument;
    if (IsA(node, Var)) {
      const Var* var = castNode(Var, node);
      const std::vector<Fields>& entries = above(var->varlevelsup).entries_;
      const auto index = static_cast<std::size_t>(var->varno - 1);
      return index < entries.size() ? numbered(entries[index], var->varattno) : Field{};
    }
    // In "x IN (SELECT y ...)", a parameter stands for y.
    if (IsA(node, Param) && castNode(Param, node)->paramkind == PARAM_SUBLINK) {
      return numbered(tested_, castNode(Param, node)->paramid);
    }
    if (IsA(node, SubLink) && castNode(SubLink, node)->subLinkType == EXPR_SUBLINK) {
      return numbered(subquery(castNode(SubLink, node)->subselect), 1);
    }
    search(node);
    return {};
  }

  void search(Node* expression) {
    check_depth();
    for (Node* node : outermost(expression, may_join, false)) {
      if (IsA(node, OpExpr)) {
        compare(*castNode(OpExpr, node));
      } else if (IsA(node, BoolExpr)) {
        combine(*castNode(BoolExpr, node));
      } else {
        Fields outer = std::exchange(tested_, subquery(castNode(SubLink, node)->subselect));
        search(castNode(SubLink, node)->testexpr);
        tested_ = std::move(outer);
      }
    }
  }

  void compare(const OpExpr& call) {
    if (!is_equality(call)) return search(as_node(call.args));
    finder_.equate({value_of(as_node(linitial(call.args)))},
                   {value_of(as_node(lsecond(call.args)))});
  }

  void combine(const BoolExpr& logic) {
    for (Node* part : nodes_in(logic.args)) {
      if (logic.boolop == OR_EXPR) {
        finder_.in_alternative([&] { search(part); });
      } else if (logic.boolop == NOT_EXPR && IsA(part, DistinctExpr)) {
        compare(*castNode(DistinctExpr, part));
      } else {
        search(part);
      }
    }
  }

  workload::JoinFinder& finder_;
  const QueryTree* outer_;
  std::map<std::string_view, Fields> ctes_;
  std::vector<Fields> entries_;  // of the range table
  Fields tested_;
};

Fields read_queries(Node* node, workload::JoinFinder& finder) {
  if (node == nullptr) return {};
  if (IsA(node, Query)) return QueryTree(finder, nullptr).read(*castNode(Query, node));
  Fields columns;
  for (Node* each : nodes_in(castNode(List, node))) columns = read_queries(each, finder);
  return columns;
}

}  // namespace

Fields read_tree(const workload::Code& code) {
  Node* tree = nullptr;
  run_on_text([&] { tree = as_node(stringToNode(code.text.c_str())); });
  return read_queries(tree, code.finder);
}

}  // namespace spind::pg
