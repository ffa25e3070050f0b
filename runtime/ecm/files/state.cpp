#include "ecm/files/state.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <sstream>

#include "ecm/files/state_checks.hpp"
#include "support/checksum.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace limbsmith::ecm {
namespace {

constexpr std::int32_t kApplicationId = 0x4C534543;  // "LSEC"
// Version 2 has no "numbers" and each cell in one record, and version 1 also has one batch and no
// "done".
constexpr int kFormatVersion = 3;

// The kinds of record. All but a cell's are decimal numbers between spaces.
constexpr std::string_view kJobRecord = "number";
constexpr std::string_view kBlockRecord = "numbers";
constexpr std::string_view kDoneRecord = "done";
constexpr std::string_view kBatchRecord = "batch";
constexpr std::string_view kCellRecord = "cell";
constexpr std::string_view kSaveRecord = "save";

/// A row for each of a million numbers would take SQLite longer than their curves take a GPU.
constexpr std::size_t kJobsToABlock = 1024;
constexpr std::size_t kFewestJobsForBlocks = 64;

std::uint64_t start_of_block(std::uint64_t index) { return index / kJobsToABlock * kJobsToABlock; }

/// SQLite limits the size of a record, and a cell may have gigabytes.
constexpr std::size_t kBytesToAPart = 1 << 20;

std::string kind_of_cell_part(std::size_t part) {
  return part == 0 ? std::string(kCellRecord) : fmt::format("{}.{}", kCellRecord, part);
}

template <class... Values>
void write_numbers(std::string& text, const Values&... values) {
  (fmt::format_to(std::back_inserter(text), "{} ", values), ...);
}

class RecordReader {
 public:
  RecordReader(const std::string& text, StateStore& store) : text_(text), store_(store) {}

  template <class... Values>
  void read(Values&... values) {
    if (!(text_ >> ... >> values)) store_.refuse_as_damaged("a record is cut short");
  }

  bool has_more() { return !(text_ >> std::ws).eof(); }

 private:
  std::istringstream text_;
  StateStore& store_;
};

std::int64_t checksum_of_input(const Job& job) {
  std::string text;
  write_numbers(text, job.n, job.saved_b1);
  for (const auto& [curve, x, z] : job.saved) {
    write_numbers(text, curve.param, curve.sigma, x, z);
    text = fmt::format("{} ", checksum_of_bytes(text));
  }
  return checksum_of_bytes(text);
}

std::string record_of(const Job& job) {
  std::string text;
  write_numbers(text, job.input_checksum, job.bounds.b1, int{job.bounds.b2.has_value()},
                job.extent.b2, job.first_curve.param, job.first_curve.sigma, job.curves,
                job.done.first_gap(job.curves).first, job.whole_in_stage, int{job.finished});
  for (const Find& find : job.split.finds) {
    if (find.curve) write_numbers(text, find.factor, find.stage, *find.curve);
  }
  return text;
}

/// The finished curves after the first gap.
std::string record_of(const CurveSet& done) {
  std::string text;
  for (const auto [first, end] : done.ranges()) {
    if (first > 0) write_numbers(text, first, end);
  }
  return text;
}

std::string record_of(const RunningBatch& running) {
  const auto [b1_done, bits_done, b2_done] = running.snapshot.position;
  std::string text;
  write_numbers(text, b1_done, bits_done, b2_done, running.snapshot.cells.front().width);
  for (const Group& group : running.batch) {
    write_numbers(text, group.job->index, group.n, group.first, group.count);
  }
  return text;
}

}  // namespace

struct State::BatchRecord {
  std::uint64_t item = 0;
  Position position;
  std::size_t width = 0;
  std::vector<std::pair<std::uint64_t, Group>> groups;  // each with its job's index

  bool has_job_before(std::uint64_t index) const {
    return std::ranges::any_of(groups, [&](const auto& entry) { return entry.first < index; });
  }
  bool has_job_from(std::uint64_t index) const {
    return std::ranges::any_of(groups, [&](const auto& entry) { return entry.first >= index; });
  }
};

State::State(const StatePlace& place, std::string_view run, const std::function<bool(State&)>& fits)
    : own_store_(std::in_place, place,
                 StateIdentity{"limbsmith-ecm", kApplicationId, kFormatVersion, kSchema, run},
                 [&](StateStore& store) {
                   State candidate(store);
                   return !fits || fits(candidate);
                 }),
      store_(*own_store_) {}

bool State::begins_with(std::span<const Job> jobs) {
  const JobRecords records = job_records(0, jobs.size());
  return std::ranges::all_of(records, [&](const auto& entry) {
    return entry.second.starts_with(fmt::format("{} ", checksum_of_input(jobs[entry.first])));
  });
}

State::JobRecords State::job_records(std::uint64_t first, std::uint64_t end) {
  JobRecords records;
  for_each(kJobRecord, first, end,
           [&](std::uint64_t index, std::string_view text) { records[index] = text; });
  for_each(kBlockRecord, start_of_block(first), end,
           [&](std::uint64_t /*item*/, std::string_view block) {
             std::istringstream lines{std::string(block)};
             std::string text;
             for (std::uint64_t index = 0; std::getline(lines >> index >> std::ws, text);) {
               if (index >= first && index < end) records[index] = text;
             }
           });
  return records;
}

bool State::has_batch_across(std::uint64_t index) {
  return std::ranges::any_of(batch_records(), [&](const BatchRecord& record) {
    return record.has_job_before(index) && record.has_job_from(index);
  });
}

void State::forget_from(std::uint64_t index) {
  store_.change([&] {
    store_.run("DELETE FROM records WHERE kind IN (?, ?) AND item >= ?",
               {kJobRecord, kDoneRecord, static_cast<std::int64_t>(index)});
    store_.run("DELETE FROM records WHERE kind = ? AND item >= ?",
               {kBlockRecord, static_cast<std::int64_t>(start_of_block(index))});
    for (const BatchRecord& record : batch_records()) {
      if (record.has_job_from(index)) remove_batch(record.item);
    }
  });
}

void State::restore(std::span<Job> jobs, int threads) {
  parallel_in_portions(threads, jobs.size(), kJobsToABlock,
                       [&](std::size_t i) { jobs[i].input_checksum = checksum_of_input(jobs[i]); });
  if (own_store_ && !store_.resumed()) return;  // a run meets each of its jobs once
  const std::uint64_t first = jobs.front().index;
  for (const auto& [index, text] : job_records(first, first + jobs.size())) {
    Job& job = jobs[index - first];
    std::int64_t input = 0;
    RecordReader(text, store_).read(input);
    if (input == job.input_checksum) {
      restore(job, text);
    } else if (store_.automatic()) {
      return forget_from(index);
    } else {
      throw Error("{} belongs to another job (number {} of its input was different)",
                  store_.file().string(), index + 1);
    }
  }
}

void State::restore(Job& job, const std::string& text) {
  RecordReader record(text, store_);
  bool has_b2 = false;
  std::uint64_t leading = 0;
  record.read(job.input_checksum, job.bounds.b1, has_b2, job.extent.b2, job.first_curve.param,
              job.first_curve.sigma, job.curves, leading, job.whole_in_stage, job.finished);
  job.bounds.b2 = has_b2 ? std::optional(job.extent.b2) : std::nullopt;
  if (!has_possible_curves(job) || leading > job.curves) {
    store_.refuse_as_damaged("a number has impossible bounds or curves");
  }
  restore_done(job, leading);
  if (!job.finished && job.done.count() == job.curves) {
    store_.refuse_as_damaged("an unfinished number has no curves left");
  }
  while (record.has_more()) {
    Find& find = job.split.finds.emplace_back();
    std::uint64_t curve = 0;
    record.read(find.factor, find.stage, curve);
    if (curve >= job.curves || !NTL::divide(job.split.cofactor, job.split.cofactor, find.factor)) {
      store_.refuse_as_damaged("one of its factors does not divide its number");
    }
    find.curve = curve;
    find.name = job.curve(curve);
  }
  if (!has_possible_finds(job)) store_.refuse_as_damaged("a number has impossible finds");
}

void State::restore_done(Job& job, std::uint64_t leading) {
  job.done.add(0, leading);
  if (leading == job.curves) return;
  RecordReader record(get(kDoneRecord, job.index).value_or(""), store_);
  for (std::uint64_t first = 0, end = 0; record.has_more(); job.done.add(first, end - first)) {
    record.read(first, end);
    if (first >= end || end > job.curves) store_.refuse_as_damaged("it counts unknown curves");
  }
}

std::vector<State::BatchRecord> State::batch_records() {
  std::vector<BatchRecord> records;
  store_.run("SELECT item FROM records WHERE kind = ? ORDER BY item", {kBatchRecord},
             [&](const Database::Row& row) { records.emplace_back().item = row.integer(0); });
  for (auto& [item, position, width, groups] : records) {
    RecordReader record(get(kBatchRecord, item).value_or(""), store_);
    record.read(position.b1_done, position.bits_done, position.b2_done, width);
    while (record.has_more()) {
      auto& [index, group] = groups.emplace_back();
      record.read(index, group.n, group.first, group.count);
    }
  }
  return records;
}

std::vector<RunningBatch> State::running_batches(std::span<Job> jobs) {
  items_.clear();
  std::vector<RunningBatch> batches;
  for (const BatchRecord& record : batch_records()) {
    Batch batch;
    bool fits = true;  // a run that cuts its input elsewhere may have a part, or have done one
    for (auto [index, group] : record.groups) {
      if (index < jobs.front().index || index > jobs.back().index) {
        fits = false;
        continue;
      }
      group.job = &jobs[index - jobs.front().index];
      fits = fits && !group.job->done.has_any(group.first, group.count);
      batch.push_back(group);
    }
    const bool refused = std::ranges::any_of(batch, &Job::refused, &Group::job);
    // Another back end may yet go on with a batch that this one refuses.
    if (batch.empty() || (refused && all_finished(batch))) continue;
    if (!fits || refused || all_finished(batch)) {
      store_.change([&] { remove_batch(record.item); });
      continue;
    }
    if (!is_possible_batch(batch, record.position, record.width)) {
      store_.refuse_as_damaged("its running batch does not fit its numbers");
    }
    items_[key_of(batch)] = record.item;
    batches.push_back(
        {batch, {record.position, read_cells(record.item, record.width, count_curves(batch))}});
  }
  return batches;
}

std::vector<Column> State::read_cells(std::uint64_t item, std::size_t width, std::size_t curves) {
  std::vector<Column> cells;
  for (Cell cell = 0; cell < kLastingCells; ++cell) {
    std::string bytes;
    for (std::size_t part = 0;
         const auto more = get(kind_of_cell_part(part), item * kLastingCells + cell); ++part) {
      bytes += *more;
    }
    if (to_integer(width) * to_integer(curves * sizeof(std::uint32_t)) != std::ssize(bytes)) {
      store_.refuse_as_damaged("its running batch is not whole");
    }
    Column column{width, std::vector<std::uint32_t>(width * curves)};
    std::memcpy(column.words.data(), bytes.data(), bytes.size());
    cells.push_back(std::move(column));
  }
  return cells;
}

void State::record(const Changes& changes, std::optional<std::uint64_t> save_size, int threads) {
  const bool in_blocks = changes.jobs.size() >= kFewestJobsForBlocks;
  std::vector<std::vector<const Job*>> blocks;
  for (const Job* job : changes.jobs) {
    if (!in_blocks || !job->finished) continue;
    if (blocks.empty() || start_of_block(blocks.back()[0]->index) != start_of_block(job->index))
      blocks.emplace_back();
    blocks.back().push_back(job);
  }
  std::vector<std::string> texts(blocks.size());
  parallel_for(threads, blocks.size(), [&](std::size_t i) {
    for (const Job* job : blocks[i])
      texts[i] += fmt::format("{} {}\n", job->index, record_of(*job));
  });
  store_.change([&] {
    for (std::size_t i = 0; i < blocks.size(); ++i)
      put(kBlockRecord, blocks[i][0]->index, texts[i]);
    for (const Job* job : changes.jobs) {
      if (!in_blocks || !job->finished) put(kJobRecord, job->index, record_of(*job));
      // One that stays behind names only curves that the job's own record has by now.
      if (const std::string done = record_of(job->done); !done.empty()) {
        put(kDoneRecord, job->index, done);
      }
    }
    if (save_size) put(kSaveRecord, 0, std::to_string(*save_size));
    for (const auto& [key, running] : changes.batches) {
      if (const auto old = items_.extract(key)) remove_batch(old.mapped());
      if (running) put_batch(*running);
    }
  });
}

void State::put_batch(const RunningBatch& running) {
  std::uint64_t& item = items_[key_of(running.batch)];
  store_.run("SELECT coalesce(max(item) + 1, 0) FROM records WHERE kind = ?", {kBatchRecord},
             [&](const Database::Row& row) { item = row.integer(0); });
  put(kBatchRecord, item, record_of(running));
  for (Cell cell = 0; cell < kLastingCells; ++cell) {
    const std::span words(running.snapshot.cells[cell].words);
    const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    for (std::size_t part = 0; part * kBytesToAPart < bytes.size(); ++part) {
      put(kind_of_cell_part(part), item * kLastingCells + cell,
          bytes.substr(part * kBytesToAPart, kBytesToAPart));
    }
  }
}

void State::remove_batch(std::uint64_t item) {
  const auto remove = [&](std::string_view kind, std::int64_t count) {
    const auto first = static_cast<std::int64_t>(item) * count;
    store_.run(
        "DELETE FROM records WHERE kind BETWEEN ?1 AND ?1 || '.a' AND item >= ? AND item < ?",
        {kind, first, first + count});
  };
  remove(kBatchRecord, 1);
  remove(kCellRecord, kLastingCells);
}

std::optional<std::uint64_t> State::save_size() {
  const auto text = get(kSaveRecord, 0);
  if (!text) return std::nullopt;
  std::uint64_t size = 0;
  RecordReader(*text, store_).read(size);
  return size;
}

void State::record_save_size(std::uint64_t size) {
  record({}, size, 1);
  store_.save();
}

void State::put(std::string_view kind, std::uint64_t item, std::string_view content) {
  store_.run("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)",
             {kind, static_cast<std::int64_t>(item), std::as_bytes(std::span(content)),
              checksum_of_bytes(content)});
}

std::optional<std::string> State::get(std::string_view kind, std::uint64_t item) {
  std::optional<std::string> content;
  for_each(kind, item, item + 1,
           [&](std::uint64_t /*item*/, std::string_view text) { content = text; });
  return content;
}

void State::for_each(std::string_view kind, std::uint64_t first, std::uint64_t end,
                     const Visit& visit) {
  store_.run(
      "SELECT item, content, checksum FROM records WHERE kind = ? AND item >= ? AND item < ?",
      {kind, static_cast<std::int64_t>(first), static_cast<std::int64_t>(end)},
      [&](const Database::Row& row) {
        if (checksum_of_bytes(row.text(1)) != row.integer(2)) {
          store_.refuse_as_damaged(fmt::format("a {} record fails its checksum", kind));
        }
        visit(row.integer(0), row.text(1));
      });
}

}  // namespace limbsmith::ecm
