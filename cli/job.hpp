#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/input.hpp"
#include "cli/report.hpp"
#include "io/files/writer.hpp"
#include "tessera/arithmetic.hpp"

namespace tessera::cli {

/// One run of a command: its input, its clock, its files and its report.
class Job {
 public:
  Job(Context context, const Arguments& arguments);

  /// Runs the command. Its files appear together, once it has succeeded.
  void run();

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] Report& report() { return report_; }

  /// Opens a file, and passes on its warnings.
  [[nodiscard]] io::MatrixFile open(const std::string& path);

  /// For a command that takes a matrix.
  [[nodiscard]] Source& source() { return *source_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  void require_square() const;

  /// The option's value, if it was given. It counts things of which the matrix has `most`.
  [[nodiscard]] std::optional<Index> count_up_to(std::string_view option, Index most,
                                                 std::string_view things) const;

  /// Calls `[]<Scalar T>() { ... }` in the job's precision, which is complex if the matrix is or if asked.
  template <class F>
  void dispatch(const F& f, bool complex = false) {
    const io::ScalarType type{arguments_.run.single, shape_.complex || complex};
    report_.set("type", type.name());
    if (source_) report_.say("matrix", describe(type));
    type.dispatch(f);
  }

  /// The input in tiles, whatever its source. A triangle that the user named is mirrored.
  template <Scalar T>
  [[nodiscard]] Matrix<T> dense(Symmetry symmetry = Symmetry::hermitian) {
    const auto triangle = arguments_.triangle;
    Matrix<T> a =
        std::visit([&](auto& from) { return from.template dense<T>(context_, triangle); }, source());
    if (triangle) symmetrize(a, *triangle, symmetry);
    report_.set("tile", a.tile());
    return a;
  }

  /// The input in O(n) memory. Needs `shape().structured`.
  template <Scalar T>
  [[nodiscard]] Structured<T> structured() {
    if (arguments_.run.context.tile > 0) report_.set("tile", arguments_.run.context.tile);
    const auto describe = [&](auto& from) -> Structured<T> {
      if constexpr (requires { from.template structured<T>(context_); })
        return from.template structured<T>(context_);
      throw Error(ErrorKind::invalid_argument, "the matrix is not structured");
    };
    return std::visit(describe, source());
  }

  /// Throws `invalid_input` unless it is, up to the data's rounding. A file is the whole matrix, so a lower
  /// triangle alone will not do.
  template <Scalar T>
  void require_hermitian(const Matrix<T>& a) const {
    if (arguments_.triangle) return;
    if (const auto place = find_asymmetry(a)) throw asymmetry_error(*place, is_complex<T>);
  }

  /// The copy that --check needs, since factorizations overwrite their matrix.
  template <Scalar T>
  [[nodiscard]] std::optional<Matrix<T>> copy_for_check(const Matrix<T>& a) const {
    return arguments_.check ? std::optional(a.clone()) : std::nullopt;
  }

  /// Returns `work()`, and counts its time, tasks and messages as the job's.
  template <class F>
  auto timed(const F& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
      time(work);
    } else {
      std::optional<decltype(work())> result;
      time([&] { result.emplace(work()); });
      return std::move(result).value();  // NOLINT(bugprone-unchecked-optional-access): `time` has set it
    }
  }

  /// Names the method that gave the result.
  void set_method(std::string_view method) { method_ = method; }

  /// Whether there is an --out folder. Without one, `write` does nothing.
  [[nodiscard]] bool writes() const { return !arguments_.out.empty(); }

  template <Scalar T>
  void write(std::string_view name, const Matrix<T>& a) {
    if (writes()) io::write_matrix(draft(name), format(), a);
  }

  template <class V>
  void write(std::string_view name, const std::vector<V>& values) {
    if (writes()) io::write_vector<V>(draft(name), format(), values);
  }

 private:
  [[nodiscard]] std::string describe(io::ScalarType type) const;
  [[nodiscard]] Error asymmetry_error(Position place, bool complex) const;
  [[nodiscard]] io::Format format() const;
  [[nodiscard]] io::OutputFile& draft(std::string_view name);
  void open_matrix(const MatrixWords& words);
  void time(const std::function<void()>& work);
  void report_run();

  Context context_;
  const Arguments& arguments_;
  Report report_;
  std::unique_ptr<Source> source_;
  Shape shape_;
  std::string method_;
  double seconds_ = 0;
  Statistics counts_;
  std::list<io::OutputFile> files_;
  std::vector<std::string> written_;
};

}  // namespace tessera::cli
