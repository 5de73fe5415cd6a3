#include "interfaces/scalapack/call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <string>

#include "interfaces/scalapack/blacs.hpp"
#include "interfaces/scalapack/settings.hpp"

namespace tessera::scalapack {
namespace {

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

bool suits_scalapack(const Arguments& arguments) {
  return are_aligned(arguments.matrices, !arguments.workspaces.empty());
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
    if (!letter.is_legal()) return -letter.position;
  }
  if (arguments.illegal != 0) return -arguments.illegal;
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
  if (original_ && (!grid.has_this_process() || is_small(grid, arguments.effort))) return original_();
  *info_ = grid.has_this_process() ? check(arguments) : illegal_context(a);
  if (*info_ != 0) return report_illegal(grid);
  if (!is_query(arguments)) return compute_or_pass_on(arguments, compute);
  if (original_ && !arguments.workspaces.front().has_formula() && are_aligned(arguments.matrices, false))
    original_();
}

void Call::serve_product(const Arguments& arguments, const std::function<void()>& compute) const {
  const ProcessGrid grid = arguments.matrices.front().grid();
  const bool is_legal = grid.has_this_process() && check_locally(arguments) == 0;
  if (original_ && (!is_legal || arguments.effort.multiply_adds == 0 || is_small(grid, arguments.effort)))
    return original_();
  if (!is_legal)
    return pass_on(arguments, "its arguments are illegal, or its distribution is not ScaLAPACK's");
  compute_or_pass_on(arguments, [&] {
    compute();
    return 0;
  });
}

void Call::compute_or_pass_on(const Arguments& arguments, const std::function<int()>& compute) const {
  const Submatrix& a = arguments.matrices.front();
  const double start = MPI_Wtime();
  std::string reason;
  try {
    if (original_ && is_thin(a.grid(), arguments.effort) &&
        (info_ == nullptr || (suits_scalapack(arguments) && has_room_for_scalapack(arguments))))
      return original_();
    if (!a.grid().has_communicator())
      throw Error(ErrorKind::device, "this BLACS gives no MPI communicator that matches its grid");
    const int info = compute();
    const char* device = a.grid().context().device() == Device::gpu ? "GPU" : "CPU";
    if (is_verbose()) log(a, fmt::format("info {}, {:.3g} s on the {}", info, MPI_Wtime() - start, device));
    if (info_ != nullptr) *info_ = info;
    if (info < 0) report_illegal(a.grid());
    return;
  } catch (const Error& error) {
    reason = error.what();
  } catch (const std::exception& error) {
    // Unlike an Error, this may have reached one process alone.
    end_job(fmt::format("{} failed: {}", routine_, error.what()));
  }
  pass_on(arguments, reason);
}

// Hosts count on what ScaLAPACK makes of NaNs, overflow and zero pivots.
void Call::pass_on(const Arguments& arguments, std::string_view reason) const {
  const Submatrix& a = arguments.matrices.front();
  if (!original_ && info_ == nullptr)
    end_job(fmt::format("{} failed because {}; with a static ScaLAPACK, link libtessera_drivers instead",
                        routine_, reason));
  const bool passed_on = original_ && has_room_for_scalapack(arguments);
  if (passed_on) {
    original_();
  } else {
    *info_ = -(a.position - 3);
    report_illegal(a.grid());
  }
  const int info = info_ == nullptr ? 0 : *info_;
  if (info < 0 || is_verbose())
    log(a, fmt::format("info {}, {} because {}", info, passed_on ? "from ScaLAPACK" : "refused", reason));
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
