#include "core/app/workload/tree.h"

#include "core/app/workload/syntax.h"

namespace spind::app::workload {
namespace {

// The text has these members of the server's enums as numbers, which no version has changed.
constexpr int kExplicitCast = 1;
constexpr int kImplicitCast = 2;
constexpr int kSublinkParameter = 2;
constexpr int kScalarSublink = 4;

// What is cast.  It is missing if the node is no cast.
const Syntax& cast_argument(const Syntax& node) {
  // COLLATE became COLLATEEXPR in version 15.
  for (const char* tag :
       {"RELABELTYPE", "COERCEVIAIO", "COERCETODOMAIN", "COLLATE", "COLLATEEXPR"}) {
    if (node.is(tag)) return node["arg"];
  }
  const auto form = node.is("FUNCEXPR") ? node["funcformat"].number() : 0;
  return form == kExplicitCast || form == kImplicitCast ? node["args"].first() : Syntax::missing();
}

Field numbered(const Fields& fields, std::int64_t number) {
  return number > 0 && number <= std::ssize(fields) ? fields[number - 1] : Field{};
}

// One level of a query.
class QueryTree {
 public:
  QueryTree(const std::set<Oid>& equals, JoinFinder& finder, const QueryTree* outer)
      : equals_(equals), finder_(finder), outer_(outer) {}

  Fields read(const Syntax& query) && {
    const Effort::Level level(finder_.effort());
    for (const Syntax& cte : query["cteList"].parts()) {
      const auto define = [&] { ctes_[cte["ctename"].text()] = subquery(cte["ctequery"]); };
      define();
      if (!cte["cterecursive"].is_true()) continue;
      // The second time, it knows its own columns.
      finder_.effort().reread(cte.size());
      define();
    }
    for (const Syntax& entry : query["rtable"].parts()) {
      entries_.push_back(fields_of(entry));
      finder_.effort().spend(1 + entries_.back().size());
    }
    // Before version 17, the condition of a MERGE is part of the join tree.
    for (const char* clause : {"jointree", "havingQual", "mergeJoinCondition"}) {
      search(query[clause]);
    }
    Fields columns;
    for (const Syntax& target : query["targetList"].parts()) {
      Field field = value_of(target["expr"]);
      field.name = target["resname"].text();
      if (!target["resjunk"].is_true()) columns.push_back(field);
    }
    return columns;
  }

 private:
  Fields subquery(const Syntax& query) const {
    return QueryTree(equals_, finder_, this).read(query);
  }

  [[nodiscard]] const QueryTree& above(std::int64_t levels) const {
    const QueryTree* level = this;
    for (; levels > 0 && level->outer_ != nullptr; --levels) level = level->outer_;
    return *level;
  }

  // An entry has only the fields of its kind.
  Fields fields_of(const Syntax& entry) {
    if (entry["subquery"].exists()) return subquery(entry["subquery"]);
    if (entry["relid"].exists()) return finder_.mention(entry["relid"].number()).fields;
    if (entry["ctename"].exists()) {
      const auto& ctes = above(entry["ctelevelsup"].number()).ctes_;
      const auto cte = ctes.find(entry["ctename"].text());
      return cte == ctes.end() ? Fields{} : finder_.mention({cte->second}).fields;
    }
    Fields fields;
    // From version 18 on, a query refers to what it groups by through an entry.
    for (const char* list : {"joinaliasvars", "groupexprs"}) {
      for (const Syntax& each : entry[list].parts()) fields.push_back(value_of(each));
    }
    return fields;
  }

  // The column that an expression is, apart from casts.  Any other is searched for joins.
  Field value_of(const Syntax& expression) {
    const Syntax* bare = &expression;
    while (!bare->is("VAR") && cast_argument(*bare).exists()) bare = &cast_argument(*bare);
    const Syntax& node = *bare;
    if (node.is("VAR")) {
      const std::vector<Fields>& entries = above(node["varlevelsup"].number()).entries_;
      const auto index = static_cast<std::size_t>(node["varno"].number() - 1);
      return index < entries.size() ? numbered(entries[index], node["varattno"].number()) : Field{};
    }
    // In "x IN (SELECT y ...)", a parameter stands for y.
    if (node.is("PARAM") && node["paramkind"].number() == kSublinkParameter) {
      return numbered(tested_, node["paramid"].number());
    }
    if (node.is("SUBLINK") && node["subLinkType"].number() == kScalarSublink) {
      return numbered(subquery(node["subselect"]), 1);
    }
    search(node);
    return {};
  }

  [[nodiscard]] bool is_equality(const Syntax& call) const {
    return equals_.contains(call["opno"].number()) && call["args"].first(1).exists();
  }

  void search(const Syntax& expression) {
    const auto may_join = [this](const Syntax& node) {
      return node.is("OPEXPR") ? is_equality(node) : node.is("BOOLEXPR") || node.is("SUBLINK");
    };
    for (const Syntax& node : expression.outermost(may_join)) {
      const Effort::Level level(finder_.effort());
      if (node.is("OPEXPR")) {
        compare(node);
      } else if (node.is("BOOLEXPR")) {
        combine(node["boolop"].text(), node["args"]);
      } else {
        Fields outer = std::exchange(tested_, subquery(node["subselect"]));
        search(node["testexpr"]);
        tested_ = std::move(outer);
      }
    }
  }

  void compare(const Syntax& call) {
    finder_.equate({value_of(call["args"].first())}, {value_of(call["args"].last())});
  }

  void combine(std::string_view logic, const Syntax& arguments) {
    for (const Syntax& part : arguments.parts()) {
      if (logic == "or") {
        finder_.in_alternative([&] { search(part); });
      } else if (logic == "not" && part.is("DISTINCTEXPR") && is_equality(part)) {
        compare(part);
      } else {
        search(part);
      }
    }
  }

  const std::set<Oid>& equals_;
  JoinFinder& finder_;
  const QueryTree* outer_;
  std::map<std::string_view, Fields> ctes_;
  std::vector<Fields> entries_;  // of the range table
  Fields tested_;
};

}  // namespace

void read_tree(std::string text, const std::set<Oid>& equals, JoinFinder& finder,
               const std::function<void(Fields)>& take_columns) {
  try {
    const SyntaxTree tree = read_node_text(text);
    Fields columns;
    for (const Syntax& query :
         tree.root().outermost([](const Syntax& node) { return node.is("QUERY"); })) {
      columns = QueryTree(equals, finder, nullptr).read(query);
    }
    if (take_columns) take_columns(std::move(columns));
  } catch (const Unreadable&) {
    // What came before still counts.
  }
}

}  // namespace spind::app::workload
