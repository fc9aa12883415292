// Nested rows are grouped once and joined to their parents.  A subquery for each parent would read
// better, but takes quadratic time where the referencing column has no index, as is usual.
#include "core/app/search/answer_query.h"

#include "core/app/naming.h"
#include "core/app/search/table_rows.h"
#include "core/plan/sql/values.h"

namespace spind::app {
namespace {

using search::Route;
using search::Shape;
using search::Step;
using Kind = Shape::Kind;

// A function takes at most 100 arguments.
constexpr std::size_t kMostPairsPerCall = 50;

class Writer {
 public:
  Writer(Reader& reader, const search::Example& example, const search::Answer& answer)
      : reader_(reader), example_(example), answer_(answer), plan_(answer.plan) {}

  AnswerQuery write(const Shape& shape) && {
    Scope scope = open(0, "");
    scope.from = scan(scope.grain.empty() ? plan_.parts[0].table : scope.grain.back().to()) + ' ' +
                 (scope.aliases[{}] = new_alias());
    const bool is_table = !shape.members.empty() && !shape.members[0].type.empty();
    const std::string select =
        is_table ? columns(shape, scope) : render(shape, "", scope, "  ") + " AS document";
    query_.sql = subst("SELECT %s\nFROM %s", select, scope.from);
    return std::move(query_);
  }

 private:
  // The FROM clause of a list, to which the expressions on its rows add joins.
  struct Scope {
    Route grain;
    std::string margin;
    std::string from{};
    std::map<Route, std::string> aliases{};  // by the route from the grain
  };

  [[nodiscard]] Scope open(std::size_t list, std::string margin) const {
    return {plan_.grain_of(example_, list).value(), std::move(margin)};
  }
  std::string new_alias() { return subst("t%s", ++aliases_); }

  const Table& table_of(Oid id, const Attnums& attnums = {}) {
    reader_.load({id});
    const Table* table = reader_.catalog().find(id);
    if (table != nullptr && table->names_of(attnums).size() == attnums.size()) return *table;
    throw Error(sqlstate::kUndefinedTable, {"a table or column was dropped during the search"});
  }

  std::string scan(Oid id) {
    const Table& table = table_of(id);
    if (!contains(query_.tables, &table)) query_.tables.push_back(&table);
    return reader_.catalog().scan_of(table);
  }

  Strings names(const std::string& alias, Oid table, const Attnums& attnums) {
    return spell_each(table_of(table, attnums).names_of(attnums), [&](const std::string& name) {
      return (alias.empty() ? "" : alias + '.') + reader_.catalog().quoted(name);
    });
  }
  Strings exit_of(const std::string& alias, const Step& step) {
    return names(alias, step.from(), step.exit());
  }
  Strings entry_of(const std::string& alias, const Step& step) {
    return names(alias, step.to(), step.entry());
  }

  std::string condition(const Step& step, const Strings& exit, const Strings& entry) {
    const search::Link& link = *step.link;
    return plan::all_equal(bound(reader_, {link.dep, link.dep_attnums, link.ref, link.ref_attnums}),
                           step.is_down ? entry : exit, step.is_down ? exit : entry) +
           (link.may_be_accident() ? " /* only the example speaks for this join */" : "");
  }

  // At most one row for each key, also where no index sees to that.
  std::string lookup(const Step& step) {
    const Table& table = table_of(step.to());
    const auto is_key = [&](const Index& index) {
      return is_within(index.columns, step.entry()) && table.has_key(index.columns);
    };
    if (std::ranges::any_of(table.indexes, is_key)) return scan(table.id);
    std::set<Attnum> used;
    for (const search::Pairing& column : answer_.columns) {
      if (plan_.parts[column.part].table == table.id) used.insert(column.attnum);
    }
    for (const search::Part& part : plan_.parts) {
      for (const Step& other : part.route) {
        if (other.from() == table.id) used.insert(other.exit().begin(), other.exit().end());
        if (other.to() == table.id) used.insert(other.entry().begin(), other.entry().end());
      }
    }
    return subst("(SELECT DISTINCT ON (%s) %s FROM %s)", join(entry_of("", step), ", "),
                 join(names("", table.id, {used.begin(), used.end()}), ", "), scan(table.id));
  }

  std::string alias_of(std::size_t part, Scope& scope) {
    Route route;
    for (const Step& step : between(scope.grain, plan_.path_to(part))) {
      const std::string from = scope.aliases.at(route);
      route.push_back(step);
      if (scope.aliases.contains(route)) continue;
      const std::string& alias = scope.aliases[route] = new_alias();
      scope.from += subst("\n%sLEFT JOIN %s %s ON %s", scope.margin, lookup(step), alias,
                          condition(step, exit_of(from, step), entry_of(alias, step)));
    }
    return scope.aliases.at(route);
  }

  std::optional<std::string> column_for(const Shape& shape, Scope& scope, bool is_json) {
    if (!shape.field) return std::nullopt;
    const search::Relation& relation = example_[shape.field->relation];
    const auto& fields = shape.kind == Kind::kValue ? relation.fields : relation.containers;
    const auto column =
        std::ranges::find(answer_.columns, &fields[shape.field->position], &search::Pairing::field);
    if (column == answer_.columns.end()) return std::nullopt;
    const Table& table = table_of(plan_.parts[column->part].table, {column->attnum});
    const std::string name = names(alias_of(column->part, scope), table.id, {column->attnum})[0];
    return is_json ? for_json(operand_of(reader_.catalog(), table.column(column->attnum)), name)
                   : name;
  }

  std::string columns(const Shape& table, Scope& scope) {
    return join(spell_each(table.members,
                           [&](const Shape& member) {
                             const auto column = column_for(member, scope, false);
                             if (!column) query_.unmatched.push_back(member.key);
                             return subst("%s AS %s", column.value_or("NULL::" + member.type),
                                          reader_.catalog().quoted(member.key));
                           }),
                ",\n       ");
  }

  std::string render(const Shape& shape, const std::string& path, Scope& scope,
                     const std::string& margin) {
    const std::optional<std::string> column = column_for(shape, scope, true);
    if (column || shape.kind == Kind::kValue) {
      if (!column) query_.unmatched.push_back(path);
      return subst(path.empty() ? "pg_catalog.to_jsonb(%s)" : "%s", column.value_or("NULL::text"));
    }
    const std::optional<std::size_t> part =
        shape.begins ? plan_.first_of(*shape.begins) : std::nullopt;
    if (shape.kind == Kind::kObject) {
      const Route route = part ? between(scope.grain, plan_.path_to(*part)) : Route{};
      if (!part || route.empty() || plan_.parts[*part].route.empty())
        return object(shape, path, scope, margin);
      const std::string key = entry_of(alias_of(*part, scope), route.back())[0];
      return subst("CASE WHEN %s IS NOT NULL THEN %s END", key, object(shape, path, scope, margin));
    }
    if (part) return nested(shape, *part, path, scope);
    const std::string arguments = members(shape, path, scope, margin);
    if (shape.begins || shape.members.empty()) return empty(shape);
    return subst("pg_catalog.jsonb_build_%s(%s)", shape.kind == Kind::kArray ? "array" : "object",
                 arguments);
  }

  static std::string empty(const Shape& shape) {
    return shape.kind == Kind::kArray ? "'[]'::jsonb" : "'{}'::jsonb";
  }

  // An array's element, or a map's key and value.
  std::string members(const Shape& shape, const std::string& path, Scope& scope,
                      const std::string& margin) {
    if (shape.members.empty()) return "";
    if (shape.kind == Kind::kArray) return render(shape.members[0], path + "[]", scope, margin);
    const std::string key = render(shape.members[0], path + "{key}", scope, margin);
    return "pg_catalog.concat(" + key + "), " +
           render(shape.members[1], path + "{value}", scope, margin);
  }

  std::string object(const Shape& shape, const std::string& path, Scope& scope,
                     const std::string& margin) {
    std::string text = "pg_catalog.jsonb_build_object(";
    for (std::size_t i = 0; i < shape.members.size(); ++i) {
      const Shape& member = shape.members[i];
      if (i > 0) text += i % kMostPairsPerCall == 0 ? ") || pg_catalog.jsonb_build_object(" : ",";
      const std::string inner =
          (path.empty() ? "" : path + '.') + (member.key.empty() ? "\"\"" : member.key);
      text += '\n' + margin + sql_literal(member.key) + ", " +
              render(member, inner, scope, margin + "  ");
    }
    return text + ')';
  }

  // Names the expressions in a select list, and leaves in their place what refers to those names.
  static std::string exported(Strings& columns, const std::string& alias, const char* stem) {
    Strings items;
    for (std::string& column : columns) {
      const std::string name = subst("%s%s", stem, items.size() + 1);
      items.push_back(subst("%s AS %s", std::exchange(column, alias + '.' + name), name));
    }
    return join(items, ", ");
  }

  // Starts a list's FROM clause, in which each of its rows appears once for each key.  Returns the
  // key.
  Strings enter(const Route& route, Scope& inner) {
    std::string alias = new_alias();
    Strings keys = entry_of(alias, route[0]);
    inner.from = scan(route[0].to()) + ' ' + alias;
    for (std::size_t i = 1; i < route.size(); ++i) {
      Strings exit = exit_of(alias, route[i]);
      if (i + 1 == route.size()) {
        const std::string pairs = subst("link%s", aliases_);
        inner.from = subst("(SELECT DISTINCT %s, %s FROM %s) %s", exported(keys, pairs, "key"),
                           exported(exit, pairs, "via"), inner.from, pairs);
      }
      alias = new_alias();
      inner.from += subst("\n%sJOIN %s %s ON %s", inner.margin, scan(route[i].to()), alias,
                          condition(route[i], exit, entry_of(alias, route[i])));
    }
    inner.aliases[{}] = alias;
    return keys;
  }

  std::string nested(const Shape& shape, std::size_t part, const std::string& path, Scope& scope) {
    const std::size_t list = plan_.parts[part].relation;
    const Route route = plan_.route_into(example_, list);
    const Strings exit = exit_of(alias_of(plan_.parts[part].from, scope), route[0]);
    Scope inner = open(list, scope.margin + "  ");
    Strings keys = enter(route, inner);
    const std::string group_by = join(keys, ", ");
    const std::string group = subst("nested%s", list + 1);
    const std::string select = exported(keys, group, "key");
    const std::string items = members(shape, path, inner, inner.margin + "  ");
    scope.from += subst(
        "\n%1LEFT JOIN (\n%2SELECT %3, pg_catalog.%4(%5) AS items\n%2FROM %6\n%2GROUP BY %7) %8 ON "
        "%9",
        scope.margin, inner.margin, select,
        shape.kind == Kind::kMap ? "jsonb_object_agg" : "jsonb_agg", items, inner.from, group_by,
        group, condition(route[0], exit, keys));
    return subst("coalesce(%s.items, %s)", group, empty(shape));
  }

  Reader& reader_;
  const search::Example& example_;
  const search::Answer& answer_;
  const search::Plan& plan_;
  std::size_t aliases_ = 0;
  AnswerQuery query_;
};

}  // namespace

AnswerQuery query_for(Reader& reader, const search::Example& example, const Shape& shape,
                      const search::Answer& answer) {
  return Writer(reader, example, answer).write(shape);
}

}  // namespace spind::app
