// SQL as text.  Only its grammar is checked, as analysis would lock tables and run input functions.
#include "pg/compat.h"
#include "pg/workload/parse.h"

extern "C" {
#include "parser/parser.h"
}

namespace spind::pg {
namespace {

using workload::Field;
using workload::Fields;
using workload::Scope;
using Rows = workload::Relation;  // the server has a Relation too

std::string_view text_in(Node* node) { return IsA(node, String) ? strVal(node) : ""; }

std::vector<std::string_view> names_in(const List* list) {
  std::vector<std::string_view> names;
  for (Node* name : nodes_in(list)) names.push_back(text_in(name));
  return names;
}

bool names_equality(const List* name) { return text_in(as_node(llast(name))) == "="; }

bool may_join_raw(Node* node) {
  if (!IsA(node, A_Expr)) return IsA(node, BoolExpr) || IsA(node, SubLink);
  const A_Expr* call = castNode(A_Expr, node);
  return (call->kind == AEXPR_OP || call->kind == AEXPR_NOT_DISTINCT) && names_equality(call->name);
}

// The query inside a statement such as DECLARE, if it has one.
Node* wrapped_query(Node* node) {
  if (IsA(node, RawStmt)) return castNode(RawStmt, node)->stmt;
  if (IsA(node, PrepareStmt)) return castNode(PrepareStmt, node)->query;
  if (IsA(node, DeclareCursorStmt)) return castNode(DeclareCursorStmt, node)->query;
  if (IsA(node, CopyStmt)) return castNode(CopyStmt, node)->query;
  if (IsA(node, CreateTableAsStmt)) return castNode(CreateTableAsStmt, node)->query;
  return nullptr;
}

Rows renamed(Rows rows, const List* names) {
  if (names == NIL) return rows;
  // Where some columns are unknown, so are the places of the others.
  if (rows.is_open) return workload::unknown_relation();
  for (int i = 0; i < list_length(names) && i < std::ssize(rows.fields); ++i) {
    rows.fields[i].name = strVal(list_nth(names, i));
  }
  return rows;
}

// One level of a query.
class Statement {
 public:
  Statement(workload::JoinFinder& finder, const Scope* outer)
      : finder_(finder), ctes_(outer), scope_(&ctes_) {}

  Rows read(Node* node) && {
    check_depth();
    while (Node* inner = wrapped_query(node)) node = inner;
    if (IsA(node, SelectStmt)) return select(*castNode(SelectStmt, node));
    if (IsA(node, InsertStmt)) {
      const InsertStmt* it = castNode(InsertStmt, node);
      define(it->withClause);
      if (it->selectStmt != nullptr) subquery(it->selectStmt, ctes_);
    } else if (IsA(node, UpdateStmt)) {
      const UpdateStmt* it = castNode(UpdateStmt, node);
      change(*it, nodes_in(it->fromClause), it->whereClause);
      search(as_node(it->targetList));
    } else if (IsA(node, DeleteStmt)) {
      const DeleteStmt* it = castNode(DeleteStmt, node);
      change(*it, nodes_in(it->usingClause), it->whereClause);
    } else if (IsA(node, MergeStmt)) {
      const MergeStmt* it = castNode(MergeStmt, node);
      change(*it, {it->sourceRelation}, it->joinCondition);
    }
    return workload::unknown_relation();
  }

 private:
  Rows subquery(Node* node, const Scope& outer) { return Statement(finder_, &outer).read(node); }

  void define(const WithClause* with) {
    if (with == nullptr) return;
    for (const auto* cte : nodes_in<CommonTableExpr>(with->ctes)) {
      if (with->recursive) ctes_.define(cte->ctename, workload::unknown_relation());
      // The second time, a recursive one knows its own columns.
      for (int round = with->recursive ? 2 : 1; round > 0; --round) {
        ctes_.define(cte->ctename, renamed(subquery(cte->ctequery, ctes_), cte->aliascolnames));
      }
    }
  }

  void change(const auto& statement, const std::vector<Node*>& sources, Node* condition) {
    define(statement.withClause);
    add_item(as_node(statement.relation));
    for (Node* item : sources) add_item(item);
    search(condition);
  }

  // The first part of a UNION gives its columns.
  Rows select(const SelectStmt& query) {
    define(query.withClause);
    if (query.op != SETOP_NONE) {
      subquery(as_node(query.rarg), ctes_);
      return subquery(as_node(query.larg), ctes_);
    }
    for (Node* item : nodes_in(query.fromClause)) add_item(item);
    for (Node* clause : {query.whereClause, query.havingClause, as_node(query.sortClause),
                         as_node(query.valuesLists)}) {
      search(clause);
    }
    Rows rows{{}, query.valuesLists != NIL};
    for (const auto* target : nodes_in<ResTarget>(query.targetList)) {
      const auto* column = IsA(target->val, ColumnRef) ? castNode(ColumnRef, target->val) : nullptr;
      if (column != nullptr && IsA(llast(column->fields), A_Star)) {
        const Rows all = scope_.star(qualifier_of(*column));
        rows.fields.insert(rows.fields.end(), all.fields.begin(), all.fields.end());
        rows.is_open |= all.is_open;
        continue;
      }
      Field& field = rows.fields.emplace_back(value_of(target->val));
      if (target->name != nullptr) field.name = target->name;
    }
    return rows;
  }

  void add_item(Node* item) {
    check_depth();
    if (IsA(item, RangeTableSample)) item = castNode(RangeTableSample, item)->relation;
    if (IsA(item, JoinExpr)) return add_join(*castNode(JoinExpr, item));
    if (IsA(item, RangeVar)) {
      const RangeVar* table = castNode(RangeVar, item);
      const char* schema = table->schemaname;
      const Rows* cte = schema == nullptr ? ctes_.defined(table->relname) : nullptr;
      add(table->alias, table->relname,
          cte != nullptr ? finder_.mention(*cte)
                         : finder_.mention(schema != nullptr ? schema : "", table->relname));
    } else if (IsA(item, RangeSubselect)) {
      const RangeSubselect* inner = castNode(RangeSubselect, item);
      add(inner->alias, "", subquery(inner->subquery, inner->lateral ? scope_ : ctes_));
    } else {
      add(IsA(item, RangeFunction) ? castNode(RangeFunction, item)->alias : nullptr, "",
          workload::unknown_relation());
    }
  }

  void add(const Alias* alias, const char* name, Rows rows) {
    if (alias == nullptr) return scope_.add(name, std::move(rows));
    scope_.add(alias->aliasname, renamed(std::move(rows), alias->colnames));
  }

  void add_join(const JoinExpr& join) {
    if (join.alias != nullptr) {
      JoinExpr bare = join;
      bare.alias = nullptr;
      Statement inside(finder_, &scope_);
      inside.add_join(bare);
      return add(join.alias, "", inside.scope_.star(""));
    }
    Fields& fields = scope_.unqualified();
    const std::size_t left = fields.size();
    add_item(join.larg);
    const std::size_t right = fields.size();
    add_item(join.rarg);
    std::vector<std::string_view> names = names_in(join.usingClause);
    for (std::size_t i = left; join.isNatural && i < right; ++i) names.push_back(fields[i].name);
    finder_.equate_using(fields, left, right, names);
    search(join.quals);
  }

  static std::string_view qualifier_of(const ColumnRef& column) {
    const int names = list_length(column.fields);
    return names > 1 ? text_in(as_node(list_nth(column.fields, names - 2))) : "";
  }

  // The column that an expression is, apart from casts.  Any other is searched for joins.
  Field value_of(Node* node) {
    while (node != nullptr && (IsA(node, TypeCast) || IsA(node, CollateClause))) {
      node =
          IsA(node, TypeCast) ? castNode(TypeCast, node)->arg : castNode(CollateClause, node)->arg;
    }
    if (node != nullptr && IsA(node, ColumnRef)) {
      const ColumnRef& column = *castNode(ColumnRef, node);
      return scope_.find(qualifier_of(column), text_in(as_node(llast(column.fields))));
    }
    if (is_scalar_subquery(node)) {
      const Fields row = row_of(node);
      return row.size() == 1 ? row[0] : Field{};
    }
    search(node);
    return {};
  }

  static bool is_scalar_subquery(Node* node) {
    return node != nullptr && IsA(node, SubLink) &&
           castNode(SubLink, node)->subLinkType == EXPR_SUBLINK;
  }

  Fields row_of(Node* node) {
    if (is_scalar_subquery(node))
      return subquery(castNode(SubLink, node)->subselect, scope_).fields;
    if (node == nullptr || !IsA(node, RowExpr)) return {value_of(node)};
    Fields row;
    for (Node* part : nodes_in(castNode(RowExpr, node)->args)) row.push_back(value_of(part));
    return row;
  }

  void search(Node* expression) {
    check_depth();
    for (Node* node : outermost(expression, may_join_raw, true)) {
      finder_.effort().spend(1);
      if (IsA(node, A_Expr)) {
        finder_.equate(row_of(castNode(A_Expr, node)->lexpr),
                       row_of(castNode(A_Expr, node)->rexpr));
      } else if (IsA(node, SubLink)) {
        test(*castNode(SubLink, node));
      } else if (const BoolExpr* logic = castNode(BoolExpr, node); logic->boolop != OR_EXPR) {
        search(as_node(logic->args));
      } else {
        for (Node* arm : nodes_in(logic->args)) finder_.in_alternative([&] { search(arm); });
      }
    }
  }

  // IN has no operator.
  void test(const SubLink& link) {
    const Fields tested = row_of(link.testexpr);
    const Rows found = subquery(link.subselect, scope_);
    if (link.subLinkType == ANY_SUBLINK &&
        (link.operName == NIL || names_equality(link.operName))) {
      finder_.equate(tested, found.fields);
    }
  }

  workload::JoinFinder& finder_;
  Scope ctes_;  // all that a subquery in FROM sees, unless it is LATERAL
  Scope scope_;
};

// pg_stat_statements puts parameters even where only a string can stand, as in "interval $1".
std::string with_constants(const std::string& text) {
  std::string changed;
  std::size_t copied = 0;
  for (const Lexeme& lexeme : lexemes_of(text)) {
    const std::size_t end =
        std::min(text.find_first_not_of("0123456789", lexeme.start + 1), text.size());
    if (text[lexeme.start] != '$' || end == lexeme.start + 1) continue;
    changed.append(text, copied, lexeme.start - copied).append(" '0' ");
    copied = end;
  }
  return changed.append(text, copied);
}

List* parsed(const std::string& text) {
  List* statements = NIL;
  run_on_text([&] { statements = raw_parser(text.c_str(), RAW_PARSE_DEFAULT); });
  return statements;
}

}  // namespace

Fields read_sql(const std::string& text, const workload::Code& code) {
  List* statements = NIL;
  try {
    statements = parsed(text);
  } catch (const workload::Unreadable&) {
    statements = parsed(with_constants(text));
  }
  Rows rows;
  for (Node* each : nodes_in(statements)) rows = Statement(code.finder, &code.variables).read(each);
  return std::move(rows.fields);
}

}  // namespace spind::pg
