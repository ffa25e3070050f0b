#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "support/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace limbsmith {

/// Has SQLite's own message.
class DatabaseError : public Error {
 public:
  enum class Kind { kOther, kNoDatabase, kDamaged };

  DatabaseError(Kind kind, std::string_view cause) : Error("{}", cause), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// A connection to SQLite. Every failure is a DatabaseError.
class Database {
 public:
  using Bytes = std::span<const std::byte>;
  using Value = std::variant<std::nullptr_t, std::int64_t, double, std::string_view, Bytes>;

  /// Valid during the call that receives it.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    std::int64_t integer(int column) const;
    std::string_view text(int column) const;
    Bytes bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  /// An empty one of this process's own: in memory while it is small, then in a nameless file.
  Database();
  /// Takes no lock, since some disks have none. The caller keeps other processes away.
  explicit Database(const std::filesystem::path& path);

  /// Runs one statement, with `values` for its question marks. `on_row` may not run the same.
  void run(std::string_view sql, std::initializer_list<Value> values = {},
           const std::function<void(const Row&)>& on_row = {});
  void run_script(const std::string& sql);
  std::int64_t single_integer(std::string_view sql);

  /// All of `work` takes effect, or none of it.
  void transaction(const std::function<void()>& work);

  /// Replaces the whole content.
  void copy_from(Database& source);

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  void open(const char* name, const char* file_system);
  sqlite3_stmt* prepared(std::string_view sql);
  void check(int status) const;

  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>, std::less<>> statements_;
};

}  // namespace limbsmith
