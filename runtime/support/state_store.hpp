#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/database.hpp"
#include "support/locked_file.hpp"
#include "support/monitor.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith {

/// Where a run keeps its work.
struct StatePlace {
  std::filesystem::path path;  ///< a file, or a folder if `automatic`
  /// The user has not asked for a file. It is then found by its job and removed on success, and a
  /// failure to save is only a warning.
  bool automatic = false;
  double delay_seconds = 0;    ///< a new automatic state is not saved before this
  Monitor* monitor = nullptr;  ///< hears the warnings
  double work_to_a_save = 20;  ///< the least ratio of their times, for saves that can wait
};

/// What makes a state file one program's, for one job.
struct StateIdentity {
  std::string_view program;
  std::int32_t application_id = 0;
  int format_version = 0;
  std::string_view schema;
  std::string_view job;
  std::string_view upgrade{};  ///< the script that brings an older file's tables up to date
};

/// The tables of one run. They change in a private database, and each save replaces the state file
/// with a copy, so that the file is always whole by itself. One process holds it at a time.
/// Every failure is an Error that names the file.
class StateStore {
 public:
  /// Refuses a named file that is damaged, newer, in use, or another program's or job's.
  /// Of automatic files it takes the first that is none of these, and that `fits` accepts.
  StateStore(StatePlace place, const StateIdentity& identity,
             const std::function<bool(StateStore&)>& fits = {});
  /// Saves, for a run that has failed or was stopped.
  ~StateStore();
  StateStore(const StateStore&) = delete;
  StateStore& operator=(const StateStore&) = delete;

  bool automatic() const { return place_.automatic; }
  /// Whether the tables came from an earlier run.
  bool resumed() const { return resumed_; }
  bool resumed_by_itself() const { return automatic() && resumed(); }
  /// Empty until an automatic state has a file.
  std::filesystem::path file() const;

  /// Whether a save would now reach the disk.
  bool is_saving() const;
  /// Whether an automatic state has passed its delay, and has no file yet.
  bool is_overdue() const { return is_saving() && !file_; }
  /// Whether saves have so far taken little of the time.
  bool can_afford_a_save() const;

  /// As Database::run. A statement that changes something belongs in change().
  void run(std::string_view sql, std::initializer_list<Database::Value> values = {},
           const std::function<void(const Database::Row&)>& on_row = {});
  /// All of `work` takes effect, or none of it.
  void change(const std::function<void()>& work);

  /// Writes the changes to the file, if there are any and is_saving().
  void save();
  void save_if_affordable();
  /// The run has succeeded.
  void finish();

  /// Nothing is saved after this. An automatic file is removed, so that the next run can start.
  [[noreturn]] void refuse_as_damaged(std::string_view cause);

 private:
  void open_named(const StateIdentity& identity);
  void find_automatic(const StateIdentity& identity, const std::function<bool(StateStore&)>& fits);
  void create(const StateIdentity& identity);
  void load(const StateIdentity& identity);
  void verify(Database& stored, const StateIdentity& identity);
  /// Turns the errors of SQLite and of the system into ones that name the file.
  void naming_the_file(const std::function<void()>& work);
  /// After a failure, an automatic state warns and does nothing more.
  void write(const std::function<void()>& work);
  void warn(std::string_view message) const;

  StatePlace place_;
  std::string folder_key_;  // names this job's automatic files
  Database tables_;
  std::optional<LockedFile> file_;
  bool resumed_ = false;
  bool changed_ = false;
  bool closed_ = false;
  Stopwatch age_;
  Stopwatch since_save_;
  double seconds_of_a_save_ = 0;
};

}  // namespace limbsmith
