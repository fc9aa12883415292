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

  // What the two ends of a step compare.  An end that a subquery hides is replaced by its names
  // there.
  struct Joint {
    Strings exit;
    Strings entry;
    Strings operators;  // as patterns
    bool is_guess = false;

    [[nodiscard]] std::string condition() const {
      Strings tests;
      for (std::size_t i = 0; i < exit.size(); ++i)
        tests.push_back(subst(operators[i], exit[i], entry[i]));
      return join(tests, " AND ") + (is_guess ? " /* a guess: no known key joins these */" : "");
    }
  };

  Joint joint_of(const Step& step, const std::string& from, const std::string& to) {
    const search::Link& link = *step.link;
    const Strings deps = names(step.is_down ? to : from, link.dep, link.dep_attnums);
    const Strings refs = names(step.is_down ? from : to, link.ref, link.ref_attnums);
    Joint joint{{}, {}, {}, link.may_be_accident()};
    for (const OperandPair& pair :
         bound(reader_, {link.dep, link.dep_attnums, link.ref, link.ref_attnums}).pairs) {
      const std::size_t i = joint.operators.size();
      const auto [ref, equals, dep, collate] =
          plan::comparison_of(reader_.catalog(), pair, deps[i], refs[i]);
      joint.exit.push_back(step.is_down ? ref : dep + collate);
      joint.entry.push_back(step.is_down ? dep + collate : ref);
      joint.operators.push_back(
          subst(step.is_down ? "%%1 %s %%2" : "%%2 %s %%1", replaced(equals, "%", "%%")));
    }
    return joint;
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
    return subst("(SELECT DISTINCT ON (%s) %s FROM %s)", join(joint_of(step, "", "").entry, ", "),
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
                          joint_of(step, from, alias).condition());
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
      const std::string key =
          names(alias_of(*part, scope), route.back().to(), route.back().entry())[0];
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
      items.push_back(subst("%s AS %s", std::exchange(column, subst("%s.%s", alias, name)), name));
    }
    return join(items, ", ");
  }

  // Starts a list's FROM clause, in which each of its rows appears once for each key.  Returns the
  // joint with the parent.
  Joint enter(const std::string& parent, const Route& route, Scope& inner) {
    std::string alias = new_alias();
    Joint outer = joint_of(route[0], parent, alias);
    inner.from = scan(route[0].to()) + ' ' + alias;
    for (std::size_t i = 1; i < route.size(); ++i) {
      const std::string before = std::exchange(alias, new_alias());
      Joint joint = joint_of(route[i], before, alias);
      if (i + 1 == route.size()) {
        const std::string pairs = subst("link%s", aliases_ - 1);
        inner.from =
            subst("(SELECT DISTINCT %s, %s FROM %s) %s", exported(outer.entry, pairs, "key"),
                  exported(joint.exit, pairs, "via"), inner.from, pairs);
      }
      inner.from += subst("\n%sJOIN %s %s ON %s", inner.margin, scan(route[i].to()), alias,
                          joint.condition());
    }
    inner.aliases[{}] = alias;
    return outer;
  }

  std::string nested(const Shape& shape, std::size_t part, const std::string& path, Scope& scope) {
    const std::size_t list = plan_.parts[part].relation;
    Scope inner = open(list, scope.margin + "  ");
    Joint joint =
        enter(alias_of(plan_.parts[part].from, scope), plan_.route_into(example_, list), inner);
    const std::string group_by = join(joint.entry, ", ");
    const std::string group = subst("nested%s", list + 1);
    const std::string select = exported(joint.entry, group, "key");
    const std::string items = members(shape, path, inner, inner.margin + "  ");
    scope.from += subst(
        "\n%1LEFT JOIN (\n%2SELECT %3, pg_catalog.%4(%5) AS items\n%2FROM %6\n%2GROUP BY %7) %8 ON "
        "%9",
        scope.margin, inner.margin, select,
        shape.kind == Kind::kMap ? "jsonb_object_agg" : "jsonb_agg", items, inner.from, group_by,
        group, joint.condition());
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
