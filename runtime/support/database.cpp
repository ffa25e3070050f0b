#include "support/database.hpp"

#include <sqlite3.h>

namespace limbsmith {
namespace {

int bind(sqlite3_stmt* statement, int at, const Database::Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return sqlite3_bind_int64(statement, at, *integer);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return sqlite3_bind_double(statement, at, *real);
  }
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    return sqlite3_bind_text64(statement, at, text->data(), text->size(), nullptr, SQLITE_UTF8);
  }
  if (const auto* bytes = std::get_if<Database::Bytes>(&value)) {
    return sqlite3_bind_blob64(statement, at, bytes->data(), bytes->size(), nullptr);
  }
  return sqlite3_bind_null(statement, at);
}

}  // namespace

std::int64_t Database::Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string_view Database::Row::text(int column) const {
  const Bytes content = bytes(column);
  return {reinterpret_cast<const char*>(content.data()), content.size()};
}

Database::Bytes Database::Row::bytes(int column) const {
  const auto* data = static_cast<const std::byte*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close(connection); }

void Database::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database() { open("", nullptr); }

// An absolute path is never one of SQLite's special names, such as ":memory:".
Database::Database(const std::filesystem::path& path) {
  open(std::filesystem::absolute(path).c_str(), "unix-none");
}

void Database::open(const char* name, const char* file_system) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(name, &connection, SQLITE_OPEN_READWRITE, file_system);
  connection_.reset(connection);
  check(status);
}

sqlite3_stmt* Database::prepared(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) {
    return known->second.get();
  }
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                           nullptr));
  statements_.emplace(sql, statement);
  return statement;
}

void Database::run(std::string_view sql, std::initializer_list<Value> values,
                   const std::function<void(const Row&)>& on_row) {
  sqlite3_stmt* const statement = prepared(sql);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> in_use(statement, sqlite3_reset);
  int at = 0;
  for (const Value& value : values) check(bind(statement, ++at, value));
  int status = sqlite3_step(statement);
  for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
    if (on_row) on_row(Row(statement));
  }
  if (status != SQLITE_DONE) check(status);
}

void Database::run_script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::single_integer(std::string_view sql) {
  std::int64_t value = 0;
  run(sql, {}, [&](const Row& row) { value = row.integer(0); });
  return value;
}

void Database::transaction(const std::function<void()>& work) {
  run("BEGIN");
  try {
    work();
    run("COMMIT");
  } catch (...) {
    // SQLite may have rolled back by itself, and then this fails harmlessly.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::copy_from(Database& source) {
  sqlite3_backup* const copy =
      sqlite3_backup_init(connection_.get(), "main", source.connection_.get(), "main");
  if (copy == nullptr) check(sqlite3_errcode(connection_.get()));
  sqlite3_backup_step(copy, -1);
  check(sqlite3_backup_finish(copy));  // which gives the step's error too
}

void Database::check(int status) const {
  using enum DatabaseError::Kind;
  if (status == SQLITE_OK) return;
  throw DatabaseError(status == SQLITE_NOTADB    ? kNoDatabase
                      : status == SQLITE_CORRUPT ? kDamaged
                                                 : kOther,
                      sqlite3_errmsg(connection_.get()));
}

}  // namespace limbsmith
