// Copies from the raw parser's nodes what core/app/workload/statement.cpp reads.  Before version
// 16, nodeToString() cannot print a statement that changes rows.
#include "pg/compat.h"
#include "pg/workload/parse.h"

extern "C" {
#include "nodes/nodeFuncs.h"
}

namespace spind::pg {
namespace {

// A node or a text.  With neither, the field is missing.
struct Member {
  Member(const char* name, const void* value) : field(name), node(value) {}
  Member(const char* name, const char* value) : field(name), text(value) {}
  Member(const char* name, bool value) : field(name), text(value ? "true" : nullptr) {}

  const char* field;
  const void* node = nullptr;
  const char* text = nullptr;
};

struct Shape {
  const char* tag = "";
  std::vector<Member> members{};
};

bool collect_child(Node* child, void* list) {
  if (child != nullptr) *static_cast<List**>(list) = lappend(*static_cast<List**>(list), child);
  return false;
}

Shape shape_of_list(const List* list) {
  Shape shape;
  for (int i = 0; i < list_length(list); ++i) shape.members.emplace_back("", list_nth(list, i));
  return shape;
}

// Any other expression matters only for what it contains.  The walker knows few statements.
Shape shape_of_other(Node* node, std::string_view field) {
  if (field == "stmt" || field == "query") return {};
  List* children = NIL;
  run_on_text([&] { raw_expression_tree_walker(node, as_tree_walker(collect_child), &children); });
  return shape_of_list(children);
}

// Macros, so that the compiler checks each name.
#define SPIND_NODE(Type, ...)                               \
  case T_##Type: {                                          \
    [[maybe_unused]] const auto* it = castNode(Type, node); \
    return {#Type, {__VA_ARGS__}};                          \
  }
#define SPIND_FIELD(name) Member(#name, it->name)
#define SPIND_ENUM(name, value) Member(#name, it->name == (value) ? #value : nullptr)

Shape shape_of(Node* node, std::string_view field) {
  switch (nodeTag(node)) {
    SPIND_NODE(RawStmt, SPIND_FIELD(stmt))
    SPIND_NODE(PrepareStmt, SPIND_FIELD(query))
    SPIND_NODE(DeclareCursorStmt, SPIND_FIELD(query))
    SPIND_NODE(CopyStmt, SPIND_FIELD(query))
    SPIND_NODE(CreateTableAsStmt, SPIND_FIELD(query))
    SPIND_NODE(SelectStmt, SPIND_FIELD(withClause), SPIND_FIELD(larg), SPIND_FIELD(rarg),
               SPIND_FIELD(targetList), SPIND_FIELD(fromClause), SPIND_FIELD(whereClause),
               SPIND_FIELD(havingClause), SPIND_FIELD(sortClause), SPIND_FIELD(valuesLists))
    SPIND_NODE(InsertStmt, SPIND_FIELD(withClause), SPIND_FIELD(selectStmt))
    SPIND_NODE(UpdateStmt, SPIND_FIELD(withClause), SPIND_FIELD(relation), SPIND_FIELD(targetList),
               SPIND_FIELD(fromClause), SPIND_FIELD(whereClause))
    SPIND_NODE(DeleteStmt, SPIND_FIELD(withClause), SPIND_FIELD(relation), SPIND_FIELD(usingClause),
               SPIND_FIELD(whereClause))
    SPIND_NODE(MergeStmt, SPIND_FIELD(withClause), SPIND_FIELD(relation),
               SPIND_FIELD(sourceRelation), SPIND_FIELD(joinCondition))
    SPIND_NODE(WithClause, SPIND_FIELD(ctes), SPIND_FIELD(recursive))
    SPIND_NODE(CommonTableExpr, SPIND_FIELD(ctename), SPIND_FIELD(aliascolnames),
               SPIND_FIELD(ctequery))
    SPIND_NODE(RangeVar, SPIND_FIELD(schemaname), SPIND_FIELD(relname), SPIND_FIELD(alias))
    SPIND_NODE(RangeTableSample, SPIND_FIELD(relation))
    SPIND_NODE(RangeSubselect, SPIND_FIELD(lateral), SPIND_FIELD(subquery), SPIND_FIELD(alias))
    SPIND_NODE(RangeFunction, SPIND_FIELD(alias))
    SPIND_NODE(JoinExpr, SPIND_FIELD(isNatural), SPIND_FIELD(larg), SPIND_FIELD(rarg),
               SPIND_FIELD(usingClause), SPIND_FIELD(quals), SPIND_FIELD(alias))
    SPIND_NODE(Alias, SPIND_FIELD(aliasname), SPIND_FIELD(colnames))
    SPIND_NODE(ResTarget, SPIND_FIELD(name), SPIND_FIELD(indirection), SPIND_FIELD(val))
    SPIND_NODE(ColumnRef, SPIND_FIELD(fields))
    SPIND_NODE(A_Star)
    SPIND_NODE(String, SPIND_FIELD(sval))
    SPIND_NODE(TypeCast, SPIND_FIELD(arg))
    SPIND_NODE(CollateClause, SPIND_FIELD(arg))
    SPIND_NODE(RowExpr, SPIND_FIELD(args))
    SPIND_NODE(A_Expr, SPIND_ENUM(kind, AEXPR_OP), SPIND_ENUM(kind, AEXPR_NOT_DISTINCT),
               SPIND_FIELD(name), SPIND_FIELD(lexpr), SPIND_FIELD(rexpr))
    SPIND_NODE(BoolExpr, SPIND_ENUM(boolop, OR_EXPR), SPIND_FIELD(args))
    SPIND_NODE(SubLink, SPIND_ENUM(subLinkType, ANY_SUBLINK), SPIND_ENUM(subLinkType, EXPR_SUBLINK),
               SPIND_FIELD(testexpr), SPIND_FIELD(operName), SPIND_FIELD(subselect))
    case T_List:
      return shape_of_list(castNode(List, node));
    default:
      return shape_of_other(node, field);
  }
}

#undef SPIND_NODE
#undef SPIND_FIELD
#undef SPIND_ENUM

}  // namespace

workload::SyntaxTree syntax_of(const List* statements) {
  workload::SyntaxTree tree;
  tree.open("");
  // For each open node, the members that are still to come, in reverse.
  std::vector<std::vector<Member>> pending{{Member("stmts", statements)}};
  while (!pending.empty()) {
    if (pending.back().empty()) {
      pending.pop_back();
      tree.close();
      continue;
    }
    const Member next = pending.back().back();
    pending.back().pop_back();
    if (next.text != nullptr) tree.add_text(next.field, next.text);
    if (next.node == nullptr) continue;
    Shape shape = shape_of(static_cast<Node*>(const_cast<void*>(next.node)), next.field);
    tree.open(next.field);
    tree.set_tag(shape.tag);
    std::ranges::reverse(shape.members);
    pending.push_back(std::move(shape.members));
  }
  return tree;
}

}  // namespace spind::pg
