#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace limbsmith {

/// What makes a state file one program's, for one job.
struct FileIdentity {
  std::string_view program;
  std::int32_t application_id = 0;
  int format_version = 0;
  std::string_view schema;
  std::string_view job;
  int oldest_version = 1;  ///< that the program still reads
};

/// A state file in SQLite, held by one process at a time. After a crash or a full disk it opens at
/// its last whole transaction. Every failure is an Error that names the file.
class Database {
 public:
  using Bytes = std::span<const std::byte>;
  using Value = std::variant<std::nullptr_t, std::int64_t, double, std::string_view, Bytes>;

  /// Valid during the call that receives it.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    bool is_null(int column) const;
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string_view text(int column) const;
    Bytes bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  /// Creates the file, or refuses one that is damaged, newer, or another program's or job's.
  Database(std::filesystem::path path, const FileIdentity& identity);

  /// Runs one statement, with `values` for its question marks.
  void run(std::string_view sql, std::initializer_list<Value> values = {},
           const std::function<void(const Row&)>& on_row = {});

  /// All of `work` is stored, or none of it.
  void transaction(const std::function<void()>& work);

  [[noreturn]] void refuse_as_damaged(std::string_view cause) const;

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
  };

  void create(const FileIdentity& identity);
  void verify(const FileIdentity& identity);
  std::int64_t single_integer(std::string_view sql);
  void check(int status) const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, Closer> connection_;
};

}  // namespace limbsmith
