// usage: tpch SCALE
//
// Prints rows for the tables of bench/data/tpch.sql, as input for psql.  Cardinalities, value
// ranges and key formulas are those of the TPC-H specification.  The random numbers and the words
// of free text are not, so the data have TPC-H's shape but are not TPC-H.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "copy_writer.h"
#include "random.h"
#include "text_pool.h"

namespace spind::bench {
namespace {

using std::chrono::sys_days;
using std::chrono::year;

enum Stream : uint64_t { kRegion = 1, kNation, kSupplier, kCustomer, kPart, kPartSupp, kOrder };

constexpr std::array kRegions{"AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"};
constexpr std::array kNations{
    "ALGERIA", "ARGENTINA", "BRAZIL",         "CANADA",       "EGYPT", "ETHIOPIA", "FRANCE",
    "GERMANY", "INDIA",     "INDONESIA",      "IRAN",         "IRAQ",  "JAPAN",    "JORDAN",
    "KENYA",   "MOROCCO",   "MOZAMBIQUE",     "PERU",         "CHINA", "ROMANIA",  "SAUDI ARABIA",
    "VIETNAM", "RUSSIA",    "UNITED KINGDOM", "UNITED STATES"};
constexpr std::array kRegionOfNation{0, 1, 1, 1, 4, 0, 3, 3, 2, 2, 4, 4, 2,
                                     4, 0, 0, 0, 1, 2, 3, 4, 2, 3, 3, 1};
constexpr std::array kSegments{"AUTOMOBILE", "BUILDING", "FURNITURE", "MACHINERY", "HOUSEHOLD"};
constexpr std::array kPriorities{"1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"};
constexpr std::array kInstructions{"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"};
constexpr std::array kModes{"REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"};
constexpr std::array kGrades{"STANDARD", "SMALL", "MEDIUM", "LARGE", "ECONOMY", "PROMO"};
constexpr std::array kFinishes{"ANODIZED", "BURNISHED", "PLATED", "POLISHED", "BRUSHED"};
constexpr std::array kMetals{"TIN", "NICKEL", "BRASS", "STEEL", "COPPER"};
constexpr std::array kSizes{"SM", "LG", "MED", "JUMBO", "WRAP"};
constexpr std::array kContainers{"CASE", "BOX", "BAG", "JAR", "PKG", "PACK", "CAN", "DRUM"};
constexpr std::array kReturnFlags{"R", "A"};
constexpr std::array kShades{"ice", "sea", "sun", "ash", "fog", "oak", "sky", "dew", "mud"};
constexpr std::array kColours{"red",  "tan",  "blue", "grey", "pink",
                              "gold", "jade", "rust", "ink",  "bay"};

// Dates are days since the first one.
constexpr sys_days kFirstDay = year{1992} / 1 / 1;
constexpr int64_t kToday = (sys_days{year{1995} / 6 / 17} - kFirstDay).count();
constexpr int64_t kLastDay = (sys_days{year{1998} / 12 / 31} - kFirstDay).count();

struct Line {
  int64_t part, supplier, quantity, price, discount, tax, shipped, committed, received;
};

struct Order {
  int64_t key;
  int64_t day;
  std::vector<Line> lines;
};

std::string phrase(std::initializer_list<std::string_view> words) {
  std::string text;
  for (const std::string_view word : words) text.append(word) += ' ';
  text.pop_back();
  return text;
}

int64_t retail_price(int64_t part) { return 90000 + part / 10 % 20001 + 100 * (part % 1000); }

// The columns that suppliers and customers share.
void write_party(CopyWriter& out, Random& random, const char* title, int64_t key) {
  constexpr std::string_view kAlphabet =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789, ";
  std::string address(random.between(10, 40), ' ');
  for (char& letter : address) letter = kAlphabet[random.between(0, kAlphabet.size() - 1)];
  const int64_t nation = random.between(0, kNations.size() - 1);
  std::string phone = std::to_string(nation + 10);
  for (const int low : {100, 100, 1000}) {
    phone += '-' + std::to_string(random.between(low, low * 10 - 1));
  }
  out << key << title + zero_padded(key, 9) << address << nation << phone
      << Cents{random.between(-99999, 999999)};
}

class Generator {
 public:
  explicit Generator(double scale)
      : suppliers_(std::llround(scale * 10000)),
        parts_(suppliers_ * 20),
        customers_(suppliers_ * 15),
        orders_(customers_ * 10),
        clerks_(std::max<int64_t>(1000, suppliers_ / 10)) {
    for (int64_t day = 0; day <= kLastDay; ++day) {
      const std::chrono::year_month_day date = kFirstDay + std::chrono::days{day};
      dates_.push_back(std::to_string(int{date.year()}) + '-' +
                       zero_padded(unsigned{date.month()}, 2) + '-' +
                       zero_padded(unsigned{date.day()}, 2));
    }
  }

  void write_tables() const {
    write("region", kRegion, kRegions.size(), &Generator::region);
    write("nation", kNation, kNations.size(), &Generator::nation);
    write("supplier", kSupplier, suppliers_, &Generator::supplier);
    write("customer", kCustomer, customers_, &Generator::customer);
    write("part", kPart, parts_, &Generator::part);
    write("partsupp", kPartSupp, parts_, &Generator::part_suppliers);
    write("orders", kOrder, orders_, &Generator::order);
    write("lineitem", kOrder, orders_, &Generator::order_lines);
  }

 private:
  using WriteRows = void (Generator::*)(CopyWriter&, Random&, int64_t number) const;

  void write(const char* table, Stream stream, int64_t count, WriteRows write_rows) const {
    CopyWriter out(table);
    for (int64_t number = 1; number <= count; ++number) {
      Random random(stream, number);
      (this->*write_rows)(out, random, number);
    }
  }

  // Every table ends in a comment.
  void end_row(CopyWriter& out, Random& random, int min_length, int max_length) const {
    (out << text_.cut(random, min_length, max_length)).end_row();
  }

  void region(CopyWriter& out, Random& random, int64_t number) const {
    out << number - 1 << kRegions[number - 1];
    end_row(out, random, 31, 115);
  }

  void nation(CopyWriter& out, Random& random, int64_t number) const {
    out << number - 1 << kNations[number - 1] << kRegionOfNation[number - 1];
    end_row(out, random, 31, 114);
  }

  void supplier(CopyWriter& out, Random& random, int64_t key) const {
    write_party(out, random, "Supplier#", key);
    end_row(out, random, 25, 100);
  }

  void customer(CopyWriter& out, Random& random, int64_t key) const {
    write_party(out, random, "Customer#", key);
    out << random.one_of(kSegments);
    end_row(out, random, 29, 116);
  }

  void part(CopyWriter& out, Random& random, int64_t key) const {
    std::string name;
    for (int word = 0; word < 5; ++word) {
      name.append(word > 0 ? " " : "").append(random.one_of(kShades));
      name.append(random.one_of(kColours));
    }
    const std::string maker = std::to_string(random.between(1, 5));
    out << key << name << "Manufacturer#" + maker
        << "Brand#" + maker + std::to_string(random.between(1, 5))
        << phrase({random.one_of(kGrades), random.one_of(kFinishes), random.one_of(kMetals)})
        << random.between(1, 50) << phrase({random.one_of(kSizes), random.one_of(kContainers)})
        << Cents{retail_price(key)};
    end_row(out, random, 5, 22);
  }

  // Each part has four suppliers.
  int64_t supplier_of(int64_t part, int64_t which) const {
    return (part + which * (suppliers_ / 4 + (part - 1) / suppliers_)) % suppliers_ + 1;
  }

  void part_suppliers(CopyWriter& out, Random& random, int64_t part) const {
    for (int which = 0; which < 4; ++which) {
      out << part << supplier_of(part, which) << random.between(1, 9999)
          << Cents{random.between(100, 100000)};
      end_row(out, random, 49, 198);
    }
  }

  Order draw_order(Random& random, int64_t number) const {
    // Only the first 8 of every 32 keys are used.
    Order drawn{number / 8 * 32 + number % 8, random.between(0, kLastDay - 151), {}};
    drawn.lines.resize(random.between(1, 7));
    for (Line& line : drawn.lines) {
      line.part = random.between(1, parts_);
      line.supplier = supplier_of(line.part, random.between(0, 3));
      line.quantity = random.between(1, 50);
      line.price = line.quantity * retail_price(line.part);
      line.discount = random.between(0, 10);
      line.tax = random.between(0, 8);
      line.shipped = drawn.day + random.between(1, 121);
      line.committed = drawn.day + random.between(30, 90);
      line.received = line.shipped + random.between(1, 30);
    }
    return drawn;
  }

  void order(CopyWriter& out, Random& random, int64_t number) const {
    const Order drawn = draw_order(random, number);
    int64_t total = 0;
    size_t open_lines = 0;
    for (const Line& line : drawn.lines) {
      total += line.price * (100 - line.discount) / 100 * (100 + line.tax) / 100;
      open_lines += line.shipped > kToday ? 1 : 0;
    }
    const char* status = open_lines == 0 ? "F" : open_lines == drawn.lines.size() ? "O" : "P";
    // Every third customer has no orders.
    int64_t buyer = 0;
    while (buyer % 3 == 0) buyer = random.between(1, customers_);
    out << drawn.key << buyer << status << Cents{total} << dates_[drawn.day]
        << random.one_of(kPriorities) << "Clerk#" + zero_padded(random.between(1, clerks_), 9)
        << "0";
    end_row(out, random, 19, 78);
  }

  void order_lines(CopyWriter& out, Random& random, int64_t number) const {
    const Order drawn = draw_order(random, number);
    int64_t line_number = 0;
    for (const Line& line : drawn.lines) {
      out << drawn.key << line.part << line.supplier << ++line_number << line.quantity
          << Cents{line.price} << Cents{line.discount} << Cents{line.tax}
          << (line.received > kToday ? "N" : random.one_of(kReturnFlags))
          << (line.shipped > kToday ? "O" : "F") << dates_[line.shipped] << dates_[line.committed]
          << dates_[line.received] << random.one_of(kInstructions) << random.one_of(kModes);
      end_row(out, random, 10, 43);
    }
  }

  int64_t suppliers_, parts_, customers_, orders_, clerks_;
  TextPool text_;
  std::vector<std::string> dates_;
};

}  // namespace
}  // namespace spind::bench

int main(int argc, char** argv) {
  char* end = nullptr;
  const double scale = argc == 2 ? std::strtod(argv[1], &end) : 0;
  // Below 0.01 the formula for a part's suppliers gives the same one twice.
  if (!(scale >= 0.01 && scale <= 100000) || *end != '\0') {
    std::fputs("usage: tpch SCALE, with a scale from 0.01 to 100000\n", stderr);
    return 2;
  }
  spind::bench::Generator(scale).write_tables();
  return std::fflush(stdout) == 0 ? 0 : 1;
}
