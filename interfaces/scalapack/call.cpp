#include "interfaces/scalapack/call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "interfaces/scalapack/blacs.hpp"

namespace tessera::scalapack {
namespace {

constexpr Index default_least_order = 1024;

std::string_view setting(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

bool is_verbose() { return !setting("TESSERA_VERBOSE").empty() && setting("TESSERA_VERBOSE") != "0"; }

[[noreturn]] void end_job(std::string_view reason) {
  fmt::print(stderr, "tessera: {}\n", reason);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::abort();
}

Index least_order() {
  const std::string_view text = setting("TESSERA_SCALAPACK_MIN_N");
  if (text.empty()) return default_least_order;
  Index order = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), order);
  if (error != std::errc{} || end != text.end() || order < 0)
    end_job(fmt::format("TESSERA_SCALAPACK_MIN_N is \"{}\", but must be a whole number, 0 or more", text));
  return order;
}

// The processes decide together, because launchers do not pass the environment to all nodes unasked.
bool is_small(const Submatrix& a) {
  return a.grid().holds_on_all(std::max({a.rows.value, a.cols.value, 0}) < least_order());
}

// ScaLAPACK takes square blocks only, and operands that start together at the edge of one.
bool are_aligned(const Submatrix& a, const Submatrix& b) {
  const int block = a.descriptor.block_rows;
  const auto [row, col] = a.offset();
  return a.descriptor.block_cols == block && b.descriptor.block_rows == block && row % block == 0 &&
         col % block == 0 && b.offset().row % block == 0 &&
         a.down().owner(row) == b.down().owner(b.offset().row);
}

// Each solve copies the whole factors, which takes as long as ScaLAPACK needs for dozens of columns. A GPU
// soon makes up for that. On the same cores as ScaLAPACK, the copy must be a small part of the work.
bool has_few_columns(const Submatrix& a, const Submatrix& b) {
  constexpr Index gpu_advantage = 8;
  const ProcessGrid grid = a.grid();
  if (!grid.holds_on_all(b.cols.value < least_order() && are_aligned(a, b))) return false;
  return grid.holds_on_all(gpu_advantage * b.cols.value < least_order()) || !grid.has_communicator() ||
         grid.context().device() != Device::gpu;
}

// Where its own count of the workspace overflows, ScaLAPACK would write beyond the end.
bool has_room_for_scalapack(const Arguments& arguments) {
  return arguments.matrices.front().grid().holds_on_all(
      std::ranges::all_of(arguments.workspaces, &Workspace::suits_scalapack));
}

char upper_case(char letter) { return static_cast<char>(std::toupper(static_cast<unsigned char>(letter))); }

int illegal_context(const Submatrix& a) { return -(100 * a.position + 2); }

const int* integers_of(const Descriptor& descriptor) { return reinterpret_cast<const int*>(&descriptor); }

bool is_query(const Arguments& arguments) {
  return std::ranges::any_of(arguments.workspaces, [](const Workspace& w) { return w.size.value == -1; });
}

// ScaLAPACK's checks in its order, without those of alignment. Tells the sizes of the workspaces.
int check_locally(const Arguments& arguments) {
  int info = 0;
  for (const Submatrix& a : arguments.matrices) {
    chk1mat_(&a.rows.value, &a.rows.position, &a.cols.value, &a.cols.position, &a.first_row, &a.first_col,
             integers_of(a.descriptor), &a.position, &info);
  }
  if (info != 0) return info;
  for (const Workspace& workspace : arguments.workspaces) workspace.tell_size();
  for (const Letter& letter : arguments.letters) {
    if (letter.legal.find(letter.value) == std::string_view::npos) return -letter.position;
  }
  for (const Submatrix& a : arguments.matrices) {
    if (a.descriptor.context != arguments.matrices.front().descriptor.context) return illegal_context(a);
  }
  for (const Workspace& workspace : arguments.workspaces) {
    if (!is_query(arguments) && workspace.size.value < workspace.least()) return -workspace.size.position;
  }
  return 0;
}

// The same `info` on all processes, which must agree on all but their own arrays.
int check(const Arguments& arguments) {
  std::vector<int> extras;
  std::vector<int> positions;
  for (const Letter& letter : arguments.letters) {
    extras.push_back(letter.value);
    positions.push_back(letter.position);
  }
  if (!arguments.workspaces.empty()) {
    extras.push_back(is_query(arguments) ? -1 : 1);
    positions.push_back(arguments.workspaces.front().size.position);
  }
  const auto count = static_cast<int>(extras.size());
  int info = check_locally(arguments);
  for (const Submatrix& a : arguments.matrices) {
    pchk1mat_(&a.rows.value, &a.rows.position, &a.cols.value, &a.cols.position, &a.first_row, &a.first_col,
              integers_of(a.descriptor), &a.position, &count, extras.data(), positions.data(), &info);
    if (info != 0) break;
  }
  return info;
}

}  // namespace

Letter::Letter(const char* given, int position_of, std::string_view legal_of)
    : value(upper_case(*given)), position(position_of), legal(legal_of) {}

void Call::serve(const Arguments& arguments, const std::function<int()>& compute) const {
  const Submatrix& a = arguments.matrices.front();
  const ProcessGrid grid = a.grid();
  if (original_ && (!grid.has_this_process() || is_small(a))) return original_();
  *info_ = grid.has_this_process() ? check(arguments) : illegal_context(a);
  if (*info_ != 0) return report_illegal(grid);
  if (is_query(arguments)) return;
  try {
    compute_or_pass_on(arguments, compute);
  } catch (const std::exception& error) {
    // Unlike an Error, this may have reached one process alone.
    end_job(fmt::format("{} failed: {}", routine_, error.what()));
  }
}

void Call::compute_or_pass_on(const Arguments& arguments, const std::function<int()>& compute) const {
  const Submatrix& a = arguments.matrices.front();
  const double start = MPI_Wtime();
  std::string reason;
  try {
    if (original_ && arguments.is_solve && has_few_columns(a, arguments.matrices.back())) return original_();
    if (!a.grid().has_communicator())
      throw Error(ErrorKind::device, "this BLACS gives no MPI communicator that matches its grid");
    *info_ = compute();
    const char* device = a.grid().context().device() == Device::gpu ? "GPU" : "CPU";
    if (is_verbose()) log(a, fmt::format("info {}, {:.3g} s on the {}", *info_, MPI_Wtime() - start, device));
    if (*info_ < 0) report_illegal(a.grid());
    return;
  } catch (const Error& error) {
    reason = error.what();
  }
  // Hosts count on what ScaLAPACK makes of NaNs, overflow and zero pivots.
  const bool passed_on = original_ && has_room_for_scalapack(arguments);
  if (passed_on) {
    original_();
  } else {
    *info_ = -(a.position - 3);
    report_illegal(a.grid());
  }
  if (*info_ < 0 || is_verbose())
    log(a, fmt::format("info {}, {} because {}", *info_, passed_on ? "from ScaLAPACK" : "refused", reason));
}

void Call::report_illegal(const ProcessGrid& grid) const {
  std::string name = routine_;
  std::ranges::transform(name, name.begin(), upper_case);
  const int position = -*info_;
  pxerbla_(&grid.handle, name.data(), &position, name.size());
}

void Call::log(const Submatrix& a, std::string_view outcome) const {
  const ProcessGrid grid = a.grid();
  if (grid.row != 0 || grid.col != 0) return;
  fmt::print(stderr, "tessera: {} {} x {}, grid {}x{}: {}\n", routine_, a.rows.value, a.cols.value,
             grid.shape.rows, grid.shape.cols, outcome);
}

}  // namespace tessera::scalapack
