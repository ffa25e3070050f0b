#include "support/state_store.hpp"

#include <system_error>
#include <utility>

#include "support/error.hpp"
#include "support/state_folder.hpp"

namespace limbsmith {

StateStore::StateStore(StatePlace place, const StateIdentity& identity,
                       const std::function<bool(StateStore&)>& fits)
    : place_(std::move(place)), folder_key_(fmt::format("{} {}", identity.program, identity.job)) {
  if (place_.path.empty()) throw Error("the state file needs a name");
  if (place_.automatic) {
    find_automatic(identity, fits);
  } else {
    naming_the_file([&] { open_named(identity); });
  }
  if (resumed_) return;
  create(identity);
  if (!place_.automatic) save();
}

StateStore::~StateStore() {
  try {
    save();
  } catch (const std::exception& error) {
    warn(error.what());
  }
}

std::filesystem::path StateStore::file() const {
  return file_ ? file_->path() : place_.automatic ? "" : place_.path;
}

bool StateStore::is_saving() const {
  return !closed_ && (file_ || age_.seconds() >= place_.delay_seconds);
}

bool StateStore::can_afford_a_save() const {
  return is_saving() && since_save_.seconds() >= place_.work_to_a_save * seconds_of_a_save_;
}

void StateStore::open_named(const StateIdentity& identity) {
  if (std::filesystem::is_other(place_.path))
    throw DatabaseError(DatabaseError::Kind::kNoDatabase, "");
  file_ = LockedFile::lock(place_.path, LockedFile::IfAbsent::kCreate);
  if (!file_) throw Error("{} is in use by another process", place_.path.string());
  load(identity);
}

void StateStore::find_automatic(const StateIdentity& identity,
                                const std::function<bool(StateStore&)>& fits) {
  for (const std::filesystem::path& path : state_files_of(place_.path, folder_key_)) {
    try {
      naming_the_file([&] {
        file_ = LockedFile::lock(path, LockedFile::IfAbsent::kGiveUp);
        if (file_) load(identity);
      });
      if (resumed_ && (!fits || fits(*this))) return;
    } catch (const Error& error) {
      warn(fmt::format("{}; going on without it", error.what()));
    }
    file_.reset();
    resumed_ = closed_ = false;
  }
}

void StateStore::create(const StateIdentity& identity) {
  Database empty;
  tables_.copy_from(empty);
  change([&] {
    tables_.run_script(fmt::format(
        "PRAGMA application_id = {}; PRAGMA user_version = {}; CREATE TABLE job (job TEXT); {}",
        identity.application_id, identity.format_version, identity.schema));
    tables_.run("INSERT INTO job VALUES (?)", {identity.job});
  });
}

void StateStore::load(const StateIdentity& identity) {
  Database stored(file());
  // A file of an older release may have a journal. The first read rolls that back.
  stored.single_integer("PRAGMA application_id");
  // SQLite takes a file of one byte for an empty one, so ask the file system.
  if (std::filesystem::is_empty(file())) return;
  verify(stored, identity);
  tables_.copy_from(stored);
  if (tables_.single_integer("PRAGMA user_version") < identity.format_version) {
    tables_.run_script(
        fmt::format("PRAGMA user_version = {}; {}", identity.format_version, identity.upgrade));
  }
  resumed_ = true;
}

void StateStore::verify(Database& stored, const StateIdentity& identity) {
  const std::string name = file().string();
  if (stored.single_integer("PRAGMA application_id") != identity.application_id) {
    throw Error("{} is not a state file of {}", name, identity.program);
  }
  if (const auto version = stored.single_integer("PRAGMA user_version");
      version < 1 || version > identity.format_version) {
    throw Error("{} has format version {}, and this release reads up to version {}", name, version,
                identity.format_version);
  }
  stored.run("PRAGMA integrity_check(1)", {}, [&](const Database::Row& row) {
    if (row.text(0) != "ok") refuse_as_damaged(row.text(0));
  });
  std::string job;
  stored.run("SELECT job FROM job", {}, [&](const Database::Row& row) { job = row.text(0); });
  if (job != identity.job) {
    throw Error("{} belongs to another job ({:.100}{})", name, job, job.size() > 100 ? "..." : "");
  }
}

void StateStore::run(std::string_view sql, std::initializer_list<Database::Value> values,
                     const std::function<void(const Database::Row&)>& on_row) {
  naming_the_file([&] { tables_.run(sql, values, on_row); });
}

void StateStore::change(const std::function<void()>& work) {
  write([&] {
    tables_.transaction(work);
    changed_ = true;
  });
}

void StateStore::save() {
  if (!changed_ || !is_saving()) return;
  changed_ = false;  // so that a failure is reported once
  const Stopwatch took;
  write([&] {
    if (!file_) {
      prune_state_files(place_.path);
      file_ = new_state_file(place_.path, folder_key_);
    }
    file_->replace([&](const std::filesystem::path& path) {
      Database draft(path);
      draft.run_script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
      draft.copy_from(tables_);
    });
  });
  seconds_of_a_save_ = took.seconds();
  since_save_ = {};
}

void StateStore::save_if_affordable() {
  if (can_afford_a_save()) save();
}

void StateStore::finish() {
  if (!place_.automatic) return save();
  if (file_) file_->remove();
  file_.reset();
  closed_ = true;
}

void StateStore::refuse_as_damaged(std::string_view cause) {
  closed_ = true;
  const bool remove = place_.automatic && file_;
  if (remove) file_->remove();
  throw Error("{} is damaged{}: {}", file().string(), remove ? ", and has been removed" : "",
              cause);
}

void StateStore::naming_the_file(const std::function<void()>& work) {
  const auto fail = [&](std::string_view cause) {
    if (file().empty()) throw Error("cannot save the work in {}: {}", place_.path.string(), cause);
    throw Error("cannot use the state file {}: {}", file().string(), cause);
  };
  try {
    work();
  } catch (const DatabaseError& error) {
    using enum DatabaseError::Kind;
    if (error.kind() == kNoDatabase) throw Error("{} is not a state file", file().string());
    if (error.kind() == kDamaged) refuse_as_damaged(error.what());
    fail(error.what());
  } catch (const std::system_error& error) {
    fail(error.code().message());
  }
}

void StateStore::write(const std::function<void()>& work) {
  if (closed_) return;
  try {
    naming_the_file(work);
  } catch (const Error& error) {
    if (!place_.automatic) throw;
    closed_ = true;
    warn(fmt::format("{}; the run goes on unsaved. Give --state FILE or --no-state", error.what()));
  }
}

void StateStore::warn(std::string_view message) const {
  if (place_.monitor != nullptr) place_.monitor->warn(message);
}

}  // namespace limbsmith
