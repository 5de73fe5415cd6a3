#include "cli/job.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "cli/outputs.hpp"
#include "io/files/first_rank.hpp"
#include "io/program/trace.hpp"

namespace tessera::cli {

Job::Job(Context context, const Arguments& arguments) : context_(std::move(context)), arguments_(arguments) {
  report_.set("command", arguments_.command->name);
  for (const char* key : {"rows", "cols", "type", "method", "tile"}) report_.set(key, {});
}

void Job::run() {
  if (arguments_.matrix) open_matrix(*arguments_.matrix);
  // Before the work, which a path that cannot be written would waste.
  if (writes()) io::make_folder(context_, arguments_.out);
  Paths stale;
  io::on_first_rank(context_, [&] {
    refuse_clashes(arguments_);
    stale = stale_results(arguments_);
  });
  io::OutputFile* const trace =
      arguments_.run.trace.empty() ? nullptr : &files_.emplace_back(context_, arguments_.run.trace);

  if (trace != nullptr) context_.start_trace();
  arguments_.command->run(*this);
  if (trace != nullptr) trace->write(io::trace_json(context_.finish_trace()));

  io::OutputFile::commit_together(files_);
  io::on_first_rank(context_, [&] {
    std::vector<std::string> removed;
    for (const auto& path : remove_stale(stale)) removed.push_back(path);
    if (!removed.empty()) report_.say("removed", fmt::format("{}, of an older run", fmt::join(removed, " ")));
    if (writes()) report_.set("removed", removed);
  });
  if (writes() && written_.empty())
    report_.warn(fmt::format("{} has no files for --out", arguments_.command->name));
  if (!written_.empty()) report_.say("wrote", fmt::format("{}", fmt::join(written_, " ")));
  report_run();
}

void Job::open_matrix(const MatrixWords& words) {
  source_ = std::make_unique<Source>(open_source(*this, words));
  shape_ = std::visit([](const auto& from) { return from.shape(); }, *source_);
  report_.set("rows", shape_.rows);
  report_.set("cols", shape_.cols);
  if (arguments_.triangle && shape_.rows != shape_.cols) {
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("--lower and --upper need a square matrix, not {} x {}", shape_.rows, shape_.cols));
  }
}

io::MatrixFile Job::open(const std::string& path) {
  io::TextHints hints = arguments_.hints_for(path);
  if (source_) hints.rows = shape_.rows;  // a right-hand side or a metric
  return {context_, path, hints, [this](std::string warning) { report_.warn(std::move(warning)); }};
}

std::optional<Index> Job::count_up_to(std::string_view option, Index most, std::string_view things) const {
  const auto given = arguments_.counts.find(option);
  if (given == arguments_.counts.end()) return std::nullopt;
  if (given->second <= most) return given->second;
  throw Error(ErrorKind::invalid_argument,
              fmt::format("{} {} asks for more {} than the matrix has, which is {}", option, given->second,
                          things, most));
}

void Job::require_square() const {
  if (shape_.rows == shape_.cols) return;
  throw Error(ErrorKind::invalid_argument, fmt::format("{} needs a square matrix, not {} x {}",
                                                       arguments_.command->name, shape_.rows, shape_.cols));
}

std::string Job::describe(io::ScalarType type) const {
  return fmt::format("{} x {}, {}", shape_.rows, shape_.cols, type.name());
}

Error Job::asymmetry_error(Position place, bool complex) const {
  const Index i = place.row + 1;
  const Index j = place.col + 1;
  const std::string fault =
      i == j ? "real" : fmt::format("{} ({}, {})", complex ? "the conjugate of" : "equal to", j, i);
  return {
      ErrorKind::invalid_input,
      fmt::format("{} needs a {} matrix, and entry ({}, {}) is not {}; --lower or --upper reads one triangle",
                  arguments_.command->name, complex ? "Hermitian" : "symmetric", i, j, fault),
      i};
}

io::Format Job::format() const {
  if (arguments_.format == "npy") return io::Format::npy;
  return arguments_.format == "mtx" ? io::Format::mtx : io::Format::csv;
}

io::OutputFile& Job::draft(std::string_view name) {
  const auto path = result_path(arguments_, name);
  written_.push_back(path.string());
  return files_.emplace_back(context_, path);
}

void Job::time(const std::function<void()>& work) {
  const Statistics before = context_.statistics();
  seconds_ += io::seconds_of(context_, work);
  const Statistics after = context_.statistics();
  counts_.cpu_tasks += after.cpu_tasks - before.cpu_tasks;
  counts_.cuda_tasks += after.cuda_tasks - before.cuda_tasks;
  counts_.messages += after.messages - before.messages;
  counts_.bytes_sent += after.bytes_sent - before.bytes_sent;
}

void Job::report_run() {
  const Grid grid = context_.grid();
  const std::string_view device = io::device_name(context_.device());
  report_.set("device", device);
  report_.set("ranks", context_.ranks());
  report_.set("grid", std::vector{grid.rows, grid.cols});
  report_.set("tasks", io::Json().set("cpu", counts_.cpu_tasks).set("cuda", counts_.cuda_tasks));
  report_.set("messages", counts_.messages);
  report_.set("bytes_sent", counts_.bytes_sent);
  report_.set("seconds", seconds_);
  if (method_.empty()) return;
  report_.set("method", method_);
  report_.say("computed", fmt::format("by {} in {:.3g} s, on {} {} rank{}", method_, seconds_,
                                      context_.ranks(), device, context_.ranks() == 1 ? "" : "s"));
}

}  // namespace tessera::cli
