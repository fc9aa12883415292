#include "pg/store/row_writer.h"

#include <vector>

#include "pg/catalog/names.h"
#include "pg/spi.h"

extern "C" {
#include "access/table.h"
#include "utils/lsyscache.h"
#include "utils/queryenvironment.h"
#include "utils/rel.h"
}

namespace spind::pg {
namespace {

constexpr const char* kBatchName = "spind_batch";
constexpr std::size_t kBatchRows = 4096;
constexpr int kBatchKilobytes = 8192;

}  // namespace

RowWriter::RowWriter(Oid schema, const char* table, std::size_t columns) {
  const Oid relid = guarded([&] { return get_relname_relid(table, schema); });
  insert_ = "INSERT INTO " + qualified_name_of(relid) + " SELECT * FROM " + kBatchName;
  guarded([&] {
    Relation relation = table_open(relid, RowExclusiveLock);
    const auto wanted = static_cast<int>(columns);
    if (RelationGetNumberOfAttributes(relation) < wanted) {
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("table \"%s\" has fewer columns than this version of spind writes", table),
              errhint("Run ALTER EXTENSION spind UPDATE."));
    }
    columns_ = CreateTemplateTupleDesc(wanted);
    for (AttrNumber attnum = 1; attnum <= wanted; ++attnum) {
      TupleDescCopyEntry(columns_, attnum, RelationGetDescr(relation), attnum);
    }
    table_close(relation, NoLock);
    batch_ = tuplestore_begin_heap(false, false, kBatchKilobytes);
  });
}

void RowWriter::add(Datum* values, bool* nulls) {
  guarded([&] { tuplestore_putvalues(batch_, columns_, values, nulls); });
  if (++rows_ == kBatchRows) flush();
}

void RowWriter::add(std::initializer_list<std::optional<Datum>> row) {
  std::vector<Datum> values;
  const auto nulls = std::make_unique<bool[]>(row.size());  // NOLINT(*-avoid-c-arrays)
  for (const std::optional<Datum>& value : row) {
    nulls[values.size()] = !value;
    values.push_back(value.value_or(0));
  }
  add(values.data(), nulls.get());
}

void RowWriter::flush() {
  if (rows_ == 0) return;
  EphemeralNamedRelationData batch{};
  batch.md.name = const_cast<char*>(kBatchName);
  batch.md.tupdesc = columns_;
  batch.md.enrtype = ENR_NAMED_TUPLESTORE;
  batch.md.enrtuples = static_cast<double>(rows_);
  batch.reldata = batch_;
  guarded([&] { SPI_register_relation(&batch); });
  execute(insert_);
  guarded([&] {
    SPI_unregister_relation(kBatchName);
    // Clearing it would keep the statement's read pointer, and each slows down every later row.
    tuplestore_end(batch_);
    batch_ = tuplestore_begin_heap(false, false, kBatchKilobytes);
  });
  rows_ = 0;
}

void RowWriter::finish() {
  flush();
  guarded([&] { tuplestore_end(batch_); });
}

}  // namespace spind::pg
