#include "support/database.hpp"

#include <sqlite3.h>

#include <utility>

#include "support/error.hpp"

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

bool Database::Row::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::int64_t Database::Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

double Database::Row::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string_view Database::Row::text(int column) const {
  const Bytes content = bytes(column);
  return {reinterpret_cast<const char*>(content.data()), content.size()};
}

Database::Bytes Database::Row::bytes(int column) const {
  const auto* data = static_cast<const std::byte*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close(connection); }

Database::Database(std::filesystem::path path, const FileIdentity& identity)
    : path_(std::move(path)) {
  if (path_.empty()) throw Error("the state file needs a name");
  sqlite3* connection = nullptr;
  // An absolute path is never one of SQLite's special names, such as ":memory:".
  const int status = sqlite3_open(std::filesystem::absolute(path_).c_str(), &connection);
  connection_.reset(connection);
  check(status);
  run("PRAGMA locking_mode = EXCLUSIVE");
  run("PRAGMA journal_size_limit = 0");
  transaction([&] {
    // SQLite takes a file of one byte for an empty one, so ask the file system.
    std::filesystem::is_empty(path_) ? create(identity) : verify(identity);
  });
}

void Database::create(const FileIdentity& identity) {
  const std::string script = fmt::format(
      "PRAGMA application_id = {}; PRAGMA user_version = {}; CREATE TABLE job (job TEXT); {}",
      identity.application_id, identity.format_version, identity.schema);
  check(sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr));
  run("INSERT INTO job VALUES (?)", {identity.job});
}

void Database::verify(const FileIdentity& identity) {
  if (single_integer("PRAGMA application_id") != identity.application_id) {
    throw Error("{} is not a state file of {}", path_.string(), identity.program);
  }
  if (const auto version = single_integer("PRAGMA user_version");
      version < identity.oldest_version || version > identity.format_version) {
    throw Error("{} has format version {}, and this release reads up to version {}", path_.string(),
                version, identity.format_version);
  }
  run("PRAGMA integrity_check(1)", {}, [&](const Row& row) {
    if (row.text(0) != "ok") refuse_as_damaged(row.text(0));
  });
  std::string job;
  run("SELECT job FROM job", {}, [&](const Row& row) { job = row.text(0); });
  if (job != identity.job) {
    throw Error("{} belongs to another job ({:.100}{})", path_.string(), job,
                job.size() > 100 ? "..." : "");
  }
}

void Database::run(std::string_view sql, std::initializer_list<Value> values,
                   const std::function<void(const Row&)>& on_row) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                           nullptr));
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement,
                                                                         sqlite3_finalize);
  int at = 0;
  for (const Value& value : values) check(bind(statement, ++at, value));
  int status = sqlite3_step(statement);
  for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
    if (on_row) on_row(Row(statement));
  }
  if (status != SQLITE_DONE) check(status);
}

void Database::transaction(const std::function<void()>& work) {
  run("BEGIN EXCLUSIVE");
  try {
    work();
    run("COMMIT");
  } catch (...) {
    // SQLite may have rolled back by itself, and then this fails harmlessly.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::refuse_as_damaged(std::string_view cause) const {
  throw Error("{} is damaged: {}", path_.string(), cause);
}

std::int64_t Database::single_integer(std::string_view sql) {
  std::int64_t value = 0;
  run(sql, {}, [&](const Row& row) { value = row.integer(0); });
  return value;
}

void Database::check(int status) const {
  if (status == SQLITE_OK) return;
  const std::string cause = sqlite3_errmsg(connection_.get());
  if (status == SQLITE_NOTADB) throw Error("{} is not a state file", path_.string());
  if (status == SQLITE_BUSY) throw Error("{} is in use by another process", path_.string());
  if (status == SQLITE_CORRUPT) refuse_as_damaged(cause);
  throw Error("cannot use the state file {}: {}", path_.string(), cause);
}

}  // namespace limbsmith
