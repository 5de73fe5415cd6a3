#include "io/program/program.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <optional>
#include <ostream>
#include <thread>
#include <utility>

#include "io/files/progress.hpp"
#include "io/program/json.hpp"
#include "io/program/signals.hpp"
#include "io/program/world.hpp"
#include "tessera/error.hpp"

namespace tessera::io {
namespace {

constexpr int no_such_result = 1;
constexpr int bad_request = 2;
constexpr int lack_of_resources = 3;

int exit_code(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument:
    case ErrorKind::invalid_input:
    case ErrorKind::callback: return bad_request;
    case ErrorKind::out_of_memory:
    case ErrorKind::device:
    case ErrorKind::output: return lack_of_resources;
    default: return no_such_result;
  }
}

// Where ulimit leaves OpenBLAS's threads no room, they try for ever, and its destructor waits for them.
void skip_destructors_under_ulimit() {
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const auto leave = [](int status, void* /*argument*/) {
      std::fflush(nullptr);
      std::_Exit(status);
    };
    on_exit(leave, nullptr);
  }
}

// Open MPI crashes if an allocation fails while it starts. A single worker needs more than this anyway.
bool has_room_to_start() {
  constexpr std::size_t bytes = 256 << 20;
  void* const trial = mmap(nullptr, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

// One run of a program. Its ranks meet when they need a context, or else when they have something to say.
class Run {
 public:
  Run(std::string_view program, Words words, std::ostream& out, std::ostream& err)
      : program_(program), words_(words), out_(out), err_(err) {
    current = this;
    if (!owns_process_) return;
    skip_destructors_under_ulimit();
    if (!has_room_to_start()) {
      print(Error(ErrorKind::out_of_memory,
                  "the process's limit (ulimit -v or -d) leaves too little address space to start"));
      std::exit(lack_of_resources);
    }
    if (!has_launcher()) prepare_for_one_process();
    signals_.emplace([this](std::string_view signal) { report_signal(signal); });
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() { current = nullptr; }

  static inline Run* current = nullptr;

  void meet_other_ranks() {
    if (std::exchange(met_, true)) return;
    const auto report_failure = [this] {
      if (speaks_)
        print(Error(ErrorKind::device, "MPI could not start; its own message on standard error says why"));
      return lack_of_resources;
    };
    speaks_ = join_world(report_failure) == 0;
    if (speaks_ && owns_process_) enable_progress(program_);
    require_same_command(fmt::format("{} {}", program_, fmt::join(words_, " ")));
  }

  int complete(const std::function<int()>& body) {
    try {
      return answer(body);
    } catch (const Error& error) {
      if (speaks_) print(error);
      return exit_code(error.kind());
    } catch (const std::bad_alloc&) {
      print(Error(ErrorKind::out_of_memory, "there is not enough memory"));
      stop_other_ranks(lack_of_resources);
      return lack_of_resources;
    }
  }

 private:
  int answer(const std::function<int()>& body) {
    int code = 0;
    try {
      code = body();
    } catch (const Answer& answer) {
      meet_other_ranks();
      if (speaks_) out_ << answer.text;
    } catch (const Error&) {
      meet_other_ranks();  // the parser may have failed on this rank alone
      throw;
    }
    if (out_.flush()) return code;
    err_ << program_ << ": cannot write to standard output\n";
    return lack_of_resources;
  }

  void report_signal(std::string_view signal) const {
    if (speaks_) {
      const bool relayed = has_launcher() && signal == "SIGTERM";
      const char* const hint = relayed ? ": the job was cancelled or ran out of time, or a rank died" : "";
      print("interrupted", fmt::format("stopped by {}{}", signal, hint));
    } else {
      // mpirun kills all ranks outright once one has ended, and rank 0 must tidy up and speak first.
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
    }
  }

  void print(const Error& error) const { print(name(error.kind()), error.what(), error.index()); }

  void print(std::string_view kind, std::string_view message, std::optional<Index> index = {}) const {
    // The words, not the parsed options: the parser may be what failed.
    if (std::ranges::count(words_, "--json") > 0) {
      Json failure;
      failure.set("kind", kind).set("message", message).set("index", index);
      out_ << Json().set("error", failure).dump() + '\n' << std::flush;
    } else {
      err_ << fmt::format("{}: {}\n", program_, message) << std::flush;
    }
  }

  std::string_view program_;
  Words words_;
  std::ostream& out_;
  std::ostream& err_;
  bool owns_process_ = !mpi_has_started();  // a process that runs MPI already is not ours to change
  bool met_ = false;
  std::atomic<bool> speaks_ = !has_launcher();
  std::optional<SignalWatch> signals_;
};

}  // namespace

Context start_context(const RunOptions& options) {
  // With no card in sight no CUDA context is made. This comes before MPI, which may start CUDA.
  if (options.context.device == Device::cpu && !mpi_has_started()) setenv("CUDA_VISIBLE_DEVICES", "", 1);
  Run::current->meet_other_ranks();
  Options with_progress = options.context;
  with_progress.progress = show_progress;
  return Context(MPI_COMM_WORLD, with_progress);
}

int run_program(std::string_view program, Words words, std::ostream& out, std::ostream& err,
                const std::function<int()>& body) {
  return Run(program, words, out, err).complete(body);
}

double seconds_of(const Context& context, const std::function<void()>& work) {
  MPI_Barrier(context.communicator());
  const double start = MPI_Wtime();
  work();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, context.communicator());
  return seconds;
}

std::string_view device_name(Device device) { return device == Device::gpu ? "gpu" : "cpu"; }

std::string_view transport_name(Transport transport) {
  if (transport == Transport::host) return "host";
  return transport == Transport::nccl ? "nccl" : "mpi";
}

}  // namespace tessera::io
