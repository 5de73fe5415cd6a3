#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tessera::cli {

class Job;

enum class Operands : std::uint8_t { none, matrix, matrix_and_rhs, matrix_and_metric };

struct Flag {
  std::string_view name;
  std::string_view help;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  void (*run)(Job&);
  Operands operands = Operands::matrix;
  std::vector<std::string_view> methods{};  ///< The values of --method.
  std::vector<Flag> flags{};                ///< Its own; `Arguments::has` tells which were given.
  std::vector<Flag> counts{};               ///< Its own options that take a whole number from 1.
};

extern const Command det_command, solve_command, inv_command, chol_command, lu_command, qr_command,
    ldl_command, eig_command, svd_command, polar_command, bidiag_command, info_command, demo_command;

inline std::vector<const Command*> commands() {
  return {&det_command,    &solve_command, &inv_command, &chol_command, &lu_command,
          &qr_command,     &ldl_command,   &eig_command, &svd_command,  &polar_command,
          &bidiag_command, &info_command,  &demo_command};
}

}  // namespace tessera::cli
