// What the names in a query stand for, as far as the tables of a run can tell.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/engine/model.h"

namespace spind::app::workload {

// A column of a table, a subquery or a variable.
struct Field {
  std::string_view name;
  // Each mention of a table has a number, so that one can be joined to itself.  0 if the values are
  // not those of a column of the run.
  std::size_t mention = 0;
  engine::ColumnId column = 0;
};
using Fields = std::vector<Field>;

struct Relation {
  Fields fields;
  // Whether it may have other columns too.
  bool is_open = false;
};

inline Relation unknown_relation() { return {{}, true}; }

// The code is passed over: it does not parse, or is too involved.
struct Unreadable {};

// What is left of the work that one piece of code may cause.  Each CTE can double the columns.
class Effort {
 public:
  // Hold one in every recursion.
  class Level {
   public:
    explicit Level(Effort& effort) : effort_(effort) {
      if (effort.depth_ == kDeepest) throw Unreadable{};
      ++effort.depth_;
    }
    Level(const Level&) = delete;
    ~Level() { --effort_.depth_; }

   private:
    Effort& effort_;
  };

  void spend(std::size_t fields) {
    if ((spent_ += fields) > kMost) throw Unreadable{};
  }
  // Each recursive CTE doubles the times that the syntax within it is searched.
  void reread(std::size_t nodes) { spend(nodes / kNodesPerField); }

 private:
  static constexpr std::size_t kMost = 1'000'000;
  static constexpr std::size_t kNodesPerField = 16;
  static constexpr std::size_t kDeepest = 1'000;
  std::size_t spent_ = 0;
  std::size_t depth_ = 0;
};

// One level of a query, or the variables of a function.  Names must outlive it.
class Scope {
 public:
  explicit Scope(Effort& effort) : effort_(effort) {}
  explicit Scope(const Scope* outer) : effort_(outer->effort_), outer_(outer) {}

  // A CTE or a transition table.  It hides any table of that name.
  void define(std::string_view name, Relation relation);
  [[nodiscard]] const Relation* defined(std::string_view name) const;

  // An item of FROM.
  void add(std::string_view alias, Relation relation);
  // A variable, which is from now on a row with these fields, or its only field.
  void assign(std::string_view name, const Fields& row);

  // The columns that need no qualifier.  A join merges some of them.
  [[nodiscard]] Fields& unqualified() { return all_.fields; }
  // The qualifier may be empty.  What is unknown or ambiguous has no mention.
  [[nodiscard]] Field find(std::string_view qualifier, std::string_view name) const;
  // What "qualifier.*" gives.
  [[nodiscard]] Relation star(std::string_view qualifier) const;

 private:
  struct Named {
    std::string_view name;
    Relation relation;
  };

  [[nodiscard]] const Relation* look_up(std::vector<Named> Scope::*list,
                                        std::string_view name) const;

  Effort& effort_;
  const Scope* outer_ = nullptr;
  std::vector<Named> defined_;
  std::vector<Named> items_;
  Relation all_;
};

}  // namespace spind::app::workload
