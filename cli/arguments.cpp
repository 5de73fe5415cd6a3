#include "cli/arguments.hpp"

#include <fmt/format.h>

#include "cli/input.hpp"
#include "io/program/parser.hpp"

namespace tessera::cli {
namespace {

template <class... Values>
Error usage_error(fmt::format_string<Values...> text, Values&&... values) {
  return {ErrorKind::invalid_argument, fmt::format(text, std::forward<Values>(values)...) + " (see --help)"};
}

std::string overview() {
  std::string text = "Dense and structured factorizations on GPUs and MPI ranks.\n\nCommands:";
  for (const Command* command : commands())
    text += fmt::format("\n  {:<8}{}", command->name, command->summary);
  return text + "\n\n`tessera COMMAND --help` adds its own options, such as --method and --values-only.\n";
}

void add_matrix_options(CLI::App& app, std::vector<MatrixWords>& given) {
  for (const MatrixOption& option : matrix_options()) {
    const std::string name(option.name);
    const auto store = [&given, name](const std::vector<std::string>& values) {
      given.push_back({name, values});
    };
    app.add_option_function<std::vector<std::string>>(name, store, std::string(option.help))
        ->expected(option.fewest, option.most)
        ->allow_extra_args(false)
        ->option_text(std::string(option.values))
        ->group("In place of MATRIX");
  }
}

// An option whose value is for all text files, or as FILE=VALUE for one.
template <class Value>
void add_hint(CLI::App& app, const std::string& option,
              const std::vector<std::pair<std::string, Value>>& choices,
              std::map<std::string, Value>& by_file, const std::string& help) {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  const auto store = [=, &by_file](const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      const std::size_t start = word.rfind('=') + 1;
      const auto choice =
          std::ranges::find(choices, word.substr(start), &std::pair<std::string, Value>::first);
      if (choice == choices.end()) throw usage_error("{} needs {}, not '{}'", option, names, word);
      by_file[word.substr(0, start == 0 ? 0 : start - 1)] = choice->second;
    }
  };
  app.add_option_function<std::vector<std::string>>(option, store, help)
      ->allow_extra_args(false)
      ->option_text("[FILE=]" + names);
}

template <class Value>
std::optional<Value> hint_for(const std::string& input, const std::map<std::string, Value>& by_file) {
  const auto found = by_file.find(by_file.contains(input) ? input : "");
  return found == by_file.end() ? std::nullopt : std::optional(found->second);
}

void refuse_hints_for_other_files(const Arguments& arguments, std::string_view option, const auto& by_file) {
  for (const auto& [file, value] : by_file) {
    if (!file.empty() && std::ranges::count(arguments.inputs(), file) == 0)
      throw usage_error("{} names {}, but no input is spelled that way", option, file);
  }
}

// Those of every command that takes a matrix.
void add_common_options(CLI::App& app, Arguments& arguments) {
  const auto add_triangle = [&](const std::string& name, Triangle triangle) {
    const auto store = [&arguments, triangle] { arguments.triangle = triangle; };
    return app.add_flag_callback("--" + name, store, "Read the " + name + " triangle alone, and mirror it")
        ->option_text(" ");
  };
  CLI::Option* const lower = add_triangle("lower", Triangle::lower);
  add_triangle("upper", Triangle::upper)->excludes(lower);
  add_hint<Labels>(
      app, "--labels",
      {{"none", {}}, {"rows", {.rows = true}}, {"columns", {.columns = true}}, {"both", {true, true}}},
      arguments.labels, "What has labels in a text file: rows in the first column, columns in a header");
  add_hint<char>(app, "--decimal", {{"point", '.'}, {"comma", ','}}, arguments.decimal_marks,
                 "The decimal mark of a text file");
  app.add_flag("--check", arguments.check, "Report the residual");
  io::add_path(app, "--out", arguments.out, "Write the results into this folder")->type_name("DIR");
  app.add_option("--format", arguments.format, "Of the files in --out; the default is npy")
      ->option_text("npy|mtx|csv")
      ->check(CLI::IsMember(output_formats()));
}

void add_own_options(CLI::App& app, const Command& command, Arguments& arguments) {
  if (command.operands == Operands::matrix_and_rhs) {
    io::add_path(app, "--rhs", arguments.rhs, "The right-hand sides: a vector, or a column for each");
  }
  if (command.operands == Operands::matrix_and_metric) {
    io::add_path(app, "--metric", arguments.metric, "Solve A x = w B x for this positive definite B");
  }
  if (!command.methods.empty()) {
    app.add_option("--method", arguments.method, fmt::format("{}", fmt::join(command.methods, ", ")))
        ->option_text("NAME")
        ->check(CLI::IsMember(command.methods));
  }
  if (std::ranges::count(command.methods, "svd") > 0) {
    const auto store = [&arguments](double cutoff) { arguments.cutoff = cutoff; };
    app.add_option_function<double>("--cutoff", store,
                                    "For svd: singular values up to X times the largest count as 0")
        ->type_name("X");
  }
  if (std::ranges::count(command.methods, "schur") > 0) {
    io::add_positive(app, "--tolerance", arguments.tolerance,
                     "The error in log det at which a structured method is accepted")
        ->type_name("X");
  }
  for (const Flag& flag : command.flags) {
    const auto store = [&arguments, name = flag.name] { arguments.flags.emplace_back(name); };
    app.add_flag_callback(std::string(flag.name), store, std::string(flag.help));
  }
  for (const Flag& option : command.counts) {
    const auto store = [&arguments, name = option.name](const std::string& text) {
      arguments.counts[name] = io::parse_count<Index>(name, text);
    };
    app.add_option_function<std::string>(std::string(option.name), store, std::string(option.help))
        ->type_name("K");
  }
}

void add_command(CLI::App& program, const Command& command, Arguments& arguments,
                 std::vector<MatrixWords>& matrices) {
  CLI::App& app = *program.add_subcommand(std::string(command.name), std::string(command.summary));
  app.callback([&] { arguments.command = &command; })->group("");  // the overview lists it
  add_own_options(app, command, arguments);
  if (command.operands != Operands::none) {
    const auto store_file = [&](const std::string& path) { matrices.push_back({"", {path}}); };
    app.add_option_function<std::string>("MATRIX", store_file,
                                         "A Matrix Market, .npy, CSV or text file, gzipped or not")
        ->type_name("");
    add_common_options(app, arguments);
    add_matrix_options(app, matrices);
    app.footer(io::TestMatrix::catalogue());
  }
  io::add_run_options(app, arguments.run);
}

void refuse_words_before_command(const std::vector<std::string>& words) {
  if (words.empty()) return;
  if (words.front().starts_with('-'))
    throw usage_error("{} is unknown, or must follow its command", words.front());
  std::vector<std::string_view> names;
  for (const Command* command : commands()) names.push_back(command->name);
  throw usage_error("there is no command '{}'; the commands are {}", words.front(), fmt::join(names, ", "));
}

// `unread` holds the words that no option took.
void check_operands(const Arguments& arguments, std::size_t matrices,
                    const std::vector<std::string>& unread) {
  const Command& command = *arguments.command;
  for (const std::string& word : unread) {
    if (word.starts_with('-')) throw usage_error("{} takes no {}", command.name, word);
  }
  const bool needs_matrix = command.operands != Operands::none;
  if (needs_matrix && matrices == 0) {
    throw usage_error("{} needs a matrix: a file, or an option such as --generate random:1000", command.name);
  }
  if (command.operands == Operands::matrix_and_rhs && arguments.rhs.empty()) {
    throw usage_error("{} needs --rhs FILE", command.name);
  }
  if (matrices + unread.size() > (needs_matrix ? 1 : 0)) {
    throw usage_error("{} takes {} matrix{}", command.name, needs_matrix ? "only one" : "no",
                      unread.empty() ? "" : ", and '" + unread.front() + "' is left over");
  }
}

}  // namespace

const std::vector<std::string>& output_formats() {
  static const std::vector<std::string> formats{"npy", "mtx", "csv"};
  return formats;
}

std::vector<std::string> Arguments::inputs() const {
  std::vector<std::string> paths{rhs, metric};
  std::erase(paths, "");
  if (matrix && matrix->option != "--generate")
    paths.insert(paths.begin(), matrix->values.begin(), matrix->values.end());
  return paths;
}

io::TextHints Arguments::hints_for(const std::string& input) const {
  return {hint_for(input, labels), hint_for(input, decimal_marks)};
}

Arguments parse_arguments(io::Words words) {
  Arguments arguments;
  std::vector<MatrixWords> matrices;
  CLI::App app(overview(), "tessera");
  app.allow_extras()->require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND [MATRIX]");
  for (const Command* command : commands()) add_command(app, *command, arguments, matrices);
  // What the commands share may also stand before them.
  add_common_options(app, arguments);
  add_matrix_options(app, matrices);
  io::add_run_options(app, arguments.run);
  app.footer(io::TestMatrix::catalogue() +
             "\n\nExit codes: 0 done; 1 the matrix has no such result; 2 bad usage or input;\n"
             "3 not enough memory, no device, or a failed write.");
  io::parse_words(app, words);

  refuse_words_before_command(app.remaining());
  if (app.get_subcommands().empty() && !matrices.empty())
    throw usage_error("a matrix needs a command, such as det");
  std::vector<std::string> unread = app.remaining(true);
  std::erase(unread, "--");
  check_operands(arguments, matrices.size(), unread);
  if (arguments.format != "npy" && arguments.out.empty()) throw usage_error("--format needs --out DIR");
  if (!matrices.empty()) arguments.matrix = matrices.front();
  refuse_hints_for_other_files(arguments, "--labels", arguments.labels);
  refuse_hints_for_other_files(arguments, "--decimal", arguments.decimal_marks);
  return arguments;
}

}  // namespace tessera::cli
