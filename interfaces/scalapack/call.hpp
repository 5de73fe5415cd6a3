// What every routine does around its mathematics: it picks who serves, checks, answers queries, and logs.
#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "interfaces/scalapack/routing.hpp"
#include "interfaces/scalapack/submatrix.hpp"
#include "interfaces/scalapack/workspace.hpp"

namespace tessera::scalapack {

// Fortran passes everything by address.
using In = const int*;
using Text = const char*;
using Desc = const Descriptor*;

struct Letter {
  // In either case, as Fortran's callers may pass it.
  Letter(const char* given, int position_of, std::string_view legal_of);

  [[nodiscard]] Triangle triangle() const { return value == 'U' ? Triangle::upper : Triangle::lower; }
  [[nodiscard]] Op op() const {
    if (value == 'N') return Op::none;
    return value == 'T' ? Op::transpose : Op::adjoint;
  }

  [[nodiscard]] Side side() const { return value == 'R' ? Side::right : Side::left; }
  [[nodiscard]] Diagonal diagonal() const { return value == 'U' ? Diagonal::unit : Diagonal::stored; }
  [[nodiscard]] bool is_legal() const { return legal.find(value) != std::string_view::npos; }

  char value;
  int position;
  std::string_view legal;
};

struct Arguments {
  Effort effort;
  std::vector<Submatrix> matrices;
  std::vector<Letter> letters{};
  std::vector<Workspace> workspaces{};
  int illegal = 0;  // the position of a number that is out of its range
};

class Call {
 public:
  // `original` makes the same call in the host's ScaLAPACK. It is empty if that was linked statically.
  // The PBLAS have no `info`.
  Call(const char* routine, int* info, std::function<void()> original)
      : routine_(routine), info_(info), original_(std::move(original)) {}

  // `compute` returns `info`. It overwrites no input until it has all results, so that the original can take
  // over if it throws an Error.
  void serve(const Arguments& arguments, const std::function<int()>& compute) const;

  // The same for the PBLAS. They take any alignment, and are left to report illegal arguments.
  void serve_product(const Arguments& arguments, const std::function<void()>& compute) const;

 private:
  void compute_or_pass_on(const Arguments& arguments, const std::function<int()>& compute) const;
  void pass_on(const Arguments& arguments, std::string_view reason) const;
  void report_illegal(const ProcessGrid& grid) const;
  void log(const Submatrix& a, std::string_view outcome) const;

  const char* routine_;
  int* info_;
  std::function<void()> original_;
};

}  // namespace tessera::scalapack
